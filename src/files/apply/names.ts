// The names of the files that an apply puts beside the ones that it replaces.

import { createHash } from "node:crypto";
import { encodePath } from "../disk.js";

const beside = (path: string, name: string) => path.slice(0, path.lastIndexOf("/") + 1) + name;

/** Where the new bytes of a file are written, before they take its place. */
export function newFileOf(path: string): string {
  return beside(path, ".regraft-apply.tmp");
}

/** Where a file waits while it is replaced. The path alone gives the name, so a kill loses none. */
export function asideOf(path: string): string {
  const digest = createHash("sha256").update(encodePath(path)).digest("hex");
  return beside(path, `.regraft-apply.${digest.slice(0, 16)}.tmp`);
}

/** Whether a path is one of those two temporary files, which are no part of the project. */
export function isApplyTemporary(path: string): boolean {
  return path.endsWith(".tmp") && /(^|\/)\.regraft-apply(\.[0-9a-f]{16})?\.tmp$/.test(path);
}

/** Short enough for a name of 255 bytes, at four bytes each and with the ending. */
const KEPT_CHARACTERS = 56;

/** Where the user finds a file that was set aside and could not go back. `number` counts from 1. */
export function keptNameOf(path: string, number: number): string {
  const name = [...path.slice(path.lastIndexOf("/") + 1)].slice(0, KEPT_CHARACTERS).join("");
  return beside(path, `${name}.before-apply${number === 1 ? "" : `-${number}`}`);
}
