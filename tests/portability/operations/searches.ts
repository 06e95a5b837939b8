// Searches by each algorithm, against brute force.
import { countSums, explainSums, findSums } from "../../../mod.ts";
import { draw } from "../../../scripts/bench/workloads.ts";
import { range, same } from "./data.ts";

function indicesOf(mask, width) {
  return range(width).filter((k) => mask >>> k & 1);
}

function sumOf(values, list) {
  return list.reduce((sum, k) => sum + values[k], 0);
}

function meets(sum, { min, max }) {
  return sum >= min && sum <= max;
}

/** Every list of the indices from `first` up to `end`. */
function listsOf(first, end) {
  return range(2 ** (end - first)).map((mask) => indicesOf(mask << first, end));
}

/** The lists that may meet a target. An exact one pairs those of two halves, so rows can be long. */
function candidatesOf(row, { min, max }) {
  if (min < max) return listsOf(0, row.length);
  const middle = row.length >> 1;
  const rights = Map.groupBy(listsOf(middle, row.length), (list) => sumOf(row, list));
  return listsOf(0, middle).flatMap((left) =>
    (rights.get(min - sumOf(row, left)) ?? []).map((right) => [...left, ...right])
  );
}

/** Every match of a query of whole numbers with one range for each target, as sorted text. */
export function bruteForce(query) {
  const { rows, combinations, target, constraints = [], minSize = 1, maxSize = Infinity } = query;
  return rows.flatMap((row, r) =>
    (combinations ?? candidatesOf(row, target))
      .filter((list) => list.length >= minSize && list.length <= maxSize)
      .filter((list) => list.every((k) => k < row.length))
      .filter((list) => meets(sumOf(row, list), target))
      .filter((list) => constraints.every((each) => meets(sumOf(each.weights, list), each.target)))
      .map((list) => `${r}: ${list} = ${sumOf(row, list)}`)
  ).sort();
}

/** Found matches, as `bruteForce` writes them. */
export function textsOf(found) {
  return Array.from(found, ({ row, indices, sum }) => `${row}: ${indices} = ${sum}`).sort();
}

/** Values up to 2^bits in size, from the `first` of a fixed sequence on. */
function valuesOf(first, length, bits) {
  const wide = (k) => draw(1, k) * 2 ** 16 + draw(2, k) % 2 ** 16;
  return range(length).map((k) => wide(first + k) % 2 ** (bits + 1) - 2 ** bits);
}

/** A range of `span` sums around that of the second, third and fifth values. */
function targetOf(values, span) {
  const min = sumOf(values, [1, 2, 4]) - Math.floor(span / 2);
  return { min, max: min + span - 1 };
}

/**
 * Rows of values up to 2^bits in size, and a target of `span` sums that the first row meets.
 * Without a number of `lists` to try, every combination is tried. Each of `sides` is the `bits` and
 * `span` of a constraint that the same items meet.
 */
function queryOf({ width, bits, span, rows = 9, lists, ragged, sides, ...rules }) {
  const table = range(rows).map((r) => valuesOf(r * width, width - (ragged ? r % 3 : 0), bits));
  const masks = range(lists ?? 1).map((c) => c === 0 ? 0b10110 : draw(3, c) | 1);
  const constraints = sides?.map(({ bits, span }, c) => {
    const weights = valuesOf((rows + c) * width, width, bits);
    return { weights, target: targetOf(weights, span) };
  });
  return {
    rows: table,
    target: targetOf(table[0], span),
    ...lists && { combinations: masks.map((mask) => indicesOf(mask, width)) },
    ...constraints && { constraints },
    ...rules,
  };
}

function search(name, algorithm, shape, counting = false) {
  /** Runs it on the engine that `options` name. */
  async function runWith(options) {
    const query = queryOf(shape);
    const expected = bruteForce(query);
    if (expected.length === 0) throw new Error("The query has no matches to compare.");
    if (!counting) return same(textsOf(await findSums(query, { ...options, algorithm })), expected);
    same([await countSums(query, { ...options, algorithm })], [BigInt(expected.length)], "count");
  }
  return {
    name: `${counting ? "countSums" : "findSums"}: ${algorithm}, ${name}`,
    run: (gpu) => runWith({ gpu, device: "gpu" }),
    runWith,
  };
}

function tables(name, shape, counting = false) {
  return search(`tables, ${name}`, "listed", { width: 15, lists: 600, ...shape }, counting);
}

/** The planner sorts wherever that is cheaper, so this also checks that it hashes. */
function hashed(name, given, counting) {
  const shape = { rows: 1, span: 1, ...given };
  const operation = search(`hashed, ${name}`, "join", shape, counting);
  async function run(gpu) {
    const { summary } = await explainSums(queryOf(shape), { algorithm: "join" });
    if (!summary.includes("by a hash")) throw new Error(`The join does not hash: ${summary}`);
    await operation.run(gpu);
  }
  // Matches are read as places in tables that are laid out to suit the adapter.
  return { ...operation, run, replayable: counting };
}

async function firstByLattice(where) {
  const { rows: [values], target } = queryOf({ width: 24, rows: 1, bits: 16, span: 1 });
  const options = { ...where, algorithm: "lattice", limit: 1 };
  const [{ indices }] = await findSums({ values, target }, options);
  same([sumOf(values, indices)], [target.min]);
}

const ITEMS = { width: 15, lists: 100 };
const JOIN = { width: 12, rows: 2, bits: 36, span: 2 ** 34 };
const RANGE = { bits: 36, span: 2 ** 37 };
const EQUATION = { bits: 3, span: 1 };

export const searches = [
  tables("small values", { bits: 6, span: 3 }),
  tables("small values", { bits: 6, span: 3 }, true),
  tables("dense matches", { bits: 2, span: 9 }),
  tables("64-bit values, narrow target", { bits: 40, span: 11 }),
  ...[
    tables("ragged rows", { bits: 6, span: 40, ragged: true }),
    tables("32-bit values, narrow target", { bits: 20, span: 11 }),
    tables("32-bit values, wide target", { bits: 20, span: 2 ** 19 }),
    tables("32-bit values, wide sums", { bits: 30, span: 2 ** 29 }),
    tables("64-bit values, wide target", { bits: 40, span: 2 ** 39 }),
    tables("rows of 9", { width: 9, bits: 6, span: 3 }),
    tables("rows of 30", { width: 30, bits: 20, span: 11 }),
    tables("rows of 32, dense matches", { width: 32, bits: 20, span: 2 ** 20 }),
  ].map((operation) => ({ ...operation, minor: true })),
  search("item by item, 32-bit values", "listed", { ...ITEMS, bits: 6, span: 3, ragged: true }),
  search("item by item, 64-bit values, dense", "listed", { ...ITEMS, bits: 40, span: 2 ** 41 }),
  search("item by item", "listed", { ...ITEMS, bits: 6, span: 3 }, true),
  ...[false, true].flatMap((counting) => [
    tables("a constraint", { bits: 6, span: 9, sides: [RANGE] }, counting),
    search("any size", "join", JOIN, counting),
    search("size bounds", "join", { ...JOIN, span: 2 ** 37, minSize: 3, maxSize: 7 }, counting),
    search("a constraint", "join", { ...JOIN, span: 2 ** 36, sides: [RANGE] }, counting),
    hashed("an exact target", { width: 30, bits: 22 }, counting),
    hashed("an equation and a range", { width: 26, bits: 12, sides: [EQUATION, RANGE] }, counting),
  ]),
  {
    name: "findSums: lattice",
    run: (gpu) => firstByLattice({ gpu, device: "gpu" }),
    runWith: firstByLattice,
  },
  search("any size", "tally", { width: 12, rows: 1, bits: 5, span: 3 }, true),
  search("size bounds", "tally", { width: 12, rows: 1, bits: 5, span: 3, maxSize: 4 }, true),
];

/** These compile no shader, so they are not among the operations. */
export const cpuSearches = [false, true].flatMap((counting) => [
  search("any size", "branch", JOIN, counting),
  search("size bounds", "branch", { ...JOIN, span: 2 ** 37, minSize: 3, maxSize: 7 }, counting),
]);
