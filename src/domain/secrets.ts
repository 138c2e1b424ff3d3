// Keeps API keys and other secrets out of all that is stored or printed.

import { RegraftError, ValueError } from "./errors.js";
import { replacePrivateKeys } from "./private-keys.js";

export const MASK = "[masked]";

/** Shapes that are a secret wherever they stand. */
const KEYS = [
  /\bsk-(?=[\w-]*\d)[\w-]{20,}/, // OpenAI, Anthropic
  /\b[sr]k_(?:live|test)_\w{16,}/, // Stripe
  /\bAIza[\w-]{35}/, // Google
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/, // AWS
  /\b(?:gh[pousr]_\w{30,}|github_pat_\w{40,}|glpat-[\w-]{20,})/, // GitHub, GitLab
  /\bxox[abeprs]-[\w-]{10,}/, // Slack
  /\b(?:npm|hf)_[A-Za-z0-9]{30,}/,
  /\bpypi-[\w-]{50,}/,
  /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/, // JSON Web Tokens
];

/** Places in which a secret is likely. An instruction may have an example there, which it needs. */
const SETTINGS = [
  /(?<=\bBearer )(?=[\w.~+/-]*\d)[\w.~+/-]{20,}=*/,
  /(?<=:\/\/[^\s:/@]{1,64}:)[^\s/@]+(?=@)/, // The password in a URL
  // In Thai, Chinese and Japanese, no space sets the value apart from the rest of the sentence.
  /(?<=\b[A-Z][A-Z0-9_]{0,60}(?:KEY|SECRET|TOKEN|PASSWORD)=["']?)[^\s"'$\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef]{8,}/,
];

const anyOf = (shapes: RegExp[]) => new RegExp(shapes.map(({ source }) => source).join("|"), "g");
const [ANY_KEY, ANY_SECRET] = [anyOf(KEYS), anyOf([...KEYS, ...SETTINGS])];

/** Makes a goal or guidance fit to store. */
export function withoutKeys(text: string): string {
  return replacePrivateKeys(text, MASK).replace(ANY_KEY, MASK);
}

/** Makes text from a chat fit to store. People paste keys there, and SQLite cuts text at a NUL. */
export function masked(text: string): string {
  return replacePrivateKeys(text.replaceAll("\0", ""), MASK).replace(ANY_SECRET, MASK);
}

const KEY_VARIABLE = /_(API_KEY|O?AUTH_TOKEN)$/;
/** A local server takes any word for a key, and such a word may well stand in honest text. */
const MIN_LENGTH = 12;
const PLACEHOLDER = /no.?key|not.?needed/i;

/** The API keys of an environment. Actors can see them, and nothing that we keep or print may. */
export class Keys {
  readonly #keys: { name: string; value: string }[];

  constructor(env: Readonly<Record<string, string | undefined>>) {
    this.#keys = Object.entries(env)
      .map(([name, value = ""]) => ({ name, value: value.trim() }))
      .filter(({ name, value }) => KEY_VARIABLE.test(name) && value.length >= MIN_LENGTH)
      .filter(({ value }) => !PLACEHOLDER.test(value))
      .sort((a, b) => b.value.length - a.value.length);
  }

  get isEmpty(): boolean {
    return this.#keys.length === 0;
  }

  /** The variables whose keys stand in some text or bytes. */
  namesIn(content: { includes(text: string): boolean }): string[] {
    return this.#keys.filter(({ value }) => content.includes(value)).map(({ name }) => name);
  }

  hide(text: string): string {
    return this.#keys.reduce((hidden, { value }) => hidden.replaceAll(value, MASK), text);
  }

  /** The same for each string of plain data. */
  hideIn<T>(data: T): T {
    const json = this.isEmpty ? undefined : JSON.stringify(data);
    if (json === undefined || this.namesIn(json).length === 0) return data;
    return JSON.parse(json, (_, value) => (typeof value === "string" ? this.hide(value) : value));
  }

  /** An error may quote only a part of an output, and so of a key. Known shapes catch those. */
  hideInError(error: RegraftError): RegraftError {
    const message = masked(this.hide(error.message));
    if (message === error.message) return error;
    return new RegraftError(error.code, message, { ...error.details, hint: error.hint });
  }

  /** A command cannot be stored with a mask in it, since it would no longer work. */
  assertNotIn(command: string, what: string): void {
    const [name] = this.namesIn(command);
    if (name === undefined) return;
    throw new ValueError(`The ${what} holds the value of ${name}, which must not be stored.`, {
      hint: `Write $${name} in single quotes, so that it is looked up each time.`,
    });
  }
}
