// Finds the text of private keys. People paste a key whole, cut short, quoted or from a log, and
// they also just mention its first line. So only what looks like a key's own text is taken:
//
//     Reject -----BEGIN PRIVATE KEY----- in uploads.     nothing
//     -----BEGIN PRIVATE KEY----- MIIEvQIBAD is bad.     all up to "is"
//     app | -----BEGIN PRIVATE KEY-----                  nothing
//     app | MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSj     all after the bar

const edge = (word: string) => `-----${word} [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----`;
/** The fields that come before an encrypted key. */
const FIELDS = String.raw`(?:(?:\s|\\[rn]){1,80}(?:Proc-Type|DEK-Info): [\w,-]+){0,2}`;
const TOKEN = new RegExp(
  String.raw`(?<begin>${edge("BEGIN")}${FIELDS})|(?<end>${edge("END")})|(?<skip>\\[nrt])|[A-Za-z0-9+/=]+`,
  "g",
);
/** A whole block with one word on each line is a key, whatever the words look like. */
const BLOCK = new RegExp(
  String.raw`${edge("BEGIN")}(?:\r?\n *[A-Za-z0-9+/=]+){1,400}\r?\n *${edge("END")}`,
  "g",
);
const BEFORE_END = new RegExp(String.raw`^["',; +]*(?:\r?\n|\\r|\\n)[^\n]{0,80}?${edge("END")}`);

/** What may stand between two lines of a key, such as a quote, an escaped newline or a line number. */
const GAP = /^(?:\\[nrt]|\P{L}){0,80}$/u;
/** How the base64 of DER and of OpenSSH's format starts. */
const KEY_START = /^(?:MI[A-Z]\w*[a-z\d]|MII|MH[cQ]|MC4|b3Bl)/;
const PLAIN_WORD = /^(?:[A-Z]?[a-z]+(?:\/[a-z]+)*|[A-Z]{1,6}|[\d+/=]+)$/;

/** About four in ten characters of base64 are capitals, and far fewer of a name, a path or a hash. */
const looksEncoded = (word: string) => word.replace(/[^A-Z]/g, "").length >= word.length / 5;

/** Puts `mask` in the place of each key, and leaves all other text. */
export function replacePrivateKeys(given: string, mask: string): string {
  if (!given.includes("PRIVATE KEY")) return given;
  const text = given.replace(BLOCK, mask);
  const spans: { from: number; to: number }[] = [];
  /** The last part of the key that is being read. A short line ends a key's text. */
  let last: { kind: "begin" | "line" | "short"; from: number; to: number } | null = null;

  for (const { 0: word, index: from, groups = {} } of text.matchAll(TOKEN)) {
    const to = from + word.length;
    if (groups.begin) last = { kind: "begin", from, to };
    if (!last || groups.begin || groups.skip) continue;
    const isNext: boolean = from - last.to <= 160 && GAP.test(text.slice(last.to, from));
    const open = last.kind === "begin" ? undefined : spans.at(-1);
    if (groups.end) {
      if (isNext && open) open.to = to;
      last = null;
      continue;
    }
    const isLine: boolean = word.length >= (isNext ? 16 : 40) && looksEncoded(word);
    const isShort =
      (isNext && last.kind === "begin" && KEY_START.test(word)) ||
      (isNext && last.kind === "line" && !PLAIN_WORD.test(word)) ||
      ((isNext || last.kind === "line") && BEFORE_END.test(text.slice(to, to + 200)));
    if (!isLine && !isShort) continue;
    if (isNext && open) open.to = to;
    else spans.push({ from: isNext ? last.from : from, to });
    last = { kind: isLine ? "line" : "short", from, to };
  }
  const kept = spans.map(({ from }, at) => text.slice(spans[at - 1]?.to ?? 0, from));
  return [...kept, text.slice(spans.at(-1)?.to ?? 0)].join(mask);
}
