// Reads what says how a project is installed and tested, from the user's folder or from a tree.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { ProjectFiles } from "../domain/checks/likely-commands.js";
import { isLockfile, isMakefile, isManifest } from "../domain/paths.js";
import type { Environment } from "../system/environment.js";
import { hasErrno } from "../system/errno.js";
import { onDisk, splitRecords } from "./disk.js";
import type { Files } from "./files.js";
import { Git } from "./git/git.js";
import type { Location } from "./location.js";
import { GITLINK } from "./modes.js";
import { DEFAULT_IGNORES } from "./snapshot/ignore.js";

const isRead = (path: string) => (isManifest(path) && !isLockfile(path)) || isMakefile(path);

/** It needs no store, since it is asked before the first plan is made. */
export async function filesOfFolder(
  { root, gitDir }: Location,
  env: Environment,
): Promise<ProjectFiles> {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const listed = gitDir
    ? splitRecords(await Git.ofUser(root, env).run(listing))
    : walk(root, "", 3);
  const paths = listed.filter(
    (path) => !path.split("/").some((it) => DEFAULT_IGNORES.includes(it)),
  );
  const manifests = new Map<string, string>();
  for (const path of paths.filter(isRead)) {
    const file = onDisk(root, path);
    const text = unlessUnreadable(() => statSync(file).isFile() && readFileSync(file, "utf8"));
    if (text) manifests.set(path, text);
  }
  return { paths, manifests };
}

export async function filesOfTree({ trees, objects }: Files, tree: string): Promise<ProjectFiles> {
  const files = await trees.list(tree);
  const manifests = new Map<string, string>();
  for (const [path, { oid, mode }] of files) {
    if (isRead(path) && mode !== GITLINK) manifests.set(path, (await objects.read(oid)).toString());
  }
  return { paths: [...files.keys()], manifests };
}

/** The names of the packages and tools that are installed in a folder. */
export function installedIn(root: string): Set<string> {
  const namesIn = (path: string) => unlessUnreadable(() => readdirSync(join(root, path))) ?? [];
  const ofNode = namesIn("node_modules").flatMap((name) =>
    name.startsWith("@") ? namesIn(`node_modules/${name}`).map((it) => `${name}/${it}`) : name,
  );
  const ofPython = [".venv", "venv"].flatMap((venv) => [
    ...namesIn(`${venv}/bin`),
    ...namesIn(`${venv}/lib`).flatMap((python) => namesIn(`${venv}/lib/${python}/site-packages`)),
  ]);
  return new Set([
    ...ofNode,
    ...namesIn("node_modules/.bin"),
    ...ofPython.map((name) => basename(name, ".py")),
  ]);
}

function walk(root: string, prefix: string, depth: number): string[] {
  const entries = unlessUnreadable(() => readdirSync(join(root, prefix), { withFileTypes: true }));
  return (entries ?? []).flatMap((entry) => {
    if (!entry.isDirectory()) return prefix + entry.name;
    const isSkipped =
      depth === 0 || entry.name.startsWith(".") || DEFAULT_IGNORES.includes(entry.name);
    return isSkipped ? [] : walk(root, `${prefix}${entry.name}/`, depth - 1);
  });
}

/** What is gone or closed to the user is in no checkout either, and a snapshot warns of it. */
function unlessUnreadable<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP")) return null;
    throw error;
  }
}
