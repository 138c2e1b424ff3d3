// A `command:` actor that appends each request to the file REQUESTS, and fails if FAIL is set.
// It picks a word, builds a greeting on it, and reads it for a sign, which is then up for review.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";

const request = await json(process.stdin);
appendFileSync(process.env.REQUESTS, `${JSON.stringify(request)}\n`);
if (process.env.FAIL) process.exit(1);

function answer({ kind, task, ancestors, guidance, dependencies }) {
  if (kind === "review") return { verdict: "redo", reason: "The word has changed." };
  if (kind === "repair") {
    writeFileSync("repaired", "");
    return { choice: "Add the missing file" };
  }
  if (ancestors.length === 0) {
    const later = ["greeting", "sign"].map((task) => ({ task, after: ["word"] }));
    return { choice: "Three files", subtasks: [{ key: "word", task: "word" }, ...later] };
  }
  const choice =
    task === "word" ? (guidance.at(-1)?.text ?? "Hello") : readFileSync("word", "utf8");
  writeFileSync(task, choice);
  if (task === "sign") return { choice, reads: ["word"] };
  return { choice, depends_on: dependencies.map(({ decision_id }) => decision_id) };
}

const usage = { input_tokens: 100, output_tokens: 10 };
process.stdout.write(JSON.stringify({ ...answer(request), usage }));
