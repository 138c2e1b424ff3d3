import type { Hunk } from "./hunks.js";
import { FILE, idOf, type Key, type Target } from "./keys.js";
import type { Definition } from "./language.js";
import type { FileEdit } from "./moves.js";
import { Resolver } from "./resolver.js";
import type { Found, Source } from "./source.js";
import type { Sources } from "./sources.js";

/** What an edit of one file did to names. */
export interface NameChanges {
  readonly edit: FileEdit;
  /** What an existing file has gained. A scope stands for all the names inside it. */
  readonly defined: readonly Key[];
  /** What the file has lost; `FILE` if it was moved or deleted. */
  readonly removed: readonly Key[];
  /** What the added lines refer to. */
  readonly used: readonly Target[];
  /** What the removed lines referred to, and the added ones do not. */
  readonly released: readonly Target[];
  readonly unresolved: Unresolved;
}

/**
 * Uses with no definition, which one decision can leave and a later one resolve. A name that is not
 * there has no scope, so these keys have none. Built-in names look the same, and are among them.
 */
export interface Unresolved {
  /** The undefined names that the added lines use. */
  readonly opened: readonly Target[];
  /** The undefined names that the removed lines used. */
  readonly closed: readonly Target[];
  /** The file's new names that lines from before may have been waiting for. */
  readonly supplied: readonly Key[];
  /** The names that it lost, and that the remaining lines may still use. */
  readonly withdrawn: readonly Key[];
}

/** The changed lines of one version of a file, each hunk with its place in the other version. */
interface Side {
  readonly source: Source;
  readonly hunks: readonly { from: number; to: number; opposite: number; facts: Found[] }[];
}

export async function readEdit(edit: FileEdit, sources: Sources): Promise<NameChanges> {
  const { path, from } = edit;
  const before = edit.before && (await sources.source(from, edit.before));
  const after = edit.after && (await sources.source(path, edit.after));
  const hunks = before && after ? after.hunksSince(before) : [whole(before, after)];
  const old = before && sideOf(before, hunks, ({ fromA, toA, fromB }) => [fromA, toA, fromB]);
  const now = after && sideOf(after, hunks, ({ fromB, toB, fromA }) => [fromB, toB, fromA]);

  const resolve = async (side: Side | null, at: string) => {
    if (!side) return { targets: [], missing: [] };
    const facts = side.hunks.flatMap((hunk) => hunk.facts);
    return new Resolver(sources, { path: at, source: side.source }).resolve(facts);
  };
  const formerly = await resolve(old, from);
  const { targets: used, missing } = await resolve(now, path);
  const [gained, lost] = old && now ? [onlyIn(now, old), onlyIn(old, now)] : [];
  const lostKeys = [...(lost?.keys() ?? [])];

  const kept = new Set([...used, ...missing].map(idOf));
  const givenUp = (targets: readonly Target[]) =>
    targets
      .map((target) => (target.path === from ? { ...target, path } : target))
      .filter((target) => !kept.has(idOf(target)));
  const isGone = ({ path: home, key }: Target) =>
    home === from && (!edit.after || lostKeys.some((it) => `${key}/`.startsWith(`${it}/`)));
  return {
    edit,
    defined: [...(gained?.keys() ?? [])],
    removed: edit.after && from === path ? lostKeys : [...lostKeys, FILE],
    used,
    released: givenUp(formerly.targets.filter((target) => !isGone(target))),
    unresolved: {
      opened: missing,
      closed: givenUp(formerly.missing),
      supplied: now && gained ? neededElsewhere(gained, now) : [],
      withdrawn: old && lost ? neededElsewhere(lost, old) : [],
    },
  };
}

/** The names that lines outside the hunks may use: all at the top level, and locals that they do. */
function neededElsewhere(
  definitions: ReadonlyMap<Key, Definition>,
  { source, hunks }: Side,
): Key[] {
  const isUnchanged = (at: number) => !hunks.some(({ from, to }) => from <= at && at < to);
  return [...definitions].flatMap(([key, definition]) => {
    if (definition.is === "member") return [];
    if (definition.is === "export" || !definition.scope.parent) return key;
    return source.usesOf(definition).some(isUnchanged) ? definition.name : [];
  });
}

function whole(before: Source | null, after: Source | null): Hunk {
  return { fromA: 0, toA: before?.text.length ?? 0, fromB: 0, toB: after?.text.length ?? 0 };
}

function sideOf(
  source: Source,
  hunks: readonly Hunk[],
  range: (hunk: Hunk) => [from: number, to: number, opposite: number],
): Side {
  return {
    source,
    hunks: hunks.map(range).map(([from, to, opposite]) => {
      return { from, to, opposite, facts: source.factsIn(from, to) };
    }),
  };
}

function definitionsIn(facts: readonly Found[]): Definition[] {
  return facts.flatMap(({ fact }) => (fact.is === "use" || fact.is === "import" ? [] : fact));
}

/** What one side's changed lines define, and the other version has nowhere. */
function onlyIn({ source, hunks }: Side, other: Side): Map<Key, Definition> {
  const rewritten = new Set(
    other.hunks.flatMap(({ facts }) => definitionsIn(facts).map((it) => other.source.keyOf(it))),
  );
  const found = new Map<Key, Definition>();
  for (const { from, to, opposite, facts } of hunks) {
    for (const definition of definitionsIn(facts)) {
      const scope = definition.is === "binding" ? definition.scope : null;
      if (scope?.parent && from <= scope.from && scope.to <= to) continue;
      const key = source.keyOf(definition);
      if (!rewritten.has(key) && !defines(other.source, definition, key, opposite)) {
        found.set(key, definition);
      }
    }
  }
  return found;
}

function defines(source: Source, definition: Definition, key: Key, near: number): boolean {
  const { name } = definition;
  if (definition.is === "export") return source.exported(name) !== null;
  if (definition.is === "member") return source.hasMember(name);
  if (!definition.scope.parent) return source.topLevel(name) !== null;
  // Lines at the very end of a scope have their place just outside it in the other version.
  return [near, Math.max(0, near - 2)].some((offset) => {
    const binding = source.bindingAt(name, offset);
    return binding !== null && source.keyOf(binding) === key;
  });
}
