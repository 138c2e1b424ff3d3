import { ValueError } from "../domain/errors.js";

/** Reads JSON that an agent wrote. A hook runs for each tool call, too often to load zod. */
export class Fields {
  readonly #record: Readonly<Record<string, unknown>>;

  /** Anything but an object has no fields. */
  constructor(value: unknown) {
    this.#record = typeof value === "object" && value !== null ? { ...value } : {};
  }

  static parse(json: string): Fields {
    try {
      return new Fields(JSON.parse(json));
    } catch (cause) {
      // The parser's message quotes the text, which may hold a secret.
      throw new ValueError("Its payload is not JSON.", { cause });
    }
  }

  /** Null for text that is not JSON, such as a line that the agent is still writing. */
  static ifJson(text: string): Fields | null {
    try {
      return new Fields(JSON.parse(text));
    } catch (error) {
      if (error instanceof SyntaxError) return null;
      throw error;
    }
  }

  keys(): string[] {
    return Object.keys(this.#record);
  }

  has(key: string): boolean {
    return this.#record[key] !== undefined && this.#record[key] !== null;
  }

  isTrue(key: string): boolean {
    return this.#record[key] === true;
  }

  /** Undefined for anything but text that is not empty. */
  optional(key: string): string | undefined {
    const value = this.#record[key];
    return typeof value === "string" && value !== "" ? value : undefined;
  }

  ifText(key: string): string | undefined {
    const value = this.#record[key];
    return typeof value === "string" ? value : undefined;
  }

  text(key: string): string {
    const value = this.#record[key];
    if (typeof value === "string") return value;
    throw new ValueError(`Its payload has no text in "${key}".`);
  }

  /** The sum of those of these fields that are numbers. */
  sum(...keys: string[]): number {
    return keys
      .map((key) => this.#record[key])
      .reduce((sum: number, value) => sum + (typeof value === "number" ? value : 0), 0);
  }

  at(key: string): Fields {
    return new Fields(this.#record[key]);
  }

  records(key: string): Fields[] {
    return this.#list(key).map((item) => new Fields(item));
  }

  texts(key: string): string[] {
    return this.#list(key).filter((item) => typeof item === "string");
  }

  #list(key: string): unknown[] {
    const value = this.#record[key];
    return Array.isArray(value) ? value : [];
  }
}
