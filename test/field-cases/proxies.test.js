// The built command behind a real proxy, with a model server that speaks HTTPS.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { expect, test } from "vitest";
import { actorFor, DONE, play } from "../actors/step.js";
import { agentsIn } from "../support/cli.js";
import { makeFolder, makeRepository } from "../support/folder.js";
import { chat, events, listen, serve } from "./strict-servers.js";

const LOGIN = "me:pass-word";

/** The root opens one subtask, which is the usual step. */
function plan(body) {
  if (!JSON.stringify(body).includes('<task id=\\"DEC-001\\"'))
    return chat()["/v1/chat/completions"](body);
  const input = JSON.stringify({ choice: "One part", subtasks: [{ task: "Write" }] });
  const tool_calls = [{ index: 0, id: "1", function: { name: "answer", arguments: input } }];
  return events([{ choices: [{ delta: { tool_calls }, finish_reason: "tool_calls" }] }]);
}

/** Runs a plan. `variables` is given the proxy's host and port. The proxy leads only to our server. */
async function runBehindProxy(variables) {
  const folder = makeFolder();
  const request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=models";
  const args = [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name)));
  const server = await serve({ "/v1/chat/completions": plan }, (handle) =>
    createSecureServer({ key, cert }, handle),
  );

  const tunnels = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa(LOGIN)}`)
      return socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    tunnels.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(server.port, "127.0.0.1"), socket, () => socket.destroy());
  });
  const host = `127.0.0.1:${server.port}`;
  const agents = agentsIn(makeRepository(), {
    REGRAFT_BASE_URL: `https://${host}/v1`,
    NODE_EXTRA_CA_CERTS: join(folder, "cert"),
    ...variables(`127.0.0.1:${await listen(proxy)}`),
  });
  const { status, stderr } = await agents(
    "plan",
    "run",
    "Go",
    "--actor",
    "openai-compatible:m",
    "--shell",
    "off",
  );
  return { status, stderr, host, tunnels: [...new Set(tunnels)], requests: server.requests };
}

test.each([
  ["HTTPS_PROXY", (proxy) => ({ HTTPS_PROXY: `http://${LOGIN}@${proxy}`, NO_PROXY: "other.test" })],
  ["https_proxy with no scheme", (proxy) => ({ https_proxy: `${LOGIN}@${proxy}` })],
])("a plan runs through %s", async (_, variables) => {
  const { status, stderr, tunnels, host, requests } = await runBehindProxy(variables);
  expect(status, stderr).toBe(0);
  expect([tunnels, requests.length]).toEqual([[host], 5]);
  expect(stderr).not.toMatch(/warning/i);
});

test("a server that NO_PROXY lists is reached directly", async () => {
  const { status, stderr, tunnels } = await runBehindProxy((proxy) => ({
    HTTPS_PROXY: `http://${LOGIN}@${proxy}`,
    NO_PROXY: "other.test, 127.0.0.1",
  }));
  expect([status, tunnels], stderr).toEqual([0, []]);
});

test("a proxy that refuses the login is named, and its password is not", async () => {
  const { stderr, requests } = await runBehindProxy((proxy) => ({
    HTTPS_PROXY: `http://me:wrong-word@${proxy}`,
  }));
  expect(stderr).toMatch(/407.*HTTPS_PROXY/s);
  expect(stderr).not.toContain("wrong-word");
  expect(requests).toEqual([]);
});

test("a plain HTTP server on this machine is reached directly", async () => {
  const proxy = await serve({});
  const env = { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url };
  const step = await play([DONE], { env });
  expect([step.error, proxy.requests]).toEqual([undefined, []]);
});

test("a proxy of another kind is refused before any step, and its value is not shown", async () => {
  const env = { OPENAI_API_KEY: "k", HTTPS_PROXY: "socks5://me:secret@127.0.0.1:1" };
  await expect(actorFor("openai:m", { env })).rejects.toMatchObject({
    code: "invalid_value",
    message: "HTTPS_PROXY is not the address of an HTTP proxy.",
  });
});
