import { present } from "../domain/errors.js";

/** A commit object. Its texts are bytes read as Latin-1, so that any encoding is written back exactly. */
export interface Commit {
  tree: string;
  parents: string[];
  /** "Name <address> seconds zone", as is `committer`. */
  author: string;
  committer: string;
  /** Of the message, where it is not UTF-8. */
  encoding?: string;
  message: string;
}

export function parseCommit(bytes: Buffer): Commit {
  const text = bytes.toString("latin1");
  const end = text.includes("\n\n") ? text.indexOf("\n\n") : text.length;
  const lines = text.slice(0, end).split("\n");
  const values = (name: string) =>
    lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  const required = (name: string) => present(values(name)[0], `the ${name} of a commit`);
  return {
    tree: required("tree"),
    parents: values("parent"),
    author: required("author"),
    committer: required("committer"),
    encoding: values("encoding")[0],
    message: text.slice(end + 2),
  };
}

export function formatCommit(commit: Commit): Buffer {
  const headers = [
    `tree ${commit.tree}`,
    ...commit.parents.map((parent) => `parent ${parent}`),
    `author ${commit.author}`,
    `committer ${commit.committer}`,
    ...(commit.encoding ? [`encoding ${commit.encoding}`] : []),
  ];
  return Buffer.from(`${headers.join("\n")}\n\n${commit.message}`, "latin1");
}

/** The message as text: its first paragraph on one line, and the rest. */
export function readMessage({ message, encoding }: Commit): { subject: string; body: string } {
  const text = decoderFor(encoding).decode(Buffer.from(message, "latin1"));
  const [first = "", ...rest] = text
    .replaceAll("\0", "")
    .trim()
    .split(/\r?\n[ \t\r]*\n/);
  return { subject: first.replace(/\s*\n\s*/g, " ").trim(), body: rest.join("\n\n").trim() };
}

/** Git too falls back to UTF-8 for an encoding that it does not know. */
function decoderFor(encoding = "utf-8") {
  try {
    return new TextDecoder(encoding);
  } catch (error) {
    if (error instanceof RangeError) return new TextDecoder();
    throw error;
  }
}
