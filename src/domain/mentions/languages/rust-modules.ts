import type { SyntaxNode } from "@lezer/common";
import { folderOf, nameOf } from "../../paths.js";
import { type Fact, type Origin, type ProjectFiles, type Spell, THIS_FILE } from "../language.js";
import { foldersAround, joined, type Layout } from "../layout.js";
import { enclosing } from "../syntax.js";

const INLINE_MODULE = new Set(["ModItem"]);
const CHILD = "mod ";
/** The files that stand for the folder they are in. */
const FOLDER_MODULES = ["mod.rs", "lib.rs", "main.rs"];
/** Each file directly in one of these is the root of a crate. */
const CRATE_FOLDERS = new Set(["bin", "tests", "examples", "benches"]);

/** The names of a path up to one of its tokens, with those of the `use` lists around it. */
export function pathTo(token: SyntaxNode, spell: Spell): string[] {
  const names = [spell(token)];
  for (let node: SyntaxNode | null = token; node; node = node.parent) {
    let colons = node.prevSibling;
    while (colons?.name === "::" && colons.prevSibling) {
      const before: SyntaxNode = colons.prevSibling;
      if (before.name !== "TypeArgList") names.unshift(spell(before));
      colons = before.prevSibling;
    }
    if (!/^(Use(?!Declaration)|Scoped)/.test(node.parent?.name ?? "")) break;
  }
  return names;
}

export function childModule(name: string): Origin {
  return { module: CHILD + name, names: [] };
}

/** Where a path leads from the place of `node`. */
export function originOfPath(path: readonly string[], node: SyntaxNode): Origin {
  const [first = "", ...rest] = path;
  const isInline = enclosing(node, INLINE_MODULE).parent !== null;
  if (first === "self" || (first === "super" && isInline)) {
    return { module: THIS_FILE, names: rest };
  }
  if (first !== "super") return { module: first, names: rest };
  const names = path.filter((name) => name !== "super");
  return { module: path.slice(0, path.length - names.length).join("::"), names };
}

/** All that a `use` declaration brings in, given its keyword. */
export function importsAt({ parent }: SyntaxNode, spell: Spell): Fact[] {
  const facts: Fact[] = [];
  parent?.cursor().iterate(({ node, name }) => {
    const wildcard = name === "UseWildcard";
    if (!wildcard && name !== "BoundIdentifier") return;
    const last = wildcard ? node.getChildren("::").at(-1)?.prevSibling : node;
    if (!last || last.prevSibling?.name === "as") return;
    facts.push({ is: "import", origin: originOfPath(pathTo(last, spell), node), wildcard });
  });
  return facts;
}

export async function locate(module: string, from: string, project: ProjectFiles) {
  const { layout } = project;
  if (module === "crate") return crateRoot(from, layout);
  if (module.startsWith("super")) {
    const folder = joined(childrenFolder(from), "../".repeat(module.split("::").length));
    return layout.firstOf([`${folder}.rs`, ...FOLDER_MODULES.map((file) => joined(folder, file))]);
  }
  // A plain first name is a child module, or else a crate of the project.
  const stem = joined(childrenFolder(from), module.replace(CHILD, ""));
  const child = layout.firstOf([`${stem}.rs`, joined(stem, "mod.rs")]);
  return child.length > 0 || module.startsWith(CHILD) ? child : library(module, from, project);
}

function isCrateRoot(path: string): boolean {
  return nameOf(path) !== "mod.rs" && CRATE_FOLDERS.has(nameOf(folderOf(path)));
}

function childrenFolder(path: string): string {
  const ownsFolder = FOLDER_MODULES.includes(nameOf(path)) || isCrateRoot(path);
  return ownsFolder ? folderOf(path) : path.slice(0, -".rs".length);
}

function crateRoot(from: string, layout: Layout): string[] {
  if (isCrateRoot(from) || nameOf(from) === "main.rs") return [from];
  const rootsIn = (folder: string) => [joined(folder, "lib.rs"), joined(folder, "main.rs")];
  return layout.firstOf(foldersAround(from).flatMap(rootsIn));
}

async function library(crate: string, from: string, project: ProjectFiles): Promise<string[]> {
  const { layout } = project;
  const spellings = [crate, crate.replaceAll("_", "-")];
  const named = spellings.flatMap((name) => layout.foldersNamed(name, "Cargo.toml"));
  for (const folder of [...foldersAround(from), ...named]) {
    const manifest = await project.text(joined(folder, "Cargo.toml"));
    const name = manifest && /^name\s*=\s*"([^"]+)"/m.exec(manifest)?.[1];
    if (name && spellings.includes(name)) return layout.firstOf([joined(folder, "src/lib.rs")]);
  }
  return [];
}
