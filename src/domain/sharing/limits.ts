// How large a shared plan may be, and the error for one that cannot be taken.

import { type ErrorCode, RegraftError } from "../errors.js";
import { BYTES_PER_MB } from "../step/limits.js";

export const MAX_MB = { bundle: 512, records: 64, file: 256, unpacked: 2_048 };

export const MAX_COUNT = {
  /** Stored files and folders in all their versions, and also the paths of one revision. */
  objects: 500_000,
  corrections: 5_000,
  /** Folders within folders, decisions under decisions, and replacements of replacements. */
  levels: 1_000,
};

/** The message is a clause, for the caller to put after "because". */
export class Unfit extends Error {
  readonly code: ErrorCode;

  constructor(clause: string, code: ErrorCode = "invalid_bundle") {
    super(clause);
    this.code = code;
  }
}

export function assertSize(what: string, bytes: number, limit: keyof typeof MAX_MB): void {
  if (bytes <= MAX_MB[limit] * BYTES_PER_MB) return;
  throw new Unfit(`${what} is larger than the limit of ${MAX_MB[limit]} MB`, "bundle_too_large");
}

export function assertCount(what: string, count: number, limit: keyof typeof MAX_COUNT): void {
  if (count <= MAX_COUNT[limit]) return;
  const most = MAX_COUNT[limit].toLocaleString("en-US");
  throw new Unfit(`it has more than the limit of ${most} ${what}`, "bundle_too_large");
}

/** For `catch`: makes a sentence of an `Unfit`, which begins with `outcome`. */
export function because(outcome: string, hint?: string): (thrown: unknown) => never {
  return (thrown) => {
    if (!(thrown instanceof Unfit)) throw thrown;
    throw new RegraftError(thrown.code, `${outcome}, because ${thrown.message}.`, { hint });
  };
}
