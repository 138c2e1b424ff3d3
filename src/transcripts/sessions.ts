// Finds a working folder's transcripts, and reads its turns out of them.

import { existsSync, statSync } from "node:fs";
import { messageOf, ValueError } from "../domain/errors.js";
import type { PastTurn, TranscriptAgent } from "../domain/past-turns/past-turn.js";
import { counted } from "../domain/text.js";
import type { Environment } from "../system/environment.js";
import { hasErrno, unlessMissing } from "../system/errno.js";
import { CLAUDE } from "./claude.js";
import { CODEX } from "./codex.js";
import type { WorkingFolder } from "./folder.js";
import type { Context, Format, Work } from "./format.js";
import { recordsOf } from "./json-lines.js";

export const FORMATS: Record<TranscriptAgent, Format> = { claude: CLAUDE, codex: CODEX };

/** A file that has not named its folder within this many lines is no transcript. */
const MOST_LINES_TO_START = 1_000;

export interface Transcript {
  agent: TranscriptAgent;
  file: string;
  began_at: number;
  folder: WorkingFolder;
  /** Whether it began in the working folder. If not, only its turns that worked there count. */
  beganHere: boolean;
}

/** Of other folders' transcripts, it reads no further than the first line that names the folder. */
export async function findTranscripts(
  agent: TranscriptAgent,
  folder: WorkingFolder,
  env: Environment,
  warnings: string[],
): Promise<Transcript[]> {
  const format = FORMATS[agent];
  const found: Transcript[] = [];
  for (const group of format.candidates(format.home(env), folder.root)) {
    for (const file of group) {
      const start = await startOf(file, format).catch((error) => {
        if (!hasErrno(error, "EACCES", "EPERM", "ENOENT", "EISDIR")) throw error;
        warnings.push(`A transcript could not be read, and is left out: ${messageOf(error)}.`);
      });
      if (!start) continue;
      if (!folder.holds(start.cwd)) break;
      found.push({ agent, file, began_at: start.at, folder, beganHere: true });
    }
  }
  return found;
}

/** A transcript that the user has named. If its folder is not on this machine, this one stands for it. */
export async function openTranscript(
  agent: TranscriptAgent,
  file: string,
  folder: WorkingFolder,
  warnings: string[],
): Promise<Transcript> {
  const format = FORMATS[agent];
  if (!unlessMissing(() => statSync(file))?.isFile())
    throw new ValueError(`${file} is not a file.`, { code: "invalid_transcript" });
  const start = await startOf(file, format);
  if (!start) {
    for (const [other, its] of Object.entries(FORMATS)) {
      if (!(await startOf(file, its))) continue;
      throw new ValueError(`${file} is a transcript of ${its.title}, not of ${format.title}.`, {
        code: "invalid_transcript",
        hint: `Import it with --from ${other}.`,
      });
    }
    throw new ValueError(
      `${file} is not a transcript of ${format.title}: it does not start with that agent's records, as JSON Lines in UTF-8.`,
      { code: "invalid_transcript" },
    );
  }
  const beganHere = folder.holds(start.cwd);
  if (beganHere || existsSync(start.cwd))
    return { agent, file, began_at: start.at, folder, beganHere };
  warnings.push(
    `The session was in ${start.cwd}, which is not on this machine, so this folder stands for it.`,
  );
  return { agent, file, began_at: start.at, folder: folder.formerlyAt(start.cwd), beganHere: true };
}

async function startOf(file: string, { cwdOf }: Format) {
  let lines = 0;
  for await (const record of recordsOf(file)) {
    const cwd = record && cwdOf(record);
    if (cwd) return { cwd, at: Date.parse(record.optional("timestamp") ?? "") || 0 };
    if (++lines === MOST_LINES_TO_START) break;
  }
  return undefined;
}

/** Each turn once, with the work of its subagents, in the order in which they began. */
export async function readTurns(
  transcripts: readonly Transcript[],
  keep: Context["keep"],
  warnings: string[],
): Promise<PastTurn[]> {
  const turns = new Map<string, PastTurn>();
  const add = (agent: TranscriptAgent, work: Work) =>
    turns.set(work.id, { ...work, agent, prompt: work.prompt ?? "", number: 0 });
  const helping: [TranscriptAgent, Work][] = [];
  for (const transcript of transcripts.toSorted((a, b) => a.began_at - b.began_at)) {
    const { agent, file, folder, beganHere } = transcript;
    const format = FORMATS[agent];
    for (const one of [file, ...(format.subagentFiles?.(file) ?? [])]) {
      for (const work of await readFile(one, format, { folder, keep }, warnings)) {
        const known = turns.get(work.id);
        if (known) {
          join(known, work);
          if (work.prompt !== undefined) known.reply ??= work.reply;
        } else if (work.prompt === undefined) helping.push([agent, work]);
        else if (beganHere || work.edits.length > 0 || folder.holds(work.cwd)) add(agent, work);
      }
    }
  }

  const inOrder = () => [...turns.values()].sort((a, b) => a.began_at - b.began_at);
  const asked = inOrder();
  for (const [agent, work] of helping) {
    const asker = asked.findLast(
      ({ conversation, began_at }) =>
        conversation === work.conversation && began_at <= work.began_at,
    );
    if (asker) join(asker, work);
    else if (work.edits.length > 0) add(agent, work);
  }

  const ordered = inOrder();
  const numbers = new Map<string, number>();
  for (const turn of ordered) {
    turn.number = (numbers.get(turn.conversation) ?? 0) + 1;
    numbers.set(turn.conversation, turn.number);
  }
  dropRepeatedEdits(ordered);
  return ordered;
}

async function readFile(file: string, format: Format, context: Context, warnings: string[]) {
  const reader = format.reader(file, context);
  let [at, broken] = [0, 0];
  for await (const record of recordsOf(file)) {
    // Within a file the order counts, even where the clock was put back.
    at = Math.max(at, Date.parse(record?.optional("timestamp") ?? "") || 0);
    if (record) reader.read(record, at);
    else {
      reader.skip?.();
      broken++;
    }
  }
  if (broken > 0)
    warnings.push(`Skipped ${counted(broken, "line")} of ${file}: not JSON, or too long.`);
  return reader.finish();
}

function join(turn: PastTurn, { reads, named, edits }: Work): void {
  for (const path of reads) turn.reads.add(path);
  for (const path of named) turn.named.add(path);
  turn.edits = turn.edits.concat(edits);
}

/** Of an edit's copies, the one that tells most stays: it has a result, and is the longest. */
function dropRepeatedEdits(turns: readonly PastTurn[]): void {
  type Edit = PastTurn["edits"][number];
  const weight = ({ isUnconfirmed, edit }: Edit) =>
    isUnconfirmed ? 0 : JSON.stringify(edit()).length;
  const best = new Map<string, Edit>();
  for (const edit of turns.flatMap(({ edits }) => edits)) {
    const rival = best.get(edit.id);
    if (!rival || weight(edit) > weight(rival)) best.set(edit.id, edit);
  }
  for (const turn of turns) turn.edits = turn.edits.filter((edit) => best.get(edit.id) === edit);
}
