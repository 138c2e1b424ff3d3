import { CODEX_NOTIFY, parseAgent } from "../../connect/agents.js";
import { asRegraftError, messageOf, ValueError } from "../../domain/errors.js";
import { readUpTo } from "../../system/bounded-read.js";
import { type Cli, EXIT, type ExitStatus } from "../context.js";

const MAX_PAYLOAD_MB = 32;

function readPayload(): Promise<string> {
  return readUpTo(process.stdin, MAX_PAYLOAD_MB).then(
    (bytes) => new TextDecoder().decode(bytes),
    (cause) => {
      throw new ValueError(`The hook's payload cannot be read (${messageOf(cause)}).`, {
        cause,
        hint: "The changes are still in your folder, and the next snapshot records them.",
      });
    },
  );
}

/** It always exits 0: to an agent, any other status is an error to show or an order to stop. */
export async function hook(cli: Cli, _flags: object, words: string[]): Promise<ExitStatus> {
  const [source = "", ...rest] = words;
  try {
    // Even where it is not needed, since an agent may take a closed pipe for a failure.
    const payload = source === CODEX_NOTIFY || process.stdin.isTTY ? "" : await readPayload();
    if (cli.env.REGRAFT_STEP) return EXIT.done;
    const { handleHook, handleNotify } = await import("../../connect/hooks/handle.js");
    const answer = await (source === CODEX_NOTIFY
      ? handleNotify(rest, cli)
      : handleHook(parseAgent(source), payload, cli));
    if (answer) cli.out.writeLines([JSON.stringify(answer)]);
  } catch (error) {
    // The project could not note it, so the agent is asked to show it to the user.
    const { message, hint = "" } = asRegraftError(error);
    const systemMessage = `Regraft could not record this: ${message} ${hint}`.trim();
    cli.out.writeLines([JSON.stringify({ systemMessage })]);
  }
  return EXIT.done;
}
