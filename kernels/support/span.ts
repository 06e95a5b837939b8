/** A half-open range of positions. */
export type Span = readonly [start: number, end: number];

/** One of `count` disjoint parts of something, counted from 0. */
export interface Part {
  index: number;
  count: number;
}

export const WHOLE: Part = { index: 0, count: 1 };

export function sizeOf(span: Span): number {
  return span[1] - span[0];
}

/** Consecutive spans of at most `size`, as even as they can be, that cover `span`. */
export function* cutSpan(span: Span, size: number): Generator<Span> {
  const pieces = Math.ceil(sizeOf(span) / Math.max(1, Math.floor(size)));
  for (let index = 0; index < pieces; index++) yield partOf(span, { index, count: pieces });
}

/** One of `count` even parts of a span. */
export function partOf(span: Span, { index, count }: Part): Span {
  const edge = (k: number): number => span[0] + Math.floor(sizeOf(span) * k / count);
  return [edge(index), edge(index + 1)];
}
