// Decisions that write files, on a real object store and with no actor or database.
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { newDecision } from "../../src/domain/decision/decision.js";
import { EditableGraph } from "../../src/domain/decision/graph.js";
import { Mentions } from "../../src/engine/mentions.js";
import { createObjectStore, ObjectStore } from "../../src/files/git/objects.js";
import { EMPTY_TREE, Trees } from "../../src/files/git/trees.js";
import { makeFolder } from "../support/folder.js";

/**
 * Files are given by path as their text, as a function of their old text, or as null to delete
 * them. Links come back as sorted lines of "<to> <detail> <path>".
 */
export async function history(base = {}) {
  const gitDir = join(makeFolder(), "objects.git");
  createObjectStore(gitDir);
  const objects = new ObjectStore(gitDir, process.env);
  onTestFinished(() => objects.close());
  const trees = new Trees(objects);
  const graph = new EditableGraph();
  let mentions = new Mentions({ objects, trees }, graph);
  let tree = EMPTY_TREE;

  async function write(files) {
    const [start, known] = [tree, await trees.list(tree)];
    for (const [path, given] of Object.entries(files)) {
      const text =
        typeof given === "function" ? given(`${await objects.read(known.get(path).oid)}`) : given;
      const file =
        text === null ? null : { oid: objects.put("blob", Buffer.from(text)), mode: 0o100644 };
      tree = await trees.update(tree, [[path, file]]);
    }
    return trees.diff(start, tree);
  }
  const lines = ({ links }) =>
    links.map(({ to, detail, path }) => `${to} ${detail} ${path}`).sort();

  await write(base);
  return {
    graph,
    async decide(id, files) {
      const changes = await write(files);
      const { fromEarlier, ...found } = await mentions.find(id, changes, tree);
      for (const [earlier, gained] of fromEarlier)
        graph.update(earlier, { links: [...graph.get(earlier).links, ...gained] });
      const place = { status: "live", position: graph.all().length + 1, changes };
      graph.put(
        newDecision({ id, plan_id: "plan", parent_id: null, task: id, ...place, ...found }),
      );
      return lines(found);
    },
    findAgain: async (id) => lines(await mentions.find(id, graph.get(id).changes, tree)),
    /** Supersedes a decision, and puts the files as they are without it. */
    async remove(id, files) {
      graph.update(id, { status: "superseded" });
      await write(files);
    },
    /** Forgets all but the graph, as a new process would. */
    reopen() {
      mentions = new Mentions({ objects, trees }, graph);
    },
  };
}

/** The links of the last of some decisions, which are named A, B, C and so on. */
export async function linksOfLast(base, ...decisions) {
  const { decide } = await history(base);
  let links;
  for (const [at, files] of decisions.entries()) links = await decide("ABCDEF"[at], files);
  return links;
}

export const append = (lines) => (text) => `${text}${lines}\n`;
export const prepend = (lines) => (text) => `${lines}\n${text}`;
export const swap = (old, now) => (text) => {
  if (!text.includes(old)) throw new Error(`"${old}" is not in:\n${text}`);
  return text.replace(old, now);
};
