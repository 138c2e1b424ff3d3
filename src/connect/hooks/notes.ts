import { createHash } from "node:crypto";
import { join, relative, resolve } from "node:path";
import type { ConversationId } from "../../domain/recording.js";
import type { Project } from "../../index.js";
import { BrokenFile, readSideJson, writeSideFile } from "../../system/side-file.js";

/** What one call of a hook leaves for the next in its conversation. It holds none of its text. */
interface Notes {
  /** The time from which no turn has counted the tokens yet. */
  uncounted_since?: number;
  /** The digest of each todo that is done. */
  done?: string[];
  /** The agent's ID for the turn that ended last. */
  ended?: string;
  /** The turn that is under way. */
  turn?: { id?: string; since: number };
  /** The working folder that the conversation is in. It is saved as a relative path, since a project can move. */
  folder?: string;
  is_side_chat?: boolean;
  /** For a subagent, the conversation that it works for. */
  root?: string;
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** All worktrees of a repository share it. */
function notesFile({ turns }: Project, { agent, conversation }: ConversationId): string {
  return join(turns.notesFolder, `${agent}-${digest(conversation)}.json`);
}

function areWhole(notes: Notes): boolean {
  const { done = [], folder = "", root = "", turn = { since: 0 }, uncounted_since = 0 } = notes;
  return (
    notes.constructor === Object &&
    Array.isArray(done) &&
    typeof folder === "string" &&
    typeof root === "string" &&
    typeof turn?.since === "number" &&
    typeof uncounted_since === "number"
  );
}

/** Notes that are broken start again, which may cost a turn its count of tokens. */
export function readNotes(project: Project, who: ConversationId): Notes {
  const file = notesFile(project, who);
  const read = () => {
    const notes = readSideJson<Notes>(file, areWhole);
    if (!(notes instanceof BrokenFile)) return notes;
    writeSideFile(file, "{}");
    throw notes;
  };
  const notes = project.turns.notingFailure("A conversation's notes were lost", read) ?? {};
  return { ...notes, folder: notes.folder && resolve(project.turns.notesFolder, notes.folder) };
}

export function addNotes(project: Project, who: ConversationId, notes: Notes): void {
  const { folder, ...rest } = { ...readNotes(project, who), ...notes };
  const json = JSON.stringify({
    ...rest,
    folder: folder && relative(project.turns.notesFolder, folder),
  });
  project.turns.notingFailure("A conversation's notes were not saved", () =>
    writeSideFile(notesFile(project, who), json),
  );
}
