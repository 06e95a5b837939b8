/** Binary search: the last number below `end` that passes a test. 0 is taken to pass, and all after a failure to fail. */
export function lastWhere(end: number, test: (at: number) => boolean): number {
  let low = 0;
  for (let size = end, half; size > 1; size -= half) {
    if (test(low + (half = Math.floor(size / 2)))) low += half;
  }
  return low;
}
