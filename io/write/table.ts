import type { Summary } from "../../kernels/executor/summary.ts";
import {
  abs,
  addDecimals,
  ascending,
  formatDecimal,
  toDecimal,
} from "../../kernels/search/model/decimal.ts";
import { padDecimal, placesIn } from "../../kernels/support/display.ts";
import { counted, listOf, printable } from "../../kernels/support/text.ts";
import { align } from "./align.ts";
import { type Breakdown, COUNT_NAMES, countLines } from "./counts.ts";
import type { Entry, Layout, Result, Totals } from "./result.ts";
import { verdictsText } from "./verdicts.ts";

/** What a match is named by, after its number. */
const PLACES = ["row", "line", "target", "combination"] as const;

/**
 * Such as "Match 2 (row 4, score 3)". In a search for the closest sums, `closest` is the word that
 * replaces "Match" for an entry that misses its target.
 */
function titleOf(entry: Entry, position: number, minPlaces: number, closest?: string): string {
  const { targetLabel, difference, ppm, score } = entry;
  const notes = PLACES.filter((key) => entry[key] !== undefined).map((key) =>
    `${key} ${entry[key]}${key === "target" && targetLabel ? `: ${printable(targetLabel)}` : ""}`
  );
  const near = closest && (difference ?? "0") !== "0";
  if (closest ? near : difference !== undefined) {
    notes.push(`difference ${padDecimal(difference!, minPlaces)}`);
  }
  if (ppm !== undefined) notes.push(`${ppm} ppm`);
  if (score !== undefined) notes.push(`score ${score}`);
  const title = `${near ? closest : "Match"} ${position + 1}`;
  return notes.length > 0 ? `${title} (${notes.join(", ")})` : title;
}

/** The body of a match: an item to a line with its repeats folded, and the sum. */
function block(entry: Entry, mostItems: number, minPlaces: number): string {
  const { indices, values, lines, labels, sum } = entry;
  const firsts = indices.map((_, at) => at).filter((at) => indices[at] !== indices[at - 1]);
  const shown = firsts.slice(0, mostItems);
  const amounts = [...shown.map((at) => values[at]), sum];
  const places = amounts.reduce((most, amount) => Math.max(most, placesIn(amount)), minPlaces);

  const columns = [["index", ...shown.map((at) => `${indices[at]}`), "sum"]];
  if (lines) columns.push(["line", ...shown.map((at) => `${lines[at]}`), ""]);
  if (firsts.length < indices.length) {
    const uses = shown.map((at, i) => `${(firsts[i + 1] ?? indices.length) - at}`);
    columns.push(["uses", ...uses, ""]);
  }
  columns.push(["value", ...amounts.map((amount) => padDecimal(amount, places))]);
  const body = align(columns, labels ? ["label", ...shown.map((at) => printable(labels[at]))] : []);
  const hidden = firsts.length - shown.length;
  if (hidden > 0) body.splice(-1, 0, `  ... and ${counted(hidden, "more item")}`);
  return body.join("\n");
}

function countsText(breakdown: Breakdown, counts?: readonly bigint[]): string {
  const all = countLines(breakdown, counts);
  const columns = [[COUNT_NAMES[breakdown.by].position, ...all.map((c) => `${c.position}`)]];
  if (all.some((c) => c.line)) columns.push(["line", ...all.map((c) => `${c.line ?? ""}`)]);
  columns.push(["matches", ...all.map((c) => `${c.count}`)]);
  const labels = all.some((c) => c.label)
    ? ["label", ...all.map((c) => printable(c.label ?? ""))]
    : [];
  return `${align(columns, labels).join("\n")}\n\n`;
}

/** What is known of how good ranked matches are that the time limit left unproven. `best` is the first's score. */
function gapText({ proven, bound, count }: Summary, best?: string): string {
  if (proven !== false || count === 0n) return "";
  const gap = bound === undefined || best === undefined
    ? undefined
    : addDecimals(toDecimal(bound), toDecimal(best), -1n);
  const size = gap && formatDecimal(abs(gap.units), gap.places),
    share = 100 * Math.abs(Number(size) / Number(bound));
  return "Not proven best: these are the best found in the time, and better ones may exist.\n" +
    (gap
      ? `No match can score better than ${bound}: a gap of ${size}${
        share > 0 && share < Infinity ? ` (${Number(share.toPrecision(2))}%)` : ""
      }.\n`
      : "");
}

/** Whether the answer is none, unique or one of many. */
function verdict({ count, complete }: Summary): string {
  if (!complete) return `${counted(count, "match", "matches")} so far; there may be more.`;
  if (count === 0n) return "No match: none of the combinations meets the target.";
  if (count === 1n) return "1 match: the answer is unique.";
  return `${count} matches: each is one of ${count} possible answers.`;
}

/** The same for each target, given how many matches each has. */
function verdictByTarget(count: bigint, tallies: Map<number, number>): string {
  const groups = Map.groupBy([...tallies.keys()].sort(ascending), (id) => tallies.get(id) === 1);
  const parts = [true, false].flatMap((unique) => {
    const ids = groups.get(unique);
    const what = unique ? "a unique one" : "several";
    return ids ? [`${what} for target${ids.length > 1 ? "s" : ""} ${listOf(ids)}`] : [];
  });
  return `${counted(count, "match", "matches")}: ${parts.join("; ")}; none for any other.`;
}

/** A table for people. Past `mostItems`, the items of a match are counted but not shown. */
export function tableLayout(
  { fields, batches, breakdown, verdicts, summary, minPlaces = 0 }: Result,
  mostItems: number = Infinity,
): Layout {
  const oneQuestion = !fields.includes("row") && !fields.includes("target");
  const tallies = new Map<number, number>();
  // Beside `ppm`, a difference is that of a match within its tolerance.
  const closest = fields.includes("difference") && !fields.includes("ppm");
  let missed = false, best: string | undefined;
  return {
    head: "",
    entry(entry: Entry, position: number): string {
      if (position === 0 && oneQuestion) best = entry.score;
      missed ||= closest && (entry.difference ?? "0") !== "0";
      if (entry.target !== undefined) {
        tallies.set(entry.target, (tallies.get(entry.target) ?? 0) + 1);
      }
      const miss = summary().timedOut ? "Best so far" : "Nearest";
      const title = titleOf(entry, position, minPlaces, closest ? miss : undefined);
      return entry.items === undefined
        ? `${title}\n${block(entry, mostItems, minPlaces)}\n\n`
        : `${title}: ${printable(entry.items)} = ${padDecimal(entry.sum, minPlaces)}\n`;
    },
    tail(summary: Totals, written: number): string {
      const each = verdicts?.();
      const cut = batches !== undefined && written < summary.count;
      const total = counted(summary.count, "combination");
      let answer = verdict(summary);
      const mixed = missed || closest && cut && !oneQuestion;
      if (mixed && summary.timedOut) {
        answer =
          `${total} so far, which may miss the target. A match, or a nearer miss, may exist.`;
      } else if (missed && oneQuestion) {
        answer = `No match. Nearest to the target: ${total}.`;
      } else if (mixed) {
        answer = `${total}: the matches, and the nearest where nothing meets a target.`;
      } else if (fields.includes("target") && summary.complete && summary.count > 0n) {
        answer = batches && !cut && !each
          ? verdictByTarget(summary.count, tallies)
          : `${counted(summary.count, "match", "matches")}, for all the targets together.`;
      }
      return (fields.includes("items") && written > 0 ? "\n" : "") +
        (breakdown ? countsText(breakdown, summary.counts) : "") +
        (each ? verdictsText(each) : "") +
        (cut ? `Showing the first ${written}. A file or a pipe gets them all.\n` : "") +
        (batches ? gapText(summary, best) : "") +
        (summary.proven && !summary.complete && summary.count > 0n && !mixed
          ? `${
            counted(summary.count, "match", "matches")
          }, proven best: no match that was left out is better.\n`
          : `${answer} The search ${summary.complete ? "was complete" : "is incomplete"}${
            summary.timedOut ? ": its time ran out" : ""
          }.\n`);
    },
  };
}
