import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFINITIONS, type SettingKey } from "../settings/definitions.js";

/** A flag that takes one of a few words, in any letter case. */
export function oneOf(flags: string, description: string, words: readonly string[]): Option {
  return new Option(flags, description).choices(words).argParser((given) => {
    const word = given.trim().toLowerCase();
    if (words.includes(word)) return word;
    throw new InvalidArgumentError(`It must be one of ${words.join(", ")}.`);
  });
}

/** A flag that overrides a setting, and takes the same values. */
export function setting(key: SettingKey, placeholder: string, more = ""): Option {
  const { about, parse, expected, default: fallback } = DEFINITIONS[key];
  const description = `${about}${more}${fallback === null ? "" : ` (default: ${fallback})`}`;
  return new Option(`--${key} <${placeholder}>`, description).argParser((given) => {
    const value = parse(given.trim());
    if (value === undefined) throw new InvalidArgumentError(`It must be ${expected}.`);
    return value;
  });
}

export function wholeNumber(given: string): number {
  if (!/^\d+$/.test(given.trim())) throw new InvalidArgumentError("It must be a whole number.");
  return Number(given);
}

export function portNumber(given: string): number {
  const port = wholeNumber(given);
  if (port > 65_535) throw new InvalidArgumentError("It must be at most 65535.");
  return port;
}

/** Gathers a flag that may be given several times, or once with commas. */
export function repeated(given: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...given.split(",")];
}

export function withApplyFlags(command: Command): Command {
  return command
    .option("--apply", "afterwards, merge the plan into your files")
    .option("--no-apply", "leave your files as they are");
}

/** Adds the flags that a new plan remembers. */
export function withPlanFlags(command: Command): Command {
  return command
    .addOption(setting("actor", "spec", ", such as anthropic:MODEL"))
    .addOption(setting("setup", "command"))
    .addOption(setting("verify", "command"));
}

/** Adds the flags of every command that runs steps. */
export function withStepFlags(command: Command): Command {
  return withPlanFlags(withApplyFlags(command))
    .option("--no-verify", "run no check")
    .addOption(setting("jobs", "n"))
    .addOption(setting("budget", "credits", "; a credit is 1,000 tokens"))
    .addOption(setting("shell", "mode", ": confined, network, free or off"));
}
