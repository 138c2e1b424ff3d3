// A stored plan in the form in which it travels.

import { FORMAT, type PlanRecords, parseRecords } from "../../domain/sharing/records.js";
import { redacted } from "../../domain/sharing/redact.js";
import { renamed, withIds } from "../../domain/sharing/rename.js";
import type { SharedPrompt } from "../../domain/sharing/results.js";
import { checkoutsFolder } from "../../files/files.js";
import type { Root } from "../../store/plans.js";
import { sharedIds } from "../../store/shared-ids.js";
import { readPlanRecords } from "../../store/sharing.js";
import type { Engine } from "../engine.js";

export interface Outgoing {
  records: PlanRecords;
  /** For each ID in the records, the one that it has here. */
  localIds: Map<string, string>;
}

/** The caller holds the plan's lock. */
export async function outgoingOf({ store, location, env }: Engine, root: Root): Promise<Outgoing> {
  const stored = await readPlanRecords(store.db, root, FORMAT);
  const { decisions, plans, corrections, attempts } = stored;
  const names = new Map([
    ...decisions.map(({ id }) => [id, `${id}@${store.id}`] as const),
    ...[...plans, ...corrections, ...attempts].map(({ id }) => [id, id] as const),
    ...(await sharedIds(store.db, root.id)),
  ]);
  const folders = [
    [location.root, "."],
    [checkoutsFolder(env), "[checkouts]"],
    [env.HOME, "~"],
  ] as const;
  return {
    records: parseRecords(renamed(redacted(stored, folders), names)),
    localIds: new Map(Array.from(names, ([id, shared]) => [shared, id])),
  };
}

export const cannotShare = (plan_id: string) =>
  [
    `Plan ${plan_id} cannot be shared`,
    `\`agents plan export ${plan_id}\` still writes it as text, without the files.`,
  ] as const;

/** What users have typed into a plan, less what some other copies of it hold. */
export function promptsOf(
  { records, localIds }: Outgoing,
  others: readonly PlanRecords[] = [],
): SharedPrompt[] {
  const known = new Set(others.flatMap(typedIn).map(({ text }) => text));
  return typedIn(records)
    .filter(({ text }) => !known.has(text) && known.add(text))
    .map(({ decision_id, kind, text }) => ({
      decision_id: localIds.get(decision_id) ?? decision_id,
      kind,
      text: withIds(text, localIds),
    }));
}

function typedIn(records: PlanRecords): SharedPrompt[] {
  const { plans, decisions, placements, corrections, attempts } = records;
  const root = placements.find(({ parent_id }) => parent_id === null)?.decision_id ?? "";
  const typed = (kind: SharedPrompt["kind"], decision_id: string, text: string) => ({
    decision_id,
    kind,
    text,
  });
  return [
    ...plans.flatMap((it) => (it.parent_id === null ? typed("goal", root, it.goal) : [])),
    ...decisions.flatMap((it) => (it.kind === "recorded" ? typed("prompt", it.id, it.task) : [])),
    ...corrections.map((it) => typed("guidance", it.target_decision_id, it.guidance)),
    ...attempts.map((it) => typed("guidance", it.original_decision_id, it.guidance)),
  ];
}
