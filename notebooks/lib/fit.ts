// The device memory of a rule's batch, worked out from its buffers. A measurement would not repeat,
// because a search also splits its batches by the clock. Tests hold these sizes to real searches.
import { z } from "zod";
import { LANES } from "../../kernels/rule/shaders.ts";
import { VariantTile } from "../../kernels/rule/tile.ts";
import { LOG_WORDS } from "../../kernels/runtime/faults.ts";
import { lastWhere } from "../../kernels/support/bisect.ts";
import { check } from "../../kernels/support/check.ts";

/** What decides the memory of `find`, for a rule with variants and without a rank or a limit. */
export interface SearchShape {
  /** The matches in each row, as `countByRow` gives them. */
  matches: ArrayLike<number | bigint>;
  /** The variants of a row. */
  variants: number;
  /** The bytes of a row. */
  rowBytes: number;
  /** The bytes of a match's record, without `i` and `j`. */
  recordBytes: number;
  /** The bytes of all the other inputs. */
  inputBytes: number;
}

/** How many of the first rows of a search go into one batch. */
export interface Fit {
  /** The most blocks whose buffers fit in the budget together. */
  fitting: number;
  /** The most that a search within the budget does not split for memory. It keeps a margin. */
  unsplit: number;
  /** The bytes that a batch of so many blocks needs at one time, with room to report a fault. */
  bytesOf(blocks: number): number;
}

/** A workgroup notes its count of matches, and the first six. */
const GROUP_WORDS = 7;
/** The `i` and `j` of a match. */
const PLACE_BYTES = 8;
/** A search plans for this many bytes a candidate, and for this share of its memory, before matches. */
const CANDIDATE_BYTES = 2 ** -7;
const PLANNED_SHARE = 0.5;
/** A search splits a batch whose columns are larger than this, whatever its memory. */
const MAX_COLUMN_BYTES = 2 ** 27;

const bytes = z.int().min(0);
const shapeSchema = z.strictObject({
  matches: z.custom<SearchShape["matches"]>(
    (list) => Array.isArray(list) || ArrayBuffer.isView(list),
    "expected a count for each row",
  ),
  variants: z.int().min(1),
  rowBytes: bytes,
  recordBytes: bytes,
  inputBytes: bytes,
});

/** The bytes that buffers of these sizes take. */
function allocated(...sizes: number[]): number {
  return sizes.reduce((sum, size) => sum + 16 * Math.ceil(size / 16), 0);
}

/**
 * How many blocks of a search fit in `budget` bytes of device memory. A block is a row with all its
 * variants. The answer is the same on every run and every GPU.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { fitBlocks } from "@sumsift/core/notebook";
 *
 * const shape = { matches: [1, 0, 900], variants: 1000, rowBytes: 8, recordBytes: 8, inputBytes: 0 };
 * assert.equal(fitBlocks(shape, 4096).fitting, 2);
 * ```
 */
export function fitBlocks(shape: SearchShape, budget: number): Fit {
  const { matches, variants, rowBytes, recordBytes, inputBytes } = check(
    shapeSchema,
    shape,
    "shape",
  );
  check(z.number().min(0), budget, "budget");
  const totals = new Float64Array(matches.length + 1);
  for (let k = 0; k < matches.length; k++) totals[k + 1] = totals[k] + Number(matches[k]);

  const partsOf = (blocks: number) => {
    const tile = new VariantTile([0, blocks], [0, variants]);
    const groups = Math.ceil(tile.padded / tile.onGpu().lay.BITS / LANES);
    return {
      inputs: allocated(inputBytes, blocks * rowBytes),
      counts: allocated(4 * (groups + 1), 4 * groups * (GROUP_WORDS - 1)),
      ids: 4 * totals[blocks],
      columns: totals[blocks] * (PLACE_BYTES + recordBytes),
      planned: blocks * rowBytes + CANDIDATE_BYTES * (variants > 1 ? tile.padded : blocks),
    };
  };
  const bytesOf = (blocks: number): number => {
    const { inputs, counts, ids, columns } = partsOf(
      check(z.int().min(1).max(matches.length), blocks, "blocks"),
    );
    // The counts are freed before the columns, and their copy for the host, are made.
    return inputs + allocated(ids, 4 * LOG_WORDS) + Math.max(counts, allocated(columns, columns));
  };
  const fitting = lastWhere(matches.length + 1, (blocks) => bytesOf(blocks) <= budget);
  const unsplit = lastWhere(fitting + 1, (blocks) => {
    const { inputs, counts, ids, columns, planned } = partsOf(blocks);
    return planned <= PLANNED_SHARE * budget && columns <= MAX_COLUMN_BYTES &&
      inputs + counts + ids + 2 * columns <= budget;
  });
  return { fitting, unsplit, bytesOf };
}
