// The relay's client, for whoever answers as the model. That reader sees only the requests.
import { text } from "node:stream/consumers";
import { Command } from "commander";
import { askRelay, RelayError } from "./relay/client.js";

const program = new Command("node eval/answer.js").requiredOption(
  "--port <port>",
  "the relay's port",
  Number,
);

async function print(path, query, body) {
  try {
    process.stdout.write(await askRelay(program.opts().port, path, query, body));
  } catch (error) {
    if (!(error instanceof RelayError)) throw error;
    program.error(error.message);
  }
}

program
  .command("open")
  .description("wait for a conversation, and print its request whole")
  .argument("<name>", "a new name for the conversation, or its name to see it again")
  .option("--model <name>", "take only a conversation that asks for this model")
  .action((name, options) => print("open", { name, ...options }));
program
  .command("reply")
  .description("send the JSON list of calls on stdin, and print what the next request adds")
  .argument("<name>", "the name that the conversation was opened with")
  .action(async (name) => print("reply", { name }, await text(process.stdin)));
program
  .command("waiting")
  .description("for whoever runs the eval: list the conversations that wait for a reply")
  .action(() => print("waiting"));
await program.parseAsync();
