// What an actor is built from: the spec that `--actor` takes, and the options beside it.
import { ValueError } from "../domain/errors.js";
import type { ShellMode } from "../domain/step/protocol.js";
import type { Environment } from "../system/environment.js";
import { AGENT_NAMES, type AgentName, isAgentName } from "./acp/agents.js";
import { isVendorName, VENDOR_NAMES, VENDORS, type VendorName } from "./vendors.js";

const OTHER_FORMS = { acp: "acp:COMMAND", command: "command:COMMAND", replay: "replay:FILE" };

export interface Spec {
  kind: AgentName | VendorName | keyof typeof OTHER_FORMS;
  argument: string;
}

/** Checks the form of an `--actor`, but not that its key or its program is there. */
export function parseSpec(spec: string): Spec {
  const [prefix = "", ...rest] = spec.split(":");
  const kind = prefix.trim().toLowerCase();
  const argument = rest.join(":").trim();
  if (isVendorName(kind)) {
    if (argument !== "") return { kind, argument };
    throw new ValueError(`The actor "${spec}" names no model.`, {
      hint: `Write ${kind}:MODEL, such as ${kind}:${VENDORS[kind].exampleModel}.`,
    });
  }
  if (isAgentName(kind)) {
    if (argument === "") return { kind, argument };
    throw new ValueError(`The actor "${kind}" takes no model.`, {
      hint: `Write ${kind} alone, and choose the model in that agent's own settings.`,
    });
  }
  if ((kind === "acp" || kind === "command" || kind === "replay") && argument !== "")
    return { kind, argument };
  const forms = [
    ...AGENT_NAMES,
    ...VENDOR_NAMES.map((name) => `${name}:MODEL`),
    ...Object.values(OTHER_FORMS),
  ];
  throw new ValueError(`"${spec}" is not an actor.`, { hint: `Use one of ${forms.join(", ")}.` });
}

/** What any actor is built from. */
export interface ActorOptions {
  env: Environment;
  /** The user's working folder. */
  projectDir: string;
  shell: ShellMode;
  /** The longest reply to ask a model for. */
  maxOutputTokens?: number;
}
