// Seeded plans whose dependencies are known by construction, and an actor that carries them out.
// Nothing here imports the product, so what it expects is no echo of the product's own analysis.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const SHARED_FILES = ["shared/config.txt", "shared/routes.txt", "notes.txt"];

/** Edits stay in the first lines of a zone, so those of two zones are never adjacent. */
const ZONE_LINES = 8;
const ZONE_REACH = 4;
const ZONES_IN_MODULE = 4;

const digest = (...parts) => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

const linesOf = (label, zones) =>
  Array.from({ length: zones * ZONE_LINES }, (_, at) => `${label} line ${at}\n`).join("");

function randomFrom(seed) {
  let draws = 0;
  const next = () => Number.parseInt(digest(seed, draws++).slice(0, 8), 16) / 2 ** 32;
  return {
    chance: (probability) => next() < probability,
    pick: (items) => items[Math.floor(next() * items.length)],
  };
}

/** The items in an order that depends on the seed alone. */
export function shuffled(items, seed) {
  const key = (at) => digest(seed, at);
  return [...items.keys()].sort((a, b) => (key(a) < key(b) ? -1 : 1)).map((at) => items[at]);
}

/**
 * A plan of `size` tasks: its `goal`, its `base` files, and its `tasks`, each after all it needs.
 *
 * A task has a `name`, a `parent`, `children`, the siblings it comes `after`, the tasks that it
 * `declares`, the file that it `creates` (or null), and `edits`. An edit rewrites one `line` of a
 * `path`, from what stands at line `from`. It never declares that line's author, `restsOn`: the
 * engine has to find that by merging. `how` says which way the two meet.
 *
 * A share of the tasks, `readers`, also `uses` the file of another. That is neither declared nor
 * a conflict: only a review can tell that such a task is out of date.
 */
export function generatePlan(seed, size = 40, readers = 0) {
  const random = randomFrom(seed);
  const tasks = growTree(random, size);
  const zonesInShared = Math.ceil(size / 2);
  const zonesOf = (path, count, creator) =>
    Array.from({ length: count }, (_, at) => ({ path, start: at * ZONE_LINES, creator }));
  const sharedZones = SHARED_FILES.flatMap((path) => zonesOf(path, zonesInShared, null));
  const moduleZones = [];
  const usedZones = [];

  for (const [at, task] of tasks.entries()) {
    if (!task.parent) continue;
    const elsewhere = tasks.slice(0, at).filter((other) => !lineOf(task).includes(other));
    for (const probability of [task.children.length > 0 ? 0.4 : 0.2, 0.08]) {
      const other = random.chance(probability) && random.pick(elsewhere);
      if (other && !task.declares.includes(other)) task.declares.push(other);
    }

    const edit = (zones) => {
      const zone = random.pick(zones.filter(({ author }) => author !== task));
      if (!zone) return;
      task.edits.push(nextEdit(zone, task, random));
      if (zones === usedZones) return;
      usedZones.push(...zones.splice(zones.indexOf(zone), 1));
    };
    if (random.chance(0.25)) edit(usedZones);
    if (random.chance(0.15)) edit(moduleZones);
    if (random.chance(0.5)) edit(sharedZones);
    if (random.chance(0.6)) {
      task.creates = `src/${task.parent.name}/${task.name}.txt`;
      moduleZones.push(...zonesOf(task.creates, ZONES_IN_MODULE, task));
    }
    const creators = elsewhere.filter(({ creates }) => creates);
    if (readers > 0 && creators.length > 0 && random.chance(readers))
      task.uses.push(random.pick(creators));
    for (const other of needsOf(task)) orderAfter(task, other);
  }

  const base = Object.fromEntries(SHARED_FILES.map((path) => [path, linesOf(path, zonesInShared)]));
  return { goal: tasks[0].name, base, tasks };
}

/** Depth first, so that depending only on earlier tasks can never make two branches wait in a ring. */
function growTree(random, size) {
  const tasks = [];
  const add = (parent) => {
    const task = {
      parent,
      children: [],
      after: [],
      declares: [],
      uses: [],
      creates: null,
      edits: [],
    };
    parent?.children.push(task);
    tasks.push(task);
    return task;
  };
  const root = add(null);
  while (tasks.length < size) {
    add(random.chance(0.2) ? root : random.pick(tasks.filter((it) => lineOf(it).length < 4)));
  }
  const subtree = (task) => [task, ...task.children.flatMap(subtree)];
  return subtree(root).map((task, at) => Object.assign(task, { name: `task-${at}` }));
}

/** Each edit of a zone touches the one before it, so it goes whenever any earlier one goes. */
function nextEdit(zone, task, random) {
  const { path, start, author, creator } = zone;
  const from = zone.line ?? start;
  const moves = author !== undefined && from < start + ZONE_REACH && random.chance(0.5);
  const line = moves ? from + 1 : from;
  Object.assign(zone, { author: task, line });
  if (author) return { path, from, line, restsOn: author, how: moves ? "adjacent" : "same line" };
  return { path, from, line, restsOn: creator, how: creator ? "created file" : "distant" };
}

/** The root first, the task itself last. */
export function lineOf(task) {
  return task.parent ? [...lineOf(task.parent), task] : [task];
}

/** All that a task's output is a function of. */
export function needsOf({ parent, declares, uses, edits }) {
  return [parent, ...declares, ...uses, ...edits.map(({ restsOn }) => restsOn)].filter(Boolean);
}

/** `after` takes only siblings, so the order is set where the two lines of descent part. */
function orderAfter(task, other) {
  const [own, theirs] = [lineOf(task), lineOf(other)];
  const fork = theirs.findIndex((ancestor, depth) => ancestor !== own[depth]);
  if (fork !== -1 && !own[fork].after.includes(theirs[fork])) own[fork].after.push(theirs[fork]);
}

/** The tasks that must run again when this one is reverted, itself first. */
export function affectedBy(plan, target) {
  const affected = new Set([target]);
  for (const task of plan.tasks) {
    if (needsOf(task).some((other) => affected.has(other))) affected.add(task);
  }
  return [...affected];
}

/** Sums up the inputs that a task does not overwrite, and that a review can therefore look at again. */
function basisOf(task, choiceOf, files) {
  const choices = [task.parent, ...task.declares].filter(Boolean).map(choiceOf);
  // No edit reaches the last line of a zone.
  const used = task.uses.map(({ creates }) => files.read(creates).split("\n")[ZONE_LINES - 1]);
  return digest(choices, used).slice(0, 8);
}

/** All that a task would be given now. */
export function inputsOf(task, wish, choiceOf, files) {
  const found = task.edits.map(({ path, from }) => files.read(path).split("\n")[from]);
  return `${digest(task.name, wish, found).slice(0, 8)} on ${basisOf(task, choiceOf, files)}`;
}

/** Does one task on some files, and gives its choice. Any change of an input changes all output. */
export function perform(task, wish, choiceOf, files) {
  const choice = `${task.name} chose ${inputsOf(task, wish, choiceOf, files)}`;
  for (const { path, line } of task.edits) {
    files.write(path, files.read(path).split("\n").with(line, `${choice} at ${line}`).join("\n"));
  }
  if (task.creates) files.write(task.creates, linesOf(choice, ZONES_IN_MODULE));
  return choice;
}

export function filesOfFreshRun(plan, wishes) {
  return freshRun(plan, wishes).files;
}

/** The files and choices after doing every task once, in memory. `wishes` maps task names to guidance. */
export function freshRun(plan, wishes = new Map()) {
  const files = { ...plan.base };
  const access = {
    read: (path) => files[path],
    write: (path, text) => Object.assign(files, { [path]: text }),
  };
  const choices = new Map();
  const choiceOf = (task) => choices.get(task);
  for (const task of plan.tasks) {
    choices.set(task, perform(task, wishes.get(task.name), choiceOf, access));
  }
  return { files, choices };
}

/**
 * An actor that knows nothing of a run but what each request and checkout show it. It follows
 * `wishes` from the start, as if they were guidance. `take()` gives the names of the tasks that
 * `ran` and that were `reviewed` since it was last called.
 */
export function actorFor(plan, wishes = new Map()) {
  const byName = new Map(plan.tasks.map((task) => [task.name, task]));
  let calls = { ran: [], reviewed: [] };
  return {
    take() {
      const taken = calls;
      calls = { ran: [], reviewed: [] };
      return taken;
    },
    async step(request, { folder }) {
      const task = byName.get(request.task);

      const shown = [...request.ancestors, ...request.dependencies, ...request.others];
      const briefOf = ({ name }) => {
        const brief = shown.find((it) => it.task === name);
        if (!brief) throw new Error(`${task.name} ran without being shown ${name}.`);
        return brief;
      };
      const choiceOf = (other) => briefOf(other).choice;
      const files = filesIn(folder, task);
      if (request.kind === "review") {
        calls.reviewed.push(task.name);
        const holds = request.previous.choice.endsWith(basisOf(task, choiceOf, files));
        return {
          verdict: holds ? "keep" : "redo",
          usage: { input_tokens: 780, output_tokens: 20 },
        };
      }
      calls.ran.push(task.name);
      const told = request.guidance.findLast((it) => it.task === task.name)?.text;
      const wish = told ?? wishes.get(task.name);
      return {
        choice: perform(task, wish, choiceOf, files),
        depends_on: task.declares.map((other) => briefOf(other).decision_id),
        reads: [...task.edits.map(({ path }) => path), ...task.uses.map(({ creates }) => creates)],
        subtasks: (request.kind === "decide" ? task.children : []).map(({ name, after }) => ({
          key: name,
          task: name,
          after: after.map((sibling) => sibling.name),
        })),
        usage: { input_tokens: 800, output_tokens: 200 },
      };
    },
  };
}

function filesIn(folder, task) {
  return {
    read(path) {
      const file = join(folder, path);
      if (!existsSync(file)) throw new Error(`${task.name} ran before ${path} was written.`);
      return readFileSync(file, "utf8");
    },
    write(path, text) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    },
  };
}
