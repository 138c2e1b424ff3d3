// Where a plan's search index lies. Apart from the rest, so that start-up does not load the search.

import { join } from "node:path";
import { removeAll } from "../../system/folder-tree.js";
import type { Engine } from "../engine.js";

/** A gc deletes all that is under `cache`. */
export function indexFolder({ location }: Engine, rootId: string): string {
  return join(location.storeDir, "cache/search", rootId);
}

export function forgetIndex(engine: Engine, rootId: string): void {
  removeAll(indexFolder(engine, rootId));
}
