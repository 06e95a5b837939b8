// `deno task test:slurm`: runs a job array on a real Slurm, kills a task, submits it again, and
// merges. It needs root, so its name keeps it out of the default tests.
import assert from "node:assert/strict";
import { Folder, outcomeOf, ROOT, rowsText, until } from "./run.ts";

const SEARCH = "rows.csv --rows --min 20 --max 21 --device cpu";

async function scenario(): Promise<void> {
  using folder = new Folder({ "rows.csv": rowsText(400, 10) });
  // While the pipe `stall` exists, task 2 waits on it with its output open, ready to be killed.
  const env = {
    SUMSIFT: folder.launcher(
      '[[ $SLURM_ARRAY_TASK_ID == 2 && -p stall ]] && set -- "$@" --combinations stall',
    ),
  };
  async function call(program: string, ...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await outcomeOf(folder.spawn(program, args, { env }));
    assert.equal(code, 0, `${program}: ${stderr}`);
    return stdout.trim();
  }
  const script = `${ROOT}scripts/slurm/search_array.sh`;
  const submit = () =>
    call("sbatch", "--parsable", "--array=0-3", script, "4", "my shards", ...SEARCH.split(" "));
  const drained = () => until(async () => await call("squeue", "--noheader") === "");
  const merge = () =>
    outcomeOf(folder.spawn("bash", ["-c", "./sumsift merge 'my shards'/*.shard --format csv"]));
  const finished = () => folder.names("my shards").filter((name) => name.endsWith(".shard"));
  const inode = (name: string) => Deno.statSync(`${folder.path}/my shards/${name}`).ino;

  await call("mkfifo", "stall");
  const first = await submit();
  await until(() => folder.names().includes("my shards") && finished().length === 3);
  await until(() => folder.names("my shards").some((name) => /^\.2-of-4.*partial$/.test(name)));
  await call("scancel", "--signal=KILL", "--batch", `${first}_2`);
  await drained();
  const survivors = finished();
  assert.deepEqual(survivors, ["0-of-4.shard", "1-of-4.shard", "3-of-4.shard"]);
  console.log("Task 2 was killed, and left no shard file.");

  const refused = await merge();
  assert.deepEqual([refused.code, refused.stdout], [2, ""]);
  assert.match(refused.stderr, /missing: 2\/4/);
  console.log("The merge named the missing shard.");

  const before = survivors.map(inode);
  await call("rm", "stall");
  const second = await submit();
  await drained();
  assert.deepEqual(folder.names("my shards"), [0, 1, 2, 3].map((i) => `${i}-of-4.shard`));
  assert.deepEqual(survivors.map(inode), before);
  assert.match(folder.read(`slurm-${second}_0.out`), /already finished/);
  console.log("Submitting again ran only task 2.");

  const whole = await folder.output(`search ${SEARCH} --format csv`);
  const matches = whole.split("\n").length - 2;
  assert.ok(matches > 1000);
  assert.deepEqual(await merge(), { code: 0, stdout: whole, stderr: "" });
  console.log(`The merge equals the unsharded search: ${matches} matches.`);
}

if (Deno.args[0] === "--inside") {
  await scenario();
} else {
  const again = [Deno.execPath(), "run", "-A", import.meta.filename!, "--inside"];
  const cluster = new Deno.Command("bash", {
    args: [`${ROOT}scripts/slurm/one_node.sh`, ...again],
  });
  Deno.exit((await cluster.spawn().status).code);
}
