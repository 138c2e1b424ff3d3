import { join } from "node:path";
import { Keys } from "../domain/secrets.js";
import type { Environment } from "../system/environment.js";
import { configHome } from "../system/user-folders.js";
import {
  DEFINITIONS,
  parseKey,
  parseValue,
  SETTING_KEYS,
  type SettingKey,
  type Settings,
} from "./definitions.js";
import { readSettingsFile, SETTINGS_FILE, writeSettingsFile } from "./settings-file.js";

export type SettingScope = "project" | "user";

export interface Setting<K extends SettingKey = SettingKey> {
  key: K;
  value: Settings[K];
  source: "environment" | SettingScope | "default";
  about: string;
}

/** The settings in effect: `REGRAFT_*` variables, then the project's file, then the user's. */
export class ProjectSettings {
  readonly #env: Environment;
  readonly #files: Record<SettingScope, string>;

  /** @internal The project's file lies with the store, so that no clone can bring one along. */
  constructor(storeDir: string, env: Environment) {
    this.#env = env;
    this.#files = {
      project: join(storeDir, SETTINGS_FILE),
      user: join(configHome(env), "regraft", SETTINGS_FILE),
    };
  }

  get<K extends SettingKey>(key: K): Setting<K> {
    const { about, default: fallback } = DEFINITIONS[key];
    const variable = `REGRAFT_${key.toUpperCase()}`;
    const given = this.#env[variable];
    if (given?.trim()) {
      const hint = `Correct that variable, or run \`unset ${variable}\`.`;
      return { key, value: parseValue(key, given, variable, hint), source: "environment", about };
    }
    for (const source of ["project", "user"] as const) {
      const file = this.#files[source];
      const stored = readSettingsFile(file)[key];
      if (stored === undefined || stored === null) continue;
      const hint = `Correct that value, or run \`agents config unset ${source === "user" ? "--user " : ""}${key}\`.`;
      return { key, value: parseValue(key, stored, `"${key}" in ${file}`, hint), source, about };
    }
    return { key, value: fallback, source: "default", about };
  }

  list(): Setting[] {
    return SETTING_KEYS.map((key) => this.get(key));
  }

  /** @internal The entries of the settings files that this version does not know. */
  unknown(): { key: string; file: string }[] {
    return Object.values(this.#files).flatMap((file) =>
      Object.keys(readSettingsFile(file))
        .filter((key) => !Object.hasOwn(DEFINITIONS, key))
        .map((key) => ({ key, file })),
    );
  }

  /** Sets a value, or with null takes it out. */
  set(
    key: SettingKey,
    value: string | number | string[] | null,
    scope: SettingScope = "project",
  ): void {
    const name = parseKey(key);
    const file = this.#files[scope];
    new Keys(this.#env).assertNotIn(String(value), `value for ${name}`);
    const parsed = value === null ? undefined : parseValue(name, value, name);
    writeSettingsFile(file, { ...readSettingsFile(file), [name]: parsed });
  }
}
