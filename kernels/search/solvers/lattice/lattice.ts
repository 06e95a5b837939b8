// Lattice: a few solutions of equations, as short points in a coset of their integer kernel. BKZ reduces
// the basis, and a beam goes down its enumeration tree. It only proposes: each match is added up exactly,
// and it cannot show that there is none. Time: not foreseeable, and without end if there is no match.
// Memory: the beam narrows to fit the limit. On a GPU, its histograms take 4 KiB for each item.
import { type Executor, Stopped } from "../../../executor/executor.ts";
import { LimitError } from "../../../support/errors.ts";
import { option, say } from "../../../support/message.ts";
import { counted } from "../../../support/text.ts";
import { ChoiceList, type Finding } from "../../model/hits.ts";
import { type Model, rangesMet, rowsOf, type Side } from "../../model/model.ts";
import { LATTICE, PLANNING } from "../costs.ts";
import { findingOf, type Goal, onHost, type Plan, type Solver } from "../solver.ts";
import { forgetBeams } from "./beam_cpu.ts";
import { beamsOf, type Searched, stepsOf, THREADS } from "./beams.ts";
import { cosetOf, Cube } from "./coset.ts";
import { pointOf, recordBytes } from "./tree.ts";

const MAX_ITEMS = 256;
const MAX_USES = 2 ** 16;
const MAX_LIMIT = 1000;
/** There seems to be no more to find after so many beams in a row that were never cut, and found nothing. */
const BARREN_BEAMS = 32;

/** Turns points into the findings of those that are matches, and have not been found before. */
class Proposals {
  readonly #seen = new Set<string>();

  constructor(private readonly model: Model, private readonly goal: Goal, readonly cube: Cube) {}

  get any(): boolean {
    return this.#seen.size > 0;
  }

  findingOf(points: Float64Array[]): Finding {
    const { model, goal, cube } = this, choices = new ChoiceList();
    // A GPU gives them in any order, and a search must repeat.
    const inCube = points.map((point) => cube.usesAt(point))
      .filter((uses) => uses.every((times, k) => times >= 0 && times <= cube.uses[k]))
      .map((uses) => ({ uses, key: uses.join() })).sort((a, b) => a.key < b.key ? -1 : 1);
    for (const { uses, key } of inCube) {
      if (this.#seen.has(key)) continue;
      const chosen = [...uses].flatMap((times, k) => times > 0 ? [k, times] : []);
      for (const { id } of rangesMet(model, chosen)) choices.push(id, chosen), this.#seen.add(key);
    }
    return findingOf(model, goal, BigInt(choices.length), goal.list ? choices : undefined);
  }
}

function pointsOf({ leaves, counts, rows }: Searched, columns: number): Float64Array[] {
  const size = recordBytes(counts.length);
  return Array.from(
    { length: leaves.length / size },
    (_, k) => pointOf(leaves.subarray(k * size), rows, columns),
  );
}

/** The findings of beam after beam. They end only if there seems to be no more to find. */
async function* search(
  equations: Side[],
  proposals: Proposals,
  seed: number,
  executor: Executor,
): AsyncGenerator<Finding> {
  const { cube } = proposals, { engine } = executor;
  const coset = await executor.finish(cosetOf(equations, cube));
  if (!coset) return;
  if (coset.rank === 0) return yield proposals.findingOf(coset.rows);
  const columns = coset.width,
    mixed = Math.imul(seed, 0x2c9277b5) ^ Math.imul(seed / 2 ** 32, 0x2545f491);
  const plain = { rows: coset.flat(), columns, radius2: cube.radius2, seed: mixed };
  // An easy problem ends on the first few bases, before workers or a GPU could have been started.
  let [few, barren] = [0, 0];
  for (let steps = 0; steps < LATTICE.alone;) steps += stepsOf(coset.rank, few++);
  using _ = { [Symbol.dispose]: forgetBeams };
  for (const numbers of [[0, few], [few, Infinity]] as const) {
    if (numbers[0] > 0) await engine.prepare({ threads: THREADS, gpu: true });
    for await (const beam of executor.run(beamsOf(plain, numbers, executor))) {
      const finding = proposals.findingOf(pointsOf(beam, columns));
      const uncut = beam.counts.every((count) => 4 * count < beam.width);
      barren = uncut && finding.count === 0n ? barren + 1 : 0;
      if (barren === BARREN_BEAMS) return;
      yield finding;
    }
  }
}

function planLattice(model: Model, goal: Goal): Plan | undefined {
  const { uses, uses: { length }, row: { problem } } = model, rows = rowsOf(model);
  const equations = rows.filter(({ low, high }) => low === high);
  // A fixed size alone does not narrow the search.
  if (equations.every((row) => row === rows[1]) || goal.limit > MAX_LIMIT) return undefined;
  if (problem.query.rows || problem.query.by || problem.part.count > 1) return undefined;
  if (length > MAX_ITEMS || uses.some((most) => most > MAX_USES)) return undefined;
  return {
    ...onHost({
      algorithm: "lattice",
      forecast: "none",
      work: LATTICE.alone,
      worstWork: Infinity,
      batchBytes: 2 ** 32,
      method: `reduces the lattice of ${counted(equations.length, "equation")} over ${
        counted(length, "item")
      }, and searches it by beams`,
    }),
    async *run(executor): AsyncGenerator<Finding> {
      const proposals = new Proposals(model, goal, new Cube(uses));
      yield* search(equations, proposals, goal.seed, executor);
      // A sure method takes over here, if one is waiting.
      executor.expect(Infinity);
      if (proposals.any) throw new Stopped();
      throw new LimitError(
        say`These equations seem to have no solution within the bounds, but the lattice algorithm cannot prove that. Check the targets, or use so few items that ${
          option("algorithm", "join")
        } can run.`,
      );
    },
  };
}

export const lattice: Solver = {
  algorithm: "lattice",
  selections: ["all"],
  planningWork: PLANNING.lattice,
  limits:
    `it needs one list of at most ${MAX_ITEMS} items, an exact target, no rank, and a limit of at most ${MAX_LIMIT}`,
  planModel: planLattice,
};
