import { parseValue } from "../settings/definitions.js";
import type { Root } from "../store/plans.js";
import type { Engine } from "./engine.js";
import type { StepOptions } from "./options.js";

/** The options that a plan keeps for later commands. A bad one is refused. */
export function rememberedOf(
  { keys }: Pick<Engine, "keys">,
  options: StepOptions,
): Root["settings"] {
  const kept: Root["settings"] = {};
  for (const key of ["actor", "setup", "verify"] as const) {
    const given = options[key];
    if (typeof given !== "string") continue;
    keys.assertNotIn(given, key);
    kept[key] = parseValue(key, given, key) ?? undefined;
  }
  return kept;
}
