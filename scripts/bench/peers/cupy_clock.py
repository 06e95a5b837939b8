"""The jobs of ../clock.ts in CuPy. The search runs from host arrays to ordered host matches."""
import cupy as cp
import numpy as np

from numpy_peer import draw

ROWS, WIDTH, COMBINATIONS, ROOM = 65535, 30, 20000, 2**20

# A thread block to a row, with a table of partial sums for every five items.
MATCH = cp.RawKernel(r"""
extern "C" __global__ void match(const int *values, const unsigned *masks, unsigned long long *ids, unsigned *found) {
  __shared__ int partial[192];
  const int lane = threadIdx.x;
  if (lane < 192) {
    const int *five = values + 30 * blockIdx.x + 5 * (lane >> 5);
    int total = 0;
    for (int bit = 0; bit < 5; bit++) if (lane >> bit & 1) total += five[bit];
    partial[lane] = total;
  }
  __syncthreads();
  for (int c = lane; c < 20000; c += 256) {
    const unsigned mask = masks[c];
    int total = 0;
    for (int k = 0; k < 6; k++) total += partial[32 * k + (mask >> 5 * k & 31)];
    if (unsigned(total - 200) > 10) continue;
    const unsigned place = atomicAdd(found, 1);
    if (place < 1 << 20) ids[place] = 20000ull * blockIdx.x + c;
  }
}""", "match")


def words(stream, length):
    return draw(stream, np.arange(length, dtype=np.uint64)).astype(np.uint32)


def search(values, masks):
    ids, found = cp.empty(ROOM, cp.uint64), cp.zeros(1, cp.uint32)
    MATCH((len(values) // WIDTH,), (256,), (cp.asarray(values), cp.asarray(masks), ids, found))
    return np.sort(ids[:found.item()].get())


def operations():
    values = (words(1, ROWS * WIDTH) % 2000001).astype(np.int32) - 1000000
    masks = words(2, COMBINATIONS) >> 2
    assert len(search(values, masks)) == 2591
    yield "rows", lambda: search(values, masks)
    for bits in (20, 28):
        xs = cp.asarray(np.concatenate([
            draw(3, np.arange(start, start + 2**20, dtype=np.uint64)).astype(np.uint32)
            for start in range(0, 2**bits, 2**20)
        ]))
        small, target = xs & 15, np.zeros(2**bits, np.uint32)
        yield f"compact 2^{bits}", lambda: xs[xs < 42949672]
        yield f"scan 2^{bits}", lambda: cp.cumsum(small, dtype=cp.uint32)[-1].item()
        yield f"reduce 2^{bits}", lambda: xs.sum().item()
        yield f"sort 2^{bits}", lambda: cp.sort(xs)
        yield f"read 2^{bits}", lambda: xs.get(out=target)
