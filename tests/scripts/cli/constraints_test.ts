import assert from "node:assert/strict";
import { findSums } from "../../../mod.ts";
import { draw } from "../../../scripts/bench/workloads.ts";
import { InputError } from "../../../kernels/support/errors.ts";
import { describeFault } from "../../../scripts/cli/faults.ts";
import { parseInvocation } from "../../../scripts/cli/invocation.ts";
import { loadQuery } from "../../../scripts/cli/load_query.ts";
import { checkSearchFlags } from "../../../scripts/cli/search_rules.ts";
import { Folder } from "./run.ts";

const PLAYERS = Array.from({ length: 9 }, (_, i) => ({
  position: ["QB", "RB", "WR"][i % 3],
  team: ["KC", "SF", "GB", "NY"][draw(1, i) % 4],
  cents: draw(2, i) % 900 - 100,
  points: draw(3, i) % 9 + 1,
  stock: draw(4, i) % 3,
  least: Number(i === 4),
})).map((player) => ({ ...player, stock: Math.max(player.stock, player.least) }));

type Player = typeof PLAYERS[number];

const FILE = "position;team;Net Pay;points;stock;least\n" +
  PLAYERS.map(({ position, team, cents, points, stock, least }) =>
    [position, team, String(cents / 100).replace(".", ","), points, stock, least].join(";") + "\n"
  ).join("");

const sum = (chosen: Player[], key: "cents" | "points") => chosen.reduce((s, p) => s + p[key], 0);
const backs = (chosen: Player[]) => chosen.filter((p) => p.position === "RB").length;
const teams = (chosen: Player[]) =>
  [...new Set(PLAYERS.map((p) => p.team))].map((t) => chosen.filter((p) => p.team === t).length);

function bruteForce(meets: (chosen: Player[]) => boolean, stocked = false): string[] {
  let lists: number[][] = [[]];
  for (const [i, { least, stock }] of PLAYERS.entries()) {
    const uses = stocked ? [0, 1, 2].filter((n) => n >= least && n <= stock) : [0, 1];
    lists = lists.flatMap((list) => uses.map((n) => [...list, ...Array(n).fill(i)]));
  }
  return lists.filter((list) => list.length > 0 && meets(list.map((i) => PLAYERS[i])))
    .map(String).sort();
}

/** The query of some flags. A value runs to the next flag, spaces and all. */
async function load(file: string, line: string, notes: string[] = []) {
  using folder = new Folder({ "a.csv": file });
  const words = line.split(/ (?=--)/).flatMap((flag) => flag.split(/ (.*)/, 2));
  const { files, flags } = parseInvocation(["search", `${folder.path}/a.csv`, ...words]);
  checkSearchFlags(files, flags);
  return (await loadQuery(files[0], flags, (note) => notes.push(note))).query;
}

async function matches(file: string, line: string): Promise<string[]> {
  const found = await findSums(await load(file, line), { device: "cpu" });
  return [...found].map(({ indices }) => String(indices)).sort();
}

Deno.test("--require and --group agree with brute force", async () => {
  const cases: Record<string, (chosen: Player[]) => boolean> = {
    "--target 20 --require net pay <= 12.5": (c) =>
      sum(c, "points") === 20 && sum(c, "cents") <= 1250,
    "--require 3=-1..2.005": (c) => sum(c, "cents") >= -100 && sum(c, "cents") <= 200,
    "--require points=11 --require NET_PAY>=5": (c) =>
      sum(c, "points") === 11 && sum(c, "cents") >= 500,
    "--require points=30.. --group position:rb=..1": (c) => sum(c, "points") >= 30 && backs(c) <= 1,
    "--group position:RB=2..3 --group team<=2": (c) => backs(c) >= 2 && Math.max(...teams(c)) <= 2,
    "--max 25 --group team>=1": (c) => sum(c, "points") <= 25 && Math.min(...teams(c)) >= 1,
    "--group team=1": (c) => teams(c).every((n) => n === 1),
    "--size 2 --group team=..2": (c) => c.length === 2,
  };
  for (const [line, meets] of Object.entries(cases)) {
    assert.ok(bruteForce(meets).length > 0, line);
    assert.deepEqual(await matches(FILE, `--column points ${line}`), bruteForce(meets), line);
  }
});

Deno.test("uses come from columns, and repeats count in every rule", async () => {
  const expected = bruteForce(
    (c) => sum(c, "points") >= 9 && sum(c, "cents") <= 1500 && Math.max(...teams(c)) <= 2,
    true,
  );
  assert.ok(expected.length > 0);
  const line = "--min 9 --min-uses least --max-uses Stock --require Net Pay<=15 --group team=..2";
  assert.deepEqual(await matches(FILE, line), expected);
});

Deno.test("a required column holds the amounts if no other can", async () => {
  const file = "kg,litres,stock\n1,5,1\n2,3,2\n";
  const both = "--max-uses stock --require litres<=6 --require kg>=2";
  assert.deepEqual(await matches(file, both), ["1", "1,1"]);
  await assert.rejects(load(file, `${both} --target 3`), /several columns \("kg", "litres"\)/);
  assert.deepEqual(await matches("n,kg\n2,1\n1,2\n", "--max-uses n --require kg>=2 --target 2"), [
    "0,0",
    "1",
  ]);
});

Deno.test("names and values may hold colons and signs", async () => {
  const file = "at,at:gate,p>=q,amount\n9:30,A=1,1,5\n9:45,B,2,6\n9:30,,4,7\n";
  const namesOf = async (line: string, notes?: string[]) =>
    (await load(file, `--column amount ${line}`, notes)).constraints!.map(({ name }) => name);
  assert.deepEqual(await matches(file, "--require p>=q>=5 --group at:9:30=1"), ["1,2"]);
  assert.deepEqual(await namesOf("--group at:gate:a=1=1"), ["at:gate:A=1=1"]);
  assert.deepEqual(await namesOf("--group at:gate:=0"), ["at:gate:=0"]);
  const notes: string[] = [];
  assert.deepEqual(await namesOf("--group at:gate>=1", notes), ["at:gate:A=1>=1", "at:gate:B>=1"]);
  assert.match(notes.join(), /line 4: the cell is empty/);
});

Deno.test("a column of many values costs nothing, or is refused", async () => {
  const file = "id,amount\n" +
    Array.from({ length: 20000 }, (_, i) => `k${i % 19999},1\n`).join("");
  assert.equal((await load(file, "--group id=..1")).constraints!.length, 1);
  await assert.rejects(load(file, "--group id=..1 --max-uses 2"), /would bound 19999 values/);
});

Deno.test("each misuse of a column is refused with its cause", async () => {
  const misuses = {
    "--require pay<=5": /no column "pay"\. Give --require one of "position", "team", "Net Pay"/,
    "--group postion:RB=1": /no column "postion"\. Give --group one of/,
    "--group position:TE=1": /"TE" in column "position"\. Give --group one of "QB", "RB", "WR"/,
    "--require team<=5": /column "team", line 2: "\w+" is not a number/,
    "--target 1 --max-uses Net Pay": /column "Net Pay", line 2: --max-uses takes whole numbers/,
    "--target 1 --max-uses left": /no column "left"\. Give --max-uses/,
    "--target 1 --max-uses 1.5": /--max-uses takes a whole number/,
    "--require points=1 --require points<5": /--require takes .*not "points<5"/,
    "--require points=1 --require": /--require needs a value/,
    "--require points=3..2": /--require takes/,
    "--require points=..": /--require takes/,
    "--require points=0...5": /--require takes/,
    "--require points<=1..2": /--require takes/,
    "--require =1": /--require takes/,
    "--group team=1.5": /--group takes/,
    "--group team=1 --tolerance 1": /--tolerance applies to a target/,
  };
  for (const [line, message] of Object.entries(misuses)) {
    await assert.rejects(
      load(FILE, `--column points ${line}`),
      (error) => error instanceof InputError && message.test(describeFault(error).message),
      line,
    );
  }
  await assert.rejects(load(FILE, "--rows --group team=1"), { message: /cannot go with --rows/ });
  const { flags } = parseInvocation(["search", "--query", "q", "--require", "a=1"]);
  assert.throws(() => checkSearchFlags([], flags), /--require names a column of FILE/);
});

Deno.test("the flags add to the constraints of a query that has no target", async () => {
  const constraints = [{ weights: PLAYERS.map(({ cents }) => cents), target: { max: 900 } }];
  using folder = new Folder({ "a.csv": FILE, "q.json": JSON.stringify({ constraints }) });
  assert.equal(
    await folder.output(
      "search a.csv --column points --query q.json --group position:RB=1 --count --format csv",
    ),
    `count\n${bruteForce((c) => sum(c, "cents") <= 900 && backs(c) === 1).length}\n`,
  );
});

Deno.test("a cell that lists several values is refused, until --group lists those that count", async () => {
  for (const both of ["PF/C", "PF, C", "c;PF", "PF-C"]) {
    const file = `position,pay\nPG,1\n"${both}",2\nC,4\nPF,8\n`;
    for (const bound of ["position:C>=1", "position=..1"]) {
      await assert.rejects(load(file, `--group ${bound}`), /line 3: ".+" may or may not count/);
    }
    assert.deepEqual(await matches(file, `--size 1 --group position:C|${both}=1`), ["1", "2"]);
    assert.deepEqual(await matches(file, "--size 1 --group position:C|=1"), ["2"]);
    assert.deepEqual(await matches(file, "--size 1 --group position:PG=1"), ["0"]);
  }
  const file = "position,pay\nA,1\nN/A,2\nA-1,4\nA|B,8\n";
  await assert.rejects(load(file, "--group position:A=1"), /line 5.*"position:A\|A\|B=1"/);
  assert.deepEqual(await matches(file, "--size 1 --group position:A|A|B=1"), ["0", "3"]);
});

Deno.test("--decimals rounds a column only if it or its sums would pass 63 bits", async () => {
  const table = (...kg: string[]) => `pay,kg\n${kg.map((k, i) => `${i + 1},${k}\n`).join("")}`;
  const line = "--column pay --require kg=12.01";
  for (const [heavy, expected] of [["12.004", "0,1"], ["7.004", "0,1,2"]]) {
    const file = table(heavy, "0.006666666828095913", "5.001");
    await assert.rejects(matches(file, line), /63 bits.*decimals/);
    assert.deepEqual(await matches(file, `${line} --decimals 2`), [expected]);
  }
  assert.deepEqual(await matches(table("12.004", "0.006", "12.011"), `${line} --decimals 2`), [
    "0,1",
  ]);
  const maximize = ["24.36", "-0.006666666828095913", "24.364"];
  const query = { values: [1, 1, 1], target: 1, rank: { maximize }, decimals: 1 };
  const best = await findSums(query, { device: "cpu", limit: 1 });
  assert.equal(best.at(0).score, "24.4");
});

Deno.test("--lines takes several ranges, in one flag or in many", async () => {
  const file = "id,pay\na,1\nb,2\nTotal,3\nc,4\nd,5\n";
  for (const lines of ["..2,4,6..", "6.. --lines 2..2,4"]) {
    assert.deepEqual((await load(file, `--target 1 --lines ${lines}`)).values.row(0), [
      "1",
      "3",
      "5",
    ]);
  }
  for (const lines of ["2..3,", "3..2", "0", ".."]) {
    await assert.rejects(load(file, `--target 1 --lines ${lines}`), /takes lines from 1/);
  }
});
