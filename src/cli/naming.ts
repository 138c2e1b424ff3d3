import { resolve } from "node:path";
import type { Plan, Project } from "../index.js";
import type { Cli } from "./context.js";

/** The plan that a command means if it names none. */
export async function defaultPlan({ plans }: Project): Promise<Plan | null> {
  return (await plans.listStored()).some(({ status }) => status === "active")
    ? plans.statusStored()
    : null;
}

/** What a suggested command must add in order to mean this plan: nothing, if it is the default. */
export async function namingOf(project: Project, plan_id: string): Promise<string> {
  return (await defaultPlan(project))?.plan_id === plan_id ? "" : ` ${plan_id}`;
}

/** A decision's name as the library takes it. On the command line, FILE in FILE:LINE starts from `cwd`. */
export function decisionFrom({ cwd }: Cli, name: string): string {
  return /^(?!\s*turn:\s*\d+$).+:\d+$/is.test(name) ? resolve(cwd, name) : name;
}
