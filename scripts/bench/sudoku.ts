// A sudoku as an exact cover: an item for each digit in each cell, and an equation for each rule.
import type { Query } from "../../mod.ts";

/** Arto Inkala's puzzle of 2012, row by row. */
export const SUDOKU =
  "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";

export function sudoku(clues: string): Query {
  const items = Array.from({ length: 729 }, (_, k) => {
    const [cell, digit] = [Math.floor(k / 9), k % 9],
      [row, column] = [Math.floor(cell / 9), cell % 9];
    const box = 3 * Math.floor(row / 3) + Math.floor(column / 3);
    return {
      given: clues[cell] === `${digit + 1}`,
      covers: [cell, ...[row, column, box].map((group) => 9 * group + digit)],
    };
  });
  return {
    values: items.map(() => 1),
    target: 81,
    minUses: items.map(({ given }) => Number(given)),
    constraints: Array.from({ length: 324 }, (_, rule) => ({
      weights: items.map(({ covers }) => Number(covers[Math.floor(rule / 81)] === rule % 81)),
      target: 1,
    })),
  };
}
