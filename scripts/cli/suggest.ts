/** The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
function distance(a: string, b: string): number {
  const cost = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    cost[i] = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      cost[i][j] = Math.min(
        cost[i - 1][j] + 1,
        cost[i][j - 1] + 1,
        cost[i - 1][j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? cost[i - 2][j - 2] + 1 : Infinity,
      );
    }
  }
  return cost[a.length][b.length];
}

/** The name that `typed` is a slip for or a shortening of, if any is near enough. */
export function suggest(typed: string, names: string[]): string | undefined {
  const word = typed.toLowerCase().replace(/^-+/, "").slice(0, 40);
  const [nearest] = names.toSorted((a, b) => distance(word, a) - distance(word, b));
  const slips = distance(word, nearest);
  if (slips <= 1) return nearest;
  const longer = word.length >= 3 ? names.find((name) => name.startsWith(word)) : undefined;
  return longer ?? (slips <= word.length / 3 ? nearest : undefined);
}
