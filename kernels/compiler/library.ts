// The built-ins that are themselves written in the language of functions. They are text, since a
// minifier would rename what they call. Each is parsed when it is first called.
import ELEMENTARY from "./elementary.ts";

export const LIBRARY: Record<string, string> = {
  ...ELEMENTARY,
  at: `(list, k) => list[k < 0 ? k + list.length : k]`,
  fill: `(list, x) => { for (let k = 0; k < list.length; k++) list[k] = x; }`,
  forEach: `(list, visit) => { for (let k = 0; k < list.length; k++) visit(list[k], k, list); }`,
  findIndex: `(list, test, start = 0) => {
    for (let k = start < 0 ? Math.max(0, start + list.length) : start; k < list.length; k++) {
      if (test(list[k], k, list)) return k;
    }
    return -1;
  }`,
  some: `(list, test) => findIndex(list, test) >= 0`,
  every: `(list, test) => findIndex(list, (x, k) => !test(x, k, list)) < 0`,
  indexOf: `(list, x, start) => findIndex(list, (y) => y === x, start)`,
  includes: `(list, x, start) =>
    findIndex(list, (y) => y === x || Number.isNaN(x) && Number.isNaN(y), start) >= 0`,
  reduce: `(list, step, ...first) => {
    let total = first.length > 0 ? first[0] : list[0];
    for (let k = 1 - first.length; k < list.length; k++) total = step(total, list[k], k, list);
    return total;
  }`,
  reverse: `(list) => {
    for (let a = 0, b = list.length - 1; a < b; a++, b--) [list[a], list[b]] = [list[b], list[a]];
    return list;
  }`,
  // Exchanges of neighbours keep equal items in order, and their indices do not depend on the data.
  sort: `(list, compare = orderOf(list)) => {
    for (let end = 1; end < list.length; end++) {
      for (let k = end; k > 0; k--) {
        const a = list[k - 1], b = list[k], swaps = compare(a, b) > 0;
        list[k - 1] = swaps ? b : a;
        list[k] = swaps ? a : b;
      }
    }
    return list;
  }`,
  toSorted: `(list, compare) => sort(list.slice(), compare)`,
  ascending: `(a, b) => a > b || Number.isNaN(a) && !Number.isNaN(b) ? 1 : 0`,

  isFinite: `(x) => Math.abs(x) < Infinity`,
  isInteger: `(x) => isFinite(x) && Math.floor(x) === x`,
  isSafeInteger: `(x) => Number.isInteger(x) && Math.abs(x) < 2 ** 53`,
  sign: `(x) => x > 0 ? 1 : x < 0 ? -1 : Number.isNaN(x) ? Math.floor(x) : 0`,
  // A base is squared only if that square is needed, so that no step overflows before the result does.
  power: `(base, exponent, one) => {
    let result = one;
    for (let left = Number(exponent); left > 0; left = Math.floor(left / 2)) {
      if (left % 2 === 1) result *= base;
      if (left > 1) base *= base;
    }
    return result;
  }`,
};
