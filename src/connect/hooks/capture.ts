import { resolve } from "node:path";
import { messageOf } from "../../domain/errors.js";
import type { Speaker } from "../../domain/recording.js";
import type { Project } from "../../index.js";
import type { Dialect, Report } from "./dialect.js";
import { addNotes, digest, readNotes } from "./notes.js";
import { interruptionSince, usageSince } from "./transcript.js";

/** Where a report comes from. */
export interface Source {
  speaker: Speaker;
  dialect: Dialect;
  /** The folder that the agent's relative paths start from. */
  cwd: string;
  transcript?: string;
  /** Whether a hook may have told of this already. */
  isEcho?: boolean;
}

/** Hands a report to the project as an event of a turn, and gives any news for the agent. */
export async function capture(
  project: Project,
  report: Report,
  source: Source,
): Promise<string | null> {
  const { speaker, dialect, cwd, transcript, isEcho } = source;
  const { turns, folder } = project;
  const now = Date.now();
  const notes = readNotes(project, speaker);
  const { turn_id } = speaker;
  const fromTranscript = <T>(
    what: string,
    since: number | undefined,
    read: (since: number, transcript: string, dialect: Dialect) => Promise<T>,
  ) =>
    transcript && since !== undefined
      ? read(since, transcript, dialect).catch(async (error) => {
          await turns.noteFailure(`A turn's ${what} could not be read: ${messageOf(error)}`);
          return undefined;
        })
      : undefined;
  const interruption = () => fromTranscript("interruption", notes.turn?.since, interruptionSince);

  switch (report.type) {
    case "folder_changed":
      return null;
    case "side_chat_started":
      addNotes(project, speaker, { is_side_chat: true });
      return null;
    case "files_touched": {
      const absolute = (paths: string[] = []) => paths.map((path) => resolve(cwd, path));
      const { reads, writes } = report;
      await turns.capture({
        ...speaker,
        ...report,
        reads: absolute(reads),
        writes: absolute(writes),
      });
      return null;
    }
    case "turn_started": {
      const isSameTurn = turn_id !== undefined && turn_id === notes.turn?.id;
      const interrupted_at = isSameTurn ? undefined : await interruption();
      const { news } = await turns.capture({ ...speaker, ...report, interrupted_at });
      if (!isSameTurn)
        addNotes(project, speaker, {
          uncounted_since: now,
          folder,
          turn: { id: turn_id, since: now },
        });
      return news;
    }
    case "todos_written": {
      const before = report.doneBefore?.map(digest) ?? notes.done ?? [];
      const fresh = report.done.filter((todo) => !before.includes(digest(todo)));
      // The changes of todos that are ticked off together cannot be told apart.
      const task = fresh.join("; ");
      if (task) await turns.capture({ ...speaker, type: "task_finished", task });
      addNotes(project, speaker, { done: report.done.map(digest) });
      return null;
    }
    case "turn_ended": {
      if (turn_id !== undefined && turn_id === notes.ended && isEcho) return null;
      const usage =
        report.usage ?? (await fromTranscript("tokens", notes.uncounted_since, usageSince));
      await turns.capture({ ...speaker, ...report, usage });
      addNotes(project, speaker, { ended: turn_id, uncounted_since: now, turn: undefined });
      return null;
    }
    case "agent_idle":
      return notes.turn ? capture(project, { type: "turn_interrupted" }, source) : null;
    case "turn_interrupted":
    case "conversation_ended": {
      // A subagent that is stopped does not stop the turn that it works for.
      if (speaker.subagent)
        return (await turns.capture({ ...speaker, type: "subagent_ended" })).news;
      await turns.capture(
        report.type === "turn_interrupted"
          ? { ...speaker, ...report }
          : { ...speaker, ...report, interrupted_at: await interruption() },
      );
      if (notes.turn) addNotes(project, speaker, { turn: undefined });
      return null;
    }
    default:
      return (await turns.capture({ ...speaker, ...report })).news;
  }
}
