// Suggests a project's commands to its user. Nothing here runs or stores one.

import { installCommand, likelyCommands } from "../../domain/checks/likely-commands.js";
import { listed } from "../../domain/text.js";
import { filesOfFolder } from "../../files/project-files.js";
import type { Root } from "../../store/plans.js";
import type { Engine } from "../engine.js";

/** The settings that would give a project a check. It has no `setup` if none is needed or one is set. */
export interface CheckOffer {
  setup?: string;
  verify: string;
}

/** Null where a check is set, the offer was declined, or no tests were found. */
export async function checkOffer(
  { settings, location, env }: Engine,
  root?: Root,
): Promise<CheckOffer | null> {
  const isSet = (key: "setup" | "verify") => root?.settings[key] ?? settings.get(key).value;
  if (isSet("verify") || !settings.get("offer_check").value) return null;
  const { setup, verify } = likelyCommands(await filesOfFolder(location, env));
  if (verify === null) return null;
  return setup === null || isSet("setup") ? { verify } : { setup, verify };
}

/** The warning for manifests and lockfiles that were written to the user's folder. */
export async function installWarning(
  { settings, location, env }: Engine,
  root: Root,
  manifests: readonly string[],
): Promise<string> {
  const command =
    root.settings.setup ??
    settings.get("setup").value ??
    installCommand(await filesOfFolder(location, env), manifests);
  return `${listed(manifests)} changed, so install the packages again${command ? `: \`${command}\`` : ""}.`;
}
