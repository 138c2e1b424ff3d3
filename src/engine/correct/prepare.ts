// Checks a correction's input, looks its decisions up, and chooses its strategy.

import { knowsEditStep } from "../../actors/create.js";
import { sameFile } from "../../domain/change.js";
import type { CorrectionRequest } from "../../domain/correction/correction.js";
import type { CorrectionTarget } from "../../domain/correction/impact.js";
import { MODE_RULES, type ModeRules, parseMode } from "../../domain/correction/modes.js";
import { type ActorAbility, chooseStrategy } from "../../domain/correction/strategy.js";
import { type DecisionRecord, isOutside } from "../../domain/decision/decision.js";
import type { DecisionGraph } from "../../domain/decision/graph.js";
import { ValueError } from "../../domain/errors.js";
import { withoutKeys } from "../../domain/secrets.js";
import { checkChoice, checkGuidance } from "../../domain/text.js";
import { parseValue } from "../../settings/definitions.js";
import type { CorrectionOptions } from "../../store/corrections.js";
import type { Root } from "../../store/plans.js";
import { Draft } from "../draft.js";
import { type Engine, newUlid } from "../engine.js";
import type { EditsWanted, FolderEdits } from "../in-place/folder-edits.js";
import { assertChangeable } from "../locks.js";
import { assertLive, defaultPlanId, liveNamedIn, namedIn } from "../lookup.js";
import type { CorrectionInput, CorrectOptions, StepOptions } from "../options.js";
import { rememberedOf } from "../plans/create.js";
import { placeOf } from "../plans/on-branch.js";
import { followWork } from "../recording/follow.js";
import { decisionIdsOf, locateDecision } from "../references.js";
import { chosenActor } from "../steps/session.js";

/** In `use`, this stands for the folder's unrecorded edits. */
export const EDITS = "edits";

/** A correction's input, with what only the chat's path adds. */
export interface FullInput extends CorrectionInput {
  chat?: EditsWanted["chat"];
}

/** A correction whose input is valid, with the plan as it stands. */
export interface Prepared {
  request: CorrectionRequest;
  draft: Draft;
  correction: CorrectionTarget;
  /** What is stored with it, for the audit trail and a retry. */
  options: CorrectionOptions;
  reason: string | null;
  choice?: string;
  edits?: FolderEdits;
  warnings: string[];
}

/** Checks what can be checked without the plan's lock. `prepare` and `upToDate` do the rest. */
export async function checkInput(engine: Engine, input: FullInput, options: CorrectOptions) {
  const mode = parseMode(input.mode ?? "revert");
  if (MODE_RULES[mode].affects === "nothing" && input.include?.length) {
    throw new ValueError("An addition takes no decision out, so none can be included.", {
      code: "usage",
    });
  }
  const hide = (text: string) => withoutKeys(engine.keys.hide(text));
  const guidance = hide(checkGuidance(input.guidance));
  const refs = [input.use ?? []].flat().map((ref) => String(ref).trim());
  const usesEdits = refs.some((ref) => ref.toLowerCase() === EDITS);
  if (input.choice !== undefined && refs.length === 0) {
    throw new ValueError(
      "A choice can be given only with the work to use, since otherwise the actor makes it.",
      { code: "usage" },
    );
  }
  const choice = input.choice === undefined ? undefined : hide(checkChoice(input.choice));
  await followWork(engine);
  const { id, root, within } = await locateDecision(
    engine,
    input.target_decision_id,
    input.plan_id,
  );
  const idsOf = (given?: readonly string[]) => decisionIdsOf(engine, given, root.id);
  const includeIds = await idsOf(input.include);
  const keepIds = await idsOf(input.keep);
  const useIds = await idsOf(refs.filter((ref) => ref.toLowerCase() !== EDITS));
  const isElsewhere = input.plan_id === undefined && root.id !== (await defaultPlanId(engine));
  const warnings = isElsewhere
    ? [`${id} is in plan ${root.id}, so that plan is used, not the latest.`]
    : [];
  if (guidance !== input.guidance)
    warnings.push("A key in the guidance is masked, and the actor will not see it.");

  const { jobs, shell, apply, markers } = options;
  const wish = {
    rules: MODE_RULES[mode],
    asked:
      input.strategy === undefined ? undefined : parseValue("strategy", input.strategy, "strategy"),
    setting: engine.settings.get("strategy").value,
    usesWork: refs.length > 0,
    actor:
      MODE_RULES[mode].inPlace === "by default" ? await abilityOf(engine, options, root) : "none",
  } as const;

  /** With `again`, decisions to include or keep may have been superseded since the first try. */
  const prepare = (draft: Draft, { again = false } = {}): Prepared => {
    const { graph } = draft;
    const target = within(graph);
    assertChangeable(engine, draft.root);
    assertCorrectable(graph, target);
    const named = (ids: readonly string[]) =>
      ids.flatMap((given) => {
        const decision = namedIn(draft, given);
        if (again && decision.status !== "live") return [];
        assertCorrectable(graph, decision);
        return decision.id;
      });
    const [include, keep] = [named(includeIds), named(keepIds)];
    const used = usedDecisions(draft, target, useIds);
    const { strategy, reason } = chooseStrategy(graph, { ...wish, target });
    // In place, nothing but the target is taken out, and the actor is needed unless the work is done.
    const rules: ModeRules =
      strategy === "in-place"
        ? { ...wish.rules, affects: "target", callsActor: !wish.usesWork }
        : wish.rules;
    const use = [...used.map((it) => it.id), ...(usesEdits ? [EDITS] : [])];
    return {
      request: {
        ...{
          correction_id: newUlid(),
          plan_id: target.plan_id,
          target_decision_id: id,
          mode,
          guidance,
        },
        ...{ dry_run: false, created_at: new Date(), status: "pending" },
      },
      correction: {
        rules,
        strategy,
        origin: draft.root.origin,
        target,
        used,
        include,
        keep: new Set(keep),
        takenBack: draft.takenBack,
      },
      options: {
        include,
        keep,
        use,
        strategy,
        choice,
        made_on: placeOf(draft.root),
        flags: {
          ...{ jobs, shell, apply, markers },
          ...rememberedOf(engine, options),
          ...(options.verify === false && { verify: false as const }),
        },
        asked:
          wish.asked ??
          (wish.rules.inPlace === "by default" && !wish.usesWork ? wish.setting : "auto"),
      },
      ...{ draft, reason, choice, warnings },
    };
  };

  /** The same, with each line of a recorded plan given to its owner. */
  const settled = async (draft: Draft, { again = false } = {}): Promise<Prepared> => {
    const prepared = prepare(draft, { again });
    if (draft.root.origin !== "recorded") return prepared;
    const { settleOwnership } = await import("./ownership.js");
    const gaps = await settleOwnership(engine, draft, prepared.correction);
    return { ...prepare(draft, { again }), warnings: [...warnings, ...gaps] };
  };

  /** The same, once what is in the folder has been taken into account. */
  const upToDate = async (
    checked: Prepared,
    { again = false, isDryRun = false } = {},
  ): Promise<Prepared> => {
    const current = checked.draft.root;
    if (usesEdits) {
      if (current.received_at && !input.chat) throw cannotTellEdits(current);
      const { takeFolderEdits } = await import("../in-place/folder-edits.js");
      const { draft, edits } = await takeFolderEdits(engine, current, {
        isDryRun,
        chat: input.chat,
      });
      return assertHasWork({ ...(await settled(draft, { again })), edits });
    }
    if (current.origin !== "recorded") return assertHasWork(checked);
    assertHasWork(checked);
    if (current.received_at) return settled(checked.draft, { again });
    const { draftWithUnrecorded, storeUnrecorded } = await import("../recording/catch-up.js");
    const draft = isDryRun
      ? await draftWithUnrecorded(engine, current)
      : await Draft.of(engine, await storeUnrecorded(engine, current));
    return settled(draft, { again });
  };
  return { root, prepare, settled, upToDate };
}

/** Much else differs between this folder and the one in which the plan was made. */
function cannotTellEdits({ id: plan_id }: Root): ValueError {
  return new ValueError(
    `Plan ${plan_id} came from elsewhere, so it cannot tell your edits from what else differs here.`,
    {
      code: "no_edits",
      plan_id,
      hint: "Leave out `--use edits` to have an actor make the change.",
    },
  );
}

async function abilityOf(engine: Engine, options: StepOptions, root: Root): Promise<ActorAbility> {
  const actor = chosenActor(engine, options, root);
  if (actor === null) return "none";
  return typeof actor === "string" && (await knowsEditStep(actor, engine.location.root))
    ? "edits"
    : "program";
}

/** The named decisions with their parts, in order. All must have been made after the target. */
function usedDecisions(
  draft: Draft,
  target: DecisionRecord,
  named: readonly string[],
): DecisionRecord[] {
  if (named.length === 0) return [];
  const { graph } = draft;
  const ids = graph.withDescendants(named.map((id) => liveNamedIn(draft, id).id));
  const used = graph.live().filter(({ id }) => ids.has(id));
  const [first] = used;
  if (first && Number(first.position) <= Number(target.position)) {
    throw new ValueError(
      `${first.id} does not come after ${target.id}, so it cannot be its correction.`,
      {
        code: "usage",
        hint: "Name the wrong decision last, and give the one that put it right to --use.",
      },
    );
  }
  return used;
}

function assertHasWork(prepared: Prepared): Prepared {
  const { correction, options, edits, draft } = prepared;
  const changes = [...correction.used.flatMap((it) => it.changes), ...(edits?.onPlan ?? [])];
  if (options.use.length === 0 || changes.some(({ before, after }) => !sameFile(before, after)))
    return prepared;
  const problem = edits
    ? "The folder has no unrecorded edits"
    : `${options.use[0]} changed no file`;
  const isRecorded = edits && draft.root.origin === "recorded";
  throw new ValueError(`${problem}, so there is nothing to use as the correction.`, {
    code: "no_edits",
    plan_id: draft.root.id,
    hint: isRecorded
      ? `If the change is recorded already, give that decision to --use. \`agents plan tree ${draft.root.id}\` lists them.`
      : undefined,
  });
}

function assertCorrectable(graph: DecisionGraph, decision: DecisionRecord): void {
  assertLive(graph, decision);
  if (!isOutside(decision)) return;
  throw new ValueError(
    `${decision.id} holds changes that no agent made, which are never removed or redone.`,
    {
      code: "outside_decision",
      plan_id: decision.plan_id,
      decision_id: decision.id,
    },
  );
}
