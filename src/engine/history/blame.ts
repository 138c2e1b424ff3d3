import { realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Blame, BlamedLine } from "../domain/blame.js";
import { type Change, type FileState, sameFile } from "../domain/change.js";
import { decisionOf } from "../domain/decision-views.js";
import { ValueError } from "../domain/errors.js";
import { counted } from "../domain/text.js";
import { FolderReader } from "../files/folder-reader.js";
import { traceLines } from "../files/line-history.js";
import { GITLINK } from "../files/modes.js";
import { isBinary } from "../files/object-store.js";
import { loadGraph } from "../store/graph.js";
import { newestRevision } from "../store/revisions.js";
import { unlessMissing } from "../system/errno.js";
import type { Engine } from "./engine.js";
import { findPlan } from "./lookup.js";
import type { BlameOptions } from "./options.js";

/** Leads each line of a file to the live decision that wrote it. */
export async function blameFile(
  engine: Engine,
  given: string,
  { plan_id: ref, line, cwd }: BlameOptions,
): Promise<Blame> {
  const { store, files, location } = engine;
  const { plan, root } = await findPlan(engine, ref);
  const path = pathInFolder(location.root, resolve(location.root, cwd ?? "", given));
  const { number, tree } = await newestRevision(store.db, root.id);
  const planned = await files.trees.fileAt(tree, path);
  if (!planned || planned.mode === GITLINK) {
    throw new ValueError(`The plan has no file ${path || given}.`, {
      code: "unknown_file",
      plan_id: plan.id,
    });
  }

  const isApplied = sameFile(await files.trees.fileAt(root.applied_tree, path), planned);
  const inFolder = isApplied ? await readFromFolder(engine, path, planned) : null;
  const shown = inFolder ?? planned;
  const texts = linesOf(path, await files.objects.read(shown.oid));
  if (line !== undefined && texts[line - 1] === undefined) {
    throw new ValueError(`${path} has ${counted(texts.length, "line")}, and no line ${line}.`, {
      hint: "Leave the line out to see them all.",
    });
  }

  const graph = await loadGraph(store.db, root.id, number);
  const steps: { id: string | null; changes: readonly Change[] }[] = [
    ...graph.live(),
    { id: null, changes: [{ path, before: planned, after: shown }] },
  ];
  const writers = await traceLines(files.objects, steps, path);
  const lines = texts
    .map((text, at): BlamedLine => {
      const writer = writers[at];
      const origin = !writer ? "base" : writer.id === null ? "user" : "decision";
      return { line: at + 1, text, origin, decision_id: writer?.id ?? null };
    })
    .filter((blamed) => line === undefined || blamed.line === line);
  const named = new Set(lines.flatMap(({ decision_id }) => decision_id ?? []));
  return {
    plan_id: plan.id,
    path,
    source: inFolder ? "folder" : "plan",
    lines,
    decisions: Array.from(named, (id) => decisionOf(graph.get(id))),
  };
}

function pathInFolder(root: string, file: string): string {
  const path = relative(root, withRealFolders(file));
  if (path !== ".." && !path.startsWith("../")) return path;
  throw new ValueError(`${file} is outside the project's folder, ${root}.`, {
    code: "unknown_file",
  });
}

/** Follows links among the folders above a file, as far as they exist, but not the file itself. */
function withRealFolders(file: string): string {
  const folder = dirname(file);
  return join(unlessMissing(() => realpathSync(folder)) ?? withRealFolders(folder), basename(file));
}

/** The CRLF that git gives a file when it checks it out is no edit of the user's. */
async function readFromFolder(
  { location, files: { objects } }: Engine,
  path: string,
  planned: FileState,
): Promise<FileState | null> {
  const file = await new FolderReader(location.root, objects).read(path, planned);
  if (!file || (await objects.read(planned.oid)).includes("\r\n")) return file;
  const text = (await objects.read(file.oid)).toString("latin1").replaceAll("\r\n", "\n");
  return { ...file, oid: objects.put("blob", Buffer.from(text, "latin1")) };
}

function linesOf(path: string, bytes: Buffer): string[] {
  if (isBinary(bytes)) {
    throw new ValueError(`${path} is not text, so it has no lines.`, {
      hint: "`agents plan tree -f json` lists the files that each decision changed.",
    });
  }
  const lines = bytes.toString().split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}
