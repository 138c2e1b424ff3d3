// All that the four modes differ in. The rest of a correction asks this table, never the mode's name.

import { ValueError } from "../errors.js";
export const CORRECTION_MODES = ["revert", "append", "replace", "rollback"] as const;

export type CorrectionMode = (typeof CORRECTION_MODES)[number];

/** The names that people are shown. Records and JSON hold the `CorrectionMode`. */
export type ModeWord = "redo" | "fix" | "add" | "remove";

/** Either name of a mode, as any input may give it. */
export type ModeName = ModeWord | CorrectionMode;

export const STRATEGIES = ["in-place", "rebuild"] as const;

/** `in-place` edits the newest files in one step. `rebuild` removes decisions and runs their tasks again. */
export type Strategy = (typeof STRATEGIES)[number];

export interface ModeRules {
  /** A git user expects `revert` only to remove, so each mode is shown by this word. */
  word: ModeWord;
  /**
   * What it takes out before any step runs: the target with all that depends on it, the target
   * alone, or nothing. Guidance that takes nothing out reaches only the branch that it begins.
   */
  affects: "dependents" | "target" | "nothing";
  /** Whether later steps are told that the target's choice was turned down. */
  rejects: boolean;
  /** When one `edit` step on the newest files takes the place of a rebuild. */
  inPlace: "by default" | "on request" | "never";
  /** With no actor, nothing is redone, reviewed or repaired, and soft links become warnings. */
  callsActor: boolean;
  /** How its rebuild begins. `engine/correct/start.ts` has a function for each. */
  start: "rerun" | "amend" | "addChild" | "placeholder";
}

export const MODE_RULES: Readonly<Record<CorrectionMode, ModeRules>> = {
  revert: {
    word: "redo",
    affects: "dependents",
    callsActor: true,
    start: "rerun",
    rejects: true,
    inPlace: "by default",
  },
  replace: {
    word: "fix",
    affects: "target",
    callsActor: true,
    start: "amend",
    rejects: false,
    inPlace: "by default",
  },
  append: {
    word: "add",
    affects: "nothing",
    callsActor: true,
    start: "addChild",
    rejects: false,
    inPlace: "never",
  },
  rollback: {
    word: "remove",
    affects: "dependents",
    callsActor: false,
    start: "placeholder",
    rejects: true,
    inPlace: "on request",
  },
};

export const MODE_WORDS = Object.fromEntries(
  CORRECTION_MODES.map((mode) => [mode, MODE_RULES[mode].word]),
) as Record<CorrectionMode, ModeWord>;

export const MODE_NAMES: readonly ModeName[] = [...Object.values(MODE_WORDS), ...CORRECTION_MODES];

/** Whether the decision that takes the target's place only stands for work that is gone. */
export function leavesStandIn(mode: CorrectionMode): boolean {
  return MODE_RULES[mode].start === "placeholder";
}

export function parseMode(mode: unknown): CorrectionMode {
  const known = CORRECTION_MODES.find((name) => name === mode || MODE_WORDS[name] === mode);
  if (known) return known;
  throw new ValueError(
    `${JSON.stringify(mode)} is not a correction mode (${MODE_NAMES.join(", ")}).`,
  );
}
