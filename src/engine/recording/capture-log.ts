import { statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../domain/errors.js";
import type { CaptureStatus } from "../../domain/recording.js";
import { masked } from "../../domain/secrets.js";
import { unlessMissing } from "../../system/errno.js";
import { BrokenFile, readSideJson, writeSideFile } from "../../system/side-file.js";
import type { Engine } from "../engine.js";
import { capturesFolder, countSnapshots } from "./queue.js";

const MOST_FAILURES = 5;

// These are plain files, since the database may be the very thing that failed.
const failuresFile = (engine: Engine) => join(capturesFolder(engine), "failures");
const lastFile = (engine: Engine) => join(capturesFolder(engine), "last");

interface Failure {
  at: string;
  message: string;
  is_untold?: boolean;
}

const newFailure = (message: string): Failure => ({
  at: new Date().toISOString(),
  message,
  is_untold: true,
});

/** A log that is broken reads as one failure, which says so. */
function readFailures(engine: Engine): Failure[] {
  const failures = readSideJson<Failure[]>(
    failuresFile(engine),
    (list) =>
      Array.isArray(list) &&
      list.every((it) => typeof it?.message === "string" && Date.parse(it.at) > 0),
  );
  if (!(failures instanceof BrokenFile)) return failures ?? [];
  return [newFailure(`The log of failures starts again, because ${failures.message}.`)];
}

export function noteFailure(engine: Engine, cause: string): void {
  const message = masked(engine.keys.hide(cause));
  const others = readFailures(engine).filter((failure) => failure.message !== message);
  const failures = [...others, newFailure(message)];
  writeSideFile(failuresFile(engine), JSON.stringify(failures.slice(-MOST_FAILURES)));
}

/** Does work that a recording can do without. If it fails, that is noted after `what`. */
export function notingFailure<T>(engine: Engine, what: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    noteFailure(engine, `${what}: ${messageOf(error)}`);
    return undefined;
  }
}

/** The failures that the user has not been told of. Each is given once, if the log can be written. */
export function takeUntoldFailures(engine: Engine): string[] {
  const failures = readFailures(engine);
  const untold = failures.filter(({ is_untold }) => is_untold).map(({ message }) => message);
  if (untold.length === 0) return [];
  try {
    writeSideFile(failuresFile(engine), JSON.stringify(failures, ["at", "message"]));
    return untold;
  } catch (error) {
    return [...untold, `The log of failures cannot be written: ${messageOf(error)}`];
  }
}

export function noteCapture(engine: Engine): void {
  notingFailure(engine, "The time of a capture was not saved", () =>
    writeSideFile(lastFile(engine), ""),
  );
}

export function captureStatus(engine: Engine): CaptureStatus {
  return {
    last_at: unlessMissing(() => statSync(lastFile(engine)).mtime),
    queued: countSnapshots(engine),
    failures: readFailures(engine).map(({ at, message }) => ({ at: new Date(at), message })),
  };
}
