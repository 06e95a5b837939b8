import type { Query } from "../../kernels/search/model/types.ts";
import { refuseOptions } from "../../kernels/support/check.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { beneathNoise } from "../../kernels/support/floats.ts";
import { parseJson } from "./exact_json.ts";
import { openInput } from "./input.ts";
import { wholeText } from "./text.ts";
import type { Source } from "./types.ts";

/** Turns into strings those numbers that a query would not take for the decimals that were written. */
function asWritten<T extends object>(root: T): T {
  for (const pending: object[] = [root]; pending.length > 0;) {
    const container = pending.pop() as Record<string, unknown>;
    for (const key of Array.isArray(container) ? container.keys() : Object.keys(container)) {
      const value = container[key];
      if (typeof value === "object" && value) pending.push(value);
      if (typeof value !== "number" || Number.isSafeInteger(value)) continue;
      if (Number.isInteger(value) || beneathNoise(value) !== undefined) {
        container[key] = String(value);
      }
    }
  }
  return root;
}

/**
 * Reads a query from JSON. A number that a double cannot hold comes as its decimal string, so that
 * nothing is rounded. The keys are checked by the search that gets the query.
 */
export async function readQuery(source: Source, ...extra: []): Promise<Query> {
  refuseOptions("readQuery", extra);
  const input = await openInput(source);
  const query = parseJson(await wholeText(input), input.name, String);
  if (typeof query === "object" && query !== null && !Array.isArray(query)) return asWritten(query);
  throw new InputError(
    `${input.name} is not a query. Write one object, such as {"values": [1, 2], "target": 3}.`,
  );
}
