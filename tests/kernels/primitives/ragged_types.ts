// This is checked, and never run.
import { readColumns, writeNpz } from "../../../io/mod.ts";
import { defineKernel, defineSearch, type Gpu, Ragged } from "../../../mod.ts";

declare const gpu: Gpu;
const rows = new Ragged(new Int32Array([0, 1]), { x: new Float32Array(1) });
rows.columns.x satisfies Float32Array;
rows.row(0).x satisfies Float32Array;
rows satisfies Ragged<{ x: "f32" }>;
new Ragged<{ x: "u64" }>(rows.offsets, { x: new BigUint64Array(1) }) satisfies Ragged;
// @ts-expect-error: there is no such column.
rows.columns.y;
await writeNpz("rows.npz", rows);

const inputs = { rows: { ragged: { x: "f32" } } } as const;
const search = defineSearch({ inputs, match: ({ rows, j }) => rows.columns.x[j] > 0 });
await search.find("cpu", { rows: 1, variants: 1 }, { rows });
const whole = new Ragged(rows.offsets, { x: new Int32Array(1) });
// @ts-expect-error: the column has another type.
await search.find("cpu", { rows: 1, variants: 1 }, { rows: whole });
defineKernel({ inputs, outputs: {}, body: "" }).run(gpu, 1, { rows: rows.upload(gpu) });

const read = await readColumns("x.parquet", {
  id: "u64",
  list: { ragged: "f64" },
  hits: { ragged: { x: "f32" } },
});
read.id satisfies BigUint64Array;
read.list.columns.value satisfies Float64Array;
await search.find("cpu", { rows: 1, variants: 1 }, { rows: read.hits });
