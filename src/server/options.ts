import { openProject, type Project, type RegraftError, type StepOptions } from "../index.js";
import type { Environment } from "../system/environment.js";

export interface ServerOptions {
  cwd: string;
  env: Environment;
  /** 0 takes any that is free. */
  port: number;
  /** The folder of the built page. */
  assets: string;
  /** What steps run with. It comes from the command line alone, and no request can change it. */
  steps: Omit<StepOptions, "signal" | "onProgress">;
  /** The command line's next step after an error. */
  hintFor(error: RegraftError): string;
  /** For bugs, which whoever started the server should hear of. */
  log(line: string): void;
}

/** The project is opened each time, so an idle server holds nothing, and a store may come or go. */
export async function inProject<T>(
  { cwd, env }: ServerOptions,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const project = await openProject(cwd, { env, create: false });
  return work(project).finally(project.close);
}
