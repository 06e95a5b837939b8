// A function's text as acorn's tree, and the few questions that are asked of such a tree.
import type { AnyNode, Function, Pattern, Statement } from "npm:acorn@8.19.2";
import { parseExpressionAt } from "npm:acorn@8.19.2";
import { Refusal } from "./builder.ts";

/** A function with its text, to which its nodes' places refer. */
export interface Parsed {
  node: Function & AnyNode;
  text: string;
  /** The names that it assigns to anywhere. Every other name keeps its first value. */
  assigned: Set<string>;
}

export function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node).flat().filter((child) => typeof child?.type === "string");
}

/** The names that a pattern binds. */
export function namesIn(pattern: Pattern | AnyNode | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "Property":
      return namesIn(pattern.value);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    case "VariableDeclarator":
    case "FunctionDeclaration":
      return namesIn(pattern.id);
    case "ObjectPattern":
    case "ArrayPattern":
    case "RestElement":
    case "VariableDeclaration":
      return childrenOf(pattern).flatMap(namesIn);
    default:
      return [];
  }
}

function assignedIn(node: AnyNode): string[] {
  const own = node.type === "UpdateExpression"
    ? namesIn(node.argument)
    : node.type === "AssignmentExpression" || node.type === "ForOfStatement"
    ? namesIn(node.left)
    : [];
  return [...own, ...childrenOf(node).flatMap(assignedIn)];
}

/** Whether every path through a statement plainly ends in `return`. */
export function alwaysReturns(statement?: Statement | null): boolean {
  if (statement?.type === "BlockStatement") return alwaysReturns(statement.body.at(-1));
  if (statement?.type !== "IfStatement") return statement?.type === "ReturnStatement";
  return alwaysReturns(statement.consequent) && alwaysReturns(statement.alternate);
}

/** Parses what `toString` gives for a function. A method's text parses only inside an object. */
export function parseFunction(source: string): Parsed {
  for (const text of [source, `{${source}}`]) {
    try {
      const whole = parseExpressionAt(text, 0, { ecmaVersion: "latest", sourceType: "module" });
      const node = whole.type === "ObjectExpression" ? Object(whole.properties[0]).value : whole;
      if (node.params) return { node, text, assigned: new Set(assignedIn(node)) };
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
  throw new Refusal(
    "A class, or a function that is built in or bound, cannot be compiled. Write a plain function.",
  );
}
