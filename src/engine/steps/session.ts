import { createActor } from "../actors/create.js";
import { ValueError } from "../domain/errors.js";
import type { Keys } from "../domain/keys.js";
import type { Limits } from "../domain/limits.js";
import type { ProgressEvent, ProjectCommand } from "../domain/progress.js";
import type { Actor } from "../domain/protocol.js";
import { parseValue, type SettingKey, type Settings } from "../settings/definitions.js";
import type { Root } from "../store/plans.js";
import type { Engine } from "./engine.js";
import { Meter } from "./meter.js";
import type { StepOptions } from "./options.js";

/** What one command runs its steps with. */
export interface Session {
  /** Null for work that calls no actor. */
  readonly actor: Actor | null;
  /** Null for an actor that a program passed in. */
  readonly spec: string | null;
  readonly commands: Readonly<Record<ProjectCommand, string | null>>;
  readonly carry: readonly string[];
  readonly jobs: number;
  readonly limits: Limits;
  readonly keys: Keys;
  readonly meter: Meter;
  readonly signal: AbortSignal;
  readonly warnings: ReadonlySet<string>;
  emit(event: ProgressEvent): void;
  warn(text: string): void;
}

/** Settles every option, so that a bad one is refused before anything has changed. */
export async function openSession(
  engine: Engine,
  options: StepOptions,
  { root, needsActor = true }: { root?: Root; needsActor?: boolean } = {},
): Promise<Session> {
  const setting = <K extends SettingKey>(key: K, given?: unknown): Settings[K] =>
    given === undefined ? engine.settings.get(key).value : parseValue(key, given, key);

  const jobs = setting("jobs", options.jobs);
  const shell = setting("shell", options.shell);
  const meter = new Meter(setting("budget", options.budget));
  const chosen =
    typeof options.actor === "object"
      ? options.actor
      : (setting("actor", options.actor ?? root?.settings.actor) ?? root?.last_actor);
  if (!chosen && needsActor)
    throw new ValueError("No actor is set.", { code: "no_actor", plan_id: root?.id });

  const { env, location, keys } = engine;
  const isSpec = typeof chosen === "string";
  if (isSpec) keys.assertNotIn(chosen, "actor");
  const warnings = new Set<string>();
  const emit = (event: ProgressEvent) => options.onProgress?.(keys.hideIn(event));
  return {
    actor: !needsActor
      ? null
      : isSpec
        ? await createActor(chosen, { env, projectDir: location.root, shell })
        : (chosen ?? null),
    commands: {
      setup: setting("setup", options.setup ?? root?.settings.setup),
      verify:
        options.verify === false
          ? null
          : setting("verify", options.verify ?? root?.settings.verify),
      regenerate: setting("regenerate"),
    },
    carry: setting("carry"),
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
    meter,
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
