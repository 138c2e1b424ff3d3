import { messageOf, ValueError } from "../domain/errors.js";
import { readFileUpTo } from "../system/bounded-read.js";
import { unlessMissing } from "../system/errno.js";
import { inputText, NOT_TEXT } from "../system/input-text.js";
import { replaceFile } from "../system/replace-file.js";
import { spelled } from "./definitions.js";

export const SETTINGS_FILE = "settings.json";
const MAX_MB = 1;

/** The entries of a settings file, by their names in lower case. No file is an empty one. */
export function readSettingsFile(file: string): Record<string, unknown> {
  const broken = (problem: string) =>
    new ValueError(`${file} ${problem}.`, {
      code: "invalid_setting",
      hint: 'Mend or delete that file. It should hold UTF-8 text such as {"jobs": 4}.',
    });
  let bytes: Buffer | null;
  try {
    bytes = unlessMissing(() => readFileUpTo(file, MAX_MB));
  } catch (error) {
    throw broken(`cannot be read (${messageOf(error)})`);
  }
  const text = bytes === null ? "" : inputText(bytes)?.trim();
  if (text === undefined) throw broken(NOT_TEXT);
  let parsed: unknown;
  try {
    parsed = JSON.parse(text || "{}");
  } catch (error) {
    throw broken(`is not valid JSON (${messageOf(error)})`);
  }
  if (typeof parsed !== "object" || parsed === null || Array.isArray(parsed)) {
    throw broken("does not hold a JSON object");
  }
  return Object.fromEntries(Object.entries(parsed).map(([key, value]) => [spelled(key), value]));
}

export function writeSettingsFile(file: string, entries: Record<string, unknown>): void {
  replaceFile(file, `${JSON.stringify(entries, null, 2)}\n`);
}
