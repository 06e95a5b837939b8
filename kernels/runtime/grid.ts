// How a kernel's threads are laid out: in a grid of up to three dimensions, in workgroups of a size
// that the user may choose. The device's workgroups are flat, and the places are worked out from them.
import { z } from "zod";
import type { Binding, Request } from "../compiler/request.ts";
import { formatBytes } from "../support/bytes.ts";
import { InputError, LimitError } from "../support/errors.ts";
import { arrayBinding, namedSchema, type Signature } from "./declaration.ts";
import { bytesOf, type Scalar, SCALARS } from "./element.ts";
import { type Atomic, ATOMICS, layoutOf, type Vector, VECTORS } from "./layout.ts";
import type { Link } from "./link.ts";
import {
  type Authored,
  AUTHORS,
  BARRIER,
  mentions,
  parameterTypes,
  type Shader,
} from "./shader.ts";
import { declaredIn } from "./tokens.ts";

/** A size in one, two or three dimensions. The first is the one that changes fastest. */
export type Extent = number | readonly [number, number] | readonly [number, number, number];

/** The type of a variable in workgroup memory: an item, or `[type, length]`, which may be nested. */
export type SharedType = Scalar | "f64" | Vector | Atomic | readonly [SharedType, number];

/** Variables in workgroup memory, by name. */
export type Shared = Record<string, SharedType>;

export const MAX_THREADS = 2 ** 32 - 256;
const DEFAULT_LANES = 256;

export function extentSchema(size: z.ZodType<number>): z.ZodType<Extent> {
  return z.union([size, z.tuple([size, size]), z.tuple([size, size, size])], {
    error: ({ errors: [[{ message }]] }) =>
      `${message}; give a whole number, or two or three of them in an array`,
  });
}

const itemSchema = z.enum([...SCALARS, "f64", ...VECTORS, ...ATOMICS]);
const sharedTypeSchema: z.ZodType = z.union(
  [itemSchema, z.tuple([z.lazy(() => sharedTypeSchema), z.int().min(1)])],
  'expected a type like "f32" or "atomic<u32>", or an array like ["f32", 64] or [["f32", 16], 16]',
);

/** The schemas of the keys of a {@link Workgroup}. */
export const WORKGROUP_KEYS: z.ZodRawShape = {
  workgroupSize: extentSchema(z.int().min(1)).optional(),
  shared: namedSchema(sharedTypeSchema).optional(),
};

/** What a kernel declares of its workgroups. */
export interface Workgroup<S extends Shared = Shared> {
  /**
   * The lanes of a workgroup; 256 by default. With this or `shared`, the body runs on every lane, also
   * where `i >= threads`, and sees `lane` and `group`, and as vectors `lane_id` and `group_id`.
   */
  workgroupSize?: Extent;
  /** Variables that the lanes of a workgroup share. They start as zeros. */
  shared?: S;
}

export function sidesOf(extent: Extent): number[] {
  return typeof extent === "number" ? [extent, 1, 1] : [extent[0], extent[1], extent[2] ?? 1];
}

export function volumeOf(sides: number[]): number {
  return sides.reduce((a, b) => a * b, 1);
}

function sharedOf(type: SharedType): NonNullable<Shader["shared"]>[string] {
  if (typeof type === "string") return { layout: layoutOf(type), lengths: [] };
  const { layout, lengths } = sharedOf(type[0]);
  return { layout, lengths: [type[1], ...lengths] };
}

function isWhole({ workgroupSize, shared }: Workgroup): boolean {
  return workgroupSize !== undefined || shared !== undefined;
}

/** What a kernel's function sees of its grid, by the names that {@link Grid} gives those in WGSL. */
export function gridRequest(workgroup: Workgroup): Pick<Request, "members" | "ownToLane"> {
  const tile = sidesOf(workgroup.workgroupSize ?? DEFAULT_LANES);
  const number = (name: string, end: number = 2 ** 32): Binding => (
    { kind: "number", name, element: "u32", range: [0n, BigInt(end - 1)] }
  );
  const axesOf = (name: string): string[] => [..."xyz"].map((axis) => `sumsift_${name}.${axis}`);
  const vector = (name: string, ends: number[] = []): Binding => (
    { kind: "object", vector: true, members: axesOf(name).map((axis, d) => number(axis, ends[d])) }
  );
  const sharedBinding = (name: string, type: SharedType, lengths: number[] = []): Binding => {
    if (typeof type !== "string") return sharedBinding(name, type[0], [...lengths, type[1]]);
    const lone = lengths.length === 0 && !VECTORS.includes(type as Vector);
    return { ...arrayBinding(AUTHORS + name, type, lone ? [1] : lengths), written: true, lone };
  };
  const members = {
    i: number("i"),
    threads: number("threads"),
    id: vector("id"),
    grid: vector("grid"),
    atomics: { kind: "atomics" } as const,
  };
  if (!isWhole(workgroup)) return { members };
  return {
    members: {
      ...members,
      lane: number("sumsift_lane", volumeOf(tile)),
      group: number("sumsift_group"),
      lane_id: vector("lane_id", tile),
      group_id: vector("group_id"),
      barrier: { kind: "barrier" },
      ...Object.fromEntries(
        Object.entries(workgroup.shared ?? {}).map((
          [name, type],
        ) => [name, sharedBinding(name, type)]),
      ),
    },
    ownToLane: ["i", "sumsift_lane", ...axesOf("id"), ...axesOf("lane_id")],
  };
}

/** A kernel's threads. `flat` is its shader for a grid of one dimension, which needs no division. */
export class Grid {
  /** Whether the body runs on every lane of a workgroup. */
  readonly whole: boolean;
  readonly flat: Shader;
  readonly solid: Shader;
  /** The sides of a workgroup. */
  readonly tile: number[];

  constructor({ shader, prefix }: Signature, workgroup: Workgroup, [helpers, body]: Authored[]) {
    const { workgroupSize, shared } = workgroup;
    this.whole = isWhole(workgroup);
    this.tile = sidesOf(workgroupSize ?? DEFAULT_LANES);
    const params = {
      threads: "u32",
      ...shader.params,
      sumsift_x: "u32",
      sumsift_y: "u32",
      sumsift_z: "u32",
    } as const;
    const common = {
      ...shader,
      lanes: volumeOf(this.tile),
      params,
      shared: Object.fromEntries(
        Object.entries(shared ?? {}).map(([name, type]) => [prefix + name, sharedOf(type)]),
      ),
    };
    const words = parameterTypes({ ...common, code: [] }).map(([name]) => name);
    const names = [
      ...words,
      ...Object.keys({ ...shader.inputs, ...shader.outputs }),
      ...Object.keys(common.shared),
    ];
    const places = ["id", "grid", ...this.whole ? ["lane", "group", "lane_id", "group_id"] : []];
    const twice = names.find((name, k) =>
      names.indexOf(name) !== k || this.whole && places.slice(2).includes(name)
    );
    if (twice) {
      throw new InputError(
        `In ${shader.name}, "${twice.replace(prefix, "")}" would name two things. Rename it.`,
      );
    }
    const taken = [...names, ...declaredIn(helpers.text)];
    // A compiler can prove these the same in every lane, as it must of a loop around a barrier.
    const uniforms = this.whole ? words.map((name) => `let ${name} = sumsift.param_${name};`) : [];
    const seen = places.filter((name) => !taken.includes(name)).map((name) =>
      `let ${name} = sumsift_${name};`
    );
    const every = this.whole || mentions([helpers, body], BARRIER);
    const shaderOf = (placing: string): Shader => ({
      ...common,
      code: [
        helpers,
        `fn sumsift_within(k: u32, sides: vec3u) -> vec3u { return vec3u(k % sides.x, k / sides.x % sides.y, k / sides.x / sides.y); }
fn main(sumsift_group: u32, sumsift_lane: u32) {
  let sumsift_tile = vec3u(${this.tile.join(", ")});
  let sumsift_lane_id = sumsift_within(sumsift_lane, sumsift_tile);
  ${placing}
  sumsift_i = i;
  ${[...uniforms, ...seen].join(" ")}
  ${every ? "" : "if (i < threads) "}{`,
        body,
        "} }",
      ],
    });
    const solid =
      "let sumsift_grid = vec3u(sumsift.param_sumsift_x, sumsift.param_sumsift_y, sumsift.param_sumsift_z);";
    const numbered = "let i = sumsift_group * LANES + sumsift_lane;";
    this.flat = shaderOf(`${numbered}
  let sumsift_grid = vec3u(sumsift.param_threads, 1u, 1u);
  let sumsift_group_id = vec3u(sumsift_group, 0u, 0u);
  let sumsift_id = vec3u(i, 0u, 0u);`);
    this.solid = shaderOf(
      this.whole
        ? `${solid}
  let sumsift_group_id = sumsift_within(sumsift_group, (sumsift_grid - 1u) / sumsift_tile + 1u);
  let sumsift_id = sumsift_group_id * sumsift_tile + sumsift_lane_id;
  let i = select(threads, (sumsift_id.z * sumsift_grid.y + sumsift_id.y) * sumsift_grid.x + sumsift_id.x, all(sumsift_id < sumsift_grid));`
        : `${solid} ${numbered}
  let sumsift_id = sumsift_within(i, sumsift_grid);`,
    );
  }

  /** The workgroups that cover a grid. */
  groupsFor(sides: number[]): number {
    if (!this.whole) return Math.ceil(volumeOf(sides) / this.flat.lanes);
    return volumeOf(sides.map((side, d) => Math.ceil(side / this.tile[d])));
  }

  /** Refuses a workgroup that is too large for a GPU. */
  assertFits({ maxLanes, workgroupBytes }: Link): void {
    if (!this.whole) return;
    const { name, lanes, shared = {} } = this.flat;
    if (lanes > maxLanes) {
      throw new LimitError(
        `${name} has ${lanes} lanes in a workgroup, and this GPU allows ${maxLanes}. Lower workgroupSize.`,
      );
    }
    const bytes = Object.values(shared).reduce(
      (sum, { layout: { element, width }, lengths }) =>
        sum + Math.ceil(bytesOf(element) * (width === 3 ? 4 : width) * volumeOf(lengths) / 16) * 16,
      0,
    );
    if (bytes <= workgroupBytes) return;
    throw new LimitError(
      `${name} shares ${formatBytes(bytes)} in a workgroup, and this GPU allows ${
        formatBytes(workgroupBytes)
      }. Use smaller tiles.`,
    );
  }
}
