import { monotonicFactory } from "ulid";
import type { Keys } from "../domain/secrets.js";
import type { Files } from "../files/files.js";
import type { Location } from "../files/location.js";
import type { ProjectSettings } from "../settings/project-settings.js";
import type { Store } from "../store/store.js";
import type { Environment } from "../system/environment.js";

/** The parts of an open project. Every operation in this folder is a function of them. */
export interface Engine {
  readonly location: Location;
  readonly env: Environment;
  readonly keys: Keys;
  readonly store: Store;
  readonly files: Files;
  readonly settings: ProjectSettings;
  /** Until this is called, a project that was opened without a store has an empty one in memory. */
  createStore(): Promise<void>;
}

/** Those of one process sort in the order in which they were made, even within a millisecond. */
export const newUlid: () => string = monotonicFactory();

export { v7 as newUuid } from "uuid";
