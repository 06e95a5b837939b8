// The WebAssembly around a rule's functions: `try` runs through the variants of one row, four at a
// time, and `record` makes the records of some matches. layout.ts says where their data lie.
import { fieldsIn } from "../compiler/request.ts";
import type { Program } from "../compiler/tree.ts";
import { type Parts, splat, vectorOp, widened } from "../compiler/vector_ops.ts";
import { type Driver, type Wasm, wasmOf } from "../compiler/wasm.ts";
import { Header } from "../compiler/wasm_header.ts";
import { bytesOf } from "../runtime/element.ts";
import { type Form, variantNames } from "./form.ts";
import { AT, PADDING, RECORDED, recordingAt } from "./layout.ts";

/** What a module is made for. */
export interface Mode {
  /** Whether there is one variant, and `try` runs through the lines instead. */
  across: boolean;
  /** Whether each row has many variants. */
  long: boolean;
  /** Whether the lines are consecutive rows. */
  dense: boolean;
  /** Whether `try` gives the variants of the matches, and their costs. */
  lists: boolean;
  scores: boolean;
}

/** A constant within a loop would be made anew in each iteration, so this one is kept in a local. */
const LANE_NUMBERS = "(local.get $numbers)";
const LOCALS =
  "(local $mask v128) (local $address v128) (local $line v128) (local $i v128) (local $numbers v128)";
const START = "(local.set $numbers (v128.const i32x4 0 1 2 3))";
const get = (name: string): string => `(local.get $${name})`;
const word = (value: number): string => `(i32.const ${value})`;
const plus = (a: string, b: string): string => `(i32.add ${a} ${b})`;
const increase = (name: string, by: string): string =>
  `(local.set $${name} ${plus(get(name), by)})`;
const lesser = (a: string, b: string): string => `(select ${a} ${b} (i32.lt_u ${a} ${b}))`;
const fourFrom = (first: string): string => `(i32x4.add ${splat(first)} ${LANE_NUMBERS})`;

/** Stores the fault of the first lane that has one, and traps. */
const FAIL =
  `(func $fail (param $site i32) (param $lanes v128) (param $a v128) (param $b v128) (param $i v128)
  (i32.store ${word(AT.fault)} ${get("site")})
  ${
    ["a", "b", "i"].map((name, k) =>
      `(v128.store ${word(AT.scratch)} ${get(name)})
    (i32.store ${word(AT.fault + 4 + 4 * k)}
      (i32.load offset=${AT.scratch} (i32.shl (i32.ctz (i32x4.bitmask ${get("lanes")})) ${
        word(2)
      })))`
    ).join("\n")
  }
  unreachable)`;

/** Four scores as f64. An integer's words are converted apart, and the integer for Infinity becomes that. */
function scoresOf({ double }: Program, [first, second]: Parts[]): Parts {
  if (!second) return double ? first : widened("promote_low_f32x4", first[0]);
  const [low, high] = [
    widened("convert_low_i32x4_u", first[0]),
    widened("convert_low_i32x4_s", second[0]),
  ];
  const times = (x: string, by: string): string =>
    `(f64x2.mul ${x} (v128.const f64x2 ${by} ${by}))`;
  return low.map((half, k) =>
    times(times(`(f64x2.add ${half} ${times(high[k], "0x1p32")})`, "0x1p962"), "0x1p-962")
  );
}

/** Moves on to the next run of subsets: the last pick but one that can still go up does, and the rest follow it. */
function advance(width: number, pick: number = width - 2): string {
  if (pick < 0) return "";
  const following = Array.from(
    { length: width - 1 - pick },
    (_, k) => `(local.set $p${pick + k + 1} ${plus(get(`p${pick}`), word(k + 1))})`,
  );
  return `(if (i32.lt_u ${plus(get(`p${pick}`), word(width - pick))} ${get("end")})
    (then ${increase(`p${pick}`, word(1))} ${following.join(" ")})
    (else ${advance(width, pick - 1)}))`;
}

class ModuleText {
  readonly header: Header;
  /** The program that each site belongs to, and its number there. Sites count from 1. */
  readonly sites: [part: "match" | "rank" | "body", site: number][] = [];
  readonly #names: string[];

  constructor(private readonly form: Form, private readonly mode: Mode) {
    this.#names = variantNames(form.rule);
    const bytes = form.rule.columns.slice(2).reduce(
      (sum, [, type, width]) => sum + bytesOf(type) * width,
      0,
    );
    this.header = new Header(recordingAt(this.#names.length).records + RECORDED * bytes + PADDING);
  }

  #compiled(part: "match" | "rank" | "body", inputs: Driver["inputs"]): Wasm | undefined {
    const program = this.form.programs![part];
    const fail: Driver["fail"] = (site, ...words) =>
      `(call $fail ${word(this.sites.push([part, site]))} ${words.join(" ")} ${
        get("i")
      }) unreachable`;
    return program &&
      wasmOf(
        program,
        { inputs, own: ["row"], long: this.mode.long && part !== "body", fail },
        this.header,
      );
  }

  /** Sets `$i` from `$line`. The lines are every `row_step`-th row from `first_row`. */
  #row(): string {
    const [first, step] = ["first_row", "row_step"].map((name) =>
      `(v128.load32_splat ${word(this.header.slotOf(name, "u32"))})`
    );
    return `(local.set $i (i32x4.add ${first} ${
      this.mode.dense ? get("line") : `(i32x4.mul ${get("line")} ${step})`
    }))`;
  }

  /** Appends the matches in `$bits` to the hits, with the costs that lie in the scratch. */
  #append(): string {
    const { length } = this.#names,
      at = `(i32.mul ${get("found")} ${word(4 * length)})`,
      lane = `(i32.ctz ${get("bits")})`;
    const picks = this.#names.map((_, d) =>
      `(i32.store offset=${AT.hits + 4 * d} ${at} ${
        d + 1 < length ? get(`p${d}`) : plus(get(`p${d}`), lane)
      })`
    );
    const cost = `(f64.store offset=${AT.costs} (i32.shl ${get("found")} ${word(3)})
      (f64.load offset=${AT.scratch} (i32.shl ${lane} ${word(3)})))`;
    return `(if ${get("bits")} (then (loop ${picks.join(" ")} ${this.mode.scores ? cost : ""} ${
      increase("found", word(1))
    }
      (br_if 0 (local.tee $bits (i32.and ${get("bits")} (i32.sub ${get("bits")} ${word(1)})))))))`;
  }

  /** Keeps in `$bits` the matches whose cost is below the bound. A bound of NaN keeps them all. */
  #bounding(rank: Wasm): string {
    const { rule: { sign }, programs } = this.form;
    const beaten = scoresOf(programs!.rank!, rank.results).map((score, half) =>
      `(v128.store ${word(AT.scratch + 16 * half)} (local.tee $address ${
        sign! > 0 ? score : `(f64x2.neg ${score})`
      }))
      (i32.shl (i64x2.bitmask (f64x2.ge ${get("address")} (f64x2.splat ${get("bound")}))) ${
        word(2 * half)
      })`
    );
    return `(if ${get("bits")} (then ${rank.body}
      ${beaten.join(" ")} (i32.or) ${word(-1)} (i32.xor) ${
      get("bits")
    } (i32.and) (local.set $bits)))`;
  }

  /** Tries `left` variants of a line from the picks in memory, whose items `end` there, and gives how many it kept. */
  trying(): string {
    const { across, dense, lists, scores } = this.mode,
      names = this.#names,
      last = `p${names.length - 1}`;
    const inputs: Driver["inputs"] = {
      line: { vector: get("line"), spread: across ? "consecutive" : "fixed" },
      i: { vector: get("i"), spread: !across ? "fixed" : dense ? "consecutive" : "varying" },
      ...!across && Object.fromEntries(names.map((name, d) => [
        name,
        { vector: get(`v${d}`), spread: d + 1 < names.length ? "steady" : "consecutive" } as const,
      ])),
    };
    const [match, rank] = [
      this.#compiled("match", inputs),
      scores ? this.#compiled("rank", inputs) : undefined,
    ];
    const both = (key: "locals" | "fixed" | "steady"): string =>
      `${match?.[key] ?? ""}\n${rank?.[key] ?? ""}`;
    const each = (text: (d: number) => string, length = names.length): string =>
      Array.from({ length }, (_, d) => text(d)).join(" ");
    return `(func (export "try") (param $first i32) (param $end i32) (param $left i32) (param $bound f64) (result i32)
      ${LOCALS}
      (local $found i32) (local $met i32) (local $bits i32) (local $run i32) (local $lanes i32)
      ${each((d) => `(local $p${d} i32) (local $v${d} v128)`)} ${both("locals")} ${START}
      ${each((d) => `(local.set $p${d} (i32.load ${word(AT.picks + 4 * d)}))`)}
      (local.set $line ${splat(get("first"))}) ${this.#row()}
      ${both("fixed")}
      (loop $runs
        ${each((d) => `(local.set $v${d} ${splat(get(`p${d}`))})`, names.length - 1)}
        ${both("steady")}
        (local.set $run ${lesser(`(i32.sub ${get("end")} ${get(last)})`, get("left"))})
        (local.set $left (i32.sub ${get("left")} ${get("run")}))
        (loop $vectors
          (local.set $lanes ${lesser(get("run"), word(4))})
          (local.set $mask (i32x4.lt_s ${LANE_NUMBERS} ${splat(get("lanes"))}))
          ${
      across
        ? `(local.set $line ${fourFrom(get(last))}) ${this.#row()}`
        : `(local.set $v${names.length - 1} ${fourFrom(get(last))})`
    }
          ${
      match ? `${match.body} (local.set $mask (v128.and ${get("mask")} ${match.results[0]}))` : ""
    }
          (local.set $bits (i32x4.bitmask ${get("mask")}))
          ${increase("met", `(i32.popcnt ${get("bits")})`)}
          ${rank ? this.#bounding(rank) : ""}
          ${lists ? this.#append() : ""}
          ${increase(last, get("lanes"))}
          (br_if $vectors (local.tee $run (i32.sub ${get("run")} ${get("lanes")}))))
        (if (i32.eq ${get(last)} ${get("end")}) (then ${advance(names.length)}))
        (br_if $runs ${get("left")}))
      ${each((d) => `(i32.store ${word(AT.picks + 4 * d)} ${get(`p${d}`)})`)}
      (i32.store ${word(AT.met)} ${get("met")})
      ${get("found")})`;
  }

  /** Makes the records of `count` matches. Each four have a vector for each word of a record, or two for an f64. */
  recording(): string {
    const names = ["line", ...this.#names],
      { places, records } = recordingAt(this.#names.length),
      program = this.form.programs!.body;
    const inputs = Object.fromEntries([...names, "i"].map((name, d) => [
      name,
      { vector: get(name === "line" || name === "i" ? name : `v${d}`), spread: "varying" } as const,
    ]));
    const body = this.mode.lists && this.#compiled("body", inputs);
    if (!body) return "";
    const results = body.results.values();
    const vectors = fieldsIn(program!.record!).flatMap(({ element, length = 1 }) =>
      Array.from(
        { length: element[0] === "f" ? length : length * bytesOf(element) / 4 },
        () => results.next().value!,
      )
        .flatMap((parts) =>
          element === "f32" ? vectorOp("toBits", [parts], program!.double) : parts
        )
    );
    return `(func (export "record") (param $count i32)
      ${LOCALS} (local $at i32)
      ${names.map((_, d) => `(local $v${d} v128)`).join(" ")} ${body.locals} ${START}
      ${body.fixed}
      (loop $vectors
        (local.set $mask (i32x4.lt_s ${fourFrom(get("at"))} ${splat(get("count"))}))
        ${
      names.map((name, d) =>
        `(local.set $${name === "line" ? name : `v${d}`} (v128.load offset=${
          places + 4 * d * RECORDED
        } (i32.shl ${get("at")} ${word(2)})))`
      ).join(" ")
    }
        ${this.#row()}
        ${body.body}
        ${
      vectors.map((vector, k) =>
        `(v128.store offset=${records + 16 * k} (i32.mul ${get("at")} ${
          word(4 * vectors.length)
        }) ${vector})`
      ).join("\n")
    }
        ${increase("at", word(4))}
        (br_if $vectors (i32.lt_u ${get("at")} ${get("count")}))))`;
  }
}

/** The text of a form's module, the start of its memory, and the sites at which it can fail. */
export function moduleOf(
  form: Form,
  mode: Mode,
): Pick<ModuleText, "header" | "sites"> & { text: string } {
  const module = new ModuleText(form, mode),
    { header, sites } = module,
    functions = [module.trying(), module.recording()];
  const text = `(module
    (import "rule" "own" (memory $own ${Math.ceil(header.bytes / 2 ** 16)}))
    (import "rule" "inputs" (memory $inputs 1 65536 shared))
    ${[FAIL, ...functions, ...header.declarations].join("\n")})`;
  return { text, header, sites };
}
