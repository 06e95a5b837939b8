"""Counts the list workloads of ../workloads.ts by meeting in the middle, in NumPy.

    python3 numpy_peer.py [NAME...]      prints one JSON object a workload
"""
import json
import sys
import time

import numpy as np


def draw(stream, i):
    x = (i + stream * 0x9E3779B9) & 0xFFFFFFFF
    x = ((x ^ x >> 16) * 0x85EBCA6B) & 0xFFFFFFFF
    x = ((x ^ x >> 13) * 0xC2B2AE35) & 0xFFFFFFFF
    return x ^ x >> 16


def amounts(n, bits):
    return [(draw(4, i) << 32 | draw(5, i)) % 2**bits + 1 for i in range(n)]


def sorted_subset_sums(values):
    sums = np.zeros(1, np.int64)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    sums.sort()
    return sums


def occurrences(haystack, needles):
    return int((np.searchsorted(haystack, needles, "right") - np.searchsorted(haystack, needles)).sum())


def any_size(n, bits):
    values = amounts(n, bits)
    target = sum(values[::2])
    left, right = sorted_subset_sums(values[: n // 2]), sorted_subset_sums(values[n // 2 :])
    return target, occurrences(right, target - left[::-1])


def size_four(n, bits):
    """For each third item c, joins the pairs before c with the pairs that start at c."""
    values = np.array(amounts(n, bits))
    target = int(values[:: n // 4].sum())
    earlier, count = np.zeros(0, np.int64), 0
    for c in range(2, n - 1):
        added = np.sort(values[: c - 1] + values[c - 1])
        earlier = np.insert(earlier, np.searchsorted(earlier, added), added)
        count += occurrences(earlier, target - values[c] - values[c + 1 :])
    return target, count


WORKLOADS = {
    "any-40": lambda: any_size(40, 30),
    "any-48": lambda: any_size(48, 38),
    "any-56": lambda: any_size(56, 46),
    "four-of-1000": lambda: size_four(1000, 20),
    "four-of-4000": lambda: size_four(4000, 30),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or ["any-40", "any-48", "four-of-1000"]:
        start = time.perf_counter()
        target, count = WORKLOADS[name]()
        ms = round((time.perf_counter() - start) * 1e3)
        print(json.dumps({"case": name, "target": target, "matches": count, "ms": ms}), flush=True)
