import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../system/environment.js";
import { inTemporaryFolder } from "../disk.js";
import { createObjectStore, ObjectStore, quotedFolder } from "../git/objects.js";
import { Trees } from "../git/trees.js";

/**
 * A temporary repository in which a plan is packed, or unpacked and checked. Neither the store
 * nor the user's repository gains anything from it.
 */
export interface Staging {
  objects: ObjectStore;
  trees: Trees;
}

/** `borrowed` names other folders of objects, which it can read. */
export function withStaging<T>(
  env: Environment,
  borrowed: readonly string[],
  work: (staging: Staging) => Promise<T>,
): Promise<T> {
  return inTemporaryFolder((folder) => {
    const gitDir = join(folder, "staging.git");
    createObjectStore(gitDir);
    const objects = new ObjectStore(gitDir, env);
    mkdirSync(join(objects.folder, "info"));
    writeFileSync(join(objects.folder, "info/alternates"), borrowed.map(quotedFolder).join("\n"));
    return work({ objects, trees: new Trees(objects) }).finally(() => objects.close());
  });
}
