import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { messageOf, ValueError } from "../domain/errors.js";
import { MAX_GUIDANCE_LENGTH } from "../domain/text.js";
import { readUpTo, TooLarge } from "../system/bounded-read.js";
import { inputText, NOT_TEXT } from "../system/input-text.js";
import type { Cli } from "./context.js";

export interface GuidanceFlags {
  guidance?: string;
  guidanceFile?: string;
}

const STDIN = "-";
/** Far more than the longest guidance takes in any encoding. */
const MAX_MB = 1;

const nameOf = (file: string) => `The guidance ${file === STDIN ? "on stdin" : `in ${file}`}`;

/** The guidance of a command line, from wherever it points. Undefined if it has none. */
export async function readGuidance(
  cli: Cli,
  { guidance, guidanceFile }: GuidanceFlags,
): Promise<string | undefined> {
  const file = guidance === STDIN ? STDIN : guidanceFile;
  if (file === undefined) return guidance?.replaceAll("\r\n", "\n").trim();
  const text = inputText(await readBytes(cli, file));
  if (text !== null) return text.replace(/\r\n?/g, "\n").trim();
  throw new ValueError(`${nameOf(file)} ${NOT_TEXT}.`, {
    code: "invalid_guidance",
    hint: "Save it as UTF-8.",
  });
}

async function readBytes({ cwd, err }: Cli, file: string): Promise<Buffer> {
  if (file === STDIN && process.stdin.isTTY)
    err.writeLines(["Type the guidance, and end it with Ctrl-D."]);
  try {
    return await readUpTo(
      file === STDIN ? process.stdin : createReadStream(resolve(cwd, file)),
      MAX_MB,
    );
  } catch (cause) {
    throw new ValueError(`${nameOf(file)} cannot be read (${messageOf(cause)}).`, {
      code: "invalid_guidance",
      cause,
      hint:
        cause instanceof TooLarge
          ? `Say what should be different in at most ${MAX_GUIDANCE_LENGTH} characters.`
          : "Give the path of a text file, from the folder that you are in.",
    });
  }
}
