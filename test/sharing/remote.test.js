import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hooked } from "../field-cases/hooked.js";
import { agentsIn } from "../support/cli.js";
import { git, makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { idsByTask, scriptedActor } from "../support/project.js";
import { claudeSession } from "../support/transcripts.js";
import { addOrigin, app, cloneOf, pushedWork, readPlan, teammate } from "./team.js";

const refsOf = (folder) => git(folder, "for-each-ref");
const gitState = (folder) => [
  refsOf(folder),
  git(folder, "count-objects", "-v"),
  ...["config", "index", "HEAD"].map((name) => readFileSync(join(folder, ".git", name))),
];

test("a correction is pushed, pulled in a second clone, undone there, and comes back", async () => {
  const folder = makeRepository({ "app.txt": app() });
  const origin = addOrigin(folder);
  const home = await hooked(folder);
  const cache = await home.turn(`Add a cache to ${folder}/app.txt \x1b[2J`, {
    "app.txt": app({ 2: "cache" }),
  });
  await home.turn("Add a log", { "app.txt": app({ 2: "cache", 10: "log" }) });
  await home.remove(cache, "--verify", "true # home's own check");
  await home.json("plan", "apply", "--branch", "fixed");
  git(folder, "push", "origin", "fixed");

  const before = [refsOf(origin), gitState(folder)];
  const unasked = await home.agents("plan", "push");
  expect(unasked.status).toBe(2);
  expect(unasked.stderr).toContain("DEC-002  prompt    Add a cache to ./app.txt \\x1b[2J\n");
  expect(unasked.stderr).toContain("DEC-002  guidance  Take it out\n");
  expect(unasked.stderr).toContain("no commit there holds:\n  app.txt\n");
  expect(refsOf(origin)).toBe(before[0]);
  const { ref } = await home.json("plan", "push", "-y");
  expect(gitState(folder)).toEqual(before[1]);
  const sent = git(origin, "log", "-p", ref);
  for (const local of [folder, home.home, home.transcript, "own check"])
    expect(sent).not.toContain(local);

  const clone = cloneOf(origin);
  const agents = agentsIn(clone);
  const untouched = gitState(clone);
  const pulled = await agents("plan", "pull");
  expect([pulled.status, pulled.stderr]).toEqual([0, ""]);
  expect(pulled.stdout).toContain("yours are unchanged, and lack some of it");
  expect(pulled.stdout).not.toContain("\x1b");
  expect(gitState(clone)).toEqual(untouched);
  expect((await agents("plan", "pull")).stdout).toBe("origin has nothing new.\n");

  git(clone, "switch", "fixed");
  expect((await agents("plan", "status", "-f", "json")).json.applied).toBe(true);
  expect((await agents("plan", "undo")).stdout).toContain("Applied: 1 file changed.");
  expect(readFiles(clone)).toEqual({ "app.txt": app({ 2: "cache", 10: "log" }) });
  for (const args of [["plan", "push", "-y"], ["gc"], ["plan", "redo"], ["doctor"]])
    expect((await agents(...args)).status).toBe(0);

  const { plans } = await home.json("plan", "pull");
  expect(plans).toMatchObject([{ outcome: "updated", arrived: [{ kind: "undo" }] }]);
  await home.json("plan", "apply");
  expect(readFiles(folder)["app.txt"]).toBe(app({ 2: "cache", 10: "log" }));
});

test("sessions that were imported before a recording travel with it", async () => {
  const [folder, claude] = [makeRepository({ "app.txt": app() }), makeFolder()];
  const origin = addOrigin(folder);
  claudeSession(claude, folder).ask("Add a cache").edit("app.txt", "line 2\n", "cache\n").say();
  const home = await hooked(folder, { CLAUDE_CONFIG_DIR: claude });
  await home.turn("Add a log", { "app.txt": app({ 2: "cache", 10: "log" }) });
  await home.json("plan", "import", "--from", "claude");
  await home.remove((await home.decisions()).find(({ task }) => task === "Add a cache"));
  await home.json("plan", "apply", "--branch", "fixed");
  git(folder, "push", "origin", "fixed");
  const { ref } = await home.json("plan", "push", "-y");
  expect(git(origin, "log", "-p", ref)).not.toContain(claude);

  const mate = await teammate(origin, "--branch", "fixed");
  expect((await mate.plans.pull()).plans).toMatchObject([{ applied: true }]);
  await mate.plans.undo();
  expect(mate.files()).toEqual({ "app.txt": app({ 2: "cache", 10: "log" }) });
});

test("the question names each file with a version that no commit on the remote holds", async () => {
  const { home, origin } = await pushedWork();
  await home.turn("key", { "keys.txt": "secret\n", "docs.txt": "draft\n" });
  await home.turn("no key", { "keys.txt": null, "docs.txt": "docs\n", "shared.txt": "ours\n" });
  home.edit({ "local.txt": "committed here only\n" });
  chmodSync(join(home.folder, "local.txt"), 0o600);
  git(home.folder, "add", "local.txt");
  git(home.folder, "commit", "-m", "Not pushed");
  await home.turn("look");
  // The remote's main moves on, to a commit that this clone has not fetched.
  const mate = await teammate(origin);
  mate.edit({ "shared.txt": "ours\n" });
  git(mate.folder, "add", "--all");
  git(mate.folder, "commit", "-m", "The same file");
  git(mate.folder, "push");

  await expect(home.plans.push({ confirm: () => false })).rejects.toMatchObject({
    code: "declined",
  });
  expect(refsOf(origin)).not.toContain("regraft");
  const first = await home.plans.push();
  expect(first.uncommitted_files).toEqual(["app.txt", "docs.txt", "keys.txt", "local.txt"]);
  expect((await home.plans.push({ confirm: () => false })).outcome).toBe("unchanged");
  await home.turn("more", { "more.txt": "more\n" });
  expect(await home.plans.push()).toMatchObject({
    outcome: "updated",
    ref: first.ref,
    prompts: [{ kind: "prompt", text: "more" }],
    uncommitted_files: ["more.txt"],
  });
  await mate.plans.pull();
  await mate.plans.apply();
  expect(statSync(join(mate.folder, "local.txt")).mode & 0o777).toBe(0o600);
});

test("a clone gets only the correction unasked, and nothing if it lacks the work", async () => {
  const { home, origin } = await pushedWork();
  await home.remove("cache");
  home.publish();
  await home.turn("notes", { "notes.txt": "never committed\n" });
  await home.plans.push();

  const lacking = await teammate(origin, "--branch", "before", "--depth", "1");
  await lacking.plans.pull();
  expect(await lacking.plans.undo()).toMatchObject({ applied: false });
  await lacking.remove("log");
  expect(git(lacking.folder, "status", "--porcelain")).toBe("");

  const mate = await teammate(origin);
  mate.edit({ "app.txt": app({ 10: "log", 18: "mine" }), "mine.txt": "mine\n" });
  await mate.plans.pull();
  const { lines } = await mate.plans.blame("app.txt");
  expect([lines[9].decision_id, lines[17].origin]).toEqual(["DEC-003", "user"]);
  await mate.plans.undo();
  await mate.remove("docs");
  expect(mate.files()).toEqual({
    "app.txt": app({ 2: "cache", 10: "log", 18: "mine" }),
    "cache.txt": "cache\n",
    "mine.txt": "mine\n",
  });

  // Neither what that clone lacks nor what it has besides has become a part of the plan.
  await mate.plans.push();
  expect((await home.plans.push()).outcome).toBe("behind");
  await home.plans.pull();
  expect((await home.plans.apply()).files).toEqual(["app.txt", "cache.txt", "docs.txt"]);
});

test("IDs that clash are renumbered, and stay the same over round trips", async () => {
  const { home, origin } = await pushedWork();
  await home.correct("cache", "Drop it, as DEC-003 needs none", { mode: "rollback" });
  home.publish();
  await home.plans.push();
  const mate = await teammate(origin);
  const tell = (type, more) =>
    mate.project.turns.capture({ agent: "codex", conversation: "own", type, ...more });
  const turn = async (prompt) => {
    await tell("turn_started", { prompt });
    mate.edit({ "own.txt": prompt });
    await tell("turn_ended", { reply: "Done." });
  };
  await turn("own");
  const own = (await mate.plans.status()).plan_id;
  const ownBefore = await readPlan(mate, own);

  const [{ renumbered }] = (await mate.plans.pull()).plans;
  expect(renumbered).toContainEqual({ original_id: "DEC-002", decision_id: "DEC-004" });
  expect(await mate.plans.explain("DEC-005")).toMatchObject({
    task: "log",
    original_id: "DEC-003",
  });
  expect(await mate.project.corrections.list()).toMatchObject([
    {
      target_decision_id: "DEC-004",
      guidance: "Drop it, as DEC-005 needs none",
      attempts: [{ original_decision_id: "DEC-004", details: { reverted_decisions: ["DEC-004"] } }],
    },
  ]);
  await mate.remove("docs");
  await mate.plans.push();
  expect(await readPlan(mate, own)).toEqual(ownBefore);

  const ids = [await idsByTask(home.project), await idsByTask(mate.project)];
  await home.plans.pull();
  expect(await idsByTask(home.project)).toMatchObject({ log: ids[0].log, cache: ids[0].cache });
  expect(await home.project.corrections.list()).toMatchObject([
    { guidance: "Drop it, as DEC-003 needs none" },
    { target_decision_id: ids[0].docs },
  ]);
  await home.plans.undo();
  await home.plans.push();
  expect((await mate.plans.pull()).plans).toMatchObject([{ outcome: "updated", renumbered: [] }]);
  expect((await idsByTask(mate.project)).log).toBe(ids[1].log);

  // Recording goes on in the clone's own plan, which is then the default again.
  await turn("again");
  expect((await mate.plans.status()).plan_id).toBe(own);
});

test("where both sides have gone on, each gets the other's version beside its own", async () => {
  const { home, origin } = await pushedWork();
  const { ref } = await home.plans.push();
  const mate = await teammate(origin);
  await mate.plans.pull();
  await mate.remove("cache");
  await mate.plans.push();
  await home.turn("more", { "app.txt": app({ 2: "cache", 10: "log", 18: "more" }) });

  const [theirs, mine] = [git(origin, "rev-parse", ref), await readPlan(home, home.plan_id)];
  expect((await home.plans.push()).outcome).toBe("diverged");
  expect(git(origin, "rev-parse", ref)).toBe(theirs);
  const { stdout } = await agentsIn(home.folder)("plan", "pull");
  expect(stdout).toMatch(/^Diverged: .*Yours .*more.*Theirs .*Without cache/s);
  expect(await readPlan(home, undefined)).toEqual(mine);

  const [, other] = /agents plan apply (\w+)/.exec(stdout);
  await home.plans.apply(other);
  expect(home.files()).toEqual({ "app.txt": app({ 10: "log", 18: "more" }), "docs.txt": "docs\n" });

  // From here on each version follows its own side.
  await mate.remove("docs");
  expect((await mate.plans.push()).ref).toBe(ref);
  expect((await home.plans.pull()).plans).toMatchObject([{ plan_id: other, outcome: "updated" }]);
  expect((await mate.plans.pull()).plans).toMatchObject([
    { outcome: "diverged", diverged_from: home.plan_id },
  ]);
  expect((await mate.plans.status()).plan_id).toBe(home.plan_id);
  await home.plans.archive(home.plan_id);
  await home.plans.delete(home.plan_id);
  await home.project.gc();
  expect((await home.plans.undo(other)).revision).toBeGreaterThan(mine.plan.revision);
});

test("a push that another overtakes is refused, and overwrites nothing", async () => {
  const { home, origin } = await pushedWork();
  const { ref } = await home.plans.push();
  const mate = await teammate(origin);
  await mate.plans.pull();
  await mate.remove("cache");
  await home.remove("docs");
  await expect(home.plans.push({ confirm: () => mate.plans.push() })).rejects.toMatchObject({
    hint: expect.stringContaining("Run the command again"),
  });
  expect((await home.plans.push()).outcome).toBe("diverged");
  expect(git(origin, "show", `${ref}:plan.json`)).toContain("Without cache");

  // With their version applied, the folder has both corrections.
  const [{ plan_id }] = (await home.plans.pull()).plans;
  expect((await home.plans.apply(plan_id)).files).toContain("cache.txt");
  expect(home.files()).toEqual({ "app.txt": app({ 10: "log" }) });
});

test("a failed correction of one side is kept when the other goes on", async () => {
  const { home, origin } = await pushedWork();
  await home.plans.push();
  const mate = await teammate(origin);
  await mate.plans.pull();
  const actor = scriptedActor({ docs: () => Promise.reject(new Error("No")) });
  await mate.project.corrections.correct(
    { target_decision_id: "DEC-004", guidance: "Longer" },
    { actor },
  );
  await mate.plans.push();
  await home.remove("cache");
  expect((await home.plans.push()).outcome).toBe("updated");
  for (const { plans, project } of [home, mate]) {
    expect((await plans.pull()).plans).toMatchObject([{ outcome: "updated" }]);
    expect((await project.corrections.list()).map((it) => it.status)).toEqual([
      "failed",
      "applied",
    ]);
  }
});

test("an agent corrects a pulled plan in its chat, and other edits stay out of it", async () => {
  const { home, origin } = await pushedWork();
  await home.plans.push();
  const { plans, project, edit } = await teammate(origin);
  await plans.pull();
  edit({ "mine.txt": "mine\n" });
  const input = { target_decision_id: "DEC-004", guidance: "A manual" };
  await expect(project.corrections.correct({ ...input, use: "edits" })).rejects.toThrow(
    "came from elsewhere",
  );
  await expect(plans.record({ task: "Mine" })).rejects.toThrow("came from elsewhere");
  await project.corrections.start(input);
  edit({ "docs.txt": "manual\n" });
  const { correction_id } = await project.corrections.finish("A manual", {});
  expect((await plans.diff(undefined, { correction: correction_id })).files).toMatchObject([
    { path: "docs.txt" },
  ]);
});

test("git reaches the remote as the user has set it up, and its failure is passed on", async () => {
  const { home, origin } = await pushedWork();
  const ssh = join(makeFolder(), "ssh");
  writeFileSync(ssh, '#!/bin/sh\nexec sh -c "$2"\n', { mode: 0o755 });
  git(home.folder, "remote", "add", "team", `team.invalid:${origin}`);
  git(home.folder, "config", "--add", "remote.team.fetch", "+refs/regraft/*:refs/plans/*");
  git(home.folder, "config", "push.followTags", "true");
  git(home.folder, "tag", "-a", "-m", "Private", "private");
  const agents = agentsIn(home.folder, { GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: "simple" });
  expect((await agents("plan", "push", "team", "-y")).status).toBe(0);
  expect(refsOf(origin)).not.toContain("private");
  git(home.folder, "fsck", "--strict");

  git(origin, "config", "uploadpack.allowFilter", "true");
  const partial = await teammate(origin, "--filter=blob:none");
  expect((await partial.plans.pull()).plans).toMatchObject([{ applied: true }]);

  await home.turn("more", { "more.txt": "more\n" });
  writeFiles(origin, { "hooks/pre-receive": "#!/bin/sh\necho Branches only\nexit 1\n" });
  chmodSync(join(origin, "hooks/pre-receive"), 0o755);
  await expect(home.plans.push()).rejects.toThrow(/could not push to origin.*Branches only/s);
  await expect(home.plans.pull({ remote: "nowhere" })).rejects.toMatchObject({
    code: "remote_failed",
  });
  await expect(home.plans.pull({ remote: "--upload-pack=true" })).rejects.toThrow("not a remote");
});

test("a pull says when the plan that arrives takes the place of the user's own", async () => {
  const { home, origin } = await pushedWork();
  await home.plans.push();
  const agents = agentsIn(cloneOf(origin));
  const { plan_id } = (await agents("plan", "new", "Mine", "-f", "json")).json;
  await agents("plan", "record", "--task", "Something of mine");
  expect((await agents("plan", "pull")).stderr).toMatch(
    new RegExp(`Commands now act on the plan that arrived.*${plan_id}`, "s"),
  );
  expect((await agents("plan", "pull")).stderr).toBe("");
});

test("lines, commits and words lead to their plan, whichever is the default", async () => {
  const { home, origin } = await pushedWork();
  await home.turn("pin", { "pin.txt": "pin\n" });
  home.publish();
  await home.plans.push();
  const mate = await teammate(origin);
  const { plan_id } = await mate.plans.new("Mine");
  const record = async (task, files) => {
    mate.edit(files);
    await mate.plans.record({ task });
  };
  const taskOf = async (name) => (await mate.plans.explain(name)).task;
  await record("mine", { "mine.txt": "mine\n" });
  await mate.plans.pull();
  expect(await taskOf("mine.txt:1")).toBe("mine");

  await record("top", { "app.txt": `top\n${mate.files()["app.txt"]}` });
  expect((await mate.plans.status()).plan_id).toBe(plan_id);
  const tasks = [await taskOf("app.txt:1"), await taskOf("app.txt:3"), await taskOf("HEAD")];
  expect(tasks).toEqual(["top", "cache", "pin"]);
  expect((await mate.plans.blame("docs.txt")).decisions).toMatchObject([{ task: "docs" }]);
  expect((await mate.plans.blame("docs.txt", { plan_id })).decisions).toEqual([]);
  await expect(taskOf("app.txt:2")).rejects.toThrow("was there when the plan started");
  const { stdout } = await agentsIn(mate.folder)("plan", "search", "docs");
  expect(stdout).toContain(`agents plan search docs ${home.plan_id}`);
});
