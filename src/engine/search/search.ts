// The one search, behind the command, the picker, the MCP server and the page.

import { decisionOf } from "../../domain/decision/views.js";
import { ValueError } from "../../domain/errors.js";
import type { FoundDecision } from "../../domain/search/found.js";
import { matchesIn } from "../../domain/search/passages.js";
import { type Clause, parseQuery } from "../../domain/search/query.js";
import type { Scope, SearchIndex } from "../../store/search-index.js";
import type { Engine } from "../engine.js";
import { findPlan, newestGraph } from "../lookup.js";
import type { SearchOptions } from "../options.js";
import { followWork } from "../recording/follow.js";
import { withIndex } from "./indexing.js";

const DEFAULT_LIMIT = 20;
/** Shorter ones are too often a word or a number to be worth asking git about. */
const COMMIT_ID = /^[0-9a-f]{7,40}$/i;

export async function search(
  engine: Engine,
  words: string,
  options: SearchOptions,
): Promise<FoundDecision[]> {
  if (typeof words !== "string" || words.trim() === "") {
    throw new ValueError("The search is blank.", { hint: "Give a word, a name or a path." });
  }
  const clauses = parseQuery(words);
  const { root, scope } = await scopeOf(engine, options);
  const { index, result } = await withIndex(engine, root.id, (it) => find(it, clauses, scope));
  index.close();
  if (root.origin === "imported" || !COMMIT_ID.test(words.trim())) return result;

  // Which commit holds a turn's lines is known only to git, and changes with each rebase.
  const { committedIn } = await import("../history/committed.js");
  const graph = await newestGraph(engine, root.id);
  const { commit = "", decisions = [] } = (await committedIn(engine, graph, words.trim())) ?? {};
  const committed = decisions
    .filter(({ plan_id }) => scope.plans.includes(plan_id))
    .filter(({ status }) => scope.all || status !== "superseded")
    .map(
      (decision): FoundDecision => ({
        ...decisionOf(graph, decision),
        matches: [{ field: "commit", path: null, text: commit, words: [commit] }],
      }),
    );
  const others = result.filter((it) => !committed.some((c) => c.decision_id === it.decision_id));
  return [...committed, ...others].slice(0, scope.limit);
}

/** Gives `work` a search that answers at once, of the plan as it is now. */
export async function whileSearching<T>(
  engine: Engine,
  options: SearchOptions,
  work: (search: (words: string) => FoundDecision[]) => Promise<T>,
): Promise<T> {
  const { root, scope } = await scopeOf(engine, options);
  const { index } = await withIndex(engine, root.id, () => null);
  return work((words) => find(index, parseQuery(words), scope)).finally(() => index.close());
}

async function scopeOf(engine: Engine, options: SearchOptions) {
  const { plan_id, all = false, limit = DEFAULT_LIMIT } = options;
  if (!Number.isSafeInteger(limit) || limit < 1) {
    throw new ValueError(`The limit must be a whole number of 1 or more, not ${limit}.`);
  }
  await followWork(engine);
  const { root, family } = await findPlan(engine, plan_id);
  return { root, scope: { plans: [...family], all, limit } };
}

function find(index: SearchIndex, clauses: readonly Clause[], scope: Scope): FoundDecision[] {
  return index.find(clauses, scope).map(({ searchable, isIntroducer }) => ({
    ...searchable.decision,
    matches: matchesIn(searchable, clauses, isIntroducer),
  }));
}
