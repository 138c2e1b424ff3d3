import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/go";
import { folderOf } from "../../paths.js";
import { ANY_VALUE, type Fact, type Language, type ProjectFiles, type Spell } from "../language.js";
import { foldersAround, joined, type Layout } from "../layout.js";
import { chainTo, childText, enclosing, unquoted, use } from "../syntax.js";

const SCOPES = new Set([
  "FunctionDecl",
  "MethodDecl",
  "MethodElem",
  "FunctionLiteral",
  "FunctionType",
  "Block",
  "IfStatement",
  "ForStatement",
  "SwitchStatement",
  "TypeSwitchStatement",
  "SelectStatement",
]);
const SELECTORS = new Set(["SelectorExpr", "QualifiedType"]);

export const go: Language = {
  parser,
  tokens: {
    DefName: definition,
    VariableName: variable,
    TypeName: variable,
    FieldName: field,
    String: importedPackage,
    import: importedPackages,
  },
  scopes: SCOPES,
  label: (scope, spell) =>
    scope.name.endsWith("Decl") ? childText(scope, spell, "DefName", "FieldName") : null,
  importWords: ["import"],
  locate,
  siblings: (path, layout) =>
    packageFiles(folderOf(path), layout, path.endsWith("_test.go")).filter((file) => file !== path),
};

function definition(node: SyntaxNode, spell: Spell): Fact[] {
  const name = spell(node);
  const { parent } = node;
  if (!parent || parent.name === "PackageClause") return [];
  const scope = enclosing(parent.name === "FunctionDecl" ? parent : node, SCOPES);
  if (parent.name === "ImportSpec") {
    return [{ is: "binding", name, scope, origin: packageOf(parent, spell) }];
  }
  if (name === "_") return [];
  // In `store := store.New()`, the second name is still the package.
  const from = parent.name === "VarDecl" ? parent.to : undefined;
  return [{ is: "binding", name, scope, from }];
}

function variable(node: SyntaxNode, spell: Spell): Fact[] {
  const holder = node.parent?.name;
  if (holder === "QualifiedType" && node.prevSibling) return field(node, spell);
  // The key of a literal is a field in a struct, and a value in a map.
  return holder === "Key"
    ? [...use(ANY_VALUE, spell(node)), ...use(spell(node))]
    : use(spell(node));
}

function field(node: SyntaxNode, spell: Spell): Fact[] {
  if (!SELECTORS.has(node.parent?.name ?? "")) return [{ is: "member", name: spell(node) }];
  const root = (receiver: SyntaxNode) =>
    receiver.name === "VariableName" ? spell(receiver) : null;
  return use(...chainTo(node, spell, SELECTORS, root));
}

function packageOf(spec: SyntaxNode, spell: Spell) {
  return { module: unquoted(childText(spec, spell, "String") ?? ""), names: [] };
}

/** An import with no name of its own binds the last part of its path, less a major version. */
function importedPackage(literal: SyntaxNode, spell: Spell): Fact[] {
  const spec = literal.parent;
  if (spec?.name !== "ImportSpec" || literal.prevSibling) return [];
  const origin = packageOf(spec, spell);
  const name = /(\w+)(?:[./]v\d+)?$/.exec(origin.module)?.[1];
  return name ? [{ is: "binding", name, scope: enclosing(spec, SCOPES), origin }] : [];
}

function importedPackages({ parent }: SyntaxNode, spell: Spell): Fact[] {
  const specs = (parent?.getChild("SpecList") ?? parent)?.getChildren("ImportSpec") ?? [];
  return specs.map((spec) => ({
    is: "import",
    origin: packageOf(spec, spell),
    wildcard: spec.firstChild?.name === ".",
  }));
}

function packageFiles(folder: string, layout: Layout, withTests: boolean): string[] {
  const files = layout.filesIn(folder).filter((path) => path.endsWith(".go"));
  return withTests ? files : files.filter((path) => !path.endsWith("_test.go"));
}

async function locate(module: string, from: string, project: ProjectFiles): Promise<string[]> {
  for (const root of foldersAround(from)) {
    const manifest = await project.text(joined(root, "go.mod"));
    const name = manifest && /^module\s+"?([^\s"]+)/m.exec(manifest)?.[1];
    if (name && `${module}/`.startsWith(`${name}/`)) {
      return packageFiles(joined(root, module.slice(name.length)), project.layout, false);
    }
  }
  return [];
}
