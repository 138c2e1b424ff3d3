import { createHash, generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { masked, withoutKeys } from "../../src/domain/secrets.js";
import { makeRepository, writeFiles } from "../support/folder.js";
import { open, scriptedActor } from "../support/project.js";

const [BEGIN, END] = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----`);

/** A block that is shaped like a key, and is the same in every run. */
function block(seed, bytes = 400 + seed) {
  const body = createHash("shake256", { outputLength: bytes })
    .update(String(seed))
    .digest("base64");
  return [BEGIN, ...`MIIE${body}`.match(/.{1,64}/g), END].join("\n");
}

test.each([
  `Reject uploads that start with ${BEGIN} and log a warning.`,
  `Parse all between ${BEGIN} and ${END}, in src/components/settings/upload/KeyUploadForm.tsx.`,
  `${BEGIN}\nOpenSSL writes that line. See commit 3f786850e387550fdab836ed7e6dc881de23001b.`,
  `${BEGIN} 之后的内容都要保留`,
])("case 62: a mention of a key is left as it is (%#)", (text) => {
  expect([withoutKeys(text), masked(text)]).toEqual([text, text]);
});

test("case 62: a value is masked up to the words that follow it without a space", () => {
  expect(masked("用 MY_TOKEN=abcd1234，然后运行测试")).toBe("用 MY_TOKEN=[masked]，然后运行测试");
});

test("case 62: real keys are masked whole", () => {
  expect(masked(`${BEGIN}\nplain\nwords\n${END} stays`)).toBe("[masked] stays");
  for (const [kind, options, encoding] of [
    ["ed25519", {}, { type: "pkcs8" }],
    ["ec", { namedCurve: "P-256" }, { type: "sec1" }],
    ["rsa", { modulusLength: 1024 }, { type: "pkcs1", cipher: "aes-128-cbc", passphrase: "word" }],
  ]) {
    const key = generateKeyPairSync(kind, options).privateKey.export({
      format: "pem",
      ...encoding,
    });
    expect(masked(`Use ${key}Then deploy.`)).toBe("Use [masked]\nThen deploy.");
  }
});

test.each([
  ["as it is", "\n"],
  ["on one line", " "],
  ["in JSON", "\\n"],
  ["with CRLF and an indent", "\r\n    "],
  ["in source code", '\\n" +\n  "'],
  ["with line numbers", "\n  12\t"],
  ["in a log", "\napp | "],
])("case 62: a key %s is masked, whole or cut short, and the text goes on", (_, between) => {
  for (let seed = 0; seed < 200; seed++) {
    const whole = block(seed);
    const isLog = between.includes("|");
    // In a log, less than 40 characters of a line cannot be told from a word.
    const cut = whole.slice(
      0,
      BEGIN.length + (isLog ? 41 + (seed % 24) + 65 * (seed % 3) : 5 + seed),
    );
    for (const key of [whole, cut]) {
      const text = masked(`Use ${key.replaceAll("\n", between)}\nThen deploy to eu1.`);
      expect(text).toMatch(/^Use .*\[masked\].*\nThen deploy to eu1\.$/s);
      // A last scrap that reads as a word is left, since it may be one.
      const lines = key
        .split("\n")
        .filter((line) => !line.startsWith("-") && !/^(.{0,6}|[A-Z]?[a-z/]+)$/.test(line));
      expect(lines.filter((line) => text.includes(line))).toEqual([]);
    }
  }
});

test("case 62: the rest of a goal, guidance, prompt and reply is kept", async () => {
  const project = await open(makeRepository());
  const actor = scriptedActor({});
  const text = `Reject ${BEGIN} in uploads, such as ${block(1).slice(0, 150)} and log it.`;
  const kept = `Reject ${BEGIN} in uploads, such as [masked] and log it.`;
  const { warnings } = await project.plans.run(text, { actor });
  const result = await project.corrections.correct(
    { target_decision_id: "DEC-001", guidance: text },
    { actor },
  );
  expect(actor.requests.at(-1)).toMatchObject({ task: kept, guidance: [{ text: kept }] });
  expect(warnings).toContainEqual(expect.stringContaining("key in the goal is masked"));
  expect(result.warnings).toContainEqual(expect.stringContaining("key in the guidance is masked"));

  const chat = await open(makeRepository());
  const who = { agent: "claude", conversation: "one" };
  await chat.turns.capture({ ...who, type: "turn_started", prompt: text });
  writeFiles(chat.folder, { "a.txt": "a" });
  await chat.turns.capture({ ...who, type: "turn_ended", reply: text });
  const { task, choice, rationale } = (await chat.plans.tree()).decisions[1];
  expect([task, choice + rationale]).toEqual([
    kept,
    expect.stringContaining("[masked] and log it."),
  ]);
});
