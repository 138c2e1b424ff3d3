// Checks that records from elsewhere keep the rules on which the rest of the program relies.

import { type Change, type FileState, pathsOf, sameFile } from "../change.js";
import { History } from "../plan/revisions.js";
import { assertCount, Unfit } from "./limits.js";
import type { PlanRecords } from "./records.js";
import { placementsByRevision } from "./versions.js";

type Placement = PlanRecords["placements"][number];

function demand(isTrue: unknown, otherwise: string): asserts isTrue {
  if (!isTrue) throw new Unfit(otherwise);
}

export function checkRecords(records: PlanRecords): void {
  assertCount("corrections", records.corrections.length, "corrections");
  checkReferences(records);
  checkRevisions(records);
  checkTrees(records);
}

function checkReferences(records: PlanRecords): void {
  const { root, plans, decisions, placements, revisions, corrections, attempts, steps } = records;
  const ids = [...plans, ...decisions, ...corrections, ...attempts].map(({ id }) => id);
  demand(new Set(ids.map((id) => id.toLowerCase())).size === ids.length, "it uses an ID twice");
  const among = (noun: string, all: readonly { id: string }[]) => {
    const known = new Set(all.map(({ id }) => id));
    return (named: readonly (string | null)[]) => {
      const unknown = named.find((id) => id !== null && !known.has(id));
      demand(unknown === undefined, `it names the ${noun} ${unknown}, which it does not hold`);
    };
  };
  const [plan, decision] = [among("plan", plans), among("decision", decisions)];
  const [correction, attempt] = [among("correction", corrections), among("attempt", attempts)];

  plan([root.id, ...plans.map(({ parent_id }) => parent_id)]);
  plan([...placements, ...corrections, ...attempts, ...steps].map(({ plan_id }) => plan_id));
  decision(decisions.map(({ supersedes }) => supersedes));
  decision([...placements, ...revisions, ...steps].map(({ decision_id }) => decision_id));
  for (const { target_decision_id, include, keep, use } of corrections)
    decision([target_decision_id, ...include, ...keep, ...use.filter((it) => it !== "edits")]);
  decision(attempts.flatMap((it) => [it.original_decision_id, it.new_decision_id]));
  correction([...revisions, ...attempts].map(({ correction_id }) => correction_id));
  attempt(steps.map(({ attempt_id }) => attempt_id));

  const parents = new Map(plans.map(({ id, parent_id }) => [id, parent_id]));
  for (const { id, parent_id } of plans) {
    demand((parent_id === null) === (id === root.id), "it has not exactly one root plan");
    assertEnds(id, (it) => parents.get(it));
  }
}

function checkRevisions({ revisions, corrections, placements }: PlanRecords): void {
  demand(revisions.length > 0, "it has no revision");
  const byId = new Map(corrections.map((it) => [it.id, it]));
  for (const [at, { number, kind, restores, correction_id }] of revisions.entries()) {
    demand(number === at + 1, `it lacks revision ${at + 1}`);
    const restoresOne = restores !== null && restores >= 1 && restores < number;
    demand(
      kind === "undo" || kind === "redo" ? restoresOne : restores === null,
      `its revision ${number} does not go back to an earlier one`,
    );
    const { status, revision } = byId.get(correction_id ?? "") ?? {};
    demand(
      kind !== "correction" || (number > 1 && status === "applied" && revision === number),
      `its revision ${number} is not that of a correction`,
    );
  }
  const inForce = new Set(new History(revisions).inForceAt(revisions.length));
  for (const { id, status, revision, undone_at } of corrections) {
    const made = revisions[Number(revision) - 1];
    demand(
      (status === "applied") === (made?.kind === "correction" && made.correction_id === id) &&
        inForce.has(id) === (status === "applied" && undone_at === null),
      `its correction ${id} does not agree with its revisions`,
    );
  }
  demand(
    placements.every(({ since }) => since >= 1 && since <= revisions.length),
    "it places a decision in a revision that it does not have",
  );
}

/** The decisions form a tree in every revision. Only those that a revision moves can break that. */
function checkTrees(records: PlanRecords): void {
  const decisions = new Map(records.decisions.map((it) => [it.id, it]));
  const placed = new Map<string, Placement>();
  const roots = new Set<string>();
  const successorOf = (id: string) => {
    const it = placed.get(id);
    return it?.status === "superseded" ? (it.replaced_by ?? it.parent_id) : null;
  };
  for (const [at, moved] of placementsByRevision(records).entries()) {
    for (const it of moved) {
      const id = it.decision_id;
      demand(placed.get(id)?.since !== it.since, `${id} stands twice in its revision ${at + 1}`);
      placed.set(id, it);
      if (it.parent_id === null && it.status !== "superseded") roots.add(id);
      else roots.delete(id);
    }
    demand(roots.size === 1, `its revision ${at + 1} has not exactly one root decision`);
    for (const { decision_id: id, status, position, parent_id, replaced_by, links } of moved) {
      const { choice = null, supersedes = null } = decisions.get(id) ?? {};
      const named = [parent_id, replaced_by, supersedes, ...links.map(({ to }) => to)];
      demand(
        named.every((other) => other === null || placed.has(other)),
        `${id} depends on a decision that its revision ${at + 1} does not have`,
      );
      demand(
        status !== "live" || (position !== null && choice !== null),
        `${id} is live, and has no choice or no position`,
      );
      assertEnds(id, (it) => placed.get(it)?.parent_id);
      assertEnds(id, (it) => decisions.get(it)?.supersedes);
      assertEnds(id, successorOf);
    }
  }
  demand(placed.size === decisions.size, "it has a decision that stands in no revision");
}

function assertEnds(start: string, next: (id: string) => string | null | undefined): void {
  for (let id = next(start), levels = 1; id; id = next(id), levels++) {
    demand(id !== start, `${start} leads back to itself`);
    assertCount("levels of decisions or plans", levels, "levels");
  }
}

interface Trees {
  diff(from: string, to: string): Promise<Change[]>;
  fileAt(tree: string, path: string): Promise<FileState | null>;
}

/** In every revision, the files are the base plus the changes of the live decisions, in order. */
export async function checkFiles(records: PlanRecords, trees: Trees): Promise<void> {
  const { root, revisions } = records;
  /** By path and then by decision, what each live one leaves there. */
  const writes = new Map<string, Map<string, { position: number; after: FileState | null }>>();
  const placed = new Map<string, Placement>();
  let last = root.base_tree;
  for (const [at, moved] of placementsByRevision(records).entries()) {
    const tree = revisions[at]?.tree ?? last;
    const paths = new Set(pathsOf(await trees.diff(last, tree)));
    for (const it of moved) {
      for (const { path } of placed.get(it.decision_id)?.changes ?? [])
        if (writes.get(path)?.delete(it.decision_id)) paths.add(path);
      placed.set(it.decision_id, it);
      for (const { path, after } of it.status === "live" ? it.changes : []) {
        const ofPath = writes.get(path) ?? new Map();
        writes.set(path, ofPath.set(it.decision_id, { position: Number(it.position), after }));
        paths.add(path);
      }
    }
    for (const path of paths) {
      let latest = { position: -1, after: await trees.fileAt(root.base_tree, path) };
      for (const write of writes.get(path)?.values() ?? [])
        if (write.position > latest.position) latest = write;
      demand(
        sameFile(latest.after, await trees.fileAt(tree, path)),
        `in its revision ${at + 1}, ${path} is not what its decisions make of it`,
      );
    }
    last = tree;
  }
}
