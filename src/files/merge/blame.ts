import { type Change, filesBefore } from "../../domain/change.js";
import { formerLines } from "../../domain/rebase/formatting.js";
import { readLines, type Texts } from "../../domain/rebase/texts.js";
import type { ObjectStore } from "../git/objects.js";
import { ScratchObjects } from "../git/scratch.js";

interface Step {
  readonly changes: readonly Change[];
}

/**
 * For each line of a file as the last step leaves it, the step that wrote it; null for a line
 * that none did. `git blame` does the work, so renames are followed as git follows them. With
 * `texts`, a line that a step only formatted is traced further back.
 */
export async function traceLines<S extends Step>(
  objects: ObjectStore,
  steps: readonly S[],
  path: string,
  texts?: Texts,
): Promise<(S | null)[]> {
  const names = earlierNames(steps, path);
  const relevant = steps
    .map((step) => ({ step, changes: step.changes.filter((change) => names.has(change.path)) }))
    .filter(({ changes }) => changes.length > 0);
  const files = filesBefore(relevant.flatMap(({ changes }) => changes));

  return ScratchObjects.over(objects, async (scratch) => {
    const commits = new Map<string, Commit>();
    let tip = await scratch.commit(files);
    for (const [at, { changes }] of relevant.entries()) {
      const written = new Map(changes.map((change) => [change.path, change.after]));
      tip = await scratch.commit(written, tip, tip.tree);
      commits.set(tip.id, { at, changes });
    }
    const writers = await new Blamer(scratch, commits, texts).writers(tip.id, path);
    return writers.map((at) => relevant[at]?.step ?? null);
  });
}

/** The commit that stands for a step, with that step's place in the order. */
interface Commit extends Step {
  at: number;
}

/** A run of lines: "<commit> <line then> <line now> <count>", and the parent if that has the file. */
const RUN =
  /^(\w{40}) (\d+) (\d+) (\d+)\n(?:(?!previous |filename ).*\n)*(?:previous (\w{40}) .*\n)?filename /gm;

class Blamer {
  readonly #scratch: ScratchObjects;
  readonly #commits: ReadonlyMap<string, Commit>;
  readonly #texts: Texts | undefined;
  readonly #writers = new Map<string, number[]>();
  readonly #former = new Map<string, Map<number, number[]>>();

  constructor(scratch: ScratchObjects, commits: ReadonlyMap<string, Commit>, texts?: Texts) {
    this.#scratch = scratch;
    this.#commits = commits;
    this.#texts = texts;
  }

  /** For each line of a file in a commit, the place of the step that wrote it, or -1. */
  async writers(tip: string, path: string): Promise<number[]> {
    const known = this.#writers.get(`${tip} ${path}`);
    if (known) return known;
    const output = await this.#scratch.git.line(["blame", "--incremental", tip, "--", path]);
    const writers: number[] = [];
    for (const [, id = "", then, now, count, parent] of output.matchAll(RUN)) {
      const commit = this.#commits.get(id);
      const edit = commit && parent ? editOf(commit, path) : undefined;
      const former = edit && (await this.#formerLines(id, edit));
      for (let at = 0; at < Number(count); at++) {
        const lines = former?.get(Number(then) - 1 + at);
        const earlier = lines && edit && parent && (await this.writers(parent, edit.path));
        // Where a formatter joined lines, the last of their writers has the new one.
        writers[Number(now) - 1 + at] = earlier
          ? Math.max(...lines.map((line) => earlier[line] ?? -1))
          : (commit?.at ?? -1);
      }
    }
    this.#writers.set(`${tip} ${path}`, writers);
    return writers;
  }

  async #formerLines(id: string, { path, before, after }: Change) {
    const texts = this.#texts;
    if (texts && !this.#former.has(id)) {
      const [old, now] = [await readLines(texts, before), await readLines(texts, after)];
      this.#former.set(id, await formerLines(path, old, now));
    }
    return this.#former.get(id);
  }
}

/** A commit's edit of the file, which may have had another name then. A rename counts as no edit. */
function editOf({ changes }: Commit, path: string): Change | undefined {
  const change = changes.length === 1 ? changes[0] : changes.find((it) => it.path === path);
  return change?.before && change.after ? change : undefined;
}

/** The path, and all that it could have been renamed from: those deleted where it was added. */
function earlierNames(steps: readonly Step[], path: string): Set<string> {
  const names = new Set([path]);
  for (const { changes } of steps.toReversed()) {
    if (!changes.some((change) => !change.before && names.has(change.path))) continue;
    for (const change of changes) if (!change.after) names.add(change.path);
  }
  return names;
}
