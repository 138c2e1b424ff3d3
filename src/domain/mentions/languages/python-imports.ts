import type { SyntaxNode } from "@lezer/common";
import { folderOf } from "../../paths.js";
import type { Fact, Origin, ProjectFiles, Spell } from "../language.js";
import { foldersAround, joined } from "../layout.js";

const PACKAGE = "__init__.py";

/** The module after `from`, and where it ends; null for a plain `import`. */
function fromClause(statement: SyntaxNode, spell: Spell): { module: string; end: number } | null {
  if (statement.firstChild?.name !== "from") return null;
  let module = "";
  let token = statement.firstChild.nextSibling;
  for (; token && token.name !== "import"; token = token.nextSibling) module += spell(token);
  return { module, end: token?.from ?? statement.to };
}

/** `a.b.c`, given its last token. */
function dottedTo(last: SyntaxNode, spell: Spell): string {
  let dotted = spell(last);
  for (
    let dot = last.prevSibling;
    dot?.name === "." && dot.prevSibling;
    dot = dot.prevSibling.prevSibling
  ) {
    dotted = `${spell(dot.prevSibling)}.${dotted}`;
  }
  return dotted;
}

/** The name that a token of an import statement binds, if any. */
export function importedAt(
  node: SyntaxNode,
  spell: Spell,
): { name: string; origin: Origin } | null {
  const { parent, prevSibling } = node;
  if (!parent || prevSibling?.name === ".") return null;
  const from = fromClause(parent, spell);
  if (from && node.from < from.end) return null;
  let last = node;
  while (last.nextSibling?.name === "." && last.nextSibling.nextSibling) {
    last = last.nextSibling.nextSibling;
  }
  if (last.nextSibling?.name === "as") return null;

  const name = spell(node);
  const renamed = prevSibling?.name === "as" ? prevSibling.prevSibling : null;
  const original = renamed ? dottedTo(renamed, spell) : name;
  const origin = from
    ? { module: from.module, names: [original] }
    : { module: original, names: [] };
  return { name, origin };
}

/** The modules that the statement of an `import` keyword names. */
export function importsAt({ parent }: SyntaxNode, spell: Spell): Fact[] {
  if (parent?.name !== "ImportStatement") return [];
  const from = fromClause(parent, spell);
  const endsModule = ({ prevSibling, nextSibling }: SyntaxNode) =>
    prevSibling?.name !== "as" && nextSibling?.name !== ".";
  const modules = from
    ? [from.module]
    : parent
        .getChildren("VariableName")
        .filter(endsModule)
        .map((last) => dottedTo(last, spell));
  const wildcard = parent.lastChild?.name === "*";
  return modules.map((module) => ({ is: "import", origin: { module, names: [] }, wildcard }));
}

export function submodule(module: string, name: string): string {
  return module.endsWith(".") ? module + name : `${module}.${name}`;
}

export function locate(module: string, from: string, { layout }: ProjectFiles): string[] {
  const dots = module.search(/[^.]|$/);
  const parts = module.slice(dots).split(".");
  const under = (root: string) => {
    const stem = joined(root, ...parts);
    const files = dots === module.length ? [] : [`${stem}.py`, `${stem}.pyi`];
    return [joined(stem, PACKAGE), ...files];
  };
  if (dots > 0) return layout.firstOf(under(joined(from, "../".repeat(dots))));

  // A package is never on the search path: there, `import json` is not the package's own json.py.
  const isRoot = (folder: string) => folder === "" || !layout.has(joined(folder, PACKAGE));
  const near = foldersAround(from).flatMap((folder) => [folder, joined(folder, "src")]);
  const far = layout.foldersNamed(parts[0] ?? "", PACKAGE).map(folderOf);
  const roots = [...near, ...(far.length === 1 ? far : [])].filter(isRoot);
  return layout.firstOf(roots.flatMap(under));
}
