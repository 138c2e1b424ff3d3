// Uses every command of a build on real repositories, and notes the JSON fields that come back,
// the settings that it lists, and the fields of the requests that an actor is sent.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { git, makeFolder, makeRepository, writeFiles } from "../support/folder.js";
import { commandOf, run } from "./run.js";

const ACTOR = `command:"${process.execPath}" "${join(import.meta.dirname, "actor.mjs")}"`;

export async function resultSurface(root) {
  const offers = {};
  const note = (place, data) => {
    offers[place] = [...(offers[place] ?? []), ...fieldsOf(data)];
    return data;
  };
  /** `command` names the place, so what differs between its uses goes into `args`. */
  const agentsIn =
    (cwd, shared) =>
    async (command, args = [], { env, status } = {}) => {
      const words = [...command.split(" "), ...args, "-f", "json"];
      const stdout = await run(root, words, { cwd, env: { ...shared, ...env }, status });
      return note(`JSON of agents ${command}`, JSON.parse(stdout));
    };
  const context = { root, offers, note, agentsIn };
  await Promise.all([runAndCorrect, recordAndImport, otherCommands].map((use) => use(context)));
  return { offers };
}

/** `{ files: [{ path: "a" }] }` gives `files` and `files[].path`. */
function fieldsOf(data, path = "") {
  if (Array.isArray(data)) return data.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (data === null || typeof data !== "object") return [];
  return Object.entries(data).flatMap(([name, value]) => {
    const field = path ? `${path}.${name}` : name;
    return [field, ...fieldsOf(value, field)];
  });
}

async function runAndCorrect({ note, agentsIn }) {
  const folder = makeRepository({ "README.md": "# Greetings\n" });
  const REQUESTS = join(makeFolder(), "requests");
  const agents = agentsIn(folder, { REQUESTS, REGRAFT_ACTOR: ACTOR, REGRAFT_JOBS: "1" });
  const howdy = ["-g", "Howdy", "DEC-002"];

  await agents("plan run", ["Greet", "--steps", "1", "--apply"]);
  const { plan_id } = await agents("plan resume", ["--apply"]);
  await agents("plan correct --dry-run", howdy);
  const failed = await agents("plan correct", [...howdy, "-y"], { env: { FAIL: "1" }, status: 1 });
  const { new_decisions } = await agents("plan retry", [failed.correction_id, "-y", "--apply"]);
  await agents("plan undo", ["--apply"]);
  await agents("plan redo", ["--apply"]);
  await agents("plan explain", [new_decisions[0]]);
  await agents("plan correct", [...howdy, "-y"], { status: 2 });

  // The check fails until the actor has repaired the result.
  const amend = ["-m", "replace", "-g", "Hi", "--verify", "test -f repaired", new_decisions[0]];
  await agents("plan correct", [...amend, "-y", "--apply"]);
  for (const command of ["status", "list", "tree", "log", "corrections", "diff", "export"]) {
    await agents(`plan ${command}`);
  }
  await agents("plan blame", ["word"]);
  await agents("plan archive");
  await agents("plan delete", [plan_id, "-y"]);

  for (const line of readFileSync(REQUESTS, "utf8").trim().split("\n")) {
    const request = JSON.parse(line);
    note(`actor request ${request.kind}`, request);
  }
}

async function recordAndImport({ root, agentsIn }) {
  const folder = makeRepository({ word: "Hello\n" });
  const agents = agentsIn(folder);

  await agents("plan new", ["Greet"]);
  writeFiles(folder, { word: "Hi\n" });
  await agents("plan record", ["--task", "Pick the word"]);
  await agents("plan status");

  // A correction can be cancelled only while another process waits for its confirmation.
  const { openProject } = await import(pathToFileURL(join(root, "dist/index.mjs")));
  const project = await openProject(folder);
  const confirm = async ({ correction_id }) => {
    await agents("plan cancel", [correction_id]);
    return false;
  };
  await project.corrections
    .correct({ target_decision_id: "DEC-002", mode: "rollback", guidance: "No" }, { confirm })
    .finally(() => project.close());

  git(folder, "commit", "--all", "-m", "Say hi");
  await agents("plan import", ["HEAD~1.."]);
  await agents("plan apply --branch", ["copy"]);
  const { decisions } = await agents("plan tree");
  await agents("plan correct", ["-m", "rollback", "-g", "No", "-y", decisions[1].decision_id]);
  writeFiles(folder, { word: "Hey\n" });
  await agents("plan apply", [], { status: 3 });
  await agents("plan apply", ["--markers"]);
  await agents("gc");
}

async function otherCommands({ root, offers, note, agentsIn }) {
  const cwd = makeRepository();
  const agents = agentsIn(cwd, { HOME: makeFolder() });

  offers.settings = (await agents("config list")).map(({ key }) => key);
  await agents("config set", ["jobs", "2"]);
  await agents("config get", ["jobs"]);
  await agents("config unset", ["jobs"]);
  await agents("connect", ["claude"]);
  await agents("connect --remove", ["claude"]);
  await agents("doctor");
  await agents("demo");

  const args = [commandOf(root), "ui", "--no-open", "-f", "json"];
  const server = spawn(process.execPath, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(server, "close");
  try {
    for await (const line of createInterface(server.stdout)) {
      note("JSON of agents ui", JSON.parse(line));
      break;
    }
  } finally {
    server.kill("SIGINT");
    await closed;
  }
}
