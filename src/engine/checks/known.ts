// Remembers what earlier checks have shown, so that a slow test suite need not show it again.
// Each fact is an empty file in the store's cache, named by a hash. Losing one costs only time.

import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { isManifest } from "../../domain/paths.js";
import { replaceFile } from "../../system/replace-file.js";
import type { Session } from "../steps/session.js";

export interface Fact {
  isKnown(): boolean;
  remember(): void;
}

/** That these files pass the session's check. */
export function passes(session: Session, tree: string): Fact {
  const { root } = session.engine.location;
  const carried = session.carry.map((path) => join(root, path)).filter(existsSync);
  return factOf(session, ["passes", tree, carried.map((path) => statSync(path).mtimeMs)]);
}

/** That the check lacks no package where the manifests are as in this tree. */
export async function lacksNothing(session: Session, tree: string): Promise<Fact> {
  const files = await session.engine.files.trees.list(tree);
  return factOf(session, ["lacks nothing", [...files].filter(([path]) => isManifest(path)).sort()]);
}

function factOf({ engine, commands, carry }: Session, claim: unknown[]): Fact {
  const name = createHash("sha256")
    .update(JSON.stringify([commands.setup, commands.verify, carry, claim]))
    .digest("hex");
  const file = join(engine.location.storeDir, "cache/checks", name);
  return { isKnown: () => existsSync(file), remember: () => replaceFile(file, "") };
}
