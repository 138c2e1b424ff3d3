/** A file at one moment: the ID of its bytes in the object store, and its mode as in `stat`. */
export interface FileState {
  readonly oid: string;
  readonly mode: number;
}

export type FileSet = ReadonlyMap<string, FileState>;

/** Null stands for no file. */
export interface Edit {
  readonly before: FileState | null;
  readonly after: FileState | null;
}

export interface Change extends Edit {
  readonly path: string;
  /**
   * The edit as its actor made it, once merging has moved it onto other contents. Where two
   * decisions wrote the same line, only this still shows that the second one wanted it too.
   */
  readonly original?: Edit;
}

/** Each version of its file that a change refers to, and that must be stored along with it. */
export function filesOfChange({ before, after, original }: Change): FileState[] {
  return [before, after, original?.before, original?.after].flatMap((file) => file ?? []);
}

export function sameFile(a: FileState | null, b: FileState | null): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode;
}

export function pathsOf(changes: readonly Change[]): string[] {
  return changes.map(({ path }) => path);
}

/** The folders above a path, outermost first. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1)) {
    folders.push(path.slice(0, end));
  }
  return folders;
}

/** What turns one set of files into another, sorted by path. */
export function changesBetween(
  before: ReadonlyMap<string, FileState>,
  after: ReadonlyMap<string, FileState>,
): Change[] {
  const changes: Change[] = [];
  for (const [path, file] of after) {
    const old = before.get(path) ?? null;
    if (!sameFile(old, file)) changes.push({ path, before: old, after: file });
  }
  for (const [path, file] of before) {
    if (!after.has(path)) changes.push({ path, before: file, after: null });
  }
  return changes.sort(byPath);
}

/** What takes these changes back, if each is of another path. */
export function reversed(changes: readonly Change[]): Change[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}

/** Each path as it was before the first of these changes to it. */
export function filesBefore(changes: readonly Change[]): Map<string, FileState | null> {
  return new Map(changes.toReversed().map(({ path, before }) => [path, before]));
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

/** The net effect of making `first` and then `second`, sorted by path. */
export function composeChanges(first: readonly Change[], second: readonly Change[]): Change[] {
  const net = new Map(first.map((change) => [change.path, change]));
  for (const { path, before: between, after } of second) {
    const { before } = net.get(path) ?? { before: between };
    if (sameFile(before, after)) net.delete(path);
    else net.set(path, { path, before, after });
  }
  return [...net.values()].sort(byPath);
}
