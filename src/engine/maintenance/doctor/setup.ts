import { createActor } from "../../../actors/create.js";
import { discoverActors } from "../../../actors/discover.js";
import { openShell } from "../../../actors/shell/shell.js";
import type { Check } from "../../../domain/plan/reports.js";
import { listed } from "../../../domain/text.js";
import { inTemporaryFolder } from "../../../files/disk.js";
import { Git } from "../../../files/git/git.js";
import type { Environment } from "../../../system/environment.js";
import type { Engine } from "../../engine.js";
import { check, failed, ok, warning } from "./check.js";

type Setup = Pick<Engine, "env" | "location" | "settings">;

const UPGRADE_GIT = "Install git 2.38 or later, which has `git merge-tree --write-tree`.";

export function checkGit(env: Environment): Promise<Check> {
  return check("git", UPGRADE_GIT, async () => {
    const version = await Git.ofUser("/", env).line(["--version"]);
    const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
    return major * 1000 + minor >= 2038
      ? ok(version)
      : failed(`${version} is too old.`, UPGRADE_GIT);
  });
}

export function checkSettings({ settings }: Setup): Promise<Check> {
  return check("settings", "`agents config` lists the settings.", () => {
    const changed = settings.list().filter(({ source }) => source !== "default");
    const [unknown] = settings.unknown();
    if (unknown) {
      return warning(
        `${unknown.file} has "${unknown.key}", which is no setting.`,
        "Correct its name there. `agents config` lists the settings.",
      );
    }
    return ok(
      changed.length === 0
        ? "all are the defaults"
        : `set: ${listed(
            changed.map(({ key }) => key),
            10,
          )}`,
    );
  });
}

/** It sends nothing to a model, since that would cost money. `remembered` is the latest plan's. */
export function checkActor(
  { env, location, settings }: Setup,
  remembered: string | null,
): Promise<Check> {
  return check(
    "actor",
    "Mend that, or choose another with `agents config set actor SPEC`.",
    async () => {
      const spec = settings.get("actor").value ?? remembered;
      if (spec === null) {
        const [found] = discoverActors(env);
        return warning(
          "None is set, so `run` and `correct` need --actor.",
          `Run \`agents config set actor ${found?.example ?? "SPEC"}\`${found ? `, since ${found.found}` : ""}.`,
        );
      }
      await createActor(spec, { env, projectDir: location.root, shell: "off" });
      return ok(`${spec} is set up; it was not called`);
    },
  );
}

export function checkConfinement({ env, location, settings }: Setup): Promise<Check> {
  return check(
    "confinement",
    "Mend that, or turn commands off with `agents config set shell off`.",
    async () => {
      const shell = settings.get("shell").value;
      if (shell === "off") return ok("a model has no shell");
      if (shell === "free") {
        return warning(
          "A model's commands can reach all that you can.",
          "Run `agents config set shell confined`.",
        );
      }
      const access = await inTemporaryFolder((folder) =>
        openShell({ env, projectDir: location.root, shell }, folder),
      );
      const { trouble } = access;
      if (trouble)
        return warning(
          `A model's commands are off, because ${trouble.cause}.`,
          `${trouble.remedy}.`,
        );
      return ok(`works, ${shell === "network" ? "with the" : "with no"} network`);
    },
  );
}
