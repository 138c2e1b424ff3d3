// The built-in tool loop, on a model server that answers at once and keeps what it is sent.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { atMost, count, median } from "../support/figures.js";
import { installPeers } from "../support/peers.js";
import { AGENTS, ENV } from "../support/process.js";
import { repositoryOf } from "../support/repositories.js";

/** The calls of a model that splits a goal into `areas` of `parts` each, and writes a file for each part. */
function callsFor(task, { areas, parts }) {
  const split = (length, name) => Array.from({ length }, (_, at) => ({ task: name(at) }));
  const answer = (more) => [
    "answer",
    {
      choice: `A plain module, for "${task.slice(0, 30)}"`,
      rationale: "It follows the layout that the project has, and needs no new dependency.",
      ...more,
    },
  ];
  if (task.startsWith("Build"))
    return [answer({ subtasks: split(areas, (at) => `Design area ${at} of the service`) })];
  const [area, part] = task.match(/\d+/g);
  if (part === undefined)
    return [
      answer({ subtasks: split(parts, (at) => `In area ${area}, write and test part ${at}`) }),
    ];
  return [
    ["write_file", { path: `src/area${area}/part${part}.txt`, content: `${task}\n` }],
    answer(),
  ];
}

async function promptsOf(shape) {
  const prompts = [];
  let shared;
  const server = createServer(async (request, response) => {
    const { tools, messages } = await json(request);
    const texts = messages.flatMap(({ content }) =>
      Array.isArray(content) ? content.map(({ text }) => text) : content,
    );
    const prompt = [JSON.stringify(tools), ...texts].join("");
    prompts.push(prompt);
    shared = JSON.stringify(tools) + texts[0];
    const tool_calls = callsFor(/<task id=.*?>\n(.*)\n<\/task>/.exec(prompt)[1], shape).map(
      ([name, input], index) => ({
        ...{ index, id: `call${index}`, type: "function" },
        function: { name, arguments: JSON.stringify(input) },
      }),
    );
    const choices = [{ index: 0, delta: { tool_calls }, finish_reason: "tool_calls" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const env = { ...ENV, REGRAFT_BASE_URL: `http://127.0.0.1:${server.address().port}/v1` };
  const args = [
    AGENTS,
    "plan",
    "run",
    "Build a service",
    "--actor",
    "openai-compatible:bench",
    "--shell",
    "free",
  ];
  await promisify(execFile)(process.execPath, args, {
    cwd: repositoryOf([{ README: "" }]),
    env,
  }).finally(() => server.close());
  return { prompts, shared };
}

function sharedStart([first, ...others]) {
  let length = 0;
  while (length < first.length && others.every((other) => other[length] === first[length]))
    length++;
  return first.slice(0, length);
}

export async function* measure() {
  installPeers();
  const { countTokens } = await import("../peers/tokens.js");
  const { prompts: small, shared } = await promptsOf({ areas: 3, parts: 12 });
  const { prompts: large } = await promptsOf({ areas: 27, parts: 36 });
  if (small.length !== 40 || large.length !== 1000)
    throw new Error("A step took more than one request.");
  const [few, many] = [small, large].map((prompts) =>
    median(prompts.slice(-5).map((prompt) => countTokens(prompt))),
  );
  const stable = countTokens(sharedStart(large));
  yield {
    what: "Tokens of the tools and system text, which every call pays for",
    ours: count(countTokens(shared)),
    goal: "≤ 1,100",
    met: countTokens(shared) <= 1100,
  };
  yield {
    what: "Prompt tokens of a step among 1,000 decisions",
    ours: count(many),
    beside: `among 40: ${count(few)}`,
    ...atMost(2, many / few),
  };
  yield {
    what: "… of which all 1,000 steps share a prefix of",
    ours: count(stable),
    goal: "≥ 1,024",
    met: stable >= 1024,
  };
}
