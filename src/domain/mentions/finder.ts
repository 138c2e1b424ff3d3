import type { Change } from "../change.js";
import type { DecisionGraph } from "../decision/graph.js";
import type { Link } from "../decision/links.js";
import { detailOf, type Target } from "./keys.js";
import { canBeImported } from "./languages/by-path.js";
import type { Folders } from "./layout.js";
import { withMoves } from "./moves.js";
import { type NameChanges, readEdit } from "./name-changes.js";
import { entriesOf, NameIndex } from "./name-index.js";
import { type ReadText, Sources } from "./sources.js";

export interface Mentioned {
  introduced: string[];
  links: Link[];
}

export interface Findings extends Mentioned {
  /** The links to this decision from earlier ones, whose unresolved names it has resolved. */
  fromEarlier: Map<string, Link[]>;
}

/** Reads the changes of one decision after another, and links each to those whose names it uses. */
export class MentionFinder {
  readonly #sources: Sources;
  readonly #index: NameIndex;

  /** `folders` holds the files that it starts with. */
  constructor(graph: DecisionGraph, read: ReadText, folders?: Folders) {
    this.#sources = new Sources(read, folders);
    this.#index = new NameIndex(graph);
  }

  /** `since` leads from the project's files at the last call, or from the first, to those of now. */
  async find(id: string, changes: readonly Change[], since: readonly Change[]): Promise<Findings> {
    this.#sources.layout.apply(since);
    const relevant = changes.filter(({ path }) => canBeImported(path));
    const edits: NameChanges[] = [];
    for (const edit of await withMoves(relevant, this.#sources)) {
      edits.push(await readEdit(edit, this.#sources));
    }
    const introduced = entriesOf(edits);
    this.#index.note(id, introduced);
    const links = edits.flatMap((names) => this.#linksOf(id, names));
    return {
      introduced,
      links: onePerFile(links.filter(({ to }) => to !== id)),
      fromEarlier: this.#linksTo(id, edits),
    };
  }

  #linksTo(id: string, edits: readonly NameChanges[]): Map<string, Link[]> {
    const links = new Map<string, Link[]>();
    for (const { edit, unresolved } of edits) {
      const add = (earlier: string[], target: Target) => {
        const link = mention(id, detailOf(target), edit.path);
        for (const other of earlier) {
          if (other !== id) links.set(other, onePerFile([...(links.get(other) ?? []), link]));
        }
      };
      for (const target of unresolved.supplied.map((key) => ({ path: edit.path, key }))) {
        add(this.#index.earlyUsers(target, id), target);
      }
      for (const target of unresolved.closed) add(this.#index.removers(target, id), target);
    }
    return links;
  }

  #linksOf(id: string, { edit, used, removed }: NameChanges): Link[] {
    const links: Link[] = [];
    for (const target of used) {
      const to = this.#index.introducer(target, id);
      if (to !== null) links.push(mention(to, detailOf(target), target.path));
    }
    for (const key of removed) {
      const target = { path: edit.from, key };
      for (const { id: to, user } of this.#index.formerUsers(target, id)) {
        links.push(mention(to, detailOf(target), user));
      }
    }
    return links;
  }
}

function mention(to: string, detail: string, path: string): Link {
  return { link: "mention", to, detail, path };
}

/** Further links to one file of one decision would change nothing. A name says more than a path. */
function onePerFile(links: readonly Link[]): Link[] {
  const chosen = new Map<string, Link>();
  for (const link of links) {
    const id = `${link.to} ${link.path}`;
    const known = chosen.get(id);
    if (!known || known.detail === known.path) chosen.set(id, link);
  }
  return [...chosen.values()];
}
