"""The row search as a whole script: it reads the rows and the masks, and prints how many match.

    whole_script.py numba-cpu|numba-gpu|cupy ROWS MASKS
"""
import sys

import numpy as np

form = sys.argv[1]
rows, masks = np.fromfile(sys.argv[2], np.int32).reshape(-1, 30), np.fromfile(sys.argv[3], np.uint32)


def masked(rows, i, mask):
    total = np.int32(0)
    for b in range(30):
        total = np.int32(total + (rows[i, b] & -np.int32(mask >> b & 1)))
    return (total >= 200) & (total <= 210)


if form == "cupy":
    from cupy_clock import search

    print(len(search(rows.ravel(), masks)))
elif form == "numba-cpu":
    import numba

    masked = numba.njit(masked, inline="always")

    @numba.njit(parallel=True)
    def count(rows, masks):
        found = 0
        for i in numba.prange(len(rows)):
            for j in range(len(masks)):
                found += masked(rows, i, masks[j])
        return found

    print(count(rows, masks))
else:
    np.row_stack = np.vstack  # numba-cuda still names it, and NumPy 2.5 has dropped it.
    import cupy as cp
    from numba import cuda

    masked = cuda.jit(device=True)(masked)

    @cuda.jit
    def count(rows, masks, found):
        for j in range(cuda.threadIdx.x, len(masks), 256):
            if masked(rows, cuda.blockIdx.x, masks[j]):
                cuda.atomic.add(found, 0, 1)

    found = cp.zeros(1, cp.uint64)
    count[len(rows), 256](cp.asarray(rows), cp.asarray(masks), found)
    print(int(found[0]))
