import { byPath, type Change, pathsOf } from "../../domain/change.js";
import { isOutside } from "../../domain/decision/decision.js";
import { choiceOf } from "../../domain/labels/choice.js";
import { REST_OF_TURN } from "../../domain/labels/labels.js";
import { attribute, type ConversationId, INTERRUPTED, type Turn } from "../../domain/recording.js";
import type { OpenTurn, RecorderState } from "../../store/recorders.js";
import type { Engine } from "../engine.js";
import {
  type ActiveConversation,
  activeTurns,
  endTurn,
  isAtWork,
  keyOf,
  openTurns,
} from "./conversations.js";
import { Evidence, type Stopped } from "./evidence.js";
import type { RecordedWork, Recorder } from "./recorder.js";

/** Divides the unrecorded changes of one snapshot among the open turns, and records those turns. */
export class Turns {
  readonly #engine: Engine;
  readonly #recorder: Recorder;
  readonly #state: RecorderState;
  #changes: Change[] = [];

  constructor(engine: Engine, recorder: Recorder, state: RecorderState) {
    this.#engine = engine;
    this.#recorder = recorder;
    this.#state = state;
  }

  /**
   * Stores as outside all that is no turn's. `presumed` is whose the rest is: the only turn that
   * is at work, unless given. A turn's changes stay unrecorded until its next part is recorded.
   * The `stopped` turns were interrupted at some earlier time, and are closed. Gives the paths
   * that were stored as outside out of doubt.
   */
  async attributeChanges(
    at: number,
    presumed?: ConversationId | null,
    stopped: Stopped = new Map(),
  ): Promise<string[]> {
    const [state, recorder] = [this.#state, this.#recorder];
    const open = openTurns(state);
    const [only, ...more] = activeTurns(state, at);
    const alone = presumed === undefined && more.length === 0 ? only : undefined;
    const changes = await recorder.unrecorded();
    const evidence = new Evidence(this.#engine, state, stopped, alone);
    const owner = presumed ?? (alone && evidence.canPresume(alone) ? alone : null);

    const { writes, overwritten } = await evidence.weigh(changes, recorder.draft.root.applied_tree);
    const earlier = new Map([...overwritten.values()].flat().map((it) => [it.path, it.after]));
    this.#changes = changes.map((change) =>
      earlier.has(change.path) ? { ...change, before: earlier.get(change.path) ?? null } : change,
    );
    const claims = attribute(
      this.#changes,
      new Map(state.claims.filter(([path]) => !earlier.has(path))),
      { turns: writes, presumed: owner && keyOf(owner) },
    );
    const claimed = state.claims;
    state.claims = [...claims];
    const outside = this.#changes.filter(({ path }) => !claims.has(path));
    const doubted = [...pathsOf(outside), ...recorder.unsure];
    for (const active of open) {
      const { open: turn } = active;
      const own = claimed.flatMap(([path, claim]) => (claim.owner === keyOf(active) ? path : []));
      this.doubt(turn, this.#storedAsOutside([...own, ...turn.writes]));
      this.doubt(turn, isAtWork(turn) ? doubted : doubted.filter((path) => own.includes(path)));
      Object.assign(turn, { writes: [], commands: undefined, copies: undefined });
    }

    // A turn's version of a file must come before the edits that were made on top of it.
    await recorder.addOutside(outside.filter(({ path }) => !earlier.has(path)));
    for (const active of open) {
      const first = overwritten.get(active) ?? [];
      const task = "The work of this turn that was edited while it waited";
      if (stopped.has(active)) await this.close(active, active !== owner, first);
      else if (first.length > 0) await this.recordPart(active, { task, choice: task }, first);
    }
    await recorder.addOutside(outside.filter(({ path }) => earlier.has(path)));
    return doubted;
  }

  /** Notes files that a correction of this turn must name. */
  doubt(open: OpenTurn, paths: readonly string[]): void {
    if (paths.length > 0) open.unsure = [...new Set([...(open.unsure ?? []), ...paths])].sort();
  }

  /** A correction stores all that is unrecorded as outside, even the writes of a turn under way. */
  #storedAsOutside(writes: readonly string[]): string[] {
    const unrecorded = new Set(pathsOf(this.#changes));
    return [...new Set(writes)].filter((path) => {
      if (unrecorded.has(path)) return false;
      const last = this.#recorder.draft.graph
        .live()
        .findLast(({ changes }) => changes.some((change) => change.path === path));
      return last !== undefined && isOutside(last);
    });
  }

  /** The changes that have been put down to someone, who must now record them. */
  take(who: ConversationId): Change[] {
    const isTheirs = ([, { owner }]: RecorderState["claims"][number]) => owner === keyOf(who);
    const paths = new Set(this.#state.claims.filter(isTheirs).map(([path]) => path));
    this.#state.claims = this.#state.claims.filter((claim) => !isTheirs(claim));
    return this.#changes.filter(({ path }) => paths.has(path));
  }

  /** Records what a turn has done since its last part as a child of that turn. */
  async recordPart(
    active: ActiveConversation,
    recorded: RecordedWork,
    changes = this.take(active),
  ): Promise<string> {
    const { open } = active;
    const { graph } = this.#recorder.draft;
    const turn = turnOf(active);
    let parent = this.#followed(open) ?? this.#openDecision(open);
    if (!parent) {
      parent = await this.#recorder.open(
        { task: taskOf(active), choice: "", turn },
        { position: graph.lastPosition + 1 },
      );
      open.decision_id = parent.id;
    }
    const reads = [...open.reads.splice(0), ...(recorded.reads ?? [])];
    return this.#recorder.add(
      { ...recorded, reads, turn, parent_id: recorded.parent_id ?? parent.id },
      changes,
    );
  }

  /** Ends a turn. If it has said nothing, it was interrupted. `more` are further changes of its own. */
  async close(active: ActiveConversation, isEndKnown = true, more: Change[] = []): Promise<void> {
    const { open } = active;
    const { ending, unsure } = open;
    const reply = ending?.reply?.trim() ?? "";
    const changes = [...this.take(active), ...more].sort(byPath);
    const parent = this.#openDecision(open);
    const parts = parent
      ? this.#recorder.draft.graph.live().filter((it) => it.parent_id === parent.id)
      : [];
    const all = [...parts.flatMap((part) => part.changes), ...changes];
    const choice = ending ? choiceOf(reply, all) : INTERRUPTED;
    const recorded = {
      task: taskOf(active),
      choice,
      rationale: reply,
      usage: ending?.usage,
      turn: {
        ...turnOf(active),
        ...(unsure && { unsure }),
        ...(!ending && isEndKnown && { end_known: true }),
      },
    };
    let id = parent?.id ?? open.follows;
    if (parent) {
      // Were these the turn's own, a conflict with them would take all of its parts along.
      if (changes.length > 0)
        await this.recordPart(active, { task: REST_OF_TURN + recorded.task, choice }, changes);
      this.#recorder.draft.add({ ...parent, task: recorded.task, turn: recorded.turn });
      await this.#recorder.finish(parent, recorded, []);
    } else if (!open.follows || changes.length > 0 || unsure) {
      const parent_id = this.#followed(open)?.id;
      const added = await this.#recorder.add(
        { ...recorded, reads: open.reads, parent_id },
        changes,
      );
      id = parent_id ?? added;
    }
    endTurn(this.#state, active, id);
  }

  #followed({ follows }: OpenTurn) {
    const decision = this.#recorder.draft.graph.find(follows ?? "");
    return decision?.status === "live" ? decision : undefined;
  }

  #openDecision({ decision_id }: OpenTurn) {
    const decision = this.#recorder.draft.graph.find(decision_id ?? "");
    return decision?.status === "open" ? decision : undefined;
  }
}

function turnOf({ agent, conversation, turns }: ActiveConversation): Turn {
  return { agent, conversation, number: turns };
}

function taskOf({ open, turns, agent }: ActiveConversation): string {
  return open.prompt || `Turn ${turns} of ${agent}`;
}
