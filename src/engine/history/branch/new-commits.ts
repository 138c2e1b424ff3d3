// Makes commits of the plan's work that the user has not committed.

import type { Files } from "../../../domain/branch/corrected-work.js";
import { correctionMessage, messageOf } from "../../../domain/branch/messages.js";
import { replayUncommitted } from "../../../domain/branch/uncommitted.js";
import { sameFile } from "../../../domain/change.js";
import type { DecisionRecord } from "../../../domain/decision/decision.js";
import { isUnrecorded } from "../../../domain/recording.js";
import { asBytes, parseCommit } from "../../../files/git/commit.js";
import { EMPTY_TREE } from "../../../files/git/trees.js";
import type { Exchange } from "../../../files/repository/exchange.js";
import type { Engine } from "../../engine.js";
import type { Ending } from "./ending.js";
import type { Source } from "./own-commits.js";
import type { PlanWork } from "./plan-work.js";
import type { Planned } from "./planned.js";
import type { Remade } from "./remake.js";

/** A commit for each step that has work left, by `author` unless it stands for an imported commit. */
export async function newCommits(
  engine: Engine,
  plan: PlanWork,
  exchange: Exchange,
  { head, planned: remade }: Remade,
  { wanted }: Ending,
  author: string,
): Promise<Planned[]> {
  const planned: Planned[] = [];
  let { tree, files } = head;
  const add = async (next: Files, decision: DecisionRecord | null, text?: string) => {
    const changes = Array.from(next, ([path, after]) => {
      return { path, before: files.get(path) ?? null, after };
    }).filter(({ before, after }) => !sameFile(before, after));
    const imported = decision && (await sourceOf(engine, plan, decision));
    const isTaken = [...remade, ...planned].some((it) => it.source?.id === imported?.id);
    const source = isTaken ? null : imported;
    const isEmptyCommit =
      source &&
      decision?.source_commit &&
      Number(decision.position) > head.standing.reach &&
      source.isEmpty;
    if (changes.length === 0 && !isEmptyCommit) return;
    tree = await exchange.write(tree, new Map(changes.map(({ path, after }) => [path, after])));
    files = next;
    const message = asBytes(text ?? messageOf(plan.graph, decision, changes));
    const decision_id = decision && !isUnrecorded(decision.id) ? decision.id : null;
    const wording = source?.commit ?? { author, message };
    planned.push({ tree, wording, parents: [null], source, decision_id });
  };

  const uncommitted = { head: head.standing, files, wanted, steps: plan.steps, late: plan.late };
  for await (const state of replayUncommitted(plan.work, uncommitted))
    await add(state.files, state.step.decision);
  await add(new Map([...files, ...wanted]), null, correctionMessage(plan.guidance));
  return planned;
}

/** The imported commit that a decision is, or replaces. The store has it, even if git no longer does. */
async function sourceOf(
  { files }: Engine,
  { graph }: PlanWork,
  decision: DecisionRecord,
): Promise<(Source & { isEmpty: boolean }) | null> {
  const first = graph.firstOf(decision);
  const id = first.kind === "imported" ? first.source_commit : null;
  if (id === null) return null;
  const read = async (oid: string) => parseCommit(await files.objects.read(oid));
  const commit = await read(id);
  const [parent] = commit.parents;
  return { id, commit, isEmpty: commit.tree === (parent ? (await read(parent)).tree : EMPTY_TREE) };
}
