import { printable } from "../../kernels/support/text.ts";
import { type Breakdown, COUNT_NAMES, countLines } from "./counts.ts";
import type { Entry, Layout, Result, Totals } from "./result.ts";

/** JSON that is safe on a terminal. `JSON.stringify` alone lets the 8-bit controls through. */
export function toJson(value: unknown): string {
  return printable(JSON.stringify(value));
}

/** The members of a match as JSON, without the braces. Only labels need escaping. */
export function matchMembers(match: Entry): string {
  let text = "";
  if (match.row !== undefined) text += `"row":${match.row},`;
  if (match.target !== undefined) text += `"target":${match.target},`;
  if (match.targetLabel !== undefined) text += `"targetLabel":${toJson(match.targetLabel)},`;
  if (match.combination !== undefined) text += `"combination":${match.combination},`;
  if (match.items !== undefined) text += `"items":${toJson(match.items)},`;
  else {
    text += `"indices":[${match.indices.join(",")}],"values":["${match.values.join('","')}"],`;
    if (match.labels) text += `"labels":${toJson(match.labels)},`;
  }
  text += `"sum":"${match.sum}"`;
  if (match.difference !== undefined) text += `,"difference":"${match.difference}"`;
  if (match.ppm !== undefined) text += `,"ppm":"${match.ppm}"`;
  return match.score === undefined ? text : `${text},"score":"${match.score}"`;
}

/** The members of a summary as JSON, without the braces. */
export function summaryMembers(summary: Totals): string {
  const { count, counts, complete, proven, bound, timedOut, device, stats } = summary;
  const spent = { peakBytes: stats.peakBytes, ms: Math.round(stats.ms) };
  return JSON.stringify({
    count: String(count),
    counts: counts?.map(String),
    complete,
    proven,
    bound,
    timedOut,
    device,
    stats: spent,
  }).slice(1, -1);
}

function countLayout(): Layout {
  return { head: "", entry: () => "", tail: (summary) => `{${summaryMembers(summary)}}\n` };
}

function countsText(breakdown: Breakdown, counts?: readonly bigint[]): string {
  const names = COUNT_NAMES[breakdown.by];
  return countLines(breakdown, counts).map(({ position, line, label, count }) =>
    `${toJson({ [names.position]: position, line, [names.label]: label, count: `${count}` })}\n`
  ).join("");
}

/** One object. The summary comes last, so output that was cut short does not parse. */
export function jsonLayout(result: Result): Layout {
  if (!result.batches) return countLayout();
  return {
    head: '{"matches":[',
    entry: (entry, position) => `${position > 0 ? "," : ""}\n{${matchMembers(entry)}}`,
    tail: (summary, written) => `${written > 0 ? "\n" : ""}],${summaryMembers(summary)}}\n`,
  };
}

/** A match to a line, and nothing else. A count is one line, and so is each of a breakdown. */
export function jsonLinesLayout(result: Result): Layout {
  const { breakdown } = result;
  if (breakdown) {
    return {
      head: "",
      entry: () => "",
      tail: ({ counts }) => countsText(breakdown, counts),
    };
  }
  if (!result.batches) return countLayout();
  return { head: "", entry: (entry) => `{${matchMembers(entry)}}\n`, tail: () => "" };
}
