import assert from "node:assert/strict";
import { decode } from "fast-png";
import { openGpu } from "../../mod.ts";
import { plotHistogram, plotImage, plotLine, plotScatter } from "../../notebooks/lib/mod.ts";
import { plotProfile, plotTimeline, type ProfileRow } from "../../notebooks/lib/mod.ts";

function row(blocks: number, peakBytes: number): ProfileRow {
  return { blocks, fits: peakBytes >= 0, peakBytes, readBytes: 0, deviceMs: 1, wallMs: 1 };
}

Deno.test("a profile is a standalone SVG with units, without the runs that did not fit", async () => {
  const { svg } = await plotProfile([row(256, 3e6), row(1024, 12e6), row(4096, NaN)]);
  assert.match(svg, /^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
  for (const label of ["256", "1,024", "2 MiB", "16 MiB"]) {
    assert(svg.includes(`>${label}<`), label);
  }
  assert.doesNotMatch(svg, /4,096|NaN|undefined/);
});

Deno.test("a title stays text", async () => {
  const { svg } = await plotProfile([row(1, 100)], '</text><script>"a" & b\0</script>');
  assert(svg.includes("&lt;script&gt;") && !svg.includes("<script") && !svg.includes("\0"));
});

Deno.test("a profile with nothing to draw is refused with the likely cause", async () => {
  await assert.rejects(plotProfile([row(1, 0), row(2, NaN)]), /give the job `\{ gpu \}`/);
  await assert.rejects(plotTimeline([]), /Invalid timeline/);
});

Deno.test("a chart refuses options, after its title or in its place", async () => {
  const cases = [[plotProfile, [row(1, 100)]], [plotTimeline, [{ ms: 0, live: 4, pooled: 0 }]]];
  for (const [plot, data] of cases) {
    await assert.rejects(plot(data, "Memory", { width: 9 }), {
      name: "InputError",
      message: new RegExp(`^${plot.name} has no option "width"`),
    });
    await assert.rejects(plot(data, { title: "Memory" }), {
      name: "InputError",
      message: /Invalid title/,
    });
  }
});

Deno.test("a long timeline is thinned, and keeps its one spike", async () => {
  const samples = Array.from({ length: 200_000 }, (_, ms) => ({ ms, live: ms % 7, pooled: 0 }));
  samples[123_456].live = 5 * 2 ** 20;
  const { svg } = await plotTimeline(samples);
  assert(svg.includes("Peak 5 MiB") && svg.length < 200_000);
});

Deno.test("a split run is no point of the line, and the chart says what it is", async () => {
  const rows = [row(1, 100), row(2, 200), { ...row(4, 200), split: true }];
  const { svg } = await plotProfile(rows);
  assert.equal(linesOf(svg)[0].length, 2);
  assert.match(svg, /A cross is a run that was split/);
  assert.doesNotMatch((await plotProfile(rows.slice(0, 2))).svg, /split/);
});

/** The corners of each line of a chart, in pixels from the top left of its axes. */
function linesOf(svg) {
  return Array.from(
    svg.matchAll(/<g class="mark-line[^>]*><path[^>]* d="M([^"]*)"/g),
    ([, path]) => path.split("L").map((corner) => corner.split(",").map(Number)),
  );
}

Deno.test("a line runs from left to right, through any kind of array", async () => {
  using gpu = await openGpu();
  using onDevice = gpu.upload(Float32Array.of(10, 0, 5));
  const { svg } = await plotLine(["4", 0n, 1], { onDevice, gap: [0, NaN, 10] });
  assert.deepEqual(linesOf(svg), [[[0, 260], [140, 130], [560, 0]], [[140, 0], [560, 260]]]);
  assert.match(svg, /Not drawn: 1 of 6 values/);
  assert.match((await plotLine([1, 2], [0, 5], { yScale: "log" })).svg, /Not drawn: 1 of 2 /);
});

Deno.test("few whole numbers each get their own tick, with all its digits", async () => {
  const cases = [
    [[1, 2, 3], ["1", "2", "3"]],
    [[2019, 2020], ["2019", "2020"]],
    [[1e12 + 1, 1e12 + 2], ["1,000,000,000,001", "1,000,000,000,002"]],
  ];
  for (const [x, labels] of cases) {
    const { svg } = await plotLine(x, x.map((_, k) => 50 + k));
    for (const label of labels) assert(svg.includes(`opacity="1">${label}<`), label);
  }
});

Deno.test("no two lines share a colour", async () => {
  const series = Object.fromEntries(Array.from({ length: 12 }, (_, k) => [`s${k}`, [0, k]]));
  const { svg } = await plotLine([0, 1], series);
  const colours = svg.matchAll(/<g class="mark-line[^>]*><path[^>]* stroke="([^"]*)"/g);
  assert.equal(new Set(Array.from(colours, ([, colour]) => colour)).size, 12);
});

Deno.test("a million points make a small chart that keeps their one outlier", async () => {
  const x = Float64Array.from({ length: 1e6 }, (_, k) => k), y = x.map((k) => k % 7);
  y[654_321] = 1000;
  const [line] = linesOf((await plotLine(x, y)).svg);
  assert(line.length < 2500);
  assert.equal(line.filter(([, down]) => down === 0).length, 1);
  const { svg } = await plotScatter(x, y);
  assert(svg.length < 100_000);
  assert.match(svg, /<path transform="translate\(366\.4\d*,0\)"/);
});

Deno.test("a histogram gives each whole number a bar, and the greatest float a place", async () => {
  const heights = async (...args) => {
    const { svg } = await plotHistogram(...args);
    const bars = /<g class="mark-rect.*?<\/g>/.exec(svg)[0];
    const all = Array.from(bars.matchAll(/h[\d.]+v([\d.]+)/g), ([, height]) => Number(height));
    return all.map((height) => Math.round(4 * height / Math.max(...all)));
  };
  assert.deepEqual(await heights([3, 3, 3, 3, 4, 6, 6]), [4, 1, 0, 2]);
  assert.deepEqual(await heights([0, 0.1, 0.2, 0.4, 0.6, 1, Infinity], { bins: 2 }), [4, 2]);
  assert.deepEqual(await heights([0, 0.1, 0.2, 1 / 3, 0.6, 1], { bins: 2 }), [4, 2]);
  assert.deepEqual(await heights([0.5, 0.5]), [4]);
  // Each tenth is as common as the others, however it was rounded.
  for (const Floats of [Float32Array, Float64Array]) {
    const tenths = Floats.from({ length: 3000 }, (_, k) => k % 30 * 0.1);
    assert.deepEqual(await heights(tenths), Array(30).fill(4));
    assert.deepEqual(await heights(tenths, { bins: 10 }), Array(10).fill(4));
  }
});

Deno.test("an image has its first row at the top, and leaves a NaN clear", async () => {
  const { svg } = await plotImage([0, 1, NaN, 0.5], { width: 2 });
  const { data, width, height } = decode(Uint8Array.fromBase64(/base64,([^"]*)/.exec(svg)[1]));
  const pixel = (x, y) => [...data.subarray(4 * (y * width + x)).slice(0, 4)];
  // The ends of the viridis scheme are purple and yellow.
  assert.deepEqual([pixel(0, 0), pixel(width - 1, 0), pixel(0, height - 1)], [
    [68, 1, 84, 255],
    [253, 231, 37, 255],
    [0, 0, 0, 0],
  ]);
});

Deno.test("an image says when its pixels are means", async () => {
  const titled = async (width) => (await plotImage(new Float32Array(width), { width })).svg;
  assert.match(await titled(600), /A pixel is the mean/);
  assert.doesNotMatch(await titled(500), /A pixel is the mean/);
});

Deno.test("a chart's PNG has its words", async () => {
  const inked = async (title) => {
    const { data } = decode(await (await plotLine([0, 1], [0, 1], { title })).png());
    return data.filter((level) => level < 64).length;
  };
  assert(await inked("WWWWWWWWWW") > await inked(".") + 500);
});

Deno.test("plots refuse what they cannot draw, by name", async () => {
  const cases = [
    [() => plotLine([1, 2], { cost: [1] }), /x has 2 items and cost has 1/],
    [() => plotLine([1], ["many"]), /Item 0 of y is not a number/],
    [() => plotLine([1], [null]), /Item 0 of y is not a number/],
    [() => plotScatter(7, [1]), /Give x as an array/],
    [() => plotScatter([], []), /nothing to plot/],
    [() => plotLine([1], [-1], { yScale: "log" }), /nothing to plot/],
    [() => plotLine([1], [1], { logY: true }), /logY/],
    [() => plotHistogram([NaN]), /nothing to plot/],
    [() => plotImage([1, 2, 3], { width: 2 }), /3 values do not fill rows of 2/],
    [() => plotImage([1]), /plot options/],
  ];
  for (const [plot, message] of cases) await assert.rejects(plot, { name: "InputError", message });
});

Deno.test("a line breaks at a missing point, however long it is", async () => {
  const corners = async (...args) => linesOf((await plotLine(...args)).svg);
  assert.deepEqual(await corners([4, 3, 2, 1, 0], [1, 1, NaN, 0, 0]), [
    [[0, 260], [140, 260]],
    [[420, 0], [560, 0]],
  ]);
  assert.equal((await corners([1, 2, NaN, 4, 5], [1, 2, 3, 4, 5])).length, 2);
  const x = Float64Array.from({ length: 1e5 }, (_, k) => k);
  assert.equal((await corners(x, x.map((k) => k > 3e4 && k < 6e4 ? NaN : k))).length, 2);
});

Deno.test("a series with no point keeps its colour and its name", async () => {
  const { svg } = await plotLine([0, 1], { absent: [NaN, NaN], second: [0, 1] });
  assert.match(svg, /<g class="mark-line[^>]*><path[^>]* stroke="#d55e00"/);
  assert.match(svg, />absent</);
});

Deno.test("any word may be a title, a label or the name of a series", async () => {
  for (const word of ["constructor", "toString", "__proto__"]) {
    const words = { title: word, xLabel: word, yLabel: word };
    const charts = [
      [await plotLine([1, 2], { [word]: [1, 2] }, words), 4],
      [await plotHistogram([1, 2], words), 3],
      [await plotImage([1, 2], { width: 2, title: word }), 1],
      [await plotProfile([row(1, 100)], word), 1],
    ];
    for (const [{ svg }, times] of charts) assert.equal(svg.split(`>${word}<`).length - 1, times);
  }
});
