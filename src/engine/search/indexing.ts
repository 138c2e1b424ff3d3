// Brings a plan's search index up to date. Only a search does that, so no writer waits for it.

import { createHash } from "node:crypto";
import type { DecisionRecord } from "../../domain/decision/decision.js";
import type { DecisionGraph } from "../../domain/decision/graph.js";
import { decisionOf } from "../../domain/decision/views.js";
import { promptOf } from "../../domain/labels/labels.js";
import { placedAfter } from "../../store/decisions.js";
import { loadGraph } from "../../store/graph.js";
import { findRevision, newestRevision, type RevisionRow } from "../../store/revisions.js";
import { SearchIndex } from "../../store/search-index.js";
import { hasErrno } from "../../system/errno.js";
import { isDamage, isFromDisk } from "../../system/sqlite.js";
import type { Engine } from "../engine.js";
import { addedLines } from "./added-lines.js";
import { forgetIndex, indexFolder } from "./place.js";

/**
 * Reads from a plan's index as of its newest revision, and leaves the index open. A damaged one is
 * made anew, and where none can be written, it is made in memory.
 */
export async function withIndex<T>(
  engine: Engine,
  rootId: string,
  read: (index: SearchIndex) => T,
): Promise<{ index: SearchIndex; result: T }> {
  const attempt = async (folder: string | null) => {
    const index = await SearchIndex.open(folder);
    try {
      await catchUp(engine, rootId, index);
      return { index, result: read(index) };
    } catch (error) {
      index.close();
      throw error;
    }
  };
  const folder = indexFolder(engine, rootId);
  return attempt(folder)
    .catch((error) => {
      if (!isDamage(causeOf(error)) && !hasErrno(error, "EEXIST")) throw error;
      forgetIndex(engine, rootId);
      return attempt(folder);
    })
    .catch((error) => {
      if (!isFromDisk(causeOf(error)) && !hasErrno(error, ...CANNOT_WRITE)) throw error;
      return attempt(null);
    });
}

const CANNOT_WRITE = ["ENOENT", "ENOTDIR", "EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT"];

const causeOf = (error: unknown) => (error instanceof Error && error.cause) || error;

const stampOf = ({ number, created_at, tree }: RevisionRow) => `${number} ${created_at} ${tree}`;

async function catchUp(engine: Engine, rootId: string, index: SearchIndex): Promise<void> {
  const { db } = engine.store;
  if (index.revision?.stamp === stampOf(await newestRevision(db, rootId))) return;
  await index.update(async () => {
    // Another search may have done some of it while this one waited.
    const [indexed, newest] = [index.revision, await newestRevision(db, rootId)];
    const start = indexed && (await findRevision(db, rootId, indexed.number));
    const graph = await loadGraph(db, rootId, newest.number);
    let changed: DecisionRecord[];
    if (start && stampOf(start) === indexed?.stamp) {
      // The choice that is shown for a turn depends on its parts.
      changed = [
        ...graph.withAncestors(await placedAfter(db, rootId, start.number, newest.number)),
      ];
    } else {
      index.clear();
      changed = graph.all();
    }
    await addAll(engine, index, graph, changed);
    return { number: newest.number, stamp: stampOf(newest) };
  });
}

/** How many decisions have their files read at once. */
const AT_ONCE = 64;

async function addAll(
  engine: Engine,
  index: SearchIndex,
  graph: DecisionGraph,
  records: readonly DecisionRecord[],
): Promise<void> {
  const read = async (record: DecisionRecord) => {
    const [decision, prompt] = [decisionOf(graph, record), promptOf(graph, record)];
    const { task, choice, rationale, alternatives } = decision;
    const sources = [task, choice, rationale, alternatives, prompt, record.changes];
    const digest = createHash("sha1").update(JSON.stringify(sources)).digest("base64");
    const added = index.digestOf(record.id) === digest ? null : await addedLines(engine, record);
    return { decision, prompt, digest, added, position: record.position };
  };
  for (let at = 0; at < records.length; at += AT_ONCE) {
    const entries = await Promise.all(records.slice(at, at + AT_ONCE).map(read));
    for (const { decision, prompt, digest, added, position } of entries) {
      if (added) index.put({ decision, prompt, added }, digest);
      index.place(decision, position);
    }
  }
}
