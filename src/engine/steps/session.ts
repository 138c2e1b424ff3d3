import { createActor } from "../../actors/create.js";
import { interrupted, ValueError } from "../../domain/errors.js";
import { generatedMatcher } from "../../domain/generated.js";
import type { PathTest } from "../../domain/paths.js";
import type { Keys } from "../../domain/secrets.js";
import { Budget } from "../../domain/step/budget.js";
import { type Limits, overLimit } from "../../domain/step/limits.js";
import type { Actor, ProgressEvent, ProjectCommand } from "../../domain/step/protocol.js";
import { parseValue, type SettingKey, type Settings } from "../../settings/definitions.js";
import type { Root } from "../../store/plans.js";
import type { Engine } from "../engine.js";
import type { StepOptions } from "../options.js";

export interface CommandFailure {
  name: ProjectCommand;
  command: string;
  /** How it ended, such as "exited with 1". */
  ending: string;
  /** Stdout and stderr, in the order in which they were written. */
  output: string;
  /** For a check with no setup: the package that it cannot find, and the project's likely setup. */
  lacks?: string | null;
  likelySetup?: string | null;
}

/** What one command runs its steps with. */
export interface Session {
  readonly engine: Engine;
  /** Null for work that calls no actor. */
  readonly actor: Actor | null;
  /** Null for an actor that a program passed in. */
  readonly spec: string | null;
  readonly commands: Readonly<Record<ProjectCommand, string | null>>;
  /** How the check went on each tree that it has run on. */
  readonly checked: Map<string, CommandFailure | null>;
  readonly carry: readonly string[];
  readonly isGenerated: PathTest;
  readonly jobs: number;
  readonly limits: Limits;
  readonly keys: Keys;
  readonly budget: Budget;
  readonly signal: AbortSignal;
  readonly warnings: ReadonlySet<string>;
  emit(event: ProgressEvent): void;
  warn(text: string): void;
}

/** The actor that was passed, or else the plan's, the setting's, or the one that last ran the plan. */
export function chosenActor(
  { settings }: Engine,
  { actor }: StepOptions,
  root?: Root,
): string | Actor | null {
  if (typeof actor === "object") return actor;
  const given = actor ?? root?.settings.actor;
  const spec =
    given === undefined ? settings.get("actor").value : parseValue("actor", given, "actor");
  return spec ?? root?.last_actor ?? null;
}

/** The check that was passed, or else the plan's or the setting's. */
export function chosenCheck(
  { settings }: Engine,
  { verify }: StepOptions,
  root?: Root,
): string | null {
  const given = verify ?? root?.settings.verify;
  if (given === false) return null;
  return given === undefined ? settings.get("verify").value : parseValue("verify", given, "verify");
}

/** Resolves every option, so that a bad one is refused before anything has changed. */
export async function openSession(
  engine: Engine,
  options: StepOptions,
  { root, needsActor = true }: { root?: Root; needsActor?: boolean } = {},
): Promise<Session> {
  const setting = <K extends SettingKey>(key: K, given?: unknown): Settings[K] =>
    given === undefined ? engine.settings.get(key).value : parseValue(key, given, key);

  const jobs = setting("jobs", options.jobs);
  const shell = setting("shell", options.shell);
  const budget = new Budget(setting("budget", options.budget));
  const chosen = chosenActor(engine, options, root);
  if (!chosen && needsActor)
    throw new ValueError("No actor is set.", { code: "no_actor", plan_id: root?.id });

  const { env, location, keys } = engine;
  const isSpec = typeof chosen === "string";
  if (isSpec) keys.assertNotIn(chosen, "actor");
  const warnings = new Set<string>();
  const emit = (event: ProgressEvent) => options.onProgress?.(keys.hideIn(event));
  return {
    engine,
    actor: !needsActor
      ? null
      : isSpec
        ? await createActor(chosen, {
            env,
            projectDir: location.root,
            shell,
            maxOutputTokens: setting("max_output_tokens") ?? undefined,
          })
        : (chosen ?? null),
    commands: {
      setup: setting("setup", options.setup ?? root?.settings.setup),
      verify: chosenCheck(engine, options, root),
      regenerate: setting("regenerate"),
    },
    checked: new Map(),
    carry: setting("carry"),
    isGenerated: generatedMatcher(setting("generated")),
    spec: isSpec ? chosen : null,
    jobs,
    limits: {
      max_decisions: setting("max_decisions"),
      max_depth: setting("max_depth"),
      max_subtasks: setting("max_subtasks"),
      max_answer_kb: setting("max_answer_kb"),
      max_file_mb: setting("max_file_mb"),
      max_step_seconds: setting("max_step_seconds"),
    },
    keys,
    budget,
    signal: options.signal ?? new AbortController().signal,
    warnings,
    emit,
    warn(said) {
      const text = keys.hide(said);
      if (!warnings.has(text)) emit({ type: "warning", text });
      warnings.add(text);
    },
  };
}

/** For an actor to end its processes. Only one that ignores its signal takes longer. */
const GRACE_MS = 5_000;

/** Runs an actor or a command, and stops it when its time is up. `who` starts the error. */
export async function beforeDeadline<T>(
  who: string,
  { max_step_seconds }: Limits,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const late = new AbortController();
  const signal = AbortSignal.any([outer, late.signal]);
  let timer = setTimeout(() => late.abort(), max_step_seconds * 1000);
  let giveUp = () => {};
  const abandoned = new Promise<never>((_, reject) => {
    giveUp = () => {
      clearTimeout(timer);
      timer = setTimeout(() => reject(interrupted()), GRACE_MS);
    };
  });
  signal.addEventListener("abort", giveUp);
  try {
    const result = await Promise.race([work(signal), abandoned]);
    // What it gives after being stopped may be half done.
    late.signal.throwIfAborted();
    return result;
  } catch (error) {
    if (!late.signal.aborted) throw error;
    throw overLimit("max_step_seconds", max_step_seconds, `${who} was stopped for taking too long`);
  } finally {
    signal.removeEventListener("abort", giveUp);
    clearTimeout(timer);
  }
}
