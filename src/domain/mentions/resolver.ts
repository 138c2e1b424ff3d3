import { exportKey, FILE, idOf, memberKey, type Target } from "./keys.js";
import { ANY_VALUE, type Binding, type Origin, SELF, THIS_FILE } from "./language.js";
import { languageOf } from "./languages/by-path.js";
import type { Found, Source } from "./source.js";
import type { Sources } from "./sources.js";

const MAX_NAMES = 16;

/** Members that built-in types have, so that on an unknown receiver they say nothing. */
const STANDARD_MEMBERS: ReadonlySet<string> = new Set(
  `Close Error Len Lock Read String Unlock Write
  add all any append apply args as_ref as_str at bind body call catch clear clone close code
  collect concat constructor contains copy count data decode default delete encode end entries
  error every extend filter find first fmt forEach format from get has headers id includes index
  insert into is_empty items iter join key keys last len length lower map match message name new
  next on open parse path pop push read reduce remove replace resolve search set size slice some
  sort split start status strip test text then toString to_string trim type unwrap update url
  value values write`.split(/\s+/),
);

export interface SourceFile {
  readonly path: string;
  readonly source: Source;
}

/**
 * Where a list of names ended: at its last name, at a value whose members the rest must be, or
 * outside the project.
 */
type Outcome = "found" | "value" | "outside";

export interface Resolved {
  readonly targets: readonly Target[];
  /** The top-level names that were looked for in a file, and are not there. */
  readonly missing: readonly Target[];
}

/**
 * Follows what some lines of one file refer to, and gathers every definition on the way.
 *
 *     main.py   from db import load; load()
 *     db.py     def load(): ...
 *
 * The call leads to the import of `load` in main.py, the file db.py, and `load` in db.py. All three
 * are targets, since the call breaks without any one. If db.py had no `load`, it would be missing.
 */
export class Resolver {
  readonly #sources: Sources;
  readonly #file: SourceFile;
  readonly #targets = new Map<string, Target>();
  readonly #missing = new Map<string, Target>();
  /** It also ends cycles of imports. */
  readonly #outcomes = new Map<string, Outcome>();
  readonly #members = new Set<string>();
  #neighbours: string[] | undefined;

  constructor(sources: Sources, file: SourceFile) {
    this.#sources = sources;
    this.#file = file;
  }

  async resolve(facts: readonly Found[]): Promise<Resolved> {
    for (const { fact, node } of facts) {
      if (fact.is === "use") await this.#use(fact.names, node.from);
      else if (fact.is !== "member" && fact.origin) await this.#follow(this.#file, fact.origin, []);
    }
    return { targets: [...this.#targets.values()], missing: [...this.#missing.values()] };
  }

  async #use([first = "", ...rest]: readonly string[], offset: number): Promise<void> {
    const file = this.#file;
    let outcome: Outcome = "value";
    if (first !== SELF && first !== ANY_VALUE) {
      const binding = file.source.bindingAt(first, offset);
      outcome = await (binding ? this.#through(file, binding, rest) : this.#free(first, rest));
    }
    const member = rest.at(-1);
    if (outcome !== "value" || member === undefined) return;
    const isOwn = first === SELF && rest.length === 1;
    if (isOwn || !STANDARD_MEMBERS.has(member)) await this.#member(member, isOwn);
  }

  /** A name that the lines' own version of the file does not bind. */
  #free(name: string, rest: readonly string[]): Promise<Outcome> {
    return this.#once(["free", name, ...rest], async () => {
      const { path, source } = this.#file;
      // The newest version comes first: what binds the name may stand later in the order.
      const paths = [path, ...(source.language.siblings?.(path, this.#sources.layout) ?? [])];
      const outcome = await this.#lookUp(paths, name, rest, true);
      if (outcome === null) this.#miss(path, name);
      return outcome ?? "outside";
    });
  }

  async #through(file: SourceFile, binding: Binding, rest: readonly string[]): Promise<Outcome> {
    this.#add(file.path, file.source.keyOf(binding));
    if (binding.origin) return this.#follow(file, binding.origin, rest);
    const [next, ...further] = rest;
    if (next === undefined) return "found";
    if (binding.scope.parent) return "value";
    if (file.source.hasMember(next)) {
      this.#add(file.path, memberKey(next));
      return further.length === 0 ? "found" : "value";
    }
    const inner = file.source.within(binding, next);
    return inner ? this.#through(file, inner, further) : "value";
  }

  #follow(file: SourceFile, origin: Origin, rest: readonly string[]): Promise<Outcome> {
    const { module } = origin;
    const names = [...origin.names, ...rest];
    // An import that leads back to itself would grow for ever.
    if (names.length > MAX_NAMES) return Promise.resolve("outside");
    return this.#once([file.path, module, ...names], async () => {
      const { language } = file.source;
      const isOwn = module === THIS_FILE;
      const paths = isOwn ? [file.path] : await language.locate(module, file.path, this.#sources);
      const [first] = paths;
      // Importing a package of several files needs none of them in particular.
      if (!isOwn && first && paths.length === 1) this.#add(first, FILE);
      const [name, ...further] = names;
      if (name === undefined) return first ? "found" : "outside";

      const outcome = await this.#lookUp(paths, name, further, isOwn);
      if (outcome && outcome !== "outside") return outcome;
      const below = language.submodule && { module: language.submodule(module, name), names: [] };
      const deeper = below ? await this.#follow(file, below, further) : "outside";
      if (deeper !== "outside" || outcome || first === undefined) return deeper;
      this.#miss(first, language.needsExport && !isOwn ? exportKey(name) : name);
      // What a CommonJS module exports is often an object with members.
      return below ? "outside" : "value";
    });
  }

  /** A top-level name of a module, seen from inside it or from outside. Null if it has none. */
  async #lookUp(paths: readonly string[], name: string, rest: readonly string[], inside: boolean) {
    for (const path of paths) {
      const file = await this.#holding(path, name);
      if (!file) continue;
      const exported = inside ? null : file.source.exported(name);
      if (exported) this.#add(path, exportKey(name));
      if (exported?.origin) return this.#follow(file, exported.origin, rest);
      const isHidden = !inside && !exported && file.source.language.needsExport;
      const binding = isHidden ? null : file.source.topLevel(name);
      // In Go, a sibling's imports are its own.
      if (binding && !(binding.origin && paths.length > 1 && path !== this.#file.path)) {
        return this.#through(file, binding, rest);
      }
      if (exported) return rest.length === 0 ? "found" : "value";
    }
    const [first] = paths;
    return first === undefined ? null : this.#inWildcards(first, name, rest, inside);
  }

  async #inWildcards(path: string, name: string, rest: readonly string[], inside: boolean) {
    const source = await this.#sources.source(path);
    if (!source || (inside && source.language.needsExport)) return null;
    for (const { origin, wildcard } of source.imports()) {
      if (!wildcard) continue;
      const outcome = await this.#once(["*", path, origin.module, ...origin.names, name], () =>
        this.#probe({ path, source }, origin, name),
      );
      if (outcome === "found") return this.#follow({ path, source }, origin, [name, ...rest]);
    }
    return null;
  }

  /** Whether an origin has a name. If not, the files that were tried are no targets. */
  async #probe(file: SourceFile, origin: Origin, name: string): Promise<Outcome> {
    const known = new Set(this.#targets.keys());
    const outcome = await this.#follow(file, origin, [name]);
    if (outcome !== "found") {
      for (const id of this.#targets.keys()) if (!known.has(id)) this.#targets.delete(id);
    }
    return outcome;
  }

  /** With no types to go by, a member counts only where one file in reach defines it. */
  async #member(name: string, isOwn: boolean): Promise<void> {
    const { path, source } = this.#file;
    if (isOwn && source.hasMember(name)) return this.#add(path, memberKey(name));
    if (this.#members.has(name)) return;
    this.#members.add(name);
    this.#neighbours ??= await this.#inReach();
    const holders: string[] = [];
    for (const other of this.#neighbours) {
      if ((await this.#holding(other, name))?.source.hasMember(name)) holders.push(other);
    }
    if (holders.length === 1) this.#add(holders[0] ?? "", memberKey(name));
  }

  /** The file itself, its siblings, and the files that its imports lead to. */
  async #inReach(): Promise<string[]> {
    const { path, source } = this.#file;
    const { language } = source;
    const paths = [path, ...(language.siblings?.(path, this.#sources.layout) ?? [])];
    const resolver = new Resolver(this.#sources, this.#file);
    for (const { origin } of source.imports()) {
      if (origin.names.length > 0) await resolver.#follow(this.#file, origin, []);
      else paths.push(...(await language.locate(origin.module, path, this.#sources)));
    }
    for (const target of resolver.#targets.values()) paths.push(target.path);
    return [...new Set(paths)];
  }

  /** A source file, unless its text lacks a word: then it need not be parsed. */
  async #holding(path: string, word: string): Promise<SourceFile | null> {
    if (!languageOf(path) || !(await this.#sources.text(path))?.includes(word)) return null;
    const source = await this.#sources.source(path);
    return source && { path, source };
  }

  async #once(question: readonly string[], answer: () => Promise<Outcome>): Promise<Outcome> {
    const id = question.join("\0");
    const known = this.#outcomes.get(id);
    if (known) return known;
    this.#outcomes.set(id, "outside");
    const outcome = await answer();
    this.#outcomes.set(id, outcome);
    return outcome;
  }

  #add(path: string, key: string): void {
    this.#targets.set(idOf({ path, key }), { path, key });
  }

  #miss(path: string, key: string): void {
    this.#missing.set(idOf({ path, key }), { path, key });
  }
}
