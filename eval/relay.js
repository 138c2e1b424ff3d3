// An OpenAI-compatible server whose replies come from `eval/answer.js`: see docs/eval.md.
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Command } from "commander";
import { parseRequest, Refusal } from "./relay/chat.js";
import { Conversations } from "./relay/conversations.js";

const { port, logs } = new Command("node eval/relay.js")
  .description("Keeps each request for a model until someone answers it.")
  .requiredOption("--port <port>", "where to listen on 127.0.0.1, or 0 for any free port", Number)
  .requiredOption("--logs <folder>", "where to keep a log of each conversation")
  .parse()
  .opts();

mkdirSync(logs, { recursive: true });
const conversations = new Conversations(logs);

async function serve(request, response, signal) {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  const [name, model] = [searchParams.get("name"), searchParams.get("model")];
  const body = await text(request);
  // A web page could otherwise reply with a command, which the caller would run.
  if (request.headers.origin) throw new Refusal("The relay takes no request from a browser.");
  switch (`${request.method} ${pathname}`) {
    case "POST /v1/chat/completions":
      return conversations.park(parseRequest(body), response);
    case "POST /open":
      return response.end(await conversations.open(name ?? "", model, signal));
    case "POST /reply":
      return response.end(await conversations.reply(name ?? "", body, signal));
    case "POST /end":
      conversations.end(model);
      return response.end();
    case "POST /waiting":
      return response.end(`${JSON.stringify(conversations.waiting())}\n`);
    default:
      throw new Refusal(`The relay has no ${request.method} ${pathname}.`);
  }
}

const server = createServer((request, response) => {
  const hungUp = new AbortController();
  response.setHeader("connection", "close").once("close", () => hungUp.abort());
  serve(request, response, hungUp.signal).catch((error) => {
    if (hungUp.signal.aborted) return;
    if (!(error instanceof Refusal)) console.error(error);
    response.writeHead(error instanceof Refusal ? 400 : 500).end(`${error.message}\n`);
  });
});
server.on("error", (error) => {
  console.error(`The relay cannot listen: ${error.message}. Pass another --port.`);
  process.exitCode = 1;
});
server.listen(port, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
