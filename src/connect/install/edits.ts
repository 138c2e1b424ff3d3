import { join } from "node:path";
import type { AgentName } from "../agents.js";
import { type Edit, type Launch, linesEntry } from "./edit.js";
import { readSettings } from "./settings-files.js";
import { SETUPS } from "./setups.js";
import type { Site } from "./site.js";

/** All that connecting an agent changes, with absolute paths. */
export function editsFor(agent: AgentName, site: Site, launch: Launch): Edit[] {
  const { folder, repository } = site;
  const local = SETUPS[agent].local(launch);
  const hasSiblings = (repository?.worktrees ?? [])
    .map((top) => join(top, repository?.prefix ?? "", "."))
    .some((other) => other !== folder && hasHooks(other, local[0]));
  const edits = [
    ...local.map((edit) => ({ ...edit, file: join(folder, edit.file) })),
    ...SETUPS[agent].personal(launch, site, hasSiblings),
  ];
  if (!repository) return edits;

  const patterns = local.map(({ file }) =>
    `/${repository.prefix}${file}`.replace(/[\\*?[]/g, "\\$&"),
  );
  const exclusion: Edit = {
    file: repository.excludeFile,
    holds: "keeps the settings out of git",
    entry: linesEntry(`# Added by \`agents connect ${agent}\``, ...patterns),
    isShared: hasSiblings,
  };
  return [...edits, exclusion];
}

function hasHooks(folder: string, { file, entry }: Edit): boolean {
  try {
    const text = readSettings(join(folder, file)) ?? "";
    // An earlier version installed only some of the hooks.
    return entry.remove(text) !== text;
  } catch (error) {
    // The agent cannot read that file either, so it runs no hooks from it.
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}
