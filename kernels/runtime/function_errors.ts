// The errors of an author's function, which quote its statement and say where that is.
import type { Source } from "../compiler/request.ts";
import type { Site } from "../compiler/tree.ts";
import { KernelError } from "../support/errors.ts";
import { textOfModule } from "./platform.ts";

/** A way in which a function can fail. `at` says where, with `{thread}` and `{reported}` for its numbers. */
export interface FunctionFault extends Site, Pick<Source, "owner" | "part" | "place"> {
  at?: string;
}

const QUOTED_CHARACTERS = 160;
const LIBRARY = new URL("../", import.meta.url).href;

/** The line of a module from which the library was called. A notebook's cell has none. */
export function callerPlace(): Source["place"] {
  const frames = new Error().stack?.matchAll(/(file:\/\/\S+?):(\d+):\d+/g);
  const [, url, line] = frames?.find(([, url]) => !url.startsWith(LIBRARY)) ?? [];
  return url ? { url, line: Number(line) } : undefined;
}

function tokensIn(text: string): string[] {
  return text.match(/\w+|[^\s\w(){};,"']/g) ?? [];
}

/**
 * The line of a module at which a statement starts. A function's text has lost its lines and its
 * types, so this is where the statement's tokens stand with the fewest others among them.
 */
function lineOf(
  statement: string,
  { url, line: declared }: NonNullable<Source["place"]>,
): number | undefined {
  const wanted = tokensIn(statement), lines = textOfModule(url)?.split("\n") ?? [];
  const tokens = lines.flatMap((text, k) =>
    tokensIn(text).map((token) => ({ token, line: k + 1 }))
  );
  let best = { line: undefined as number | undefined, others: Infinity, distance: Infinity };
  tokens.forEach(({ token, line }, start) => {
    if (token !== wanted[0]) return;
    const stretch = tokens.slice(start, start + 2 * wanted.length);
    let found = 0;
    const others = stretch.findIndex(({ token }) =>
      token === wanted[found] && ++found === wanted.length
    );
    // Of equal statements, the first after the declaration's start is the likeliest to be its own.
    const distance = line >= declared ? line - declared : lines.length + declared - line;
    if (others >= 0 && (others - best.others || distance - best.distance) < 0) {
      best = { line, others, distance };
    }
  });
  return best.line;
}

/** The error for a function that cannot be compiled or, given the words that were `found`, that failed. */
export function functionError(
  { owner, part, place, statement, reason, at = "in thread {thread}" }: FunctionFault,
  found?: [value: number, reported: number, thread: number],
): KernelError {
  const [value, reported, thread] = found?.map(String) ?? [],
    text = statement.replace(/\s+/g, " ").trim();
  const what = found
    ? `failed ${at.replace("{thread}", thread).replace("{reported}", reported)}`
    : "cannot be compiled";
  const line = place && lineOf(statement, place);
  const where = !place
    ? ""
    : line
    ? `, at ${place.url}:${line}`
    : `, as declared at ${place.url}:${place.line}`;
  const quoted = text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}...` : text;
  return new KernelError(
    `The ${part} of "${owner}" ${what}${where}:\n${quoted && `  ${quoted}\n`}${
      reason.replace("{value}", value)
    }`,
  );
}
