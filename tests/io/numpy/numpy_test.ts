// NumPy itself writes the files that are read here, and reads those that are written.
import assert from "node:assert/strict";
import { join } from "node:path";
import { readNpy, readNpz, readTable, writeNpy, writeNpz } from "../../../io/mod.ts";
import { InputError, Ragged } from "../../../mod.ts";
import { pythonWith } from "../../../scripts/notebooks/jupyter.ts";
import { run, tempFolder } from "../../package/process.ts";
import { gpuTest } from "../../support.ts";

const KINDS = {
  b1: Uint8Array,
  u1: Uint8Array,
  i1: Int8Array,
  u2: Uint16Array,
  i2: Int16Array,
  u4: Uint32Array,
  i4: Int32Array,
  u8: BigUint64Array,
  i8: BigInt64Array,
  f2: Float16Array,
  f4: Float32Array,
  f8: Float64Array,
};
const SHAPES = [[], [0], [1], [5], [3, 0, 2], [3, 5], [2, 3, 1, 4]];

let python;

async function numpy(cwd, program) {
  python ??= await pythonWith("numpy");
  await run(python, ["-c", `import numpy as np\n${program}`], { cwd });
}

function refused(pending, message) {
  return assert.rejects(pending, (error) => {
    assert.match(error.message, message);
    return error instanceof InputError;
  });
}

Deno.test("every type, shape, byte order and memory order goes both ways, bit for bit", async () => {
  using folder = tempFolder();
  const at = (name) => join(folder.path, name);
  const arrays = `
rng = np.random.default_rng(1)
arrays = {}
for code in ${JSON.stringify(Object.keys(KINDS))}:
    for k, shape in enumerate(${JSON.stringify(SHAPES)}):
        size = int(np.prod(shape)) * int(code[1])
        bits = rng.integers(0, 2 if code == "b1" else 256, size, dtype="u1")
        arrays[f"{code}_{k}"] = bits.view(code).reshape(shape)`;
  await numpy(
    folder.path,
    `${arrays}
for name, a in arrays.items():
    a.tofile(name + ".raw")
    big = a.byteswap().view(a.dtype.newbyteorder(">"))
    for k, b in enumerate([a, big, a.copy("F"), big.copy("F")]): np.save(f"{name}_{k}", b)
np.savez("stored", **arrays)
np.savez_compressed("packed", **{name: a.copy("F") for name, a in arrays.items()})`,
  );
  const archives = [await readNpz(at("stored.npz")), await readNpz(at("packed.npz"))];
  for (const [code, Kind] of Object.entries(KINDS)) {
    for (const [k, shape] of SHAPES.entries()) {
      const name = `${code}_${k}`, raw = Deno.readFileSync(at(`${name}.raw`));
      const read = await Promise.all([0, 1, 2, 3].map((v) => readNpy(at(`${name}_${v}.npy`))));
      for (const array of [...read, ...archives.map((archive) => archive[name])]) {
        assert.equal(array.data.constructor, Kind, name);
        assert.deepEqual([array.shape, new Uint8Array(array.data.buffer)], [shape, raw], name);
      }
      await writeNpy(at(`${name}.ours.npy`), read[0].data, shape);
    }
  }
  await writeNpz(at("ours.npz"), archives[0]);
  await numpy(
    folder.path,
    `${arrays}
ours = np.load("ours.npz")
assert list(ours) == list(arrays)
for name, a in arrays.items():
    for b in [np.load(name + ".ours.npy"), ours[name]]:
        assert b.dtype == ("u1" if a.dtype == bool else a.dtype), name
        assert (b.shape, b.tobytes()) == (a.shape, a.tobytes()), name`,
  );
});

gpuTest("NumPy reads device arrays, views and ragged rows", async (gpu) => {
  using folder = tempFolder();
  const at = (name) => join(folder.path, name);
  const rows = Ragged.from([[{ k: 1, x: 0.5 }, { k: 2, x: 1 }], [], [{ k: 3, x: 2 }]], {
    k: "u32",
    x: "f32",
  });
  using onDevice = rows.upload(gpu);
  using bytes = gpu.upload(Int8Array.of(1, -2, 3));
  await writeNpy(at("bytes.npy"), bytes, [3, 1]);
  await writeNpz(at("host.npz"), rows);
  await writeNpz(at("device.npz"), onDevice);
  await writeNpz(at("columns.npz"), onDevice.columns);
  await writeNpz(at("view.npz"), { "größe": Float64Array.of(1, 2, 3, 4).subarray(1, 3) });
  await writeNpz(at("none.npz"), {});
  assert.deepEqual(await readNpz(at("none.npz")), {});
  assert.deepEqual(Object.keys(await readNpz(at("view.npz"))), ["größe"]);
  assert.deepEqual(Deno.readFileSync(at("host.npz")), Deno.readFileSync(at("device.npz")));
  await numpy(
    folder.path,
    `
assert np.load("bytes.npy", mmap_mode="r").tolist() == [[1], [-2], [3]]
rows = np.load("host.npz")
assert [r.tolist() for r in np.split(rows["x"], rows["offsets"][1:-1])] == [[0.5, 1], [], [2]]
assert np.load("columns.npz")["k"].tolist() == [1, 2, 3]
assert np.load("view.npz")["gr\\xf6\\xdfe"].tolist() == [2, 3]
assert list(np.load("none.npz")) == []`,
  );
}, [{}]);

Deno.test("other types and damaged files are refused", async () => {
  using folder = tempFolder();
  const at = (name) => join(folder.path, name);
  await numpy(
    folder.path,
    `
for name, dtype in dict(c="c8", r="i4,f4", t="M8[s]", s="U2", o="O", h="f2").items():
    np.save(name, np.zeros(2, dtype))
np.savez("c", z=np.zeros(2, "c16"))
np.savez("long", x=np.arange(1000))`,
  );
  await refused(readNpy(at("c.npy")), /complex.*\.real/);
  await refused(readNpy(at("r.npy")), /structured.*each field/);
  for (const name of "tso") await refused(readNpy(at(`${name}.npy`)), /the type.*astype/);
  await refused(readNpy(at("h.npy"), { type: "f32" }), /holds f16, not f32/);
  await refused(readNpy(at("h.npy"), { dtype: "f16" }), /dtype/);
  await refused(readTable(at("h.npy")), /"f2".*astype/);
  await refused(readNpy(at("c.npz")), /use readNpz/);
  await refused(readNpz(at("c.npz")).then(({ z }) => z), /"z.npy" in .*complex/);
  await refused(readNpz(at("h.npy")), /use readNpy/);
  await refused(readNpy(at("missing.npy")), /no such file/);
  const stream = (bytes) => new Blob([bytes]).stream();
  await refused(readNpy(stream("1,2,3")), /not a \.npy file/);
  await refused(readNpy(stream(Deno.readFileSync(at("h.npy")).slice(0, -1))), /3 bytes.*needs 4/);
  const archive = Deno.readFileSync(at("long.npz"));
  await refused(readNpz(stream(archive.slice(0, 4000))), /damaged/);
  await refused(readNpz(stream(archive.with(4000, 255))), /damaged/);
});

Deno.test("a write that is refused leaves the old file, and nothing else", async () => {
  using folder = tempFolder();
  const path = join(folder.path, "x.npy"), data = Int32Array.of(1, 2, 3);
  await writeNpy(path, data);
  await refused(writeNpy(path, data, [2, 2]), /3 items.*\[2, 2\] has 4/);
  await refused(writeNpy(path, data, [-1]), /shape/);
  await refused(writeNpy(path, [1, 2]), /typed array/);
  await refused(writeNpy(path, Promise.resolve(data)), /await/);
  await refused(writeNpy(undefined, data), /path/);
  await refused(writeNpy(join(path, "y.npy"), data), /Cannot write/);
  await refused(writeNpz(path, data), /object of arrays/);
  await refused(writeNpz(path, { data, names: ["a"] }), /"names" must be a typed array/);
  await refused(writeNpz(path, { x: { data, shap: [3, 1] } }), /"shap"/);
  await refused(writeNpz(path, { data }, { compress: true }), /"compress"/);
  await refused(writeNpz(path, Ragged.from([[{ offsets: 1 }]], { offsets: "u32" })), /hide/);
  assert.deepEqual(await readNpy(path), { data, shape: [3] });
  assert.deepEqual([...Deno.readDirSync(folder.path)].map(({ name }) => name), ["x.npy"]);
});

gpuTest(
  "a column of vectors is saved with a row for each, so that np.split gives the rows",
  async (gpu) => {
    using folder = tempFolder();
    const columns = { at: Float32Array.of(1, 2, 3, 4, 5, 6), id: Uint32Array.of(7, 8, 9) };
    const rows = new Ragged(Uint32Array.of(0, 1, 1, 3), columns, { at: 2 });
    using uploaded = rows.upload(gpu);
    await writeNpz(join(folder.path, "host.npz"), rows);
    await writeNpz(join(folder.path, "device.npz"), uploaded);
    await numpy(
      folder.path,
      `
for f in map(np.load, ["host.npz", "device.npz"]):
    rows = lambda name: [row.tolist() for row in np.split(f[name], f["offsets"][1:-1])]
    assert rows("at") == [[[1, 2]], [], [[3, 4], [5, 6]]] and rows("id") == [[7], [], [8, 9]]`,
    );
  },
  [{}],
);

Deno.test("an archive gives its text as strings, and a member of another type spoils no other", async () => {
  using folder = tempFolder();
  await numpy(
    folder.path,
    `
names = np.array([["a", "Zoë 😀"], ["", "twelve chars"]], dtype=">U12", order="F")
np.savez("all.npz", format=b"csr", data=np.arange(3.0), names=names, roots=np.array([1j]))`,
  );
  const all = await readNpz(join(folder.path, "all.npz"));
  assert.deepEqual(all.format, { data: ["csr"], shape: [] });
  assert.deepEqual(all.names, { data: ["a", "Zoë 😀", "", "twelve chars"], shape: [2, 2] });
  assert.deepEqual([...all.data.data], [0, 1, 2]);
  await refused(Promise.try(() => all.roots), /"roots.npy" in .* is complex/);
});

Deno.test("a header that lacks its shape or its memory order is refused", async () => {
  using folder = tempFolder();
  const path = join(folder.path, "x.npy");
  await writeNpy(path, Int32Array.of(7));
  const bytes = Deno.readFileSync(path), text = String.fromCharCode(...bytes);
  assert.equal((bytes.length - 4) % 64, 0);
  for (const key of ["shape", "fortran_order"]) {
    await refused(readNpy(new Blob([bytes.with(text.indexOf(key), 120)]).stream()), /damaged/);
  }
});

Deno.test("an archive keeps odd names, and its bytes do not depend on the time", async () => {
  using folder = tempFolder();
  const path = join(folder.path, "x.npz"), names = [" a ", "Zoë", "b/c", ""];
  await writeNpz(path, Object.fromEntries(names.map((name) => [name, Int32Array.of(7)])));
  assert.deepEqual(Object.keys(await readNpz(path)), names);
  await numpy(
    folder.path,
    `
import zipfile
assert list(np.load("x.npz")) == ${JSON.stringify(names)}
for i in zipfile.ZipFile("x.npz").infolist():
    assert (i.date_time, i.extra, i.compress_type) == ((1980, 1, 1, 12, 0, 0), b"", 0), i`,
  );
});
