import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { todoProject } from "../support/cli.js";
import { makeRepository } from "../support/folder.js";
import { planned } from "../support/planned.js";
import { test as browserTest, visit } from "./browser.js";
import { eventually, frameworkJob, serving } from "./serving.js";

const FILES = ["/", "/main.js", "/main.css", "/icon.svg"];

/** Another site, on a port of its own. `asked` lists the paths that it was asked for. */
async function otherSite() {
  const asked = [];
  const site = createServer(({ url }, response) => {
    asked.push(url);
    response.setHeader("Content-Type", "text/html").end("<title>Other</title>");
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => site.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${site.address().port}`, asked };
}

test.runIf(process.platform === "linux")("it listens on 127.0.0.1 and nowhere else", async () => {
  const { url } = await serving(makeRepository());
  const port = Number(url.port).toString(16).toUpperCase().padStart(4, "0");
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].filter(existsSync);
  const listening = tables
    .flatMap((table) => readFileSync(table, "utf8").trim().split("\n"))
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local, , state]) => state === "0A" && local.endsWith(`:${port}`));
  expect(listening.map(([, local]) => local)).toEqual([`0100007F:${port}`]);
});

test("every route needs the token of this very start", async () => {
  const { folder, plan_id } = await todoProject();
  const [{ ask, token, job }, other] = await Promise.all([serving(folder), serving(folder)]);
  expect(token).toMatch(/^[\w-]{32}$/);
  const reads = ["", "/corrections", "/diff"].map((tail) => `/api/plans/${plan_id}${tail}`);
  reads.push("/api/overview", "/api/in-folder", "/api/decisions/DEC-002", "/api/job");
  const writes = ["/api/job", "/api/job/stop", "/api/job/dismiss", `/api/plans/${plan_id}/preview`];

  for (const wrong of [null, "", token.slice(0, -1), other.token]) {
    const headers = wrong === null ? {} : { authorization: `Bearer ${wrong}` };
    const query = wrong === null ? "" : `?token=${wrong}`;
    const answers = await Promise.all([
      ...[...FILES, ...reads].map((path) => ask(path + query, { headers })),
      ...writes.map((path) => ask(path + query, { headers, body: frameworkJob(plan_id) })),
    ]);
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([401]));
    expect(JSON.stringify(answers)).not.toContain(token);
  }
  // A link or a form can carry a query, but not a header.
  expect((await ask(`/api/overview?token=${token}`, { headers: {} })).status).toBe(401);
  expect(await job()).toBeNull();

  for (const path of [...FILES.map((file) => `${file}?token=${token}`), ...reads]) {
    expect((await ask(path)).status, path).toBe(200);
  }
});

test("another Host or Origin is refused, even with the token", async () => {
  const { folder, plan_id } = await todoProject();
  const { ask, token, url, job } = await serving(folder);
  const statuses = async (more, body) => {
    const headers = { authorization: `Bearer ${token}`, ...more };
    const answers = [ask(`/?token=${token}`, { headers }), ask("/api/job", { headers, body })];
    return (await Promise.all(answers)).map(({ status }) => status);
  };
  const elsewhere = `site.example:${url.port}`;
  for (const headers of [
    { host: elsewhere },
    { host: elsewhere, origin: `http://${elsewhere}` },
    { host: `localhost.${elsewhere}` },
    { host: "127.0.0.1:1" },
    { origin: `http://${elsewhere}` },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ]) {
    expect(await statuses(headers, frameworkJob(plan_id)), JSON.stringify(headers)).toEqual([
      403, 403,
    ]);
  }
  expect(await job()).toBeNull();
  for (const host of [url.host, `localhost:${url.port}`]) {
    expect(await statuses({ host, origin: `http://${host}` })).toEqual([200, 200]);
  }
});

test("a body must state its length, which is at most 1 MiB", async () => {
  const { folder, plan_id } = await todoProject();
  const { ask, token } = await serving(folder);
  const input = JSON.stringify(frameworkJob(plan_id).input);
  const send = (size, more) =>
    ask(`/api/plans/${plan_id}/preview`, {
      // So that a refusal does not close the connection while the body is being sent.
      headers: { authorization: `Bearer ${token}`, connection: "keep-alive", ...more },
      body: input.padEnd(size),
    });
  expect((await send(2 ** 20)).status).toBe(200);
  expect(await send(2 ** 20 + 1)).toMatchObject({
    status: 413,
    body: { error: { message: "The request is larger than 1 MiB." } },
  });
  expect((await send(0, { "transfer-encoding": "chunked" })).status).toBe(411);
});

test("no request can name an actor, a command or a file of the server's", async () => {
  const { folder, plan_id } = await todoProject();
  const { ask, token, job } = await serving(folder);
  const plain = frameworkJob(plan_id);
  for (const more of [{ actor: "command:true" }, { verify: "true" }, { setup: "true" }]) {
    for (const body of [
      { ...plain, ...more },
      { ...plain, input: { ...plain.input, ...more } },
    ]) {
      const { status, body: answer } = await ask("/api/job", { body });
      expect(status).toBe(400);
      expect(answer.error.message).toContain(`Unrecognized key: "${Object.keys(more)}"`);
    }
  }
  expect(await job()).toBeNull();
  expect((await ask(`/..%2Fagents.js?token=${token}`)).status).toBe(404);
});

test("each answer has a strict policy, and is neither cached nor named as a referrer", async () => {
  const { ask, token } = await serving(makeRepository());
  for (const path of [`/?token=${token}`, "/", "/api/overview", "/api/plans/none"]) {
    const { headers } = await ask(path);
    expect(headers["content-security-policy"].split("; ")).toEqual([
      "default-src 'none'",
      ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
      ...["base-uri", "form-action", "frame-ancestors"].map((kind) => `${kind} 'none'`),
      "require-trusted-types-for 'script'",
    ]);
    expect(headers).toMatchObject({
      "cache-control": "no-store",
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
    });
    expect(headers).not.toHaveProperty("access-control-allow-origin");
  }
});

browserTest("the browser holds the page to that policy", async () => {
  const site = await otherSite();
  const { page, faults } = await visit(makeRepository());
  const outcomes = await page.evaluate((origin) => {
    const attempts = [
      async () => fetch(origin, { mode: "no-cors" }),
      async () => Object.assign(new Image(), { src: origin }).decode(),
      async () => Object.assign(document.body, { innerHTML: "<b>markup</b>" }),
      async () => Object.assign(document.createElement("script"), { text: "1" }),
    ];
    return Promise.all(
      attempts.map((attempt) =>
        attempt().then(
          () => "done",
          () => "refused",
        ),
      ),
    );
  }, site.origin);
  expect(outcomes).toEqual(["refused", "refused", "refused", "refused"]);
  expect(site.asked).toEqual([]);
  await page.close();
  expect(faults.splice(0).join()).toContain("Content Security Policy");
});

browserTest("text from a plan is shown as text, wherever it appears", async () => {
  const markup = (name) => `<img src=x onerror=alert(1)><u>${name}</u>`;
  const file = "<u>file.html";
  const { folder, correct } = await planned({
    goal: { subtasks: [{ task: markup("task") }] },
    [markup("task")]: ({ told }) => {
      if (told) throw new Error(markup("cause"));
      return {
        choice: markup("choice"),
        rationale: `${markup("rationale")} \u202eevil`,
        alternatives: [markup("alternative")],
        write: { [file]: `${markup("line")}\n` },
      };
    },
  });
  await correct(markup("task"), markup("guidance"));
  const { page, row, region, shows } = await visit(folder);
  await row("DEC-002").click();
  await region("History").getByRole("button").click();

  const body = page.locator("body");
  for (const name of ["task", "choice", "rationale", "alternative", "line", "guidance", "cause"]) {
    await shows(body, markup(name));
  }
  await shows(body, file);
  await shows(body, "\\u202eevil");
  await page.getByRole("searchbox").fill("<u>task");
  await eventually(() => row("DEC-002").locator("mark").allTextContents()).toEqual(["u>task"]);
  expect(await page.locator("img, u").count()).toBe(0);
});
