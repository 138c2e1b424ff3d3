import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Environment } from "./environment.js";

export function homeFolder(env: Environment): string {
  return env.HOME || homedir();
}

function xdgFolder(env: Environment, variable: string, fallback: string): string {
  const given = env[variable];
  return given && isAbsolute(given) ? given : join(homeFolder(env), fallback);
}

export function configHome(env: Environment): string {
  return xdgFolder(env, "XDG_CONFIG_HOME", ".config");
}

export function dataHome(env: Environment): string {
  return xdgFolder(env, "XDG_DATA_HOME", ".local/share");
}

export function cacheHome(env: Environment): string {
  return xdgFolder(
    env,
    "XDG_CACHE_HOME",
    process.platform === "darwin" ? "Library/Caches" : ".cache",
  );
}

export function claudeHome(env: Environment): string {
  return resolve(env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude"));
}

export function codexHome(env: Environment): string {
  return resolve(env.CODEX_HOME || join(homeFolder(env), ".codex"));
}

export function copilotHome(env: Environment): string {
  return resolve(env.COPILOT_HOME || join(homeFolder(env), ".copilot"));
}
