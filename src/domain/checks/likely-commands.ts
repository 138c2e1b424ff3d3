// Works out from a project's files which commands are likely to install its packages and run its tests.

import { parse as parseToml } from "smol-toml";
import { folderOf, isLockfile, nameOf } from "../paths.js";
import { shellWord } from "../text.js";

/** The files of a project that are not ignored. */
export interface ProjectFiles {
  paths: readonly string[];
  /** The text of each manifest and Makefile, and of no lockfile. */
  manifests: ReadonlyMap<string, string>;
}

export interface LikelyCommands {
  setup: string | null;
  verify: string | null;
}

/** One folder of the project. Its paths start from that folder. */
interface Folder {
  paths: readonly string[];
  has(name: string): boolean;
  text(name: string): string | undefined;
}

interface Toolchain {
  /** The names of its manifests and lockfiles. */
  files: RegExp;
  /** Null where the folder does not use it. */
  commands(folder: Folder): LikelyCommands | null;
  /** Whether the folder's own setup installs the packages of the folders below it too. */
  isWorkspace?(folder: Folder): boolean;
}

const TOOLCHAINS: readonly Toolchain[] = [
  {
    files: /^(package|npm-|\.npmrc|pnpm-|\.?yarn|bun\.)/,
    commands: ofNode,
    isWorkspace: ({ has, text }) =>
      has("pnpm-workspace.yaml") || /"workspaces"/.test(text("package.json") ?? ""),
  },
  {
    files: /^(pyproject|setup\.|uv\.|poetry\.)|\.(txt|in)$/,
    commands: ofPython,
    isWorkspace: ({ text }) => /^\[tool\.uv\.workspace\]/m.test(text("pyproject.toml") ?? ""),
  },
  { files: /^go\./, commands: fixed("go.mod", "go mod download", "go test ./...") },
  { files: /^Cargo\./, commands: fixed("Cargo.toml", "cargo fetch", "cargo test --workspace") },
];

/** A project with more parts than this needs a command that its owner has chosen. */
const MOST_PARTS = 4;
const PART = /^([^/]+(?:\/[^/]+)?)\/[^/]+$/;
const NO_PART =
  /(^|\/)(\.[^/]*|docs?|examples?|samples?|tests?|e2e|fixtures|testdata|vendor|third_party)(\/|$)/;

/** Those of the top folder. If it has no tests, those of the parts up to two folders below it. */
export function likelyCommands(files: ProjectFiles): LikelyCommands {
  const topFolder = folderAt(files, ".");
  const top = ofFolder(topFolder);
  if (top.verify !== null) return top;
  const places = new Set([...files.manifests.keys()].flatMap((path) => PART.exec(path)?.[1] ?? []));
  const isWorkspace = TOOLCHAINS.some((it) => it.isWorkspace?.(topFolder));
  const parts = [...places]
    .filter((place) => !NO_PART.test(place))
    .sort()
    .map((place) => {
      const { setup, verify } = ofFolder(folderAt(files, place));
      return { setup: isWorkspace ? null : within(place, setup), verify: within(place, verify) };
    })
    .filter(({ verify }) => verify !== null);
  return parts.length > MOST_PARTS ? top : joined([top, ...parts]);
}

/** What installs the packages that these manifests and lockfiles name. Null if one is not known. */
export function installCommand(files: ProjectFiles, changed: readonly string[]): string | null {
  const commands = changed.map((path) => {
    const name = nameOf(path);
    const toolchain = TOOLCHAINS.find((it) => it.files.test(name));
    const own = folderOf(path).replace(/(^|\/)requirements$/, "") || ".";
    const hasLock = folderAt(files, own).paths.some((it) => !it.includes("/") && isLockfile(it));
    const place = toolchain?.isWorkspace?.(folderAt(files, ".")) && !hasLock ? "." : own;
    const setup = toolchain?.commands(folderAt(files, place))?.setup ?? null;
    const isUnread = /\.(txt|in)$/.test(name) && !setup?.includes(name);
    return isUnread ? null : within(place, setup);
  });
  return commands.includes(null) ? null : [...new Set(commands)].join(" && ");
}

function folderAt({ paths, manifests }: ProjectFiles, place: string): Folder {
  const prefix = place === "." ? "" : `${place}/`;
  const inside = paths.flatMap((path) =>
    path.startsWith(prefix) ? path.slice(prefix.length) : [],
  );
  return {
    paths: inside,
    has: (name) => inside.includes(name),
    text: (name) => manifests.get(prefix + name),
  };
}

function within(place: string, command: string | null): string | null {
  if (command === null || place === ".") return command;
  return `(cd ${shellWord(place.startsWith("-") ? `./${place}` : place)} && ${command})`;
}

function joined(all: readonly LikelyCommands[]): LikelyCommands {
  const chain = (key: keyof LikelyCommands) => all.flatMap((it) => it[key] ?? []).join(" && ");
  return { setup: chain("setup") || null, verify: chain("verify") || null };
}

/** Make comes last, since its recipes often count on tools that no manifest names. */
function ofFolder(folder: Folder): LikelyCommands {
  const found = TOOLCHAINS.flatMap(({ commands }) => commands(folder) ?? []);
  const tested = found.filter(({ verify }) => verify !== null);
  if (tested.length > 0) return joined(tested);
  const makefile = ["GNUmakefile", "makefile", "Makefile"].map(folder.text).find(Boolean) ?? "";
  const make = (...targets: string[]) => {
    const target = targets.find((name) => new RegExp(`^${name} *:(?!:?=)`, "m").test(makefile));
    return target ? `make ${target}` : null;
  };
  // By custom, `make install` writes outside the project, so it is no setup.
  return {
    setup: make("setup", "deps", "bootstrap") ?? joined(found).setup,
    verify: make("test", "tests", "check"),
  };
}

function fixed(manifest: string, setup: string, verify: string): Toolchain["commands"] {
  return (folder) => (folder.has(manifest) ? { setup, verify } : null);
}

/** A manifest that does not parse suggests nothing. Its own tool will say what is wrong with it. */
function parsed(text: string | undefined, parse: (text: string) => unknown): unknown {
  try {
    return text === undefined ? undefined : parse(text);
  } catch {
    return undefined;
  }
}

function field(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => Object(inner)[key], value);
}

function ofNode({ has, text }: Folder): LikelyCommands | null {
  const manifest = parsed(text("package.json"), JSON.parse);
  if (!manifest) return null;
  const locks = {
    pnpm: has("pnpm-lock.yaml"),
    yarn: has("yarn.lock"),
    bun: has("bun.lock") || has("bun.lockb"),
    npm: has("package-lock.json") || has("npm-shrinkwrap.json"),
  };
  const tools = ["pnpm", "yarn", "bun", "npm"] as const;
  const named = String(field(manifest, "packageManager"));
  const tool =
    tools.find((name) => named.startsWith(`${name}@`)) ??
    tools.find((name) => locks[name]) ??
    (has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const hasPackages =
    has("pnpm-workspace.yaml") ||
    ["dependencies", "devDependencies", "optionalDependencies", "workspaces"].some(
      (key) => Object.keys(field(manifest, key) ?? {}).length > 0,
    );
  const install = tool === "npm" && locks.npm ? "npm ci" : `${tool} install`;
  const script = field(manifest, "scripts", "test");
  // What `npm init` writes, like any script that only prints and exits, tests nothing.
  const hasTests =
    typeof script === "string" &&
    script.split(/&&|;/).some((part) => !/^\s*((echo|exit|true|false)\b[^|]*)?$/.test(part));
  return {
    // Yarn runs no script until it has installed, even with nothing to install.
    setup: hasPackages || tool === "yarn" ? install : null,
    verify: hasTests ? `${tool} ${tool === "bun" ? "run test" : "test"}` : null,
  };
}

const PYTHON_TEST = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const REQUIREMENTS =
  /^((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt$|^requirements\/(dev|tests?)\.txt$/;

function ofPython({ paths, has, text }: Folder): LikelyCommands | null {
  const pyproject = parsed(text("pyproject.toml"), parseToml);
  const requirements = paths.filter((path) => REQUIREMENTS.test(path)).sort();
  const hasTests = paths.some((path) => PYTHON_TEST.test(path));
  const commands = (setup: string | null, verify: string) => ({
    setup,
    verify: hasTests ? verify : null,
  });
  /** The first of a table's lists of packages that names pytest. */
  const withPytest = (...keys: string[]) =>
    Object.entries(field(pyproject, ...keys) ?? {}).find(
      ([name, packages]) => /^[\w.-]+$/.test(name) && /"pytest/.test(JSON.stringify(packages)),
    )?.[0];
  const extra = withPytest("project", "optional-dependencies");
  const group = withPytest("dependency-groups");

  if (has("poetry.lock")) return commands("poetry install", "poetry run pytest");
  if (pyproject && (has("uv.lock") || group || field(pyproject, "tool", "uv"))) {
    const wanted = group ? ` --group ${group}` : extra ? ` --extra ${extra}` : "";
    const flag = group === "dev" ? "" : wanted;
    const added = /["']pytest/.test(text("pyproject.toml") ?? "") ? "" : " --with pytest";
    return commands(`uv sync${flag}`, `uv run${flag}${added} pytest`);
  }
  const isPackage =
    has("setup.py") || field(pyproject, "project") || field(pyproject, "build-system");
  const packages = [
    ...(isPackage ? [extra ? `-e ".[${extra}]"` : "-e ."] : []),
    ...requirements.map((path) => `-r ${path}`),
  ];
  if (packages.length > 0) {
    const install = `.venv/bin/pip install ${packages.join(" ")}${hasTests ? " pytest" : ""}`;
    return commands(`python3 -m venv .venv && ${install}`, ".venv/bin/python -m pytest");
  }
  const hasOwnTests = paths.some(
    (path) => /^(tests?\/)?[^/]+$/.test(path) && PYTHON_TEST.test(path),
  );
  return hasOwnTests ? commands(null, "python3 -m pytest") : null;
}
