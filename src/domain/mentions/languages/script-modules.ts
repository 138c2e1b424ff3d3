import type { SyntaxNode } from "@lezer/common";
import { type Fact, type Origin, type ProjectFiles, type Spell, THIS_FILE } from "../language.js";
import { foldersAround, joined } from "../layout.js";
import { childText, unquoted, use } from "../syntax.js";

const ENDINGS = [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json"];
/** The aliases that project templates set up for the source folder. */
const ALIAS = /^[@~#]\//;

function moduleIn(holder: SyntaxNode | null, spell: Spell): string | null {
  const literal = childText(holder, spell, "String");
  return literal === null ? null : unquoted(literal) || null;
}

/** What `require("m")`, `await import("m")` or `require("m").name` loads. */
function loadedBy(value: SyntaxNode | null | undefined, spell: Spell): Origin | undefined {
  if (value?.name === "AwaitExpression") return loadedBy(value.lastChild, spell);
  const accessed = value?.name === "MemberExpression" ? value.getChild("PropertyName") : null;
  const call = accessed ? value?.firstChild : value;
  const callee = call?.name === "CallExpression" ? call.firstChild : null;
  const isRequire = callee?.name === "VariableName" && spell(callee) === "require";
  const holder = isRequire ? callee.nextSibling : call?.name === "DynamicImport" ? call : null;
  const module = moduleIn(holder, spell);
  return module === null ? undefined : { module, names: accessed ? [spell(accessed)] : [] };
}

/** Where a definition takes its value from, if from another module. */
export function originOf(node: SyntaxNode, spell: Spell): Origin | undefined {
  const { parent, prevSibling } = node;
  const renamed = prevSibling?.name === "as" ? prevSibling.prevSibling : null;
  const from = (statement: SyntaxNode | null, names: string[]) => {
    const module = moduleIn(statement, spell);
    return module === null ? undefined : { module, names };
  };
  switch (parent?.name) {
    case "ImportDeclaration":
      return from(parent, renamed ? [] : ["default"]);
    case "ImportGroup":
      return from(parent.parent, [spell(renamed ?? node)]);
    case "VariableDeclaration":
      return loadedBy(node.nextSibling?.nextSibling, spell);
    case "PatternProperty": {
      const whole = loadedBy(parent.parent?.nextSibling?.nextSibling, spell);
      const name = spell(parent.firstChild ?? node);
      return whole && { module: whole.module, names: [...whole.names, name] };
    }
    default:
      return undefined;
  }
}

/** The module that a statement or call loads, given its `import`, `from` or `require`. */
export function importsAt(word: SyntaxNode, spell: Spell): Fact[] {
  const { parent } = word;
  // Where a statement has `from`, that word stands on the line that names the module.
  if (!parent || (word.name === "import" && parent.getChild("from"))) return [];
  const module = moduleIn(word.name === "VariableName" ? word.nextSibling : parent, spell);
  if (module === null) return [];
  const wildcard = parent.name === "ExportDeclaration" && word.prevSibling?.name === "Star";
  return [{ is: "import", origin: { module, names: [] }, wildcard }];
}

/** A name in `export { a as b }` or `export * as b`; null for a name anywhere else. */
export function exportGroupItem(node: SyntaxNode, spell: Spell): Fact[] | null {
  const { parent, prevSibling } = node;
  const statement = parent?.name === "ExportGroup" ? parent.parent : parent;
  if (statement?.name !== "ExportDeclaration") return null;
  if (node.nextSibling?.name === "as") return [];
  const inner = (prevSibling?.name === "as" && prevSibling.prevSibling) || node;
  const names = inner.name === "Star" ? [] : [spell(inner)];
  const module = moduleIn(statement, spell);
  const name = spell(node);
  if (module !== null) return [{ is: "export", name, origin: { module, names } }];
  return [{ is: "export", name, origin: { module: THIS_FILE, names } }, ...use(...names)];
}

/** The export that a key of `module.exports = { … }` makes. */
export function assignedExport(key: SyntaxNode, spell: Spell): Fact | null {
  const assignment = key.parent?.parent?.parent;
  const target = assignment?.name === "AssignmentExpression" ? assignment.firstChild : null;
  if (!target || spell(target) !== "module.exports") return null;
  const name = spell(key);
  const origin = key.nextSibling ? undefined : { module: THIS_FILE, names: [name] };
  return { is: "export", name, origin };
}

export function locate(module: string, from: string, { layout }: ProjectFiles): string[] {
  const path = module.replace(/\?.*/, "");
  if (/^\.\.?(\/|$)/.test(path)) return layout.firstOf(spellingsOf(joined(from, "..", path)));
  if (!ALIAS.test(path)) return [];
  const roots = foldersAround(from).flatMap((folder) => [joined(folder, "src"), folder]);
  return layout.firstOf(roots.flatMap((root) => spellingsOf(joined(root, path.slice(2)))));
}

function spellingsOf(path: string): string[] {
  // TypeScript names a module by the file that it will be compiled to.
  const stem = path.replace(/\.[cm]?jsx?$/, "");
  const stems = [stem, joined(path, "index")];
  return [path, ...stems.flatMap((start) => ENDINGS.map((ending) => start + ending))];
}
