import { open } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { sumUsage } from "../../domain/step/budget.js";
import type { Usage } from "../../domain/step/protocol.js";
import { readLinesUpTo } from "../../system/bounded-read.js";
import { hasErrno } from "../../system/errno.js";
import { Fields } from "../../system/fields.js";
import type { ModelCall } from "../../transcripts/model-calls.js";
import type { Dialect } from "./dialect.js";

const MAX_LINE_MB = 32;

/** The tokens of the model calls that began after some time. Undefined if it tells of none. */
export async function usageSince(
  since: number,
  transcript: string,
  { usageMark, modelCall }: Dialect,
): Promise<Usage | undefined> {
  if (!usageMark || !modelCall) return undefined;
  const earlier = new Set<string>();
  const calls = new Map<string, ModelCall>();
  for await (const line of linesWith(usageMark, transcript)) {
    const call = modelCall(line);
    if (!call) continue;
    if (Date.parse(line.optional("timestamp") ?? "") < since) earlier.add(call.id);
    if (!earlier.has(call.id)) calls.set(call.id, call);
  }
  const sum = sumUsage(calls.values());
  return sum && sum.input_tokens + sum.output_tokens > 0 ? sum : undefined;
}

/** When the user last interrupted the agent after some time. Undefined if it tells of no such thing. */
export async function interruptionSince(
  since: number,
  transcript: string,
  { interruptMark }: Dialect,
): Promise<number | undefined> {
  if (!interruptMark) return undefined;
  let last: number | undefined;
  for await (const line of linesWith(interruptMark, transcript)) {
    const at = Date.parse(line.optional("timestamp") ?? "");
    if (at >= since) last = at;
  }
  return last;
}

/** Other lines are not parsed, and one that the agent is still writing is left out. */
export async function* linesWith(mark: string | RegExp, file: string): AsyncGenerator<Fields> {
  try {
    for await (const text of readLinesUpTo(file, MAX_LINE_MB)) {
      const isMarked = typeof mark === "string" ? text.includes(mark) : mark.test(text);
      const line = isMarked && Fields.ifJson(text);
      if (line) yield line;
    }
  } catch (error) {
    // An agent can be told to keep no transcript, and then still names one.
    if (!hasErrno(error, "ENOENT")) throw error;
  }
}

const MOST_LAG_MS = 2000;
const POLL_MS = 10;
const TAIL_BYTES = 512;

/** Waits a little for a transcript that is written in batches to reach some time. */
export async function untilWritten(transcript: string, time: number): Promise<void> {
  while (Date.now() < time + MOST_LAG_MS && !((await lastTimeIn(transcript)) >= time))
    await sleep(POLL_MS);
}

/** NaN if the file does not end in a whole line with a time near its end. */
async function lastTimeIn(transcript: string): Promise<number> {
  try {
    const file = await open(transcript);
    try {
      const position = Math.max(0, (await file.stat()).size - TAIL_BYTES);
      const { buffer, bytesRead } = await file.read({ position, length: TAIL_BYTES });
      const tail = buffer.toString("utf8", 0, bytesRead);
      return Date.parse(/.*"timestamp":"([^"]+)".*\n$/.exec(tail)?.[1] ?? "");
    } finally {
      await file.close();
    }
  } catch (error) {
    if (!hasErrno(error, "ENOENT")) throw error;
    return Number.NaN;
  }
}
