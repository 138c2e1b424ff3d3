import { chmodSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { present, RegraftError, ValueError } from "../domain/errors.js";
import { leftOutWarnings } from "../domain/left-out.js";
import type { Project } from "../index.js";
import type { Environment } from "../system/environment.js";
import { unlessMissing } from "../system/errno.js";
import { homeFolder } from "../system/user-folders.js";
import { AGENT_TITLES, type AgentName, HOOKS_FILES } from "./agents.js";
import type { Edit } from "./install/edit.js";
import { editsFor } from "./install/edits.js";
import { hookCommandsIn } from "./install/json-entries.js";
import { type Installation, launcherEdit, launcherFile } from "./install/launcher.js";
import {
  deleteIfEmpty,
  isDeletable,
  type Rewrite,
  readSettings,
  rewriteAll,
} from "./install/settings-files.js";
import { SETUPS } from "./install/setups.js";
import { inspectSite, isTracked } from "./install/site.js";
import { switchedOff } from "./install/switches.js";

export interface ConnectionRequest {
  agent: AgentName;
  installation: Installation;
  /** Where the command was run, which may be below the top of the working folder. */
  cwd: string;
  env: Environment;
}

export interface Connection {
  agent: AgentName;
  connected: boolean;
  /** The plan that turns are recorded in; null after disconnecting. */
  plan_id: string | null;
  files: { path: string; status: "created" | "updated" | "deleted" | "unchanged"; holds: string }[];
  /** What is left for the user to do. */
  next: string | null;
  warnings: string[];
}

type Change = Rewrite & Pick<Edit, "holds">;

/** Installs an agent's hooks and the MCP server. If one file is refused, none is changed. */
export async function connect(project: Project, request: ConnectionRequest): Promise<Connection> {
  const { agent, installation, env } = request;
  const launch = [launcherFile(env)] as const;
  if (project.folder === unlessMissing(() => realpathSync(homeFolder(env)))) {
    throw new ValueError("This is your home folder, whose settings hold for all projects.", {
      hint: "Run the command in a project's folder.",
    });
  }
  const site = await inspectSite(project.folder, env);
  const edits = editsFor(agent, site, launch);
  const tracked = await trackedAmong(edits, site.repository?.excludeFile, env);
  const changes = edits.map((edit, at) =>
    changeOf(edit, (text) => {
      if (!tracked.has(edit)) return edit.entry.add(text);
      if (edit.entry.isIn(text)) return text;
      throw trackedFile(present(editsFor(agent, site, ["agents"])[at], "the same edit"));
    }),
  );
  const ours = launcherEdit(agent, site, installation);
  const launcher = changeOf(ours, ours.entry.add);
  changes.push(launcher);
  rewriteAll(changes);
  chmodSync(launcher.file, 0o700);
  // Only now, so that the new settings are no part of the first turn.
  const plan = await project.turns.plan().catch((error) => {
    rewriteAll(changes.map(({ file, before, after }) => ({ file, before: after, after: before })));
    throw error;
  });
  const warnings = [...leftOutWarnings(plan), ...switchedOff(agent, site)];
  if (changes.some(replacesCodexHooks)) {
    warnings.push(
      "Codex trusts a hook by its exact command, and the commands have changed. Trust them again with /hooks. Later upgrades of Node will not change them.",
    );
  }
  let { next } = SETUPS[agent];
  if (realpathSync(request.cwd) !== project.folder) {
    next = next.replace("this folder", () => project.folder);
    warnings.push(
      `The hooks are in the project's top folder, and ${AGENT_TITLES[agent]} may not load them in a subfolder. Start it in ${project.folder}.`,
    );
  }
  return {
    agent,
    connected: true,
    plan_id: plan.plan_id,
    files: changes.map(describe),
    next,
    warnings,
  };
}

/** Takes out what `connect` put in, but for what other folders still need. The plan stays. */
export async function disconnect(
  project: Project,
  request: ConnectionRequest,
): Promise<Connection> {
  const { agent, installation, env } = request;
  const launch = [launcherFile(env)] as const;
  const site = await inspectSite(project.folder, env);
  const edits = editsFor(agent, site, launch).filter(({ isShared }) => !isShared);
  const tracked = await trackedAmong(edits, site.repository?.excludeFile, env);
  const warnings: string[] = [];
  const changes = edits.map((edit) =>
    changeOf(edit, (text) => {
      const without = edit.entry.remove(text);
      if (without === text || !tracked.has(edit)) return without;
      warnings.push(`Git tracks ${edit.file}, so take Regraft's entries out of it yourself.`);
      return text;
    }),
  );
  const ours = launcherEdit(agent, site, installation);
  // An entry that is left in a tracked file may still call the launcher.
  const isCalled = [...tracked].some(({ file }) => readSettings(file)?.includes(ours.file));
  if (!isCalled) changes.push(changeOf(ours, ours.entry.remove));
  rewriteAll(changes);
  const files = changes.filter(({ before, after }) => before !== after).map(describe);
  if (files.length > 0) {
    for (let above = dirname(HOOKS_FILES[agent]); above !== "."; above = dirname(above))
      deleteIfEmpty(join(project.folder, above));
  }
  return { agent, connected: false, plan_id: null, files, next: null, warnings };
}

function replacesCodexHooks({ file, before, after }: Change): boolean {
  if (!file.endsWith(HOOKS_FILES.codex)) return false;
  const now = hookCommandsIn(after ?? "", "codex");
  return hookCommandsIn(before ?? "", "codex").some((old) => !now.includes(old));
}

async function trackedAmong(edits: Edit[], gitsOwn: string | undefined, env: Environment) {
  const tracked = new Set<Edit>();
  for (const edit of edits) {
    if (edit.file !== gitsOwn && (await isTracked(edit.file, env))) tracked.add(edit);
  }
  return tracked;
}

function changeOf({ file, holds }: Edit, change: (text: string) => string): Change {
  try {
    const before = readSettings(file);
    const text = change(before ?? "");
    if (text === (before ?? "")) return { file, holds, before, after: before };
    if (text !== "") return { file, holds, before, after: text };
    const empty = file.endsWith(".json") ? "{}\n" : "";
    return { file, holds, before, after: isDeletable(file) ? null : empty };
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw new RegraftError(
      "invalid_agent_settings",
      `${file} cannot be edited: ${cause.message}.`,
      {
        cause,
      },
    );
  }
}

function trackedFile({ file, entry }: Edit): RegraftError {
  const needed = entry.add("").trimEnd();
  return new RegraftError(
    "tracked_agent_settings",
    `Git tracks ${file}, so it is not Regraft's to change. It needs these entries:\n${needed}`,
  );
}

function describe({ file, holds, before, after }: Change): Connection["files"][number] {
  const changed = before === null ? "created" : after === null ? "deleted" : "updated";
  return { path: file, status: before === after ? "unchanged" : changed, holds };
}
