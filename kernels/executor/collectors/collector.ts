// Collectors keep some of the matches of a search, or figures about them. They know nothing of what
// a match is. A search that keeps all its matches, or the first k, streams them: see ../run.ts.

/** Less is better. */
export type Cost = number | bigint;

export interface Collector<M, C extends Cost = Cost> {
  add(match: M): void;
  /** Once present, no match that costs this much or more is needed, so a solver may prune those. */
  readonly bound: C | undefined;
  /** Takes in what another collector of its kind has kept, as if it had been given those matches. */
  merge(other: this): void;
}

/** How matches of one type are put in order and measured. */
export interface MatchType<M> {
  /** The usual order, which breaks ties in cost. It gives 0 only for one and the same match. */
  compare(a: M, b: M): number;
  /** About the memory that holding a match takes. */
  bytesOf(match: M): number;
}
