import { type ErrorCode, ValueError } from "./errors.js";

export const MAX_GUIDANCE_LENGTH = 10_000;

/** Text from the user must say something, and be storable: SQLite cuts text at a NUL. */
function checkText(what: string, text: unknown, code: ErrorCode): string {
  if (typeof text !== "string" || text.trim() === "") {
    throw new ValueError(`The ${what} is blank.`, { code });
  }
  if (text.includes("\0")) throw new ValueError(`The ${what} holds a NUL character.`, { code });
  return text;
}

export function checkGoal(goal: unknown): string {
  return checkText("goal", goal, "invalid_value").trim();
}

export function checkTask(task: unknown): string {
  return checkText("task", task, "invalid_value").trim();
}

export function checkChoice(choice: unknown): string {
  return checkText("choice", choice, "invalid_value").trim();
}

export function checkGuidance(guidance: unknown): string {
  const text = checkText("guidance", guidance, "invalid_guidance");
  // A character takes at most two units, so a text that is far too long need not be counted.
  const codePoints = text.length > 4 * MAX_GUIDANCE_LENGTH ? null : Array.from(text).length;
  if (codePoints === null || codePoints > MAX_GUIDANCE_LENGTH) {
    throw new ValueError(
      `The guidance has ${codePoints ?? `over ${2 * MAX_GUIDANCE_LENGTH}`} characters, and at most ${MAX_GUIDANCE_LENGTH} are allowed.`,
      { code: "invalid_guidance" },
    );
  }
  return text;
}

/** "1 file", "2 files". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b, c and 4 more". */
export function listed(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** Text as a regular expression that matches only that text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
}

/** Text as one word of a shell command. */
export function shellWord(text: string): string {
  return /^[\w@.,/+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The command line that stores a setting. */
export function settingCommand(key: string, value: string): string {
  return `agents config set ${key} ${shellWord(value)}`;
}
