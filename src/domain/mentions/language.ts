// What the mention finder needs to know of a language: the names that its syntax defines and uses.

import type { SyntaxNode } from "@lezer/common";
import type { LRParser } from "@lezer/lr";
import type { Layout } from "./layout.js";

/** Where a name comes from: a module as the source spells it, and a way down through its names. */
export interface Origin {
  readonly module: string;
  readonly names: readonly string[];
}

/** The module that stands for the file itself. */
export const THIS_FILE = "";
/** The first name of a use whose receiver is the enclosing object. */
export const SELF = "this";
/** The first name of a use whose receiver is no plain name, as in `load().size`. */
export const ANY_VALUE = "";

export interface Binding {
  readonly is: "binding";
  readonly name: string;
  readonly scope: SyntaxNode;
  readonly origin?: Origin | undefined;
  /** Where it comes into force, if not in all of its scope. */
  readonly from?: number | undefined;
}

export interface Export {
  readonly is: "export";
  readonly name: string;
  readonly origin?: Origin | undefined;
}

/** A method, field, attribute or variant. */
export interface Member {
  readonly is: "member";
  readonly name: string;
}

export interface Import {
  readonly is: "import";
  readonly origin: Origin;
  /** Whether it brings in all the names of its origin. */
  readonly wildcard?: boolean;
}

/** `a.b.c` is three uses, one at each name, with the names up to there. */
export interface Use {
  readonly is: "use";
  readonly names: readonly string[];
}

export type Definition = Binding | Export | Member;
export type Fact = Definition | Import | Use;

/** Gives the source text of a node. */
export type Spell = (node: SyntaxNode) => string;

/** What an import is resolved against. */
export interface ProjectFiles {
  readonly layout: Layout;
  /** Null if there is no such file, or it is not text of a modest size. */
  text(path: string): Promise<string | null>;
}

export interface Language {
  readonly parser: LRParser;
  /** What one token says, by the name of its node. */
  readonly tokens: Readonly<Record<string, (node: SyntaxNode, spell: Spell) => Fact[]>>;
  /** The nodes that open a scope, besides the file. */
  readonly scopes: ReadonlySet<string>;
  /** The scope whose names the scopes inside it do not see. */
  readonly closedScope?: string;
  /** A name by which a scope is known again in other versions of the file. */
  label(scope: SyntaxNode, spell: Spell): string | null;
  /** The words whose tokens give all the imports of a file. */
  readonly importWords: readonly string[];
  /** Whether other files see only the names that a file exports. */
  readonly needsExport?: boolean;
  /** The project's files that make up a module; none for a module from elsewhere. */
  locate(module: string, from: string, project: ProjectFiles): string[] | Promise<string[]>;
  /** The module that a name stands for when the module above it does not bind it. */
  submodule?(module: string, name: string): string;
  /** The other files whose top-level names a file sees with no import. */
  siblings?(path: string, layout: Layout): string[];
}
