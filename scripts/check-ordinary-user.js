// Uses an installed `agents` as a user who is not root: the demo, recording through the hooks, a
// correction, `gc` and `doctor`. Started as root, it becomes "nobody" for each command.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  chownSync,
  copyFileSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

const NOBODY = 65534;
const isRoot = process.getuid() === 0;
const home = realpathSync(mkdtempSync(join(tmpdir(), "regraft-user-")));
const project = join(home, "project");
const PATH = [dirname(resolve(process.argv[2])), home, "/usr/local/bin", "/usr/bin", "/bin"].join(
  ":",
);

function shell(command, { cwd = project, input = "" } = {}) {
  console.log(`$ ${command}`);
  return execFileSync("/bin/sh", ["-ec", command], {
    ...{ cwd, input, encoding: "utf8", env: { HOME: home, PATH } },
    ...(isRoot && { uid: NOBODY, gid: NOBODY }),
  });
}

const agents = (words) => JSON.parse(shell(`agents ${words} -f json`));

function fire(hook_event_name, fields) {
  const { hooks } = JSON.parse(readFileSync(join(project, ".claude/settings.local.json"), "utf8"));
  const input = JSON.stringify({ session_id: "one", cwd: project, hook_event_name, ...fields });
  assert.equal(shell(hooks[hook_event_name][0].hooks[0].command, { input }), "");
}

try {
  if (isRoot) chownSync(home, NOBODY, NOBODY);
  // Root's own Node may lie in a home folder that nobody else can enter.
  copyFileSync(process.execPath, join(home, "node"));
  assert.notEqual(shell("id -u", { cwd: home }).trim(), "0");

  shell("agents demo demo", { cwd: home });
  const log = JSON.parse(shell("agents plan log -f json", { cwd: join(home, "demo") }));
  assert.match(JSON.stringify(log), /"kind":"correction"/);

  shell("git init -q project", { cwd: home });
  agents("connect claude");
  for (const name of ["first", "second"]) {
    fire("UserPromptSubmit", { prompt: `Write ${name}` });
    shell(`echo ${name} > ${name}.txt`);
    fire("Stop", { last_assistant_message: "It is written." });
  }
  const [, first, second] = agents("plan tree").decisions;
  assert.deepEqual([first.files, second.files], [["first.txt"], ["second.txt"]]);

  const actor = `command:echo better > second.txt; echo '{"choice": "Better"}'`;
  shell(`agents plan correct --yes -g Better --actor "$(cat)" ${second.decision_id}`, {
    input: actor,
  });
  assert.equal(readFileSync(join(project, "second.txt"), "utf8"), "better\n");
  agents(`plan correct --yes -m rollback -g Unneeded ${first.decision_id}`);
  assert.equal(existsSync(join(project, "first.txt")), false);

  assert.deepEqual(agents("plan status").capture.failures, []);
  agents("gc");
  assert.equal(agents("doctor").ok, true);
} finally {
  rmSync(home, { recursive: true, force: true });
}
