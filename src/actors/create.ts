import { resolve } from "node:path";
import type { Actor } from "../domain/step/protocol.js";
import { resolveEndpoint } from "./endpoint.js";
import { type ActorOptions, parseSpec } from "./spec.js";
import { isVendorName } from "./vendors.js";

/** Builds the actor that a spec names. A spec that cannot work is refused before any step runs. */
export async function createActor(spec: string, options: ActorOptions): Promise<Actor> {
  const { kind, argument } = parseSpec(spec);
  if (isVendorName(kind)) {
    const endpoint = resolveEndpoint(kind, argument, options.env);
    const [{ modelActor }, { connect }] = await Promise.all([
      import("./model/actor.js"),
      import("./vendor/connect.js"),
    ]);
    const model = await connect(endpoint, options.maxOutputTokens);
    return modelActor(() => model, options);
  }
  if (kind === "command") return (await import("./command.js")).commandActor(argument, options);
  if (kind === "replay") return (await import("./replay/actor.js")).replayActor(argument, options);
  const { launchOfAgent, launchOfCommand } = await import("./acp/launch.js");
  const launch = kind === "acp" ? launchOfCommand(argument) : launchOfAgent(kind, options.env);
  return (await import("./acp/actor.js")).acpActor(launch, options);
}

/** Whether an actor knows the `edit` step. A program does not, nor does a transcript that has none. */
export async function knowsEditStep(spec: string, projectDir: string): Promise<boolean> {
  const { kind, argument } = parseSpec(spec);
  if (kind !== "replay") return kind !== "command";
  const { loadTranscript } = await import("./replay/transcript.js");
  return loadTranscript(resolve(projectDir, argument)).steps.some((step) => step.kind === "edit");
}
