// A full disk and a read-only store, as real mounts in a namespace of the command's own.
import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { inventory } from "../files/disk.js";
import { AGENTS } from "../support/cli.js";
import { checkRecovery, rehearsed } from "./checks.js";
import { newRound, WITH_FAULT } from "./round.js";

const UNSHARE = ["--map-root-user", "--mount", "sh", "-ec"];
const cannotMount =
  spawnSync("unshare", [...UNSHARE, "mount -t tmpfs none $TMPDIR"]).status !== 0 && !process.env.CI;

/** The mount ends with the command, so what it holds by then is copied out. */
const ON_SMALL_DISK = `
  mv disk before; mkdir disk; mount -t tmpfs -o size=8m none disk; cp -a before/. disk
  (cd disk/project; exec "$@") || status=$?
  rm disk/filler; cp -a disk after; umount -l disk; rmdir disk; mv after disk
  exit \${status:-0}`;

const WITH_READ_ONLY_STORE = `
  cd disk/project; mount --bind .git .git; mount -o remount,bind,ro .git
  exec "$@"`;

function mounted(script, round, args, env) {
  return spawnSync("unshare", [...UNSHARE, script, "sh", process.execPath, AGENTS, ...args], {
    cwd: round.home,
    env: { ...process.env, ...round.env, ...env },
    encoding: "utf8",
  });
}

const said = (stderr) => stderr.replace(/\s+/g, " ");
const POINTS = Number(process.env.VITEST_DISK_POINTS ?? 4);

describe.skipIf(cannotMount)("on real mounts", () => {
  test.each(["run", "correct", "record", "apply", "gc"])(
    "the disk fills up during %s",
    async (name) => {
      const scenario = await rehearsed(name);
      const statuses = [];
      for (let point = 0; point < POINTS; point++) {
        const round = newRound(scenario.template);
        const FAULT_AT = String(Math.floor((scenario.calls.length * point) / POINTS));
        const fault = { ...WITH_FAULT, FAULT: "fill", FAULT_AT };
        const { status, stderr } = mounted(ON_SMALL_DISK, round, scenario.args, fault);
        const where = `Full before ${round.calls().at(-1)}: ${stderr}`;
        if (status !== 0) {
          expect(status, where).toBe(1);
          expect
            .soft(said(stderr), where)
            .toMatch(/error: .*(disk is full|no space left).* hint: .*space/i);
        }
        const isDone = await checkRecovery(scenario, round);
        if (status === 0) expect(isDone, where).toBe(true);
        statuses.push(status);
      }
      // Only gc can make room for itself.
      expect(statuses.filter((status) => status === 1).length).toBeGreaterThan(
        name === "gc" ? 0 : 1,
      );
    },
  );

  test("a read-only store can be searched", async () => {
    const round = newRound((await rehearsed("correct")).template);
    const { stdout, stderr } = mounted(WITH_READ_ONLY_STORE, round, ["plan", "search", "DEC-2"]);
    expect(stdout, stderr).toMatch(/^DEC-002 /);
  });

  test.each(["run", "correct", "record", "apply"])(
    "the store is read-only for %s",
    async (name) => {
      const scenario = await rehearsed(name);
      const round = newRound(scenario.template);
      const { status, stderr } = mounted(WITH_READ_ONLY_STORE, round, scenario.args);
      expect(status, stderr).toBe(1);
      expect(said(stderr)).toMatch(/error: .*read-only.* hint: .*writable/);
      expect(inventory(round.folder)).toEqual(scenario.before.files);
      expect(round.answers()).toEqual([]);
      await checkRecovery(scenario, round);
    },
  );
});
