import { parseAgent } from "../../connect/agents.js";
import { isConnected } from "../../connect/check-hooks.js";
import { withoutUnsetVariables } from "../../connect/server-variables.js";
import { serve } from "../../mcp/server.js";
import { type Cli, EXIT, type ExitStatus } from "../context.js";
import { hintFor } from "../hints.js";
import { packageVersion } from "../installation.js";

/** The server goes on after this has returned, until its client closes stdin. */
export async function mcp(
  { cwd, env, err, isInteractive }: Cli,
  { ifConnected }: { ifConnected?: string },
): Promise<ExitStatus> {
  if (isInteractive) {
    err.writeLines(["This server is for a coding agent to start: see `agents connect --help`."]);
  }
  serve({
    cwd,
    env: withoutUnsetVariables(env),
    version: packageVersion(),
    isWanted: ifConnected === undefined || (await isConnected(parseAgent(ifConnected), cwd, env)),
    hintFor,
    log: (line) => err.writeLines([line]),
  });
  return EXIT.done;
}
