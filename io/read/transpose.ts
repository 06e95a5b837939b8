import {
  evenOffsets,
  ExactRows,
  narrow,
  unitsLike,
} from "../../kernels/search/model/exact_rows.ts";
import { wordsOf } from "../../kernels/support/words.ts";
import { MOVES, type Pace } from "./pace.ts";

/** The columns of rows that are all as long. */
export async function transposed(rows: ExactRows, pace: Pace): Promise<ExactRows> {
  const { offsets: [, width], places, length: height } = rows, units = narrow(rows.units);
  const turned = narrow(unitsLike(units, units.length));
  const [from, to, words] = [wordsOf(units), wordsOf(turned), units.BYTES_PER_ELEMENT / 4];
  await pace.ranges(units.length, (first, end) => {
    let [row, column] = [Math.floor(first / width), first % width];
    for (let i = first; i < end; i++) {
      const at = (column * height + row) * words;
      to[at] = from[i * words];
      if (words === 2) to[at + 1] = from[i * 2 + 1];
      if (++column < width) continue;
      column = 0;
      row++;
    }
  }, 1 / MOVES);
  return new ExactRows(evenOffsets(width, height), turned, places);
}
