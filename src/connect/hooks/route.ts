// Each worktree is a folder with a plan of its own. This takes a report to the one that it is about.

import { resolve } from "node:path";
import type { Speaker } from "../../domain/recording.js";
import { worktreeAround } from "../../files/worktrees.js";
import type { Project } from "../../index.js";
import { capture, type Source } from "./capture.js";
import type { Report } from "./dialect.js";
import { addNotes, readNotes } from "./notes.js";

interface Caller extends Source {
  /** Does some work in the project of another folder. Null where it failed. */
  open<T>(folder: string, work: (project: Project) => Promise<T>): Promise<T | null>;
}

/** `home` is the project that the agent was started in. Gives any news for the agent. */
export async function route(home: Project, report: Report, caller: Caller): Promise<string | null> {
  const { speaker, cwd, open } = caller;
  const inFolder = <T>(folder: string, work: (project: Project) => Promise<T>) =>
    folder === home.folder ? work(home) : open(folder, work);
  const notes = readNotes(home, speaker);
  if (notes.is_side_chat) return null;
  const was = notes.folder ?? home.folder;
  // A worktree can be removed, and those of a project that was copied are not the copy's.
  const isWorktree = (folder: string) => worktreeAround(folder, home.folder) === folder;
  const stays = isWorktree(was);
  // Outside all worktrees, the agent still works for the one that it was last in.
  const here = worktreeAround(cwd, home.folder) ?? (stays ? was : home.folder);
  const deliver = (folder: string, what: Report, who = speaker) =>
    inFolder(folder, (project) => capture(project, what, { ...caller, speaker: who }));

  /** Starts the turn of `was` here as well. */
  const arrive = async (who: Speaker, prompt: string | null) => {
    const isEarly = report.type === "folder_changed" || report.type === "subagent_started";
    const told = (report.type === "files_touched" && report.writes) || [];
    const writes = isEarly ? null : told.map((path) => resolve(cwd, path));
    const arrival = { since: notes.turn?.since ?? notes.uncounted_since ?? Date.now(), writes };
    await inFolder(here, ({ turns }) =>
      turns.capture({ ...who, type: "turn_started", prompt: prompt ?? "", arrival }),
    );
  };
  const promptSoFar = () => inFolder(stays ? was : here, ({ turns }) => turns.promptOf(speaker));

  if (speaker.subagent) {
    const own = conversationOfSubagent(speaker, speaker.subagent);
    let { folder } = readNotes(home, own);
    if (!folder && here === was) return deliver(here, report);
    if (!folder) {
      await arrive(own, await promptSoFar());
      folder = here;
      addNotes(home, own, { folder });
    }
    const isEnd = report.type === "subagent_ended";
    if (isEnd && stays) await deliver(was, report);
    if (!isWorktree(folder) || report.type === "subagent_started") return null;
    const ending = { ...own, type: "turn_ended", reply: isEnd ? report.reply : undefined } as const;
    if (isEnd) return (await inFolder(folder, ({ turns }) => turns.capture(ending)))?.news ?? null;
    return deliver(folder, report, own);
  }

  if (here !== was) {
    const { turn } = notes;
    const isNext = report.type === "turn_started" && (!turn?.id || turn.id !== speaker.turn_id);
    const isOver = report.type === "conversation_ended" || report.type === "turn_resumed";
    if (turn && !isNext && !isOver) {
      const prompt = await promptSoFar();
      const left = { ...speaker, type: "turn_ended", reply: `Went on in ${here}.` } as const;
      if (stays) await inFolder(was, ({ turns }) => turns.capture(left));
      await arrive(speaker, prompt);
    } else if (turn && stays) await deliver(was, { type: "conversation_ended" });
    addNotes(home, speaker, { folder: here });
  }
  if (report.type !== "turn_ended" || !report.subagents) return deliver(here, report);
  // No turn need wait for a subagent that cannot change its folder.
  const isAway = (subagent: string) =>
    readNotes(home, conversationOfSubagent(speaker, subagent)).folder;
  return deliver(here, {
    ...report,
    subagents: report.subagents.filter((subagent) => !isAway(subagent)),
    background: [...(report.background ?? []), ...report.subagents.filter(isAway)],
  });
}

/** A subagent with a worktree of its own is a conversation of its own there. */
function conversationOfSubagent({ agent, conversation }: Speaker, subagent: string): Speaker {
  return { agent, conversation: `${conversation}/${subagent}` };
}
