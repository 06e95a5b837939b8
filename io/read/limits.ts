const MIB = 2 ** 20;

/** The most bytes held at once from a pipe, or from a .npy file that is read whole. */
export const MAX_HELD_BYTES = 2048 * MIB;

/** The longest line of text, and the longest quoted field. */
export const MAX_LINE_BYTES = 32 * MIB;

/** The largest JSON document, and the most that a workbook's XML may unpack to. */
export const MAX_DOCUMENT_BYTES = 256 * MIB;

/** The most cells in a workbook or a JSON table, counting the empty ones among them. */
export const MAX_CELLS = 50_000_000;

/** The most values in a table that is read whole. */
export const MAX_VALUES = 2 ** 29;

/** The rows at the top of a table from which its separator, header and columns are told. */
export const HEAD_ROWS = 200;

/** The values in one block of a stream, give or take a row. */
export const BLOCK_VALUES = 2 ** 20;
