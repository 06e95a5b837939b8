// Line charts and scatter plots of a user's own arrays.
import { z } from "zod";
import { check } from "../../kernels/support/check.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { extentOf, type Scale, scaled } from "./axes.ts";
import { type Chart, chart, HEIGHT, literal, seriesColours, WIDTH } from "./chart.ts";
import { isNumbers, leftOut, type Numbers, numbersOf } from "./numbers.ts";

/** The words and the axes of a line chart or a scatter plot. */
export interface PlotOptions {
  /** Stands above the chart. */
  title?: string;
  /** Names the horizontal axis. */
  xLabel?: string;
  /** Names the vertical axis. */
  yLabel?: string;
  /** Linear by default. */
  xScale?: Scale;
  /** Linear by default. */
  yScale?: Scale;
}

/** A line of up to this many points marks each of them. */
const MARKED_POINTS = 60;
/** The width of a scatter plot's dot, in pixels. */
const DOT = 4;

const text = z.string().default("");
const scale = z.enum(["linear", "log", "bytes"]).default("linear");
const optionsSchema = z.strictObject({
  title: text,
  xLabel: text,
  yLabel: text,
  xScale: scale,
  yScale: scale,
});

/** Where a series' points fall, in pixels. A point that cannot be drawn has NaN. */
interface Pixels {
  x: Float64Array;
  y: Float64Array;
}

/** A mark of vega-lite. */
type Mark = { type: "line" | "circle" } & Record<string, unknown>;

function drawable({ x, y }: Pixels, k: number): boolean {
  return Number.isFinite(x[k] + y[k]);
}

/** Lays all of `lists` out over one axis of `size` pixels. */
function toPixels(lists: Float64Array[], scale: Scale, size: number): Float64Array[] {
  const place = (value: number): number => scale === "linear" ? value : Math.log(value);
  const placed = lists.map((list) => list.map(place).map((at) => isFinite(at) ? at : NaN));
  const [least, most] = extentOf(placed.flatMap(extentOf).filter(isFinite));
  return placed.map((list) => list.map((at) => size * (at - least) / (most - least || 1)));
}

/** The points that give a line its outline: the ends and extremes in each column of pixels. */
export function outline(pixels: Pixels): number[] {
  const { x, y } = pixels;
  const columns = new Map<number, [first: number, last: number, low: number, high: number]>();
  for (let k = 0; k < x.length; k++) {
    if (!drawable(pixels, k)) continue;
    const column = columns.get(Math.floor(x[k]));
    if (!column) columns.set(Math.floor(x[k]), [k, k, k, k]);
    else {
      if (x[k] < x[column[0]]) column[0] = k;
      if (x[k] >= x[column[1]]) column[1] = k;
      if (y[k] < y[column[2]]) column[2] = k;
      if (y[k] > y[column[3]]) column[3] = k;
    }
  }
  return [...new Set([...columns.values()].flat())].sort((a, b) => x[a] - x[b] || a - b);
}

/** For each of some points in order of x, how many gaps lie before it. A line joins those with the same number. */
function stretchesOf({ x, y }: Pixels, points: number[]): number[] {
  const places: number[] = [];
  // A point without an x lies between its neighbours in the list.
  for (let k = 0, before = -1; k < x.length; k++) {
    if (Number.isNaN(x[k])) continue;
    if (before >= 0 && before < k - 1) places.push((x[before] + x[k]) / 2);
    if (Number.isNaN(y[k])) places.push(x[k]);
    before = k;
  }
  const gaps = Float64Array.from(places).sort();
  let passed = 0;
  return points.map((k) => {
    while (gaps[passed] < x[k]) passed++;
    return passed;
  });
}

/** The first point in each square the size of a dot. The others would be all but hidden by it. */
function visible(pixels: Pixels): number[] {
  const { x, y } = pixels;
  const size = x.length > 2000 ? DOT : 0.25;
  const squares = new Map<number, number>();
  for (let k = x.length - 1; k >= 0; k--) {
    const square = Math.floor(x[k] / size) * 2 ** 12 + Math.floor(y[k] / size);
    if (drawable(pixels, k)) squares.set(square, k);
  }
  return [...squares.values()];
}

async function plot(
  [given, series, options]: [unknown, unknown, unknown],
  thin: (pixels: Pixels) => number[],
  mark: (length: number) => Mark,
): Promise<Chart> {
  const { title, xLabel, yLabel, xScale, yScale } = check(optionsSchema, options, "plot options");
  const named = !isNumbers(series) && typeof series === "object" && series !== null;
  const entries = named ? Object.entries(series) : [["y", series] as const];
  const x = await numbersOf(given, "x");
  const ys = await Promise.all(entries.map(async ([name, items]) => {
    const y = await numbersOf(items, name);
    if (y.length === x.length) return y;
    throw new InputError(`x has ${x.length} items and ${name} has ${y.length}. Give one for each.`);
  }));
  const [across] = toPixels([x], xScale, WIDTH);
  const pixels = toPixels(ys, yScale, HEIGHT).map((y) => ({ x: across, y }));
  const lost = pixels.reduce((sum, p) => x.reduce((n, _, k) => n + +!drawable(p, k), sum), 0);
  const note = leftOut(lost, ys.length * x.length);
  const names = entries.map(([name]) => literal(name));
  const drawn = mark(x.length), joined = drawn.type === "line";
  const values = pixels.flatMap((each, s) => {
    const points = thin(each), stretches = joined ? stretchesOf(each, points) : [];
    return points.map((k, n) => ({
      x: x[k],
      y: ys[s][k],
      series: names[s],
      stretch: stretches[n],
    }));
  });
  return await chart(title, {
    data: { values },
    mark: drawn,
    encoding: {
      x: scaled("x", xLabel, xScale, values.map(({ x }) => x)),
      y: scaled("y", yLabel, yScale, values.map(({ y }) => y)),
      ...named && { color: seriesColours(names) },
      ...joined && { detail: { field: "stretch" } },
    },
  }, note);
}

/**
 * Draws `y` against `x` as a line, from the least `x` to the greatest. `y` may be several arrays by
 * name, for a line each. A line breaks at a point with a NaN, and the chart says how many.
 *
 * @example
 * ```ts
 * import { plotLine, show } from "@sumsift/core/notebook";
 *
 * await show(plotLine([1, 2, 3], { squares: [1, 4, 9], cubes: [1, 8, 27] }, { yScale: "log" }));
 * ```
 */
export function plotLine(
  x: Numbers,
  y: Numbers | Record<string, Numbers>,
  options: PlotOptions = {},
): Promise<Chart> {
  // Round ends make a dot of a point between two gaps.
  const mark = (length: number): Mark => ({
    type: "line",
    point: length <= MARKED_POINTS,
    strokeCap: "round",
  });
  return plot([x, y, options], outline, mark);
}

/** As {@link plotLine}, with a dot for each point. Of many dots that overlap, one is drawn. */
export function plotScatter(
  x: Numbers,
  y: Numbers | Record<string, Numbers>,
  options: PlotOptions = {},
): Promise<Chart> {
  const mark = (length: number): Mark => ({
    type: "circle",
    size: length <= MARKED_POINTS ? 60 : 1.5 * DOT ** 2,
    opacity: 0.8,
  });
  return plot([x, y, options], visible, mark);
}
