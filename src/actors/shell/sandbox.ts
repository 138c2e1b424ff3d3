// Works out which paths a confined command may read, for whichever sandbox program the system has.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { Environment } from "../../system/environment.js";
import { unlessMissing } from "../../system/errno.js";
import { isInside } from "../../system/paths.js";
import { searchPath } from "../search-path.js";
import type { ActorOptions } from "../spec.js";

/** What a confined command may reach, besides the system's folders and its checkout. */
export interface View {
  network: boolean;
  /** Paths that it may read. */
  toolchains: string[];
  /** These two stay hidden, even where they lie in a folder that it may read. */
  home: string | null;
  project: string;
}

/** A program that confines a command. */
export interface Sandbox {
  name: string;
  program: string;
  /** What to tell the user, as a sentence without its full stop. */
  ifMissing: string;
  ifBroken: string;
  /** Prepares for one command. `program` is the path at which the sandbox program was found. */
  confine(program: string, view: View, checkout: string, env: Environment): Confinement;
}

export interface Confinement {
  /** What to put before the command's own arguments. */
  prefix: string[];
  env: Environment;
  /** Deletes what was made for the command, once all of its processes are dead. */
  cleanUp?(): void;
}

export function viewOf({ env, projectDir, shell }: ActorOptions): View {
  const real = (path: string) => unlessMissing(() => realpathSync(path)) ?? path;
  const home = env.HOME && isAbsolute(env.HOME) && env.HOME !== "/" ? env.HOME : null;
  const project = real(projectDir);
  const network = shell === "network";
  return { network, home, project, toolchains: findToolchains(env, { home, project, network }) };
}

/** What programs need from beside their `bin`. The rest may be secret, as in ~/.cargo. */
const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];

/** Marks a folder that holds one toolchain and nothing else: Go, a JDK, Homebrew. */
const WHOLE_TOOLCHAIN = ["go.env", "jmods", "Cellar"];

/** Where version managers keep the programs that their launchers on PATH lead to. */
const MANAGED = [
  ".rustup",
  ".volta/tools",
  ".local/pipx/venvs",
  ".local/share/pipx/venvs",
  ".local/share/mise/installs",
  ".local/share/uv/python",
  ".local/share/uv/tools",
];

/** Downloaded packages. With the network they stay hidden, as a read-only cache stops downloads. */
const PACKAGE_CACHES = [".cargo/registry", "go/pkg/mod", ".m2/repository"];

interface Limits {
  home: string | null;
  project: string;
  network: boolean;
}

/** The paths that the programs on PATH need, never the whole home folder or part of the project. */
function findToolchains(env: Environment, { home, project, network }: Limits): string[] {
  const realHome = home !== null && existsSync(home) ? realpathSync(home) : null;
  const holdsHome = (path: string) =>
    path === "/" || (realHome !== null && isInside(realpathSync(path), realHome));
  const inProject = (path: string) => !holdsHome(project) && isInside(project, realpathSync(path));

  const onPath = searchPath(env)
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => [folder, realpathSync(folder)])
    .flatMap((folder) => (holdsHome(dirname(folder)) ? [folder] : withItsSupport(folder)));
  const inHome = network ? MANAGED : [...MANAGED, ...PACKAGE_CACHES];
  const wanted = [...onPath, ...(home === null ? [] : inHome.map((name) => join(home, name)))];
  return [...new Set(wanted)].filter(
    (path) => existsSync(path) && !holdsHome(path) && !inProject(path),
  );
}

function withItsSupport(folder: string): string[] {
  const prefix = dirname(folder);
  // pyenv, rbenv, asdf and mise keep their versions beside their shims.
  if (basename(folder) === "shims") return [prefix];
  if (basename(folder) !== "bin") return [folder];
  if (WHOLE_TOOLCHAIN.some((name) => existsSync(join(prefix, name)))) return [prefix];
  return [folder, ...BESIDE_BIN.map((name) => join(prefix, name))];
}
