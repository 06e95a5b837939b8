import assert from "node:assert/strict";
import { Folder } from "./run.ts";

const FILES = {
  "items.csv": "kind,amount\nQB,1\nqb,2\nRB,3\n",
  "targets.csv": "kind,amount\nR B,3\n",
};

Deno.test("--group notes spellings that it counts apart, and no others", async () => {
  using folder = new Folder(FILES);
  const notes = async (group) => (await folder.run(`search items.csv --group ${group}`)).stderr;
  for (const group of ["kind:QB=1", "kind=..1", "kind:QB|RB=1"]) {
    assert.match(await notes(group), /"QB" and "qb" differ only in case .* "kind:QB\|qb"/, group);
  }
  for (const group of ["kind:QB|qb=1", "kind:RB=1"]) {
    assert.doesNotMatch(await notes(group), /differ|error/, group);
  }
});

Deno.test("--by notes the other spellings of a target's key, in either file", async () => {
  using folder = new Folder(FILES);
  const notes = async () =>
    (await folder.run("search items.csv --targets targets.csv --by kind")).stderr;
  assert.match(await notes(), /"kind", "RB" and "R B" differ only in case or spacing, and --by/);
  folder.write("targets.csv", "kind,amount\nQB,3\n");
  assert.match(await notes(), /"kind", "QB" and "qb" differ only/);
});
