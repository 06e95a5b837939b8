// Follows the statements of a function. Every call is written out in place, so the tree has none.
import type * as ast from "npm:acorn@8.19.2";
import { Refusal } from "./builder.ts";
import { Expressions, unsupported } from "./expressions.ts";
import type { Loop } from "./flow.ts";
import { Scope } from "./scope.ts";
import { alwaysReturns, namesIn } from "./syntax.ts";
import { type Bool, constant, UNDEFINED, type Value } from "./values.ts";

/** The most calls within each other. */
const MAX_DEPTH = 48;

function declaredIn(statements: ast.AnyNode[]): string[] {
  return statements.filter(({ type }) => type.endsWith("Declaration")).flatMap(namesIn);
}

export class Interpreter extends Expressions {
  #depth = 0;

  closure(node: ast.Function & ast.AnyNode, outer: Scope): Value {
    const { machine, machine: { builder, flow, arrays } } = this;
    if (node.async || node.generator) {
      throw new Refusal("An async function or a generator cannot be compiled. Write a plain one.");
    }
    const call = (args: Value[]): Value => {
      if (++this.#depth > MAX_DEPTH) {
        throw new Refusal("A function that calls itself cannot be compiled. Write it as a loop.");
      }
      const { site } = machine, { statement } = builder;
      const scope = new Scope({ ...outer.call, path: `${site}:${node.start}` }, outer);
      if (node.type === "FunctionExpression" && node.id) {
        scope.names.set(node.id.name, { value: self });
      }
      this.#quote(node, scope, node.body);
      node.params.forEach((param, k) =>
        param.type === "RestElement"
          ? this.bind(param.argument, arrays.make(args.slice(k), scope.siteOf(param)), scope, "let")
          : this.bind(param, args[k] ?? UNDEFINED, scope, "let")
      );
      const result = flow.block((end) => {
        scope.jumps.set("return", end);
        if (node.body.type === "BlockStatement") return this.#run(node.body, scope, true);
        return this.#quote(node.body, scope), this.#returned(node.body, scope);
      });
      this.#depth--, machine.site = site;
      if (this.#depth > 0) builder.statement = statement;
      return result;
    };
    const self: Value = { kind: "function", born: builder.nextId(), call };
    return self;
  }

  /** Makes a node the statement that errors quote, up to its `body` if it has one. */
  #quote({ start, end }: ast.AnyNode, { call }: Scope, body?: ast.AnyNode): void {
    if (!call.hidden) {
      this.machine.builder.statement = call.parsed.text.slice(start, body?.start ?? end);
    }
  }

  #returned(node: ast.AnyNode | null | undefined, scope: Scope): Value {
    const value = node ? this.value(node, scope) : UNDEFINED;
    return value.kind === "integer" ? this.machine.numbers.kept(value) : value;
  }

  #test(node: ast.AnyNode, scope: Scope): Bool {
    return this.machine.numbers.truthOf(this.value(node, scope));
  }

  #list(statements: ast.Statement[], scope: Scope, last: boolean): Value {
    for (const [k, each] of statements.entries()) {
      if (this.machine.flow.left) break;
      // What follows `if (test) return x` is its other branch, so that both results can be selected.
      if (
        last && each.type === "IfStatement" && !each.alternate && alwaysReturns(each.consequent)
      ) {
        return this.#branch(
          each,
          scope,
          true,
          () => this.#list(statements.slice(k + 1), scope, true),
        );
      }
      const ends = last && (k + 1 === statements.length || alwaysReturns(each));
      const value = this.#run(each, scope, ends);
      if (ends) return value;
    }
    return UNDEFINED;
  }

  #branch(node: ast.IfStatement, scope: Scope, last: boolean, otherwise?: () => Value): Value {
    const { flow, builder } = this.machine;
    this.#quote(node, scope, node.consequent);
    const test = this.#test(node.test, scope), { statement } = builder;
    const value = flow.branch(test, () => this.#run(node.consequent, scope, last), otherwise);
    if (!last) builder.statement = statement;
    return value;
  }

  #hoist(statements: ast.Statement[], scope: Scope): void {
    for (const each of statements) {
      if (each.type === "FunctionDeclaration") {
        this.bind(each.id, this.closure(each, scope), scope, "const");
      }
    }
  }

  /** Runs a statement. If it is the `last` of its function, it gives the function's result. */
  #run(node: ast.AnyNode, scope: Scope, last: boolean = false, labels: string[] = []): Value {
    const { flow } = this.machine;
    if (node.type === "BlockStatement") {
      const inner = scope.inner(declaredIn(node.body));
      return this.#hoist(node.body, inner), this.#list(node.body, inner, last);
    }
    this.#quote(node, scope, Object(node).body ?? Object(node).cases?.[0]);
    switch (node.type) {
      case "ExpressionStatement":
        return this.value(node.expression, scope), UNDEFINED;
      case "VariableDeclaration":
        for (const { id, init } of node.declarations) {
          this.bind(id, init ? this.value(init, scope) : UNDEFINED, scope, this.#kindOf(node));
        }
        return UNDEFINED;
      case "IfStatement":
        return this.#branch(
          node,
          scope,
          last,
          () => node.alternate ? this.#run(node.alternate, scope, last) : UNDEFINED,
        );
      case "ReturnStatement": {
        const value = this.#returned(node.argument, scope);
        return last ? value : flow.exit(scope.target("return"), value);
      }
      case "BreakStatement":
      case "ContinueStatement": {
        const jump = node.type === "BreakStatement" ? "break" : "continue";
        return flow.exit(scope.target(node.label ? `${jump} ${node.label.name}` : jump));
      }
      case "LabeledStatement":
        return this.#until(
          [`break ${node.label.name}`],
          scope,
          (inner) => this.#run(node.body, inner, false, [...labels, node.label.name]),
        );
      case "SwitchStatement":
        return this.#until(["break"], scope, (inner) => this.#switch(node, inner));
      case "ForStatement":
      case "ForOfStatement":
      case "WhileStatement":
      case "DoWhileStatement":
        return this.#until(["break"], scope, (inner) => this.#loop(node, inner, labels));
      case "FunctionDeclaration":
      case "EmptyStatement":
      case "DebuggerStatement":
        return UNDEFINED;
    }
    throw unsupported(node);
  }

  #kindOf({ kind }: ast.VariableDeclaration): "let" | "const" {
    if (kind === "let" || kind === "const") return kind;
    throw new Refusal(`\`${kind}\` cannot be compiled. Write \`let\` or \`const\`.`);
  }

  /** Runs a block that some `jumps` leave. */
  #until(jumps: string[], scope: Scope, run: (inner: Scope) => unknown): Value {
    return this.machine.flow.block((end) => {
      const inner = scope.inner();
      for (const jump of jumps) inner.jumps.set(jump, end);
      return run(inner), UNDEFINED;
    });
  }

  /** Finds the number of the first case to run, and then runs each case from that one on. */
  #switch({ discriminant, cases }: ast.SwitchStatement, outer: Scope): void {
    const { flow, numbers, operators } = this.machine, value = this.value(discriminant, outer);
    const scope = outer.inner(declaredIn(cases.flatMap(({ consequent }) => consequent)));
    const fallback = cases.findIndex(({ test }) => !test);
    const from = (k: number): Value => {
      if (k === cases.length) return constant(fallback < 0 ? k : fallback);
      if (k === fallback) return from(k + 1);
      const equal = operators.binary("===", value, this.value(cases[k].test!, scope));
      return flow.branch(numbers.truthOf(equal), () => constant(k), () => from(k + 1));
    };
    const first = from(0);
    for (const [k, { consequent }] of cases.entries()) {
      if (flow.left) return;
      flow.branch(numbers.truthOf(operators.binary("<=", first, constant(k))), () => {
        const inner = scope.inner();
        return this.#hoist(consequent, inner), this.#list(consequent, inner, false);
      });
    }
  }

  #loop(
    node: ast.ForStatement | ast.ForOfStatement | ast.WhileStatement | ast.DoWhileStatement,
    scope: Scope,
    labels: string[],
  ): void {
    const { flow, builder, numbers, operators, arrays } = this.machine, site = scope.siteOf(node);
    const { statement } = builder,
      jumps = ["continue", ...labels.map((label) => `continue ${label}`)];
    const body = (start?: (inner: Scope) => void): void => {
      this.#until(jumps, scope, (inner) => (start?.(inner), this.#run(node.body, inner)));
      builder.statement = statement;
    };
    let parts: Pick<Loop, "test" | "iterate">;
    if (node.type === "ForOfStatement") {
      const list = this.value(node.right, scope),
        { left } = node,
        cell = flow.cell([constant(0)], site);
      const declares = left.type === "VariableDeclaration";
      parts = {
        test: () =>
          numbers.truthOf(operators.binary("<", flow.read(cell)[0], arrays.lengthOf(list))),
        iterate: () => {
          const [index] = flow.read(cell), item = arrays.get(list, index);
          flow.write(cell, 0, operators.binary("+", index, constant(1)));
          body((inner) =>
            this.bind(
              declares ? left.declarations[0].id : left,
              item,
              inner,
              declares ? this.#kindOf(left) : undefined,
            )
          );
        },
      };
    } else {
      const { init, test, update } = node as ast.ForStatement;
      if (init?.type === "VariableDeclaration") this.#run(init, scope);
      else if (init) this.value(init, scope);
      builder.statement = statement;
      const endless = !test || test.type === "Literal" && test.value;
      parts = {
        test: endless ? undefined : () => this.#test(test, scope),
        iterate: () => {
          body();
          if (update && !flow.left) this.value(update, scope);
        },
      };
    }
    flow.loop({
      site,
      end: scope.target("break"),
      testsFirst: node.type !== "DoWhileStatement",
      ...parts,
    });
  }
}
