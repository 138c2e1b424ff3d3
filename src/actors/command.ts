import { existsSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { RegraftError } from "../domain/errors.js";
import type { Actor, StepAnswer } from "../domain/step/protocol.js";
import { withoutGitVariables } from "../system/environment.js";
import { inputText, NOT_TEXT } from "../system/input-text.js";
import { type Outcome, supervise } from "../system/supervise.js";
import { oneLine, tail } from "./excerpt.js";
import type { ActorOptions } from "./spec.js";

const MAX_OUTPUT_MIB = 32;
const NOT_FOUND = 127;

/** A word such as `./actor`, `tools/actor` or `actor.py`. */
const RELATIVE_PATH = /^(?![-/])[\w./-]*(\/[\w.-]+|\.[a-z]{1,3})$/;

const PROTOCOL_HINT =
  "The command must print one JSON object on stdout, and anything else on stderr.";
const CHECKOUT_HINT =
  "The command runs in a scratch checkout, not in your folder. " +
  'Give an absolute path, or start it with "$REGRAFT_PROJECT_DIR".';

/** Runs a program once for each step: a JSON request on stdin, a JSON answer on stdout. */
export function commandActor(command: string, { env, projectDir }: ActorOptions): Actor {
  return {
    async step(request, { folder, signal }) {
      const outcome = await supervise(["/bin/sh", "-c", command], {
        cwd: folder,
        env: { ...withoutGitVariables(env), REGRAFT_PROJECT_DIR: projectDir },
        input: `${JSON.stringify(request)}\n`,
        maxOutputBytes: MAX_OUTPUT_MIB * 2 ** 20,
        signal,
      });
      if (outcome.exceeded !== null) {
        const message = `The actor's command printed more than ${MAX_OUTPUT_MIB} MiB.`;
        throw new RegraftError("actor_failed", message, { hint: PROTOCOL_HINT });
      }
      if (outcome.code !== 0) {
        const lost = outcome.code === NOT_FOUND || namesMissingFile(command, folder);
        throw new RegraftError("actor_failed", describeExit(outcome), {
          ...(lost && { hint: CHECKOUT_HINT }),
        });
      }
      return parseOutput(outcome.stdout);
    },
  };
}

function namesMissingFile(command: string, folder: string): boolean {
  const words = command.split(/[\s"']+/);
  return words.some((word) => RELATIVE_PATH.test(word) && !existsSync(join(folder, word)));
}

function describeExit({ code, signal, stderr }: Outcome): string {
  const ending = code === null ? `was ended by ${signal}` : `exited with code ${code}`;
  const lastWords = tail(stripVTControlCharacters(stderr.toString()).trim(), 1500);
  if (lastWords === "") return `The actor's command ${ending}.`;
  return `The actor's command ${ending}:${lastWords.includes("\n") ? "\n" : " "}${lastWords}`;
}

/** The engine checks the answer's shape, as it does for every actor. */
function parseOutput(stdout: Buffer): StepAnswer {
  const text = inputText(stdout)?.trim();
  if (text === undefined) {
    throw new RegraftError("bad_answer", `What the actor's command printed ${NOT_TEXT}.`, {
      hint: "Have it print UTF-8.",
    });
  }
  try {
    return JSON.parse(text);
  } catch (cause) {
    const printed = text === "" ? "nothing." : `something that is not JSON: ${oneLine(text, 200)}`;
    throw new RegraftError("bad_answer", `The actor's command printed ${printed}`, {
      cause,
      hint: PROTOCOL_HINT,
    });
  }
}
