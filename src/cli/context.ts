import type { Environment } from "../system/environment.js";
import type { Screen } from "./terminal/screen.js";

export const FORMATS = ["rich", "json", "yaml", "plain", "table"] as const;

export type Format = (typeof FORMATS)[number];

/** What one command runs with. */
export interface Cli {
  readonly cwd: string;
  readonly env: Environment;
  readonly format: Format;
  /** For the result. */
  readonly out: Screen;
  /** For progress, prompts and errors. */
  readonly err: Screen;
  /** Whether there is someone to ask. */
  readonly isInteractive: boolean;
  /** Runs another command line, as the demo does. */
  run(args: readonly string[], world: World): Promise<ExitStatus>;
}

export type World = Omit<Cli, "format" | "run">;

export const EXIT = { done: 0, failure: 1, input: 2, conflict: 3, interrupt: 130 } as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];
