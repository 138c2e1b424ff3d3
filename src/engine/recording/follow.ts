// History follows the work. These bring that about for the commands that find or correct a decision.

import { isDeepStrictEqual } from "node:util";
import { isOutside } from "../../domain/decision/decision.js";
import type { DecisionGraph } from "../../domain/decision/graph.js";
import type { Step } from "../../domain/ownership/file-returns.js";
import { readState } from "../../files/repository/state.js";
import type { Root } from "../../store/plans.js";
import type { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { writingObjects } from "../locks.js";
import { textsOf } from "../texts.js";
import { isRecording, otherPlans, recordedPlan } from "./plans.js";

/** Makes sure that the folder's plan has each recorded decision whose work is in the folder. */
export async function followWork(engine: Engine): Promise<void> {
  const root = await recordedPlan(engine);
  if (root && (await otherPlans(engine, root)).length > 0)
    await (await import("./catch-up.js")).joinOtherPlans(engine, root.id);
}

/** The plan with what is unrecorded, if a commit, a switch or a stash has come since its last snapshot. */
export async function draftIfMoved(engine: Engine, root: Root): Promise<Draft | null> {
  const { location, env } = engine;
  if (!isRecording(root) || location.gitDir === null || root.worktree !== location.worktree)
    return null;
  const last = root.last_snapshot?.repositories?.[""];
  const { head, stashes } = await readState(location.root, env, last);
  const isSame =
    head === root.last_snapshot?.head && isDeepStrictEqual(stashes, last?.stashes ?? []);
  if (isSame) return null;
  const { draftWithUnrecorded } = await import("./catch-up.js");
  return writingObjects(engine, () => draftWithUnrecorded(engine, root));
}

/** The decisions whose work has left the folder. A turn with parts is one if those are. */
export async function takenBackIn(
  engine: Engine,
  root: Root,
  stored: DecisionGraph,
): Promise<Map<string, Step>> {
  if (root.origin !== "recorded") return new Map();
  const graph = (await draftIfMoved(engine, root))?.graph ?? stored;
  if (!graph.live().some(isOutside)) return new Map();
  const { Returns, withWholeTurns } = await import("../../domain/ownership/returns.js");
  return withWholeTurns(graph, await new Returns(graph.live(), textsOf(engine.files)).takenBack());
}
