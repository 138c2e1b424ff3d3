import type { Change, FileState } from "../domain/change.js";
import type { DecisionGraph } from "../domain/decision/graph.js";
import { type Findings, MentionFinder } from "../domain/mentions/finder.js";
import { FILE } from "../domain/mentions/keys.js";
import { Resolver } from "../domain/mentions/resolver.js";
import { Sources } from "../domain/mentions/sources.js";
import type { Files } from "../files/files.js";
import { isRegular } from "../files/modes.js";

/** A larger file is data or a bundle. */
const MAX_SOURCE_BYTES = 512 * 1024;

/** Finds the `mention` links of a plan's decisions. It loads the parsers, so it is imported lazily. */
export class Mentions {
  readonly #files: Files;
  readonly #graph: DecisionGraph;
  #finder: MentionFinder | undefined;
  #tree: string | undefined;
  /** Calls run one after another, since the finder looks at one tree at a time. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(files: Files, graph: DecisionGraph) {
    this.#files = files;
    this.#graph = graph;
  }

  /** `tree` holds the plan's files with `changes` in them. */
  find(id: string, changes: readonly Change[], tree: string): Promise<Findings> {
    const found = this.#queue.then(() => this.#find(id, changes, tree));
    this.#queue = Promise.allSettled([found]);
    return found;
  }

  async #find(id: string, changes: readonly Change[], tree: string): Promise<Findings> {
    const { trees } = this.#files;
    this.#finder ??= new MentionFinder(
      this.#graph,
      (file) => readSource(this.#files, file),
      await trees.folders(tree),
    );
    const since = await trees.diff(this.#tree ?? tree, tree);
    this.#tree = tree;
    return this.#finder.find(id, changes, since);
  }
}

/** Makes a function that tells which files of a tree some version of a source file imports. */
export async function importReader(files: Files, tree: string) {
  const sources = new Sources((file) => readSource(files, file), await files.trees.folders(tree));
  return async (path: string, file: FileState): Promise<string[]> => {
    const source = await sources.source(path, file);
    if (!source) return [];
    const facts = source.factsIn(0, source.text.length).filter(({ fact }) => "origin" in fact);
    const { targets } = await new Resolver(sources, { path, source }).resolve(facts);
    return targets.flatMap((target) => (target.key === FILE ? target.path : []));
  };
}

async function readSource({ objects }: Files, { oid, mode }: FileState): Promise<string | null> {
  if (!isRegular(mode)) return null;
  const bytes = await objects.read(oid);
  return bytes.length > MAX_SOURCE_BYTES || bytes.includes(0) ? null : bytes.toString();
}
