// api.txt is the public API that the package promises. After a deliberate change, rewrite it with
//
//   UPDATE_API=1 deno task test tests/package/api_test.ts
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import manifest from "../../deno.json" with { type: "json" };
import { declaration } from "./api_text.ts";
import { ROOT, textOf } from "./checkout.ts";
import { deno } from "./process.ts";

const SNAPSHOT = "tests/package/api.txt";
const UPDATE = "UPDATE_API=1 deno task test tests/package/api_test.ts";

interface Export {
  name: string;
  declarations: { kind: string; declarationKind: string; def?: { hasBody?: boolean } }[];
}

/** The declarations that callers see: of an overloaded function, not the implementation. */
function visible({ name, declarations }: Export): string[] {
  const exported = declarations.filter(({ declarationKind }) => declarationKind !== "private");
  const overloaded = exported.filter(({ kind }) => kind === "function").length > 1;
  return exported.filter(({ def }) => !(overloaded && def?.hasBody))
    .map((node) => declaration(name, node));
}

async function publicApi(): Promise<string> {
  const paths = Object.values(manifest.exports);
  const { nodes } = JSON.parse(await deno(["doc", "--json", ...paths], { cwd: ROOT }));
  const sections = Object.entries(manifest.exports).flatMap(([subpath, path]) => {
    const symbols: Export[] = nodes[pathToFileURL(join(ROOT, path)).href].symbols ?? [];
    symbols.sort((a, b) => a.name < b.name ? -1 : 1);
    return [`# ${manifest.name}${subpath.slice(1)}`, ...symbols.flatMap(visible)];
  });
  return [`The public API. To update it: ${UPDATE}`, ...sections].join("\n\n") + "\n";
}

Deno.test("the public API is the one in api.txt", async () => {
  const api = await publicApi();
  if (Deno.env.get("UPDATE_API") === "1") await Deno.writeTextFile(join(ROOT, SNAPSHOT), api);
  try {
    assert.deepEqual(api.split("\n"), textOf(SNAPSHOT).split("\n"));
  } catch (cause) {
    throw new Error(`The public API has changed. If that is meant, run: ${UPDATE}`, { cause });
  }
});
