// The commands, arguments and flags of a build, as its --help lists them.
import { run } from "./run.js";

/** Installed hooks and completion scripts call these, though no help lists them. */
const HIDDEN = ["hook", "complete"];

export async function commandSurface(root) {
  const offers = {};
  const requires = {};

  async function visit(words, hidden = []) {
    const command = ["agents", ...words].join(" ");
    const help = await run(root, [...words, "--help"]);
    const [, name, usage] = /^Usage: ([\w -]+?) (\[.*)/.exec(help);
    // An unknown command prints the help of its parent.
    if (name !== command) return;

    // Arguments are known by their position, since callers never spell their names.
    const args = usage.split(" ").filter((word) => !["[options]", "[command]"].includes(word));
    const position = (at) => `argument ${at + 1}${args[at].includes("...") ? "..." : ""}`;
    const entries = help.replace(/\n {4,}/g, " ").split("\n");
    offers[`command ${command}`] = [
      ...args.map((_, at) => position(at)),
      ...entries.flatMap(flags),
    ];
    requires[`command ${command}`] = args.flatMap((arg, at) =>
      arg[0] === "<" ? position(at) : [],
    );

    if (!usage.includes("[command]")) return;
    const listed = entries.flatMap((entry) => /^ {2}([a-z][\w-]*)/.exec(entry)?.[1] ?? []);
    for (const sub of [...listed, ...hidden]) if (sub !== "help") await visit([...words, sub]);
  }

  await visit([], HIDDEN);
  return { offers, requires };
}

/** `-m, --mode <mode> … (choices: "revert")` gives `--mode VALUE`, `-m for --mode` and `--mode=revert`. */
function flags(entry) {
  const [, short, long, value] = /^ {2}(?:(-\w), )?(--[\w-]+)( <)?/.exec(entry) ?? [];
  if (!long) return [];
  const choices = /choices: ((?:"[^"]*"(?:, )?)+)/.exec(entry)?.[1].match(/[\w-]+/g) ?? [];
  return [
    value ? `${long} VALUE` : long,
    ...(short ? [`${short} for ${long}`] : []),
    ...choices.map((choice) => `${long}=${choice}`),
  ];
}
