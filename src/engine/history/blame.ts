import { realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type FileState, sameFile } from "../../domain/change.js";
import { isOutside } from "../../domain/decision/decision.js";
import { decisionOf } from "../../domain/decision/views.js";
import { ValueError } from "../../domain/errors.js";
import { Returns } from "../../domain/ownership/returns.js";
import type { Blame, BlamedLine } from "../../domain/plan/reports.js";
import { isUnrecorded, UNRECORDED } from "../../domain/recording.js";
import { counted } from "../../domain/text.js";
import { isBinary, withoutCrlf } from "../../files/git/objects.js";
import { traceLines } from "../../files/merge/blame.js";
import { GITLINK } from "../../files/modes.js";
import { FolderReader } from "../../files/snapshot/reader.js";
import { unlessMissing } from "../../system/errno.js";
import { isInside } from "../../system/paths.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { type FoundPlan, findPlan, plansBeside } from "../lookup.js";
import type { BlameOptions } from "../options.js";
import { appliedTree } from "../plans/received.js";
import { draftIfMoved, followWork } from "../recording/follow.js";
import { textsOf } from "../texts.js";

/** Leads each line of a file to the live decision that wrote it. */
export async function blameFile(
  engine: Engine,
  given: string,
  options: BlameOptions,
): Promise<Blame> {
  const { line } = options;
  const blame = await wholeBlame(engine, given, options);
  const { path, lines } = blame;
  if (line !== undefined && lines[line - 1] === undefined) {
    throw new ValueError(`${path} has ${counted(lines.length, "line")}, and no line ${line}.`, {
      hint: "Leave the line out to see them all.",
    });
  }
  return narrowed(blame, line);
}

/** All lines of a file, by the first plan in which a decision wrote `line`, or with none any line. */
export async function wholeBlame(
  engine: Engine,
  given: string,
  { plan_id: ref, line, cwd }: BlameOptions,
): Promise<Blame> {
  const { root } = engine.location;
  await followWork(engine);
  const found = await findPlan(engine, ref);
  const path = pathInFolder(root, resolve(root, cwd ?? "", given));
  const hasWriter = (it: Blame) => !narrowed(it, line).decisions.every(isOutside);
  const blame = await blameIn(engine, found, path);
  if (blame && hasWriter(blame)) return blame;
  for (const other of ref === undefined ? await plansBeside(engine, found) : []) {
    const its = await blameIn(engine, other, path);
    if (its?.source === "folder" && hasWriter(its)) return its;
  }
  if (blame) return blame;
  throw new ValueError(`The plan has no file ${path || given}.`, {
    code: "unknown_file",
    plan_id: found.plan.id,
  });
}

function narrowed(blame: Blame, line: number | undefined): Blame {
  if (line === undefined) return blame;
  const lines = blame.lines.filter((it) => it.line === line);
  const decisions = blame.decisions.filter((it) => it.decision_id === lines[0]?.decision_id);
  return { ...blame, lines, decisions };
}

/** Null if the plan has no such file. */
async function blameIn(
  engine: Engine,
  { plan, root }: FoundPlan,
  path: string,
): Promise<Blame | null> {
  const { files } = engine;
  const stored = await Draft.of(engine, root);
  const { graph, tree } = (await draftIfMoved(engine, root)) ?? stored;
  const planned = await files.trees.fileAt(tree, path);
  if (!planned || planned.mode === GITLINK) return null;

  const isApplied = sameFile(
    await files.trees.fileAt(await appliedTree(engine, root, path), path),
    await files.trees.fileAt(stored.tree, path),
  );
  const inFolder = isApplied ? await readFromFolder(engine, path, planned) : null;
  const shown = inFolder ?? planned;
  const texts = linesOf(path, await files.objects.read(shown.oid), plan.id);

  const edit = { path, before: planned, after: shown };
  const recorded = [
    ...graph.live(),
    { id: UNRECORDED, kind: "outside", task: "", changes: [edit] } as const,
  ];
  const returns = new Returns(root.origin === "recorded" ? recorded : [], textsOf(files));
  const owned = await returns.changes(new Set([path]), [path]);
  const steps = recorded.map(({ id, changes }) => ({
    id: isUnrecorded(id) ? null : id,
    changes: owned.get(id) ?? changes,
  }));
  const likeGit = engine.settings.get("merge_like_git").value;
  const writers = await traceLines(
    files.objects,
    steps,
    path,
    likeGit ? undefined : files.merger.texts,
  );
  const lines = texts.map((text, at): BlamedLine => {
    const writer = writers[at];
    const origin = !writer ? "base" : writer.id === null ? "user" : "decision";
    return { line: at + 1, text, origin, decision_id: writer?.id ?? null };
  });
  const named = new Set(lines.flatMap(({ decision_id }) => decision_id ?? []));
  return {
    plan_id: plan.id,
    path,
    source: inFolder ? "folder" : "plan",
    lines,
    decisions: Array.from(named, (id) => decisionOf(graph, graph.get(id))),
  };
}

function pathInFolder(root: string, file: string): string {
  const real = withRealFolders(file);
  if (isInside(root, real)) return relative(root, real);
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
  return { ...file, oid: objects.put("blob", withoutCrlf(await objects.read(file.oid))) };
}

function linesOf(path: string, bytes: Buffer, plan_id: string): string[] {
  if (isBinary(bytes)) {
    throw new ValueError(`${path} is not text, so it has no lines.`, {
      hint: `\`agents plan tree -f json ${plan_id}\` lists the files that each decision changed.`,
    });
  }
  const lines = bytes.toString().split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}
