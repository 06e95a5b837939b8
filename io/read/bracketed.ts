// A list that was pasted from a program: `(1, 2)`, `{1, 2}`, `c(1, 2)` or `x = np.array([1, 2])`;
// or a vector as R prints it, where each line begins with the position of its first item.
import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import { type Grid, heldBlocks, isNumber } from "./grid.ts";
import type { Input } from "./input.ts";
import { wholeText } from "./text.ts";

/** Perhaps an assignment, and then brackets, each perhaps after the name of a function. */
const OPENING =
  /^\s*(?:(?:[\p{L}_][\p{L}\w.:[\] ]{0,60}?)?(?:=|<-) *)?(?:(?:[a-z_][\w.]{0,30})?[([{]\s*)+/iu;
const CLOSING = /^[)\]}][)\]}\s;]*$/;
const R_PROMPT = /^\s*(> .*\n)?(?=(## |#> )? *\[1\] +[^\s[])/;
const R_POSITION = /^(## |#> )? *\[(\d+)\]/gm;

/** A comment, or an argument by name such as `, dtype=float`. */
const ASIDE = /(?<=^|\s)(#|\/\/) .*|, ?\w{1,30} ?=[^,)\n]*/gm;

/** Whether some commas have a space after them and others have none, as in `1,250.00, 7`. */
export function mayGroupDigits(text: string): boolean {
  return /\d,\d/.test(text) && /\d,? +-?\d/.test(text);
}

/** The items of a text that is all one list in brackets, if it is. `start` is how it begins. */
export async function bracketedGrid(input: Input, start: string): Promise<Grid | undefined> {
  const prompt = R_PROMPT.exec(start)?.[0], opening = prompt ?? OPENING.exec(start)?.[0];
  if (opening === undefined || (input.options.layout ?? "list") !== "list") return undefined;
  // Accountants write one negative number in brackets.
  if (isNumber(start.trim())) return undefined;
  const closed = (text: string): boolean => CLOSING.test(text.slice(text.search(/[)\]}]/)));
  const after = (text: string): string =>
    prompt === undefined
      ? text.slice(opening.length).replace(ASIDE, "")
      : `${text.slice(opening.length).replace(R_POSITION, "")}]`;
  if (/[)\]}]/.test(after(start)) && !closed(after(start))) return undefined;
  const rest = after(await wholeText(input));
  if (!closed(rest)) return undefined;
  // With decimal commas, something else parts the items.
  const inner = rest.slice(0, rest.search(/[)\]}]/));
  const commasInside = inner.includes(";") || input.options.decimal === ",";
  if (!commasInside && mayGroupDigits(inner)) {
    throw new InputError(
      joined(
        `${input.name}: some commas between its brackets may be inside numbers. `,
        "Part every item with a comma and a space, and write the numbers without commas; ",
        say`or give ${option("decimal", ",")} if they are decimal commas.`,
      ),
    );
  }
  const parting = commasInside ? /;|,\s|\s+/ : /[,\s]+/;
  const items = inner.split("\n").flatMap((line, k) =>
    `${line} `.split(parting).filter(Boolean).map((item) =>
      [item.replace(/^(["'])(.*)\1$/, "$2"), k] as const
    )
  );
  const firstLine = opening.split("\n").length;
  input.note(`read the ${items.length} items between its brackets as a list.`);
  return {
    input,
    unit: "line",
    header: null,
    pointBecause: commasInside ? undefined : "commas separate the items",
    blocks: () => heldBlocks(input.pace, items, ([item]) => [item], (k) => firstLine + items[k][1]),
  };
}
