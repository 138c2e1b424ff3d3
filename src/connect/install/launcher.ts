// The shell script through which agents start Regraft. An upgrade of Node deletes the folder that
// Node and its global packages were in, so settings name this script, whose path does not change.
import { join } from "node:path";
import { shellWord } from "../../domain/text.js";
import type { Environment } from "../../system/environment.js";
import { dataHome } from "../../system/user-folders.js";
import { type AgentName, CODEX_NOTIFY, HOOKS_FILES } from "../agents.js";
import type { Edit } from "./edit.js";
import { readSettings } from "./settings-files.js";
import type { Site } from "./site.js";

/** Where Node and Regraft are now, by absolute paths. */
export interface Installation {
  node: string;
  script: string;
  /** The oldest version that runs Regraft, such as "20.19". */
  oldestNode: string;
}

/** Its name is the command's, by which any version of Regraft knows its hooks. */
export function launcherFile(env: Environment): string {
  return join(dataHome(env), "regraft/agents");
}

const USED_BY = "# Used by ";

/** The folders in which the user has connected an agent. */
export function connectedFolders(agent: AgentName, env: Environment): string[] {
  const lines = new RegExp(`^${USED_BY}${agent} in (".*")$`, "gm");
  const text = readSettings(launcherFile(env)) ?? "";
  return Array.from(text.matchAll(lines), ([, folder = ""]) => JSON.parse(folder));
}

/** All of a user's connections share the script. It lists them, and goes with the last of them. */
export function launcherEdit(
  agent: AgentName,
  { folder, env }: Site,
  installation: Installation,
): Edit {
  const ours = `${USED_BY}${agent} in ${JSON.stringify(folder)}\n`;
  const usersIn = (text: string) => text.split(/(?<=\n)/).filter((it) => it.startsWith(USED_BY));
  return {
    file: launcherFile(env),
    holds: "finds Node and Regraft",
    entry: {
      isIn: (text) => usersIn(text).includes(ours),
      add: (text) => scriptFor(installation) + [...new Set([...usersIn(text), ours])].join(""),
      remove: (text) => (usersIn(text).every((it) => it === ours) ? "" : text.replace(ours, "")),
    },
  };
}

/** Homebrew's link `opt/NAME` follows upgrades. An old version may stay, but without its libraries. */
const IN_HOMEBREW = /^(.*)\/Cellar\/([^/]+)\/[^/]+\/bin\/node$/s;
const IN_VERSION_FOLDER = /^(.*\/)v?\d+\.\d+\.\d+[^/]*(\/.*)$/s;

/**
 * A shell pattern for the same path under any version. For example, `/nvm/v20.19.0/bin/node` gives
 * a pattern that matches `/nvm/v22.1.0/bin/node`.
 */
function inAnyVersion(path: string): string {
  const [, homebrew] = IN_HOMEBREW.exec(path) ?? [];
  if (homebrew) return `${shellWord(homebrew)}/opt/node*/bin/node`;
  const [, before, after] = IN_VERSION_FOLDER.exec(path) ?? [];
  return before && after ? `${shellWord(before)}*${shellWord(after)}` : shellWord(path);
}

/** While both paths hold, the script starts no process but Node. */
function scriptFor({ node, script, oldestNode }: Installation): string {
  const [major, minor = 0] = oldestNode.split(".").map(Number);
  const hooksFiles = Object.entries(HOOKS_FILES).map(
    ([name, file]) => `  ${name}) file=${file} ;;`,
  );
  return `#!/bin/sh
# Starts Regraft for coding agents, also after an upgrade of Node. \`agents connect\` writes this file.
node=${shellWord(node.replace(IN_HOMEBREW, "$1/opt/$2/bin/node"))}
script=${shellWord(script)}
[ -x "$node" ] && [ -f "$script" ] && exec "$node" "$script" "$@"

# Calls a function with each place where Node may be, the likeliest first, until it succeeds.
each_node() {
  visit=$1
  set --
  for place in ${inAnyVersion(node)}; do set -- "$place" "$@"; done
  rest=$PATH:/opt/homebrew/bin:/usr/local/bin:
  while [ -n "$rest" ]; do
    case $rest in /*) set -- "$@" "\${rest%%:*}/node" ;; esac
    rest=\${rest#*:}
  done
  for place do "$visit" "$place" && return; done
  return 1
}

take_node() {
  [ -x "$1" ] && version=$("$1" --version </dev/null 2>/dev/null) || return 1
  case $version in v[0-9]*.[0-9]*.*) version=\${version#v} ;; *) return 1 ;; esac
  major=\${version%%.*} minor=\${version#*.}
  [ "$major" -gt ${major} ] || { [ "$major" -eq ${major} ] && [ "\${minor%%.*}" -ge ${minor} ]; } || return 1
  node=$1
}

# Of several copies, the one that was installed last counts. So this never ends the search.
note_script() {
  if [ -f "$1" ] && { [ ! -f "$script" ] || [ "$1" -nt "$script" ]; }; then script=$1; fi
  return 1
}
note_global() { note_script "\${1%/bin/node}/lib/node_modules/regraft/dist/agents.js"; }

if [ ! -f "$script" ]; then
  for place in ${inAnyVersion(script)}; do note_script "$place"; done
  each_node note_global
fi
if [ ! -f "$script" ]; then
  problem="it is no longer installed (an upgrade of Node can delete global packages). Install it again"
elif [ -x "$node" ] || each_node take_node; then
  exec "$node" "$script" "$@"
else
  problem="no Node ${oldestNode} or later was found. Install one"
fi

problem="Regraft cannot start, because $problem, and run 'agents connect' for this agent."
if [ "$1" != hook ]; then
  echo "$problem" >&2
  exit 1
fi
# A hook must not fail, and the user's own notify program must still run.
case $2 in
${hooksFiles.join("\n")}
  ${CODEX_NOTIFY})
    echo "$problem" >&2
    [ $# -gt 4 ] && shift 3 && exec "$@"
    exit 0 ;;
esac
# The user is told at the start of a turn, and not again at each call of a tool.
case $(command -p cat) in *'"UserPromptSubmit"'* | *'"BeforeAgent"'* | *'"chat.message"'*)
  printf '{"systemMessage":"%s Until then, no turn is recorded. To do without it, take its hooks out of %s."}\\n' "$problem" "$file" ;;
esac
exit 0

`;
}
