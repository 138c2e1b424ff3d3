// Makes a recorded plan, or adds to one, from the sessions that coding agents keep for the folder.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { DecisionRecord } from "../../../domain/decision/decision.js";
import { ValueError } from "../../../domain/errors.js";
import { leftOutWarnings } from "../../../domain/left-out.js";
import {
  type PastTurn,
  TRANSCRIPT_AGENTS,
  type TranscriptAgent,
} from "../../../domain/past-turns/past-turn.js";
import { shows } from "../../../domain/past-turns/tool-edit.js";
import type { SessionImport } from "../../../domain/plan/plan.js";
import { INTERRUPTED } from "../../../domain/recording.js";
import { checkGoal, counted, listed } from "../../../domain/text.js";
import { Boundary } from "../../../files/boundary.js";
import { readTime } from "../../../store/columns.js";
import { getRoot, updateRoot } from "../../../store/plans.js";
import { loadRecorder } from "../../../store/recorders.js";
import { listRevisions, newestRevision } from "../../../store/revisions.js";
import { withSpool } from "../../../system/spool.js";
import { WorkingFolder } from "../../../transcripts/folder.js";
import {
  FORMATS,
  findTranscripts,
  openTranscript,
  readTurns,
  type Transcript,
} from "../../../transcripts/sessions.js";
import type { Engine } from "../../engine.js";
import { withFolderLock, withPlanLock } from "../../locks.js";
import { newestGraph } from "../../lookup.js";
import type { SessionImportOptions } from "../../options.js";
import { rememberedOf } from "../../plans/create.js";
import { describePlan } from "../../plans/status.js";
import { recordAsOutside } from "../../recording/catch-up.js";
import { openTurns } from "../../recording/conversations.js";
import { drain } from "../../recording/drain.js";
import { recordedPlan } from "../../recording/plans.js";
import { assertNotHalfway } from "../../recording/record.js";
import { snapshotFolder } from "../../recording/snapshot.js";
import { startRecorded } from "../../recording/start.js";
import { addEarlier, addLater, type Importing } from "./add.js";
import { fitToStore, type Tally } from "./decisions.js";

export async function importSessions(
  engine: Engine,
  from: string | readonly string[],
  options: SessionImportOptions,
): Promise<SessionImport> {
  const agents = parseAgents(from);
  const settings = rememberedOf(engine, options);
  const goal = options.goal === undefined ? undefined : fitToStore(engine, checkGoal(options.goal));
  const warnings: string[] = [];
  const transcripts = await transcriptsOf(engine, agents, options.transcript, warnings);

  return withSpool(async (keep) => {
    const turns = await readTurns(transcripts, keep, warnings);
    if (turns.length === 0) throw nothingFound(engine, agents, options.transcript, warnings);
    await engine.createStore();
    const { id, isNew } = await withFolderLock(engine, "an import", async () => {
      const existing = await recordedPlan(engine);
      const { id } = existing ?? (await startRecorded(engine, await snapshotFolder(engine), goal));
      return { id, isNew: !existing };
    });
    const imported = await withPlanLock(engine, id, "an import", () =>
      withFolderLock(engine, "an import", async () => {
        await drain(engine, id);
        const root = await getRoot(engine.store.db, id);
        assertNotHalfway(root);
        if (goal !== undefined && goal !== root.goal)
          warnings.push("The folder has a recorded plan already, which keeps its goal.");
        const snapshot = await snapshotFolder(engine, root);
        warnings.push(...leftOutWarnings(snapshot));
        const report = await addTurns({ engine, root, snapshot, keep }, turns, isNew, warnings);
        await engine.store.write((tx) =>
          updateRoot(tx, id, { settings: { ...root.settings, ...settings } }),
        );
        return report;
      }),
    );
    return { ...(await describePlan(engine, id)), imported, warnings };
  });
}

/** How many of an agent's transcripts for the folder may have turns to add to its recorded plan. */
export async function countSessions(engine: Engine, name: string, id: string): Promise<number> {
  const agent = TRANSCRIPT_AGENTS.find((known) => known === name);
  const decisions = (await newestGraph(engine, id)).all();
  // Once hooks record an agent, its sessions are most likely those very turns.
  if (!agent || decisions.some(({ turn }) => turn?.agent === agent && !turn.imported)) return 0;
  const { created_at } = await newestRevision(engine.store.db, id);
  const since = decisions.length > 1 ? readTime(created_at).getTime() : 0;
  const transcripts = await transcriptsOf(engine, [agent], undefined, []);
  return transcripts.filter(({ file }) => statSync(file).mtimeMs > since).length;
}

function parseAgents(from: string | readonly string[]): TranscriptAgent[] {
  const names = [from].flat().map((name) => String(name).trim().toLowerCase());
  const agents = TRANSCRIPT_AGENTS.filter((agent) => names.includes(agent));
  if (agents.length > 0 && agents.length === new Set(names).size) return agents;
  throw new ValueError(
    `Sessions can be imported from ${TRANSCRIPT_AGENTS.join(" and ")}, and not from ${JSON.stringify(names.join(","))}.`,
  );
}

async function transcriptsOf(
  { location: { root }, env }: Engine,
  agents: readonly TranscriptAgent[],
  file: string | undefined,
  warnings: string[],
): Promise<Transcript[]> {
  const boundary = new Boundary(root);
  const folder = new WorkingFolder(root, (path) => boundary.excludes(path));
  if (file !== undefined && agents.length > 1)
    throw new ValueError("A transcript is of one agent, so name only that one.", { code: "usage" });
  const found: Transcript[][] = [];
  for (const agent of agents) {
    found.push(
      file === undefined
        ? await findTranscripts(agent, folder, env, warnings)
        : [await openTranscript(agent, resolve(root, file), folder, warnings)],
    );
  }
  return found.flat();
}

function nothingFound(
  { location: { root }, env }: Engine,
  agents: readonly TranscriptAgent[],
  file: string | undefined,
  warnings: readonly string[],
): ValueError {
  const homes = agents.map((agent) => FORMATS[agent].home(env)).join(" or ");
  const problem =
    file === undefined ? `No session in ${homes} has a turn` : `${file} has no turn that was`;
  return new ValueError([`${problem} in ${root}.`, ...warnings].join(" "), {
    code: "no_sessions",
    hint: file === undefined ? undefined : "Run the command in the folder of that session.",
  });
}

/** Turns that the plan has stay as they are. The others go before its start, or after its end. */
async function addTurns(
  importing: Importing,
  turns: readonly PastTurn[],
  isNew: boolean,
  warnings: string[],
): Promise<SessionImport["imported"]> {
  const { engine, root } = importing;
  const { store, location } = engine;
  const decisions = (await newestGraph(engine, root.id)).all();
  const revisions = await listRevisions(store.db, root.id);
  const times = revisions.map((it) => readTime(it.created_at).getTime());
  const state = await loadRecorder(store.db, location.worktree);
  const underWay = openTurns(state);
  const imported = decisions.flatMap(({ turn }) =>
    turn?.imported ? Date.parse(turn.imported.began_at) : [],
  );
  const planned = isNew ? Number.POSITIVE_INFINITY : (times[0] ?? 0);
  // A plan that began with commits has the work of the time before it in those.
  const first =
    revisions[0]?.kind === "import" ? 0 : imported.reduce((a, b) => Math.min(a, b), planned);

  const isRecorded = recordedAmong(engine, decisions, planned);
  const isOpen = (turn: PastTurn) => turn.began_at > planned && openTurns(state, turn).length > 0;
  const fresh = turns.filter((turn) => !isRecorded(turn) && !isOpen(turn));
  // A turn from the time that the plan covers has had its changes stored already, as outside.
  const earlier = fresh.filter(({ began_at }) => began_at < first);
  const isAfter = await afterPlan(importing, { imported, last: times.at(-1) ?? 0 });
  const later: PastTurn[] = [];
  for (const turn of underWay.length > 0 ? [] : fresh)
    if (turn.began_at >= first && (await isAfter(turn))) later.push(turn);

  const tallies: Tally[] = [];
  if (earlier.length > 0) {
    const late = earlier.flatMap(({ edits }) => edits.filter(({ at }) => at > first));
    const cut = earlier.map((turn) => ({
      ...turn,
      edits: turn.edits.filter(({ at }) => at <= first),
    }));
    tallies.push(await addEarlier(importing, cut, first));
    tallies.push({
      turns: [],
      edits: late.length,
      lost: late.map(({ path }) => path),
      outside: [],
    });
  }
  const current = { ...importing, root: await getRoot(store.db, root.id) };
  if (later.length > 0) tallies.push(await addLater(current, later));
  else if (underWay.length === 0) await recordAsOutside(engine, root.id);

  const skipped = fresh.length - earlier.length - later.length;
  const agents = new Set([...decisions.map(({ turn }) => turn), ...turns].map((it) => it?.agent));
  const all = TRANSCRIPT_AGENTS.filter((agent) => agents.has(agent)).join(",");
  const afresh = `For a new plan of all turns, run \`agents plan archive ${root.id}\` and then \`agents plan import --from ${all}\`.`;
  if (skipped > 0) {
    warnings.push(
      `Left out ${counted(skipped, "turn")} from the time that the plan already covers, whose changes count as outside. ${afresh}`,
    );
  }
  const imports = times.filter((_, at) => revisions[at]?.kind === "import");
  for (const { id, paths } of editedSinceImport(decisions, turns, imports)) {
    warnings.push(
      `${id} was imported while it was under way, so it lacks its later edits of ${listed(paths)}. ${afresh}`,
    );
  }
  const added = tallies.flatMap((tally) => tally.turns);
  const lost = tallies.flatMap((tally) => tally.lost);
  const lost_files = [...new Set(lost)].sort();
  if (lost.length > 0) {
    warnings.push(
      `${counted(lost.length, "edit")} of ${listed(lost_files)} could not be rebuilt whole. What is left of that work is in the base or outside, so no correction takes it out.`,
    );
  }
  return {
    sessions: new Set(added.map(({ conversation }) => conversation)).size,
    turns: added.length,
    known_turns: turns.length - fresh.length,
    skipped_turns: skipped,
    edits: tallies.reduce((sum, { edits }) => sum + edits, 0),
    lost_edits: lost.length,
    lost_files,
    outside_files: [...new Set(tallies.flatMap(({ outside }) => outside))].sort(),
  };
}

/** The turns that edited more files after one of the times `imports` had taken them in unfinished. */
function editedSinceImport(
  decisions: readonly DecisionRecord[],
  turns: readonly PastTurn[],
  imports: readonly number[],
) {
  const unfinished = new Map(
    decisions.flatMap(({ id, turn, choice }) =>
      turn?.imported && choice === INTERRUPTED ? [[turn.imported.id, id]] : [],
    ),
  );
  return turns.flatMap(({ id, began_at, edits }) => {
    const until = (unfinished.has(id) && imports.find((at) => at > began_at)) || Infinity;
    const paths = new Set(edits.flatMap(({ at, path }) => (at > until ? path : [])));
    return paths.size > 0 ? { id: unfinished.get(id), paths: [...paths] } : [];
  });
}

/** Whether the plan has a turn: from an import, or from the hooks of its session since `planned`. */
function recordedAmong(engine: Engine, decisions: readonly DecisionRecord[], planned: number) {
  const ids = new Set(decisions.map(({ turn }) => turn?.imported?.id));
  const hooked = decisions.filter(({ turn, supersedes }) => turn && !turn.imported && !supersedes);
  return ({ id, conversation, prompt, began_at }: PastTurn): boolean => {
    if (ids.has(id)) return true;
    const task = fitToStore(engine, prompt);
    const at = hooked.findIndex((it) => it.turn?.conversation === conversation && it.task === task);
    // The hook of a plan's first prompt may be what started the plan.
    if (at === -1 || began_at < planned - HOOK_MS) return false;
    hooked.splice(at, 1);
    return true;
  };
}

/** How long after its prompt a hook may have taken its snapshot. */
const HOOK_MS = 5_000;

/** Whether a turn came after all that the plan has seen of the folder. */
async function afterPlan(
  { engine, root }: Importing,
  { imported, last }: { imported: number[]; last: number },
) {
  const { trees, merger } = engine.files;
  return async ({ began_at, edits }: PastTurn): Promise<boolean> => {
    if (began_at > last) return true;
    if (imported.length === 0 || imported.some((at) => at > began_at)) return false;
    for (const { path, edit } of edits) {
      const file = await trees.fileAt(root.applied_tree, path);
      if (shows(file && (await merger.texts.read(file)), edit())) return false;
    }
    return true;
  };
}
