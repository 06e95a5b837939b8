import assert from "node:assert/strict";
import * as fc from "fast-check";
import { streamWords, writeNpy } from "../../../io/mod.ts";
import { ELEMENTS, hostArray, SCALARS } from "../../../kernels/runtime/element.ts";
import {
  defineEmitter,
  inChunks,
  LimitError,
  openGpu,
  OutOfMemoryError,
  Ragged,
  reduce,
  scan,
} from "../../../mod.ts";
import { assertSame, gpuTest, holds, rowsIn, take, words } from "../../support.ts";
import { sweep } from "../../sweep.ts";

const SMALL = [{ bindingLimit: 4096 }, { memoryLimit: 24000 }];

async function* unevenly(items) {
  for (let at = 0, step = 0; at < items.length; at += step, step = (step * 7 + 401) % 1500) {
    yield items.slice(at, at + step);
  }
}

for (const limits of SMALL) {
  const within = (gpu) => assert.ok(gpu.memory.peak <= (limits.memoryLimit ?? Infinity));

  gpuTest(`chunked compaction equals filter under ${Object.keys(limits)}`, async (gpu) => {
    for (const length of [0, 1, 1024, 1025, 5003]) {
      const items = words(length, length).map((x) => x % 10);
      const indices = [...items.keys()].filter((i) => items[i] < 5 && i % 3 > 0);
      const test = "x < 5u && i % 3u > 0u";
      assertSame(
        await inChunks(gpu, items).compact(test).read(),
        Uint32Array.from(indices, (i) => items[i]),
      );
      assertSame(
        await inChunks(gpu, unevenly(items)).compact(test, { output: "indices" }).read(),
        BigUint64Array.from(indices, BigInt),
      );
      assert.equal(await inChunks(gpu, items).compact(test, { output: "count" }), indices.length);
    }
    within(gpu);
  }, [limits]);

  gpuTest(
    `chunked scan and reduce equal the whole, bit for bit, under ${Object.keys(limits)}`,
    async (gpu) => {
      using roomy = await openGpu();
      const floats = Float32Array.from(words(1, 11 * 1024 + 77), (x) => x / 2 ** 22 - 400);
      for (const items of [floats, Int32Array.from(floats.subarray(0, 3000))]) {
        const whole = roomy.upload(items);
        for (const inclusive of sweep([false, true], [items === floats])) {
          assertSame(
            await inChunks(gpu, unevenly(items)).scan({ inclusive }).read(),
            await take(scan(whole, { inclusive })),
          );
        }
        for (const operation of ["sum", "min"]) {
          assert.equal(
            await inChunks(gpu, items).reduce(operation),
            await reduce(whole, operation),
          );
        }
      }
      const large = inChunks(gpu, new Uint32Array(5000).fill(2 ** 20));
      assert.equal(await large.reduce(), 5000n << 20n);
      await assert.rejects(large.scan().read(), LimitError);
      within(gpu);
    },
    [limits],
  );

  gpuTest(
    `a chunked emitter gives the rows of the whole under ${Object.keys(limits)}`,
    async (gpu) => {
      const repeat = defineEmitter({
        inputs: { xs: "u32" },
        record: "u32",
        body: "for (var k = 0u; k < xs[i]; k++) { emit(i + k); }",
      });
      const counts = words(2, 2100).map((x, i) => i > 1500 ? x % 20 : x % 2);
      const pieces = await Array.fromAsync(inChunks(gpu, counts).emit(repeat, "xs"));
      const rows = pieces.flatMap((piece) =>
        Array.from({ length: piece.length }, (_, r) => piece.row(r).value)
      );
      assert.deepEqual(
        Ragged.from(rows, "u32"),
        Ragged.from(
          Array.from(counts, (length, i) => Array.from({ length }, (_, k) => i + k)),
          "u32",
        ),
      );
      within(gpu);
    },
    [limits],
  );
}

gpuTest(
  "chunks refuse what they cannot do right, and free their memory when left early",
  async (gpu) => {
    const items = words(1, 5000);
    const neighbour = defineEmitter({
      inputs: { xs: "u32" },
      record: "u32",
      body: "emit(xs[i] + xs[i + 1u]);",
    });
    assert.throws(() => inChunks(gpu, items).emit(neighbour, "xs"), /only as xs\[i\]/);
    await assert.rejects(inChunks(gpu, [items, new Float32Array(1)]).reduce(), /a piece holds f32/);
    await assert.rejects(inChunks(gpu, items, { signal: AbortSignal.abort() }).reduce(), {
      name: "AbortError",
    });
    const once = inChunks(gpu, unevenly(items));
    for await (const piece of once.compact("true")) {
      assertSame(piece, items.slice(0, 1024));
      break;
    }
    await assert.rejects(once.reduce(), /has been read/);
  },
  [SMALL[0]],
);

gpuTest(
  "a row longer than the memory limit, and a source that reuses its buffer, come out whole",
  async (gpu) => {
    const ranks = defineEmitter({
      inputs: { xs: "u32" },
      record: "u32",
      body: "for (var k = 0u; k < xs[i]; k++) { emit(k); }",
    });
    assert.deepEqual(
      await rowsIn(inChunks(gpu, new Uint32Array([1, 5000, 2])).emit(ranks, "xs")),
      [1, 5000, 2].map((n) => [...Array(n).keys()]),
    );
    const buffer = new Uint32Array(300);
    const reusing = Iterator.from(Array(10).keys()).map((k) => buffer.fill(k));
    assert.equal(await inChunks(gpu, reusing).reduce(), 300n * 45n);
    await assert.rejects(inChunks(gpu, []).reduce(), /no piece/);
    const counting = defineEmitter({
      inputs: { xs: "u32" },
      record: "u32",
      body: "emit(threads);",
    });
    assert.throws(() => inChunks(gpu, buffer).emit(counting, "xs"), /`threads`/);
  },
  [{ memoryLimit: 8192 }],
);

gpuTest("a generator that has been read is refused, even through another inChunks", async (gpu) => {
  const pieces = [Uint32Array.of(1, 2), Uint32Array.of(3)].values();
  const count = () => inChunks(gpu, pieces).compact("x > 1u", { output: "count" });
  assert.equal(await count(), 2);
  await assert.rejects(count(), /read only once/);
  const long = Array(100).fill(new Uint32Array(1000)).values();
  for await (const _ of inChunks(gpu, long).scan()) break;
  await assert.rejects(inChunks(gpu, long).reduce(), /read only once/);
}, [{ bindingLimit: 4096 }]);

/** Items over the whole range of an integer type, or floats of many sizes. */
function itemsOf(type, length, seed) {
  if (type[0] !== "f") return hostArray(type, words(seed, 2 * length).buffer).slice(0, length);
  const random = words(seed, length);
  return hostArray(type, length).map((_, k) => (random[k] - 2 ** 31) / 3 ** (k % 20));
}

/** Pieces whose lengths are `steps` over and over, all in one buffer. */
function* inSteps(items, steps) {
  const buffer = new items.constructor(Math.max(...steps));
  for (let at = 0, k = 0; k === 0 || at < items.length; at += steps[k++ % steps.length]) {
    const piece = items.subarray(at, at + steps[k % steps.length]);
    buffer.set(piece);
    yield buffer.subarray(0, piece.length);
  }
}

gpuTest("every item type gives the results of the whole, from an array or a file", async (gpu) => {
  using roomy = await openGpu();
  const path = await Deno.makeTempFile({ suffix: ".npy" });
  for (const type of sweep(ELEMENTS, ["u8", "i16", "i64", "f64"])) {
    if (type === "f64" && !gpu.info.f64) continue;
    const record = type.endsWith("64") || type === "f32" ? type : `${type[0]}32`;
    const thirds = defineEmitter({
      inputs: { xs: type },
      record,
      body: ({ i, xs, emit }) => {
        if (i % 3 === 0) emit(xs[i]);
      },
    });
    for (const length of [0, 4099]) {
      const items = itemsOf(type, length, 5);
      using whole = roomy.upload(items);
      await writeNpy(path, items);
      for (const source of [items, streamWords(path)]) {
        const chunks = () => inChunks(gpu, source);
        for (const operation of ["sum", "min", "max"]) {
          assert.equal(await chunks().reduce(operation), await reduce(whole, operation), type);
        }
        assert.deepEqual(
          await chunks().compact(({ x, i }) => x > 9 && i % 5 > 0).read(),
          items.filter((x, i) => x > 9 && i % 5 > 0),
        );
        assert.deepEqual(
          await rowsIn(chunks().emit(thirds, "xs")),
          Array.from(items, (x, i) => i % 3 === 0 ? [x] : []),
        );
        for (const operation of SCALARS.includes(type) ? [] : ["sum", "max"]) {
          const { name, message } = await scan(whole, { operation }).catch((error) => error);
          await assert.rejects(chunks().scan({ operation }).read(), { name, message });
        }
      }
    }
  }
  await Deno.remove(path);
}, [SMALL[1]]);

/** Emitters of `xs[i + back]` and then `xs[i + on]`, `copies` times, where those are from 0 up to `end`. */
function neighbours(type) {
  const declared = {
    inputs: { xs: type },
    params: { back: "i32", on: "i32", low: "i32", end: "i32", copies: "u32" },
    record: type === "u64" ? type : `${type[0]}32`,
  };
  const at = (xs, k) => xs[k];
  return {
    function: defineEmitter({
      ...declared,
      helpers: { at },
      body: ({ i, xs, back, on, low, end, copies, emit }) => {
        for (let c = 0; c < copies; c++) {
          if (low <= i + back && i + back < end) emit(xs[i + back]);
          if (low <= i + on && i + on < end) emit(at(xs, i + on));
        }
      },
    }),
    wgsl: defineEmitter({
      ...declared,
      helpers: "fn at(k: i32) -> Record { return xs[k]; }",
      body: `let j = i32(i);
        for (var c = 0u; c < copies; c++) {
          if (low <= j + back && j + back < end) { emit(xs[j + back]); }
          if (low <= j + on && j + on < end) { emit(at(j + on)); }
        }`,
    }),
  };
}

const NEIGHBOURS = Object.fromEntries(["u8", "i16", "f32", "u64"].map((t) => [t, neighbours(t)]));

for (const limits of SMALL) {
  gpuTest(`a halo gives the rows of the whole under ${Object.keys(limits)}`, async (gpu) => {
    const cases = fc.record({
      type: fc.constantFrom(...Object.keys(NEIGHBOURS)),
      form: fc.constantFrom("function", "wgsl"),
      length: fc.constantFrom(0, 1, 200, 1024, 1025, 2999),
      halo: fc.constantFrom(0, 1, 3, 241),
      steps: fc.option(fc.constantFrom([1], [0, 7, 1500], [256], [5000])),
      copies: fc.constantFrom(1, 1, 6),
      crowded: fc.constantFrom(false, false, true),
    });
    await holds(cases, 60, async ({ type, form, length, halo, steps, copies, crowded }) => {
      const items = itemsOf(type, length, halo), source = steps ? inSteps(items, steps) : items;
      const args = { back: -halo, on: halo, low: 0, end: length, copies }, pieces = [];
      using held = new DisposableStack();
      const chunks = inChunks(gpu, source, { halo });
      for await (const piece of chunks.emit(NEIGHBOURS[type][form], "xs", args)) {
        // Memory that is taken after the chunks were sized makes the later ones halve.
        if (pieces.push(piece) > 1 || !crowded || !limits.memoryLimit) continue;
        held.use(
          gpu.zeros(
            "u8",
            limits.memoryLimit - gpu.memory.live - 2 * halo * items.BYTES_PER_ELEMENT - 2500,
          ),
        );
      }
      const row = (i) => [items[i - halo], items[i + halo]].filter((x) => x !== undefined);
      assert.deepEqual(
        await rowsIn(pieces),
        Array.from(items, (_, i) => Array(copies).fill(row(i)).flat()),
      );
      assert.ok(gpu.memory.peak <= (limits.memoryLimit ?? Infinity));
    });
  }, [limits]);
}

for (const checked of [undefined, false]) {
  gpuTest(
    `a read past the halo or the array fails however it is cut, checked: ${checked}`,
    async (gpu) => {
      for (const [form, emitter] of Object.entries(NEIGHBOURS.i16)) {
        for (const length of [9, 1024, 2500]) {
          const items = itemsOf("i16", length, 1);
          for (const source of [items, [items]]) {
            const fails = (args, message) =>
              assert.rejects(
                rowsIn(
                  inChunks(gpu, source, { halo: 2 }).emit(emitter, "xs", {
                    ...{ back: 0, on: 0, low: -9, end: length + 9, copies: 1 },
                    ...args,
                  }),
                ),
                { name: "KernelError", message },
              );
            const outside = (k, size) =>
              new RegExp(
                form === "wgsl"
                  ? `used index ${k} of "xs", whose length is ${size},`
                  : `The index ${k} is outside "xs"`,
              );
            await fails({ on: 3, low: 5, end: 6 }, /past the halo of 2/);
            await fails({ back: -3 }, /past the halo of 2/);
            await fails({ on: 4, low: length + 3 }, /past the halo of 2/);
            await fails({ on: 1 }, outside(length, length));
            await fails({ back: -1 }, outside(-1, source === items ? length : "not yet known"));
          }
        }
      }
    },
    [{ ...SMALL[0], checked }],
  );
}

gpuTest("a halo may take most of the memory, and is refused where it cannot fit", async (gpu) => {
  const items = itemsOf("f32", 6000, 3), few = items.slice(0, 700);
  const rowsOf = (source, halo, end) =>
    rowsIn(
      inChunks(gpu, source, { halo }).emit(NEIGHBOURS.f32.function, "xs", {
        ...{ back: 0, on: 600, low: 0, end, copies: 1 },
      }),
    );
  const expected = (xs) => Array.from(xs, (x, i) => i + 600 < xs.length ? [x, xs[i + 600]] : [x]);
  for (const sourceOf of [(xs) => xs, unevenly]) {
    assert.deepEqual(await rowsOf(sourceOf(items), 2300, 6000), expected(items));
    assert.deepEqual(await rowsOf(sourceOf(few), 2 ** 32 - 1, 700), expected(few));
    await assert.rejects(
      rowsOf(sourceOf(items), 3000, 6000),
      (error) => error instanceof OutOfMemoryError && /A halo of 3000 needs/.test(error.message),
    );
  }
  assert.equal(await inChunks(gpu, items, { halo: 3000 }).reduce("max"), Math.max(...items));
  for (const halo of [-1, 0.5]) assert.throws(() => inChunks(gpu, items, { halo }), /halo/);
}, [SMALL[1]]);

gpuTest("with a halo, the length is known of an array but not of pieces", async (gpu) => {
  const items = words(1, 2000), declared = { inputs: { xs: "u32" }, record: "u32" };
  const emit = (source, body, options, more) =>
    rowsIn(
      inChunks(gpu, source, options).emit(defineEmitter({ ...declared, body, ...more }), "xs"),
    );
  const refused = (message, ...args) => assert.rejects(Promise.try(emit, ...args), message);
  const next = ({ i, xs, threads, emit }) => emit(i + 1 < xs.length ? xs[i + 1] : threads);
  const wgsl = "if (i + 1u < xs_length) { emit(xs[i + 1u]); } else { emit(threads); }";
  for (const body of [next, wgsl]) {
    assert.deepEqual((await emit(items, body, { halo: 1 })).flat(), [...items.slice(1), 2000]);
  }
  await refused(/not known while/, [items], wgsl, { halo: 1 });
  await refused(/not known while/, [items], ({ xs, emit }) => emit(xs.length), { halo: 1 });
  await refused(/only as xs\[i\].*`halo`/, items, ({ i, xs, emit }) => emit(xs[i + 1]), {});
  await refused(/only by index/, items, "emit(arrayLength(&xs));", { halo: 1 });
  await refused(/only by index/, items, ({ xs, emit }) => {
    for (const x of xs) emit(x);
  }, { halo: 1 });
  await refused(/vectors or arrays/, items, "emit(xs[i].x);", {}, { inputs: { xs: "vec2u" } });
}, [SMALL[0]]);
