// `agents ui` as a real process, and requests to it.
import { once } from "node:events";
import { request } from "node:http";
import { json, text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { start } from "../support/cli.js";

/** Like `expect`, but asks again until the answer matches. */
export const eventually = (ask) => expect.poll(ask, { timeout: 30_000, interval: 50 });

/** Starts the server, which stops when the test ends. `stop` is Ctrl-C, and gives how it ended. */
export async function serving(folder, args = ["--no-open"], env = {}) {
  const { child, done } = start(folder, ["ui", "-f", "json", ...args], env);
  const stop = () => {
    child.kill("SIGINT");
    return done;
  };
  onTestFinished(stop);
  const ended = done.then(({ stderr }) => Promise.reject(new Error(`It ended early: ${stderr}`)));
  const [line] = await Promise.race([once(child.stdout, "data"), ended]);
  const url = new URL(JSON.parse(line).url);
  const token = url.searchParams.get("token");

  /** With the token, unless `headers` are given. Unlike `fetch`, it sends any header as it is. */
  async function ask(path, { body, headers = { authorization: `Bearer ${token}` } } = {}) {
    const method = body === undefined ? "GET" : "POST";
    const sent = request(url.origin + path, { method, headers, agent: false });
    sent.end(typeof body === "object" ? JSON.stringify(body) : body);
    const [response] = await once(sent, "response");
    const read = response.headers["content-type"].includes("json") ? json : text;
    return { status: response.statusCode, headers: response.headers, body: await read(response) };
  }
  const job = async () => (await ask("/api/job")).body;
  return { url, token, child, stop, ask, job };
}

/** The request that redoes the framework of a `todoProject`. */
export function frameworkJob(plan_id, more) {
  return {
    ...{ kind: "correct", plan_id, previewed: ["DEC-002", "DEC-004", "DEC-005"] },
    input: { target_decision_id: "DEC-002", mode: "revert", guidance: "Use Django" },
    ...more,
  };
}
