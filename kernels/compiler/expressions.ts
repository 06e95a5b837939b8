// Evaluates expressions, and binds patterns to values.
import type * as ast from "npm:acorn@8.19.2";
import { Refusal } from "./builder.ts";
import { methodOf } from "./lists.ts";
import type { Machine } from "./machine.ts";
import { isBig } from "./numbers.ts";
import type { Scope } from "./scope.ts";
import { childrenOf } from "./syntax.ts";
import { constant, describe, type Group, UNDEFINED, type Value } from "./values.ts";

/** What an assignment or an update changes. */
interface Place {
  get(): Value;
  set(value: Value): void;
  /** Of an atomic item: applies an operator in one step, and gives the value before. */
  update?(operator: string, operand: Value): Value;
}

/** What is refused, by the type of its node, and what to write in its place. */
const REFUSED: Record<string, string> = {
  AwaitExpression: "`await` cannot be compiled. Pass the value as a parameter or an input.",
  ClassDeclaration: "A class cannot be compiled. Use plain objects and functions.",
  ForInStatement: "`for...in` cannot be compiled. Use `for...of`, or a loop over indices.",
  TemplateLiteral: "Text cannot be compiled. Use numbers.",
  ThisExpression: "`this` cannot be compiled. Pass the object as an argument.",
  ThrowStatement: "`throw` cannot be compiled. Return a value that marks the case.",
  TryStatement: "`try` cannot be compiled. Test for the case with `if`.",
};

export function unsupported({ type }: ast.AnyNode): Refusal {
  const words = type.replace(/\B[A-Z]/g, " $&").toLowerCase();
  return new Refusal(REFUSED[type] ?? `This ${words} cannot be compiled. Write it more plainly.`);
}

function isNothing(value: Value): boolean {
  return value.kind === "constant" && value.value == null;
}

export abstract class Expressions {
  constructor(protected readonly machine: Machine) {}

  abstract closure(node: ast.Function & ast.AnyNode, scope: Scope): Value;

  value(node: ast.AnyNode, scope: Scope): Value {
    const { flow, numbers, operators, arrays } = this.machine;
    const of = (child: ast.AnyNode): Value => this.value(child, scope);
    switch (node.type) {
      case "Literal":
        if (node.regex) break;
        return constant(node.value as number);
      case "Identifier":
      case "MemberExpression":
        return this.#placeOf(node, scope).get();
      case "ChainExpression":
        return of(node.expression);
      case "SequenceExpression":
        return node.expressions.map(of).at(-1)!;
      case "UnaryExpression":
        if (node.operator === "void") return of(node.argument), UNDEFINED;
        if (!"+-!~".includes(node.operator)) {
          throw new Refusal(`\`${node.operator}\` cannot be compiled. Leave it out.`);
        }
        return operators.unary(node.operator, of(node.argument));
      case "BinaryExpression":
        return operators.binary(node.operator, of(node.left), of(node.right));
      case "LogicalExpression":
        return this.#logical(node.operator, of(node.left), () => of(node.right));
      case "ConditionalExpression":
        return flow.branch(
          numbers.truthOf(of(node.test)),
          () => of(node.consequent),
          () => of(node.alternate),
        );
      case "AssignmentExpression":
        return this.#assign(node, scope);
      case "UpdateExpression": {
        const place = this.#placeOf(node.argument, scope), operator = node.operator[0];
        const old = place.update?.(operator, constant(1)) ?? place.get();
        const next = operators.binary(operator, old, constant(isBig(old) ? 1n : 1));
        if (!place.update) place.set(next);
        return node.prefix ? next : operators.numeric(old);
      }
      case "ArrayExpression":
        return arrays.make(
          this.#list(node.elements, scope).map((item) => numbers.kept(item)),
          scope.siteOf(node),
        );
      case "ObjectExpression":
        return this.#object(
          node.properties.flatMap((each): [string, Value][] =>
            each.type === "SpreadElement"
              ? this.#entriesOf(of(each.argument))
              : [[this.#keyOf(each, scope), of(each.value)]]
          ),
          scope.siteOf(node),
        );
      case "ArrowFunctionExpression":
      case "FunctionExpression":
        return this.closure(node, scope);
      case "CallExpression":
      case "NewExpression":
        return this.#call(node, scope);
    }
    throw unsupported(node);
  }

  #list(nodes: (ast.AnyNode | null)[], scope: Scope): Value[] {
    return nodes.flatMap((node) =>
      node?.type === "SpreadElement"
        ? this.machine.arrays.itemsOf(this.value(node.argument, scope))
        : node
        ? this.value(node, scope)
        : UNDEFINED
    );
  }

  #keyOf({ key, computed, kind }: ast.Property | ast.AssignmentProperty, scope: Scope): string {
    if (kind !== "init") {
      throw new Refusal("A getter or a setter cannot be compiled. Use a function.");
    }
    const value = !computed && key.type === "Identifier"
      ? constant(key.name)
      : this.value(key, scope);
    if (value.kind === "constant") return String(value.value);
    throw new Refusal("The key of an object must be a constant. Use an array.");
  }

  #entriesOf(value: Value): [string, Value][] {
    const { arrays } = this.machine, keys = arrays.keysOf(value);
    if (!keys) throw new Refusal(`An object is needed here, but this is ${describe(value)}.`);
    return keys.map((key) => [key, arrays.get(value, constant(key))]);
  }

  #object(entries: [string, Value][], site: string): Group {
    const { flow, numbers } = this.machine, members = new Map(entries);
    const values = [...members.values()].map((value) => numbers.kept(value));
    return { ...flow.group(values, site), keys: [...members.keys()] };
  }

  #logical(operator: string, left: Value, right: () => Value): Value {
    const { flow, numbers } = this.machine;
    if (operator === "??") {
      if (left.kind === "mixed") numbers.assertNumeric(left);
      return isNothing(left) ? right() : left;
    }
    const first = numbers.truthOf(left), both = operator === "&&";
    let second: Value | undefined;
    const [goOn, stop] = [
      () => second = right(),
      () => left.kind === "bool" ? constant(!both) : left,
    ];
    const result = both ? flow.branch(first, goOn, stop) : flow.branch(first, stop, goOn);
    if (result.kind !== "bool" || first.node.op === "constant") return result;
    // Where `a && b` is true, or `a || b` is false, so are both of its parts.
    const parts = [first, ...second?.kind === "bool" ? [second] : []];
    const assume = (truth: boolean): void =>
      parts.forEach((part) => truth === both && part.assume?.(truth));
    return numbers.simplest({ ...result, assume });
  }

  member(holder: Value, key: Value): Value {
    const name = key.kind === "constant" && typeof key.value === "string" ? key.value : undefined;
    if (holder.kind === "function" && holder.members) {
      if (name && Object.hasOwn(holder.members, name)) return holder.members[name];
      throw new Refusal(
        `\`${name}\` cannot be compiled here. These can: ${
          Object.keys(holder.members).join(", ")
        }.`,
      );
    }
    return name && methodOf(this.machine, holder, name) || this.machine.arrays.get(holder, key);
  }

  /** A value that is assigned. A function is none, since it could outlast the names that it sees. */
  #assigned(value: Value): Value {
    const { flow } = this.machine, seen = new Set<Value>([value]);
    for (const each of seen) {
      if (each.kind === "function") {
        throw new Refusal("A function cannot be assigned. Declare it with `const`, or pass it.");
      }
      if (each.kind === "group" && !each.cell.fixed) flow.read(each.cell).forEach(seen.add, seen);
    }
    return value;
  }

  #placeOf(node: ast.AnyNode, scope: Scope): Place {
    const { flow, numbers, arrays } = this.machine;
    if (node.type === "MemberExpression") {
      const holder = this.value(node.object, scope), { property } = node;
      const key = node.computed ? this.value(property, scope) : constant(Object(property).name);
      const atomic = holder.kind === "view" ? holder.atomic : undefined;
      return {
        get: () => node.optional && isNothing(holder) ? UNDEFINED : this.member(holder, key),
        set: (value) => arrays.set(holder, key, this.#assigned(value)),
        update: atomic && ((operator, operand) => atomic(operator, key, [operand])),
      };
    }
    if (node.type !== "Identifier") throw unsupported(node);
    const { name } = node, named = scope.named(name);
    return {
      get(): Value {
        const value = named
          ? named.value ?? (named.cell && flow.read(named.cell)[0])
          : scope.call.free(name);
        if (value) return value;
        throw new Refusal(`"${name}" is used before it is declared. Move its declaration up.`);
      },
      set: (value) => {
        if (named?.cell) return flow.write(named.cell, 0, numbers.kept(this.#assigned(value)));
        throw new Refusal(
          `"${name}" cannot be assigned to. Declare it in the function, with \`let\`.`,
        );
      },
    };
  }

  #assign({ operator, left, right }: ast.AssignmentExpression, scope: Scope): Value {
    const { operators } = this.machine, plain = operator.slice(0, -1);
    if (left.type === "ArrayPattern" || left.type === "ObjectPattern") {
      const value = this.value(right, scope);
      return this.bind(left, value, scope), value;
    }
    const place = this.#placeOf(left, scope);
    const stored = (value: Value): Value => (place.set(value), value);
    if (plain === "") return stored(this.value(right, scope));
    if (["&&", "||", "??"].includes(plain)) {
      return this.#logical(plain, place.get(), () => stored(this.value(right, scope)));
    }
    if (!place.update) {
      return stored(operators.binary(plain, place.get(), this.value(right, scope)));
    }
    const operand = this.value(right, scope);
    return operators.binary(plain, place.update(plain, operand), operand);
  }

  /** Assigns a value to a pattern; or with a `kind`, declares the pattern's names. */
  bind(pattern: ast.AnyNode, value: Value, scope: Scope, kind?: "let" | "const"): void {
    const { flow, numbers, arrays } = this.machine;
    const bind = (part: ast.AnyNode, value: Value): void => this.bind(part, value, scope, kind);
    if (pattern.type === "AssignmentPattern") {
      if (value.kind === "mixed") numbers.assertNumeric(value);
      const absent = value.kind === "constant" && value.value === undefined;
      bind(pattern.left, absent ? this.value(pattern.right, scope) : value);
    } else if (pattern.type === "ArrayPattern") {
      pattern.elements.forEach((part, k) => {
        if (part?.type === "RestElement") {
          bind(part.argument, arrays.make(arrays.itemsOf(value).slice(k), scope.siteOf(part)));
        } else if (part) {
          bind(part, k < arrays.lengthOf(value).max ? arrays.get(value, constant(k)) : UNDEFINED);
        }
      });
    } else if (pattern.type === "ObjectPattern") {
      const taken: string[] = [];
      for (const part of pattern.properties) {
        if (part.type === "RestElement") {
          const rest = this.#entriesOf(value).filter(([key]) => !taken.includes(key));
          bind(part.argument, this.#object(rest, scope.siteOf(part)));
          continue;
        }
        const key = this.#keyOf(part, scope), optional = part.value.type === "AssignmentPattern";
        const absent = optional && arrays.keysOf(value)?.includes(key) === false;
        taken.push(key);
        bind(part.value, absent ? UNDEFINED : this.member(value, constant(key)));
      }
    } else if (kind && pattern.type === "Identifier") {
      const kept = numbers.kept(value),
        changes = kind === "let" && scope.call.parsed.assigned.has(pattern.name);
      scope.names.set(
        pattern.name,
        changes ? { cell: flow.cell([kept], scope.siteOf(pattern)) } : { value: kept },
      );
    } else this.#placeOf(pattern, scope).set(value);
  }

  /** Evaluates just the parts of a node that may change something. */
  #effectsOf(node: ast.AnyNode, scope: Scope): void {
    const callee = node.type === "CallExpression" && node.callee;
    const calls = callee && callee.type === "Identifier" && !(callee.name in globalThis);
    if (calls || /^(Assignment|Update)Expression$/.test(node.type)) this.value(node, scope);
    else if (!node.type.includes("Function")) {
      childrenOf(node).forEach((child) => this.#effectsOf(child, scope));
    }
  }

  #call(node: ast.CallExpression | ast.NewExpression, scope: Scope): Value {
    const { callee, arguments: list } = node;
    // `console.log` is for the debug engine, and prints nothing once it is compiled.
    if (callee.type === "MemberExpression" && Object(callee.object).name === "console") {
      return list.forEach((each) => this.#effectsOf(each, scope)), UNDEFINED;
    }
    const target = this.value(callee, scope), args = this.#list(list, scope);
    if (target.kind !== "function") {
      throw new Refusal(`A function is needed here, but this is ${describe(target)}.`);
    }
    if (node.type === "NewExpression" && !target.members?.from) {
      throw new Refusal("`new` can make only arrays and typed arrays. Use a plain object.");
    }
    this.machine.site = scope.siteOf(node);
    return target.call(args);
  }
}
