import { present } from "../../domain/errors.js";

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

/** What a commit keeps when it is made again. */
export type Wording = Pick<Commit, "author" | "encoding" | "message">;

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
export function readMessage(commit: Wording): { subject: string; body: string } {
  const [first = "", ...rest] = textOf(commit, commit.message)
    .trim()
    .split(/\r?\n[ \t\r]*\n/);
  return { subject: first.replace(/\s*\n\s*/g, " ").trim(), body: rest.join("\n\n").trim() };
}

/** Text in the form of a commit's fields, as UTF-8. */
export function asBytes(text: string): string {
  return Buffer.from(text.replaceAll("\0", "")).toString("latin1");
}

/** The address of an author or a committer. */
export function addressOf(identity: string): string {
  return identity.slice(identity.indexOf("<"), identity.indexOf(">") + 1).toLowerCase();
}

const TRAILER = /^[\w-]+: .+$/;

/** The wording of one commit that holds these: all messages, the first's author, and the others' names. */
export function joinWordings(first: Wording, ...others: Wording[]): Wording {
  if (others.length === 0) return first;
  const texts: string[] = [];
  const trailers: string[] = [];
  // Git reads trailers only from the last paragraph.
  for (const it of [first, ...others]) {
    const paragraphs = textOf(it, it.message)
      .trim()
      .split(/\n\s*\n/);
    const last = paragraphs.length > 1 ? String(paragraphs.at(-1)).split(/\r?\n/) : [""];
    const hasTrailers = last.every((line) => TRAILER.test(line));
    texts.push(...(hasTrailers ? paragraphs.slice(0, -1) : paragraphs));
    if (hasTrailers) trailers.push(...last);
  }
  for (const it of others) {
    if (addressOf(it.author) === addressOf(first.author)) continue;
    trailers.push(`Co-authored-by: ${textOf(it, it.author).replace(/(?<=>).*$/, "")}`);
  }
  const message = [...texts, [...new Set(trailers)].join("\n")].filter(Boolean).join("\n\n");
  return { author: asBytes(textOf(first, first.author)), message: asBytes(`${message}\n`) };
}

function textOf({ encoding }: Wording, field: string): string {
  return decoderFor(encoding).decode(Buffer.from(field, "latin1")).replaceAll("\0", "");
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
