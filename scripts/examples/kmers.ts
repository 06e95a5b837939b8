// The commonest k-mers of a DNA sequence. A k-mer of up to 32 bases is one 64-bit integer.
//
//   deno run -A scripts/examples/kmers.ts [FASTA] [K]
import { defineEmitter, gather, type Gpu, openGpu, runLengths, sort, topK } from "../../mod.ts";
import { words } from "../bench/workloads.ts";

const BASES = "ACGT";
const CODES = Array.from(
  { length: 256 },
  (_, byte) => BASES.indexOf(String.fromCharCode(byte).toUpperCase()),
);

const kmers = defineEmitter({
  inputs: { letters: "u8" },
  params: { k: "u32" },
  helpers: { CODES },
  record: "u64",
  body: ({ i, letters, k, emit }) => {
    if (i + k > letters.length) return;
    let kmer = 0n;
    for (let at = i; at < i + k; at++) {
      if (CODES[letters[at]] < 0) return;
      kmer = kmer << 2n | BigInt(CODES[letters[at]]);
    }
    emit(kmer);
  },
});

/** The `most` commonest k-mers with their counts. One with a letter that is no base is left out. */
export async function commonest(
  gpu: Gpu,
  sequence: string,
  k: number,
  most: number,
): Promise<[string, number][]> {
  using letters = gpu.upload(new TextEncoder().encode(sequence));
  using all = await kmers.run(gpu, letters.length, { letters, k });
  using sorted = await sort(all.columns.value);
  using runs = await runLengths(sorted);
  using top = await topK(runs.counts, most);
  using chosen = await gather(runs.values, top.indices);
  const counts = await top.values.read();
  const spelt = (kmer: bigint): string =>
    Array.from(kmer.toString(4).padStart(k, "0"), (code) => BASES[+code]).join("");
  return Array.from(await chosen.read(), (kmer, at) => [spelt(kmer), counts[at]]);
}

if (import.meta.main) {
  const [file, k = "21"] = Deno.args;
  const repeat = Array.from(words(1, 500), (word) => BASES[word % 4]).join("");
  const fasta = file ? await Deno.readTextFile(file) : `>made up\n${repeat.repeat(3)}`;
  using gpu = await openGpu();
  console.table(
    await commonest(gpu, fasta.replace(/^>.*$/gm, "N").replace(/\s/g, ""), Number(k), 10),
  );
}
