// Adapts an emitter to read one input a chunk at a time, and refuses WGSL that cannot.
import { z } from "zod";
import { type ChunkedInput, TwoPassEmitter } from "../primitives/emit.ts";
import { isFunction } from "../runtime/functions.ts";
import type { Authored } from "../runtime/shader.ts";
import { codeOf, isDeclared, placesOf, tokensOf } from "../runtime/tokens.ts";
import { check } from "../support/check.ts";
import { InputError } from "../support/errors.ts";

/** A body whose reads of `input`, which must all be at `[i]`, are at that item's place in the chunk. */
function atOwnItem([helpers, body]: Authored[], input: string): Authored {
  const helping = tokensOf(helpers.text), tokens = tokensOf(body.text);
  const places = placesOf(tokens, [input]);
  const atOwn = (at: number): boolean =>
    tokens.slice(at + 1, at + 4).map(({ text }) => text).join("") === "[i]";
  if (
    !places.every(atOwn) || placesOf(helping, [input]).length > 0 ||
    [tokens, helping].some((all) =>
      placesOf(all, [`${input}_length`, "threads"]).length > 0 ||
      placesOf(all, ["i"]).some((at) => isDeclared(all, at))
    )
  ) {
    throw new InputError(
      `In chunks, only the body may read "${input}", and only as ${input}[i] with the thread's own i, ` +
        "since other items may lie in other chunks. Give inChunks a `halo`, or pass what else it needs, `threads` included, as an input or a parameter.",
    );
  }
  for (const at of places) tokens[at + 2].text = "sumsift_local";
  return { ...body, text: codeOf(tokens) };
}

/** Refuses code that uses `input` as a whole, or asks for a length that is not known. */
function assertOnlyIndexed(code: Authored[], input: string, hasLength: boolean): void {
  for (const tokens of code.map(({ text }) => tokensOf(text))) {
    if (placesOf(tokens, [input]).some((at) => tokens[at + 1].text !== "[")) {
      throw new InputError(
        `In chunks, "${input}" can be read only by index, as in ${input}[k], and nothing else may have its name.`,
      );
    }
    if (!hasLength && placesOf(tokens, [`${input}_length`, "threads"]).length > 0) {
      throw new InputError(
        `\`${input}_length\` and \`threads\` are not known while "${input}" arrives in pieces. Pass the length as a parameter.`,
      );
    }
  }
}

/** An emitter that reads one input from a chunk. */
export function chunkEmitter({ signature }: TwoPassEmitter, chunked: ChunkedInput): TwoPassEmitter {
  const { code, members } = signature, { input, halo } = chunked;
  const arrays = Object.keys(members).filter((key) => members[key].kind === "array");
  const binding = members[check(z.enum(arrays), input, "chunked input")];
  if (binding.kind === "array" && binding.lengths.some((length) => length! > 1)) {
    throw new InputError(
      `The chunked input "${input}" has a thread for each number, so it cannot be declared as vectors or arrays. Declare it as "${binding.element}".`,
    );
  }
  if (isFunction(code)) return new TwoPassEmitter(signature, chunked);
  if (halo) assertOnlyIndexed(code, input, halo.isLength);
  const body = halo ? code[1] : atOwnItem(code, input);
  return new TwoPassEmitter({ ...signature, code: [code[0], body] }, chunked);
}
