# Writes the Parquet files in this folder, with pandas, pyarrow and polars: python make.py
from datetime import date
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

hit = pa.struct([("x", pa.float32()), ("n", pa.int64())])
table = pa.table({
    "x": [0.1, None, float("-inf"), 1e300, 2.0],
    "id": pa.array([0, 1, 2, 3, 2**32 - 1], pa.uint32()),
    "i64": [-2**63, 2**53 + 1, 0, -1, 2**63 - 1],
    "u64": pa.array([2**64 - 1, 0, 1, 2**63, 5], pa.uint64()),
    "flag": [True, False, True, True, False],
    "exact": pa.array(map(Decimal, ["9007199254740993", "-1", "0", "2", "3"]), pa.decimal128(22, 2)),
    "name": list("abcde"),
    "day": [date(2020, 1, 1)] * 5,
    "list": [[1.5, 2.0], [], [None], [3.0], []],
    "gaps": [[1], [2], [], None, [3]],
    "hits": pa.array([[(0.5, 1), (1.5, 2)], [], [], [(2.5, 2**62)], []], pa.list_(hit)),
})
table.to_pandas().to_parquet("pandas_snappy.parquet", schema=table.schema, write_statistics=False)
pl.from_arrow(table).write_parquet("polars_zstd.parquet", row_group_size=3, statistics=False)
bare = dict(write_statistics=False, store_schema=False)
pq.write_table(table, "arrow_gzip.parquet", compression="gzip", row_group_size=2,
               data_page_version="2.0", use_dictionary=False, **bare)
pq.write_table(table.select(["x", "id"]), "arrow_lz4.parquet",
               compression={"x": "lz4", "id": "brotli"}, **bare)

# Events of 0 to 8 tracks, for the example that finds the best triple.
axis = lambda a: [[(a * (9 * e + k) ** 2 % 2003) / 10 - 100 for k in range(e * 7 % 9)] for e in range(30)]
pq.write_table(pa.table({"px": axis(311), "py": axis(587), "pz": axis(859)}), "events.parquet", **bare)
