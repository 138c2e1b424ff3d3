import { styleText } from "node:util";
import type { Environment } from "../../system/environment.js";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan" | "magenta";

/** One output stream, and what it can show. */
export class Screen {
  readonly stream: NodeJS.WriteStream;
  /** Whether lines that were written can be redrawn. */
  readonly isLive: boolean;
  /** The warnings that it has shown. */
  readonly warnings = new Set<string>();
  readonly #hasColor: boolean;

  constructor(stream: NodeJS.WriteStream, env: Environment) {
    this.stream = stream;
    this.isLive = Boolean(stream.isTTY) && env.TERM !== "dumb";
    const forced = Boolean(env.FORCE_COLOR) && env.FORCE_COLOR !== "0";
    this.#hasColor = !env.NO_COLOR && (this.isLive || forced);
  }

  /** Piped output is never wrapped or cut. */
  get width(): number {
    return this.stream.isTTY ? this.stream.columns || 80 : Number.POSITIVE_INFINITY;
  }

  paint(style: Style, text: string): string {
    return this.#hasColor && text !== "" ? styleText(style, text, { validateStream: false }) : text;
  }

  write(text: string): void {
    this.stream.write(text);
  }

  writeLines(lines: readonly string[]): void {
    if (lines.length > 0) this.write(`${lines.join("\n")}\n`);
  }
}
