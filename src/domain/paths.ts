// Kinds of path that get special treatment: lockfiles, manifests and version control's own files.

export type PathTest = (path: string) => boolean;

const LOCKFILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb|go\.sum|[^/]+\.lock|[^/]+\.lockfile)$/;

const MANIFEST =
  /(^|\/)(package\.json|\.npmrc|\.yarnrc\.yml|pnpm-workspace\.yaml|[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements\/[^/]+|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|go\.(mod|work)|Cargo\.toml|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?|mix\.exs)$/;

export const isLockfile: PathTest = (path) => LOCKFILE.test(path);

/** Whether a file says which packages a project needs. */
export const isManifest: PathTest = (path) => MANIFEST.test(path) || isLockfile(path);

export const isMakefile: PathTest = (path) => /(^|\/)((GNUm|M|m)akefile|[^/]+\.mk)$/.test(path);

/** macOS overlooks these marks in a name. Windows overlooks dots and spaces at its end. */
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

/** Whether some file system takes a path to lie in a git folder, where it could plant a hook. */
export function isGitPath(path: string): boolean {
  return /(^|\/)(\.git|git~1)[. ]*(\/|$)/i.test(path.replace(INVISIBLE, ""));
}

/** Whether some file system takes a path to lie in a store of ours, whose settings name commands. */
export function isStorePath(path: string): boolean {
  return /(^|\/)\.regraft[. ]*(\/|$)/i.test(path.replace(INVISIBLE, ""));
}

/** The folders, and Fossil's files, in which other version control systems keep their state. */
export const VERSION_CONTROL_NAMES = [
  ...[".hg", ".jj", ".sl", ".svn", "_svn", ".bzr", "_darcs", ".pijul", "_MTN", ".bk", ".got"],
  ...[".dolt", ".plastic", ".fslckout", "_FOSSIL_", ".fos"],
];

/** Fossil's databases have SQLite's journals beside them. */
const VERSION_CONTROL = new RegExp(
  `(^|/)(${VERSION_CONTROL_NAMES.join("|").replaceAll(".", "\\.")})(-journal|-wal|-shm)?[. ]*(/|$)`,
  "i",
);
/** A project may have a folder such as `cvs` of its own, so these go by the file. */
const VERSION_CONTROL_FILE =
  /(^|\/)(CVS\/(Root|Repository|Tag|Entries(\.(Log|Static|Backup))?)|RCS\/[^/]+,v|SCCS\/[sp]\.[^/]+)$|\.fossil(-journal|-wal|-shm)?$/i;

/** Whether some file system takes a path for one of a version control system's own. */
export function isVersionControlPath(path: string): boolean {
  const name = path.replace(INVISIBLE, "");
  return isGitPath(name) || VERSION_CONTROL.test(name) || VERSION_CONTROL_FILE.test(name);
}

export const isNotebookPath: PathTest = (path) => /\.ipynb$/i.test(path);

const PROSE =
  /\.(md|markdown|mdx|rst|adoc|asciidoc)$|(^|\/)(changelog|changes|history|news|release[-_]?notes)(\.txt)?$/i;

/** Markdown, reST, AsciiDoc and changelogs. */
export const isProse: PathTest = (path) => PROSE.test(path);

/** "" is the project's own folder. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
