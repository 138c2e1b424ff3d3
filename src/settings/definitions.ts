import { STRATEGIES, type Strategy } from "../domain/correction/modes.js";
import { ValueError } from "../domain/errors.js";
import { isVersionControlPath } from "../domain/paths.js";
import type { Limits } from "../domain/step/limits.js";
import { SHELL_MODES, type ShellMode } from "../domain/step/protocol.js";

/** Every setting. Null stands for none. */
export interface Settings extends Limits {
  actor: string | null;
  jobs: number;
  budget: number | null;
  max_output_tokens: number | null;
  shell: ShellMode;
  setup: string | null;
  verify: string | null;
  offer_check: boolean;
  carry: string[];
  generated: string[];
  regenerate: string | null;
  strategy: Strategy | "auto";
  merge_like_git: boolean;
}

export type SettingKey = keyof Settings;

interface Definition<T> {
  about: string;
  default: T;
  /** What a valid value is, to end the sentence "It must be …". */
  expected: string;
  /** Undefined for text that is no valid value. */
  parse(text: string): T | undefined;
}

const numberIn = (pattern: RegExp) => (text: string) =>
  pattern.test(text) && Number(text) > 0 ? Number(text) : undefined;

const command = (about: string): Definition<string | null> => ({
  about,
  default: null,
  expected: "a shell command",
  parse: (text) => text || undefined,
});

const flag = (about: string, fallback: boolean): Definition<boolean> => ({
  about,
  default: fallback,
  expected: "true or false",
  parse: (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : undefined),
});

const limit = (about: string, fallback: number, most = 1_000_000_000): Definition<number> => ({
  about,
  default: fallback,
  expected: `a whole number from 1 to ${most}`,
  parse: (text) => (Number(text) <= most ? numberIn(/^\d+$/)(text) : undefined),
});

/** Commas separate the items, except those inside a glob's braces. */
function projectPaths(text: string): string[] | undefined {
  const paths = text
    .split(/[,\n](?![^{]*\})/)
    .map((path) => path.trim().replace(/^(\.\/)+|\/+$/g, ""))
    .filter(Boolean);
  const leaves = (path: string) =>
    isVersionControlPath(path) || /^\/|^\.$|(^|\/)(\.\.|\.regraft)(\/|$)/i.test(path);
  return paths.some(leaves) ? undefined : paths;
}

export const DEFINITIONS: { [K in SettingKey]: Definition<Settings[K]> } = {
  actor: {
    about: "what makes the decisions",
    default: null,
    expected: "an actor, such as anthropic:MODEL or command:PROGRAM",
    parse: (text) => text || undefined,
  },
  jobs: {
    about: "how many steps run side by side",
    default: 4,
    expected: "a whole number from 1 up",
    parse: numberIn(/^\d+$/),
  },
  budget: {
    about: "the credits that one command may spend",
    default: null,
    expected: "a number of credits above 0, such as 500 or 2.5",
    parse: numberIn(/^\d*\.?\d+$/),
  },
  max_output_tokens: {
    about: "the longest reply that a model is asked for",
    default: null,
    expected: "a whole number of tokens, such as 16000",
    parse: numberIn(/^\d{1,9}$/),
  },
  shell: {
    about: "how far a model's shell commands may reach",
    default: "confined",
    expected: `one of ${SHELL_MODES.join(", ")}`,
    parse: (text) => SHELL_MODES.find((mode) => mode === text.toLowerCase()),
  },
  setup: command("the command that readies a scratch checkout, such as npm ci"),
  verify: command("the command that a result must pass, such as npm test"),
  offer_check: flag("whether to offer the project's likely commands while no check is set", true),
  carry: {
    about: "ignored files that are copied into scratch checkouts, such as .env",
    default: [],
    expected: "paths inside the project, separated by commas",
    parse: projectPaths,
  },
  generated: {
    about: "files that a tool writes, such as lockfiles; they make no links",
    default: [],
    expected: "names or globs inside the project, separated by commas",
    parse: projectPaths,
  },
  regenerate: command("the command that rebuilds the generated files"),
  strategy: {
    about: "how a correction is made",
    default: "auto",
    expected: "auto, in-place or rebuild",
    parse: (text) => (["auto", ...STRATEGIES] as const).find((name) => name === text.toLowerCase()),
  },
  merge_like_git: flag("whether prose and formatting conflict as they do in git", false),
  max_decisions: limit("the most decisions that actors may open in one plan", 2_000),
  max_depth: limit("the most levels of subtasks below the root", 32),
  max_subtasks: limit("the most subtasks that one step may open", 100),
  max_answer_kb: limit("the largest answer of an actor, in KB", 1_024),
  // A file is merged and checked out in memory, and a timer counts milliseconds in 31 bits.
  max_file_mb: limit("the largest file that is stored, in MB", 100, 2_000),
  max_step_seconds: limit("the longest that a step or a check may run", 3_600, 2_000_000),
};

export const SETTING_KEYS = Object.keys(DEFINITIONS) as SettingKey[];

/** A setting's name as it is stored, however it was typed. */
export function spelled(name: string): string {
  return name.trim().toLowerCase().replaceAll("-", "_");
}

export function parseKey(name: string): SettingKey {
  const key = SETTING_KEYS.find((known) => known === spelled(name));
  if (key) return key;
  throw new ValueError(`There is no setting "${name}".`, {
    code: "invalid_setting",
    hint: `The settings are ${SETTING_KEYS.join(", ")}. API keys come only from the environment.`,
  });
}

/** `name` says where the value came from, such as "REGRAFT_JOBS". */
export function parseValue<K extends SettingKey>(
  key: K,
  value: unknown,
  name: string,
  hint?: string,
): Settings[K] {
  const { parse, expected } = DEFINITIONS[key];
  const isList = Array.isArray(value) && Array.isArray(DEFINITIONS[key].default);
  const isFlag = typeof value === "boolean" && typeof DEFINITIONS[key].default === "boolean";
  const isValid = isList || isFlag || typeof value === "string" || typeof value === "number";
  const parsed = isValid && !String(value).includes("\0") ? parse(String(value).trim()) : undefined;
  if (parsed !== undefined) return parsed;
  throw new ValueError(`${name} must be ${expected}, not ${JSON.stringify(value)}.`, {
    code: "invalid_setting",
    hint,
  });
}
