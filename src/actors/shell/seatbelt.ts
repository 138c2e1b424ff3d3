// Confines a command on macOS, with `sandbox-exec` (Seatbelt). That can forbid a path, but cannot
// mount another over it. So each command gets new folders, and variables that lead programs there.
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative } from "node:path";
import type { Environment } from "../../system/environment.js";
import { removeAll } from "../../system/folder-tree.js";
import { isInside } from "../../system/paths.js";
import type { Sandbox, View } from "./sandbox.js";
import { profileArguments } from "./seatbelt-profile.js";

export const seatbelt: Sandbox = {
  name: "sandbox-exec",
  program: "sandbox-exec",
  ifMissing: "Put /usr/bin on PATH",
  ifBroken: "Run outside any other sandbox",
  confine(program, view, checkout, env) {
    // The user's TMPDIR would take half of the 103 bytes that the path of a socket may have.
    const scratch = mkdtempSync("/tmp/regraft-");
    const cleanUp = () => removeAll(scratch);
    try {
      return {
        prefix: [program, ...profileArguments(view, [checkout, scratch]), "--"],
        env: makePrivateFolders(realpathSync(scratch), view, env),
        cleanUp,
      };
    } catch (error) {
      cleanUp();
      throw error;
    }
  },
};

/** Makes a home folder and a temporary one, and gives the environment that names them. */
function makePrivateFolders(scratch: string, view: View, env: Environment): Environment {
  const [home, temporary] = [join(scratch, "home"), join(scratch, "tmp")];
  for (const folder of [home, temporary]) mkdirSync(folder);
  const moved = (path: string) =>
    view.home !== null && isAbsolute(path) && isInside(view.home, path)
      ? join(home, relative(view.home, path))
      : path;

  // As on Linux, the home folder has the toolchains in their usual places, and nothing else.
  const inHome = view.toolchains.filter((path) => moved(path) !== path);
  for (const path of inHome) {
    if (inHome.some((outer) => outer !== path && isInside(outer, path))) continue;
    mkdirSync(dirname(moved(path)), { recursive: true });
    symlinkSync(path, moved(path));
  }

  // Programs write under roots such as CARGO_HOME and GOPATH, so those move with the home folder.
  const roots = Object.entries(env).map(([name, value]) => [
    name,
    value && isAbsolute(value) ? value.split(delimiter).map(moved).join(delimiter) : value,
  ]);
  return {
    ...Object.fromEntries(roots),
    PATH: env.PATH,
    HOME: home,
    TMPDIR: temporary,
    // Apple's git, clang and python3 start through xcrun, whose cache does not follow TMPDIR.
    xcrun_db: join(temporary, "xcrun_db"),
  };
}
