// The events of a correction that is executing, one JSON line each, for other processes to follow.

import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../domain/errors.js";
import type { ProgressEvent } from "../../domain/step/protocol.js";
import { unlessMissing } from "../../system/errno.js";
import { writeSideFile } from "../../system/side-file.js";
import type { Engine } from "../engine.js";
import type { Session } from "../steps/session.js";

/** Only the holder of a plan's lock writes it, so it lies beside that lock. */
function logFile({ location }: Engine, rootId: string): string {
  return join(location.storeDir, "locks", `${rootId}.progress`);
}

/** Does work with a session whose events are logged too. The work goes on if they cannot be. */
export async function withProgressLog<T>(
  session: Session,
  rootId: string,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const file = logFile(session.engine, rootId);
  let isBroken = false;
  const write = (operation: () => void) => {
    try {
      if (!isBroken) operation();
    } catch (error) {
      isBroken = true;
      session.warn(`The web page cannot follow this correction: ${messageOf(error)}`);
    }
  };
  const emit = (event: ProgressEvent) => {
    write(() => appendFileSync(file, `${JSON.stringify(session.keys.hideIn(event))}\n`));
    session.emit(event);
  };
  write(() => writeSideFile(file, ""));
  try {
    return await work({ ...session, emit });
  } finally {
    write(() => forgetProgress(session.engine, rootId));
  }
}

export function readProgress(engine: Engine, rootId: string): ProgressEvent[] {
  const text = unlessMissing(() => readFileSync(logFile(engine, rootId), "utf8")) ?? "";
  // What follows the last line end is still being written.
  const lines = text.split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

export function forgetProgress(engine: Engine, rootId: string): void {
  rmSync(logFile(engine, rootId), { force: true, recursive: true });
}
