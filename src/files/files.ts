import { join } from "node:path";
import type { Environment } from "../system/environment.js";
import { removeAll } from "../system/folder-tree.js";
import { cacheHome } from "../system/user-folders.js";
import type { StorageRules } from "./checkout/checkout.js";
import { CheckoutPool } from "./checkout/pool.js";
import { ObjectStore } from "./git/objects.js";
import { EMPTY_TREE, Trees } from "./git/trees.js";
import type { Location } from "./location.js";
import { Merger } from "./merge/merger.js";
import { Listing } from "./snapshot/ignore.js";
import type { Snapshot, SnapshotOptions } from "./snapshot/snapshot.js";

export const OBJECTS_DIR = "objects.git";

/** It holds a folder of scratch checkouts for each store. */
export function checkoutsFolder(env: Environment): string {
  return join(cacheHome(env), "regraft/checkouts");
}

/** All that a project does with files. */
export class Files {
  readonly objects: ObjectStore;
  readonly trees: Trees;
  readonly merger: Merger;
  readonly listing: Listing;
  readonly checkouts: CheckoutPool;
  readonly rules: StorageRules;
  readonly #location: Location;
  readonly #report: (problem: string) => void;

  /**
   * `storeId` names the scratch checkouts, so that they outlast a move of the project. `report` is
   * told of a cache that could not be used.
   */
  constructor(
    location: Location,
    storeId: string,
    env: Environment,
    rules: StorageRules,
    report: (problem: string) => void,
  ) {
    this.#report = report;
    this.rules = rules;
    this.#location = location;
    this.objects = new ObjectStore(join(location.storeDir, OBJECTS_DIR), env);
    this.trees = new Trees(this.objects);
    this.merger = new Merger(this.objects, this.trees, rules.mergesLikeGit);
    this.listing = new Listing(location, env, this.objects.git);
    this.checkouts = new CheckoutPool(join(checkoutsFolder(env), storeId), this);
  }

  /**
   * Stores the user's folder as it is, uncommitted work included.
   * A path of the `known` tree counts even if it has become ignored.
   */
  async snapshot(known = EMPTY_TREE, options: SnapshotOptions = {}): Promise<Snapshot> {
    const { takeSnapshot } = await import("./snapshot/snapshot.js");
    return takeSnapshot(this, this.#location, known, { ...options, report: this.#report });
  }

  /** Deletes the store's caches. A worktree's stat cache may name objects that no plan needs. */
  forgetSnapshots(): void {
    removeAll(join(this.#location.storeDir, "cache"));
  }

  close(): void {
    this.objects.close();
  }
}
