// Makes decisions of rebuilt turns, as recording would have made them.

import { type Change, pathsOf } from "../../../domain/change.js";
import { FROM_GIT } from "../../../domain/decision/decision.js";
import { choiceOf } from "../../../domain/labels/choice.js";
import { placeBefore, placeOfTurn } from "../../../domain/past-turns/order.js";
import type { PastTurn } from "../../../domain/past-turns/past-turn.js";
import { INTERRUPTED } from "../../../domain/recording.js";
import { masked } from "../../../domain/secrets.js";
import type { Engine } from "../../engine.js";
import type { Recorder } from "../../recording/recorder.js";
import type { Rebuild } from "./rebuild.js";

/** What an import has done. */
export interface Tally {
  turns: PastTurn[];
  edits: number;
  /** A path for each edit that no turn was given. */
  lost: string[];
  /** The paths that changed otherwise than by a tool or by git. */
  outside: string[];
}

export function fitToStore({ keys }: Pick<Engine, "keys">, text: string): string {
  return masked(keys.hide(text)).trim();
}

/** Takes a recorder that stands at the rebuild's base, and leaves it at `end`. */
export async function addDecisions(
  engine: Engine,
  recorder: Recorder,
  rebuild: Rebuild,
  end: string,
): Promise<Tally> {
  const { trees } = engine.files;
  const { turns, files, lost } = rebuild;
  const changesTo = (tree: string) => trees.diff(recorder.applied, tree);
  const changesAt = async (place: number) =>
    changesTo(await trees.update(recorder.applied, files.get(place) ?? []));
  const outside = new Set<string>();
  const addOutside = (changes: Change[]) => {
    for (const path of pathsOf(changes)) outside.add(path);
    return recorder.addOutside(changes);
  };

  for (const [index, turn] of turns.entries()) {
    await recorder.addOutside(await changesAt(placeBefore(index, true)), FROM_GIT);
    await addOutside(await changesAt(placeBefore(index)));

    const { id, agent, conversation, number, began_at, reply, usage } = turn;
    const changes = await changesAt(placeOfTurn(index));
    const isOutside = (path: string) =>
      [index, index + 1].some((next) => files.get(placeBefore(next))?.has(path));
    const unsure = new Set([
      ...turn.edits.filter((edit) => lost.has(edit)).map(({ path }) => path),
      ...[...turn.named].filter(isOutside),
    ]);
    const reads: string[] = [];
    for (const path of turn.reads)
      if (pathsOf(changes).includes(path) || (await trees.fileAt(recorder.applied, path)))
        reads.push(path);
    const rationale = fitToStore(engine, reply ?? "");
    const recorded = {
      task: fitToStore(engine, turn.prompt) || `Turn ${number} of ${agent}`,
      choice: reply === undefined ? INTERRUPTED : choiceOf(rationale, changes),
      ...{ rationale, reads },
      usage: usage && usage.input_tokens + usage.output_tokens > 0 ? usage : undefined,
      turn: {
        ...{ agent, conversation, number },
        ...(unsure.size > 0 && { unsure: [...unsure].sort() }),
        ...(reply === undefined && { end_known: true }),
        imported: { id, began_at: new Date(began_at).toISOString() },
      },
    };
    await recorder.add(recorded, changes);
  }
  await recorder.addOutside(await changesAt(placeBefore(turns.length, true)), FROM_GIT);
  await addOutside(await changesTo(end));
  return {
    turns: [...turns],
    edits: rebuild.editCount,
    lost: [...lost].map(({ path }) => path),
    outside: [...outside],
  };
}
