import { DISPLAY } from "../../kernels/support/display.ts";
import { fontFile, resvg, type TopLevelSpec, vega, vegaLite } from "./libraries.ts";

/** A chart, which shows itself in a notebook. */
export interface Chart {
  /** The chart as a standalone SVG document. */
  readonly svg: string;
  /** The chart as a PNG file. Drawing it loads a native library. */
  png(): Promise<Uint8Array>;
}

/** The size of the area inside a chart's axes, in pixels. */
export const WIDTH = 560, HEIGHT = 260;

/** Okabe and Ito's colours, which readers with colour blindness can tell apart. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

const CONFIG = {
  background: "white",
  padding: 12,
  font: "Helvetica, Arial, sans-serif",
  view: { continuousWidth: WIDTH, continuousHeight: HEIGHT },
  mark: { color: COLOURS[0] },
  range: { category: COLOURS },
  title: { anchor: "start", fontSize: 15, subtitleFontSize: 12, subtitleColor: "#555", offset: 12 },
  axis: { labelFontSize: 11, titleFontSize: 12, titleFontWeight: "normal", gridColor: "#e8e8e8" },
  legend: { labelFontSize: 12, labelLimit: 260, title: null },
  aria: false,
};

/** A font comes with the package, since a machine with none would leave out every label. */
async function rasterize(svg: string): Promise<Uint8Array> {
  const [{ Resvg }, file] = await Promise.all([resvg(), fontFile()]);
  const font = { fontFiles: [file], sansSerifFamily: "DejaVu Sans Condensed" };
  return new Uint8Array(new Resvg(svg, { font }).render().asPng());
}

/** Vega takes a text such as "constructor" for a member of its own tables. It draws no final space. */
export function literal(text: string): string {
  return text in Object.prototype ? `${text} ` : text;
}

/** Renders a vega-lite specification. Users' text belongs in its data or titles, which are escaped. */
export async function chart(title: string, spec: object, subtitle?: string): Promise<Chart> {
  const [{ parse, View }, { compile }] = await Promise.all([vega(), vegaLite()]);
  // Vega leaves out the subtitle of an empty title.
  const heading = title || !subtitle ? { text: literal(title), subtitle } : { text: " ", subtitle };
  const whole = { title: heading, config: CONFIG, ...spec } as TopLevelSpec;
  const view = new View(parse(compile(whole).spec), { renderer: "none" });
  // XML cannot hold control characters, even as references.
  const svg = (await view.toSVG().finally(() => view.finalize()))
    .replace(/[\p{Cc}\ufffe\uffff]/gu, " ");
  const png = (): Promise<Uint8Array> => rasterize(svg);
  // JupyterLab draws no SVG in a notebook that it does not trust yet.
  const display = async (): Promise<object> => ({
    "image/svg+xml": svg,
    "image/png": (await png()).toBase64(),
    "text/plain": `Chart: ${title}`,
  });
  return Object.defineProperties({ svg } as Chart, {
    png: { value: png },
    [DISPLAY]: { value: display },
  });
}

/** The encoding that gives each series a colour by its place, whether or not it has points. */
export function seriesColours(names: string[]): object {
  const scale = { domain: names, ...names.length > COLOURS.length && { scheme: "turbo" } };
  return { field: "series", scale };
}

/** The encoding of a number along an axis. */
export function axis(field: string, title: string, more: object = {}): object {
  return { field, title: literal(title), type: "quantitative", ...more };
}
