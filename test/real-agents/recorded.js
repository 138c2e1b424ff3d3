// A repository whose turns are recorded while a real agent works in it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { agentsIn } from "../support/cli.js";
import { makeRepository, readFiles } from "../support/folder.js";
import { userOf } from "./agents.js";
import { openChat } from "./chat.js";
import { startModel } from "./model.js";

export const LINES = "one\ntwo\nthree\nfour\nfive\n";
export const BASE = { "a.txt": LINES };

export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 500 });
export const untilFile = (...path) => until(() => expect(existsSync(join(...path))).toBe(true));
export const waitingFor = (file) => `until [ -e ${file} ]; do sleep 0.1; done`;

/** The model makes the calls of `turns(folder)[prompt]`. `joined` are the agents to connect. */
export async function connected(
  name,
  turns,
  { joined = [name], files, variables, chat = true } = {},
) {
  const folder = makeRepository({ ...BASE, ...files, ".gitignore": "*.flag\n" });
  const script = Object.entries({ ...turns(folder), "<task-notification>": [] });
  const heard = new Set();
  const model = await startModel((said) => {
    heard.add(said);
    return script.findLast(([it]) => said.includes(it))?.[1];
  });
  const env = { ...userOf(name, model.url), ...variables };
  const at = (place) => {
    const agents = async (...args) => {
      const run = await agentsIn(place, env)(...args, "-f", "json");
      expect(run.status, run.stderr).toBe(0);
      return run.json;
    };
    const recorded = async () =>
      (await agents("plan", "tree")).decisions.filter(({ kind }) => kind === "recorded");
    return {
      agents,
      recorded,
      turns: async () => (await recorded()).map(({ task, files }) => [task, ...files]),
      async remove(task) {
        const { decision_id } = (await recorded()).find((it) => it.task === task);
        await agents("plan", "correct", decision_id, "-m", "rollback", "-yg", "No");
        const files = Object.entries(readFiles(place));
        return Object.fromEntries(files.filter(([path]) => /^\w+\.txt$/.test(path)));
      },
    };
  };
  for (const agent of joined) await at(folder).agents("connect", agent);
  const say = chat ? await openChat(name, folder, env) : undefined;
  return { folder, env, heard, at, ...at(folder), say };
}
