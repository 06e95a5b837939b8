// Writes the nodes of `deno doc --json` as TypeScript declarations, a member to a line.

// deno-lint-ignore no-explicit-any -- Deno ships no types for this JSON.
type Node = any;

function unknown(what: string, node: Node): never {
  throw new Error(`Teach api_text.ts to write this ${what}: ${JSON.stringify(node)}`);
}

function flag(on: unknown, text: string): string {
  return on ? text : "";
}

function after(prefix: string, node: Node): string {
  return node ? prefix + type(node) : "";
}

function angled(nodes: Node[] = [], write: (node: Node) => string): string {
  return flag(nodes.length, `<${nodes.map(write).join(", ")}>`);
}

function typeParameter(node: Node): string {
  return node.name + after(" extends ", node.constraint) + after(" = ", node.default);
}

function parameter(node: Node, optional = false): string {
  if (node.kind === "assign") return parameter(node.left, true);
  const name = node.kind === "rest" ? `...${node.arg.name}` : node.name ?? "_";
  return name + flag(optional || node.optional, "?") + after(": ", node.tsType);
}

function signature(node: Node, arrow = ": "): string {
  const parameters = (node.params ?? []).map((each: Node) => parameter(each)).join(", ");
  return `${angled(node.typeParams, typeParameter)}(${parameters})` +
    after(arrow, node.returnType ?? node.tsType);
}

function literal(node: Node): string {
  if (node.kind !== "template") return JSON.stringify(node[node.kind] ?? node.string);
  const parts = node.tsTypes.map((part: Node) =>
    part.kind === "literal" ? part.value.string : `\${${type(part)}}`
  );
  return `\`${parts.join("")}\``;
}

function modifier(value: unknown, text: string): string {
  return flag(value, (value === "-" ? "-" : "") + text);
}

const TYPES: Record<string, (value: Node) => string> = {
  array: (value) => `${type(value)}[]`,
  conditional: ({ checkType, extendsType, trueType, falseType }) =>
    `${type(checkType)} extends ${type(extendsType)} ? ${type(trueType)} : ${type(falseType)}`,
  fnOrConstructor: (value) => flag(value.constructor === true, "new ") + signature(value, " => "),
  indexedAccess: ({ objType, indexType }) => `${type(objType)}[${type(indexType)}]`,
  infer: ({ typeParam }) => `infer ${typeParameter(typeParam)}`,
  intersection: (value) => value.map(type).join(" & "),
  keyword: (value) => value,
  literal,
  mapped: ({ readonly, typeParam, nameType, optional, tsType }) =>
    `{ ${modifier(readonly, "readonly ")}[${typeParam.name} in ${type(typeParam.constraint)}` +
    `${after(" as ", nameType)}]${modifier(optional, "?")}: ${type(tsType)} }`,
  optional: (value) => `${type(value)}?`,
  parenthesized: (value) => `(${type(value)})`,
  rest: (value) => `...${type(value)}`,
  this: () => "this",
  tuple: (value) => `[${value.map(type).join(", ")}]`,
  typeLiteral: (value) => `{ ${members(value).join("; ")} }`,
  typeOperator: ({ operator, tsType }) => `${operator} ${type(tsType)}`,
  typeQuery: (value) => `typeof ${value}`,
  typeRef: ({ typeName, typeParams }) => typeName + angled(typeParams, type),
  union: (value) => value.map(type).join(" | "),
};

function type(node: Node): string {
  return TYPES[node.kind]?.(node.value) ?? unknown("type", node);
}

function member(node: Node): string {
  const accessor = { getter: "get ", setter: "set " }[node.kind as string] ?? "";
  return flag(node.accessibility, `${node.accessibility} `) + flag(node.isStatic, "static ") +
    flag(node.readonly, "readonly ") + accessor +
    node.name + flag(node.optional, "?");
}

function members(node: Node = {}): string[] {
  const each = (key: string, write: (node: Node) => string): string[] =>
    (node[key] ?? []).filter((one: Node) => one.accessibility !== "private").map(write);
  return [
    ...each("constructors", (one) => (one.name ?? "new") + signature(one)),
    ...each("callSignatures", (one) => signature(one)),
    ...each(
      "indexSignatures",
      (one) =>
        `${flag(one.readonly, "readonly ")}[${parameter(one.params[0])}]: ${type(one.tsType)}`,
    ),
    ...each("properties", (one) => member(one) + after(": ", one.tsType)).sort(),
    ...each("methods", (one) => member(one) + signature(one.functionDef ?? one)),
  ];
}

/** One declaration of the exported symbol `name`. */
export function declaration(name: string, { kind, def = {} }: Node): string {
  const head = name + angled(def.typeParams, typeParameter);
  if (kind === "function") return `function ${name}${signature(def)}`;
  if (kind === "variable") return `${def.kind} ${name}${after(": ", def.tsType)}`;
  if (kind === "typeAlias") return `type ${head} = ${type(def.tsType)}`;
  if (kind !== "class" && kind !== "interface") unknown("declaration", { name, kind });
  const bases = kind === "class" ? def.extends : def.extends?.map(type).join(", ");
  const body = members(def).map((line) => `\n  ${line}`).join("");
  return `${kind} ${head}${flag(bases, ` extends ${bases}`)} {${body}${flag(body, "\n")}}`;
}
