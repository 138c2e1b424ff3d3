// Progress notifications for one MCP call. Some clients give up on a call that is silent for a
// minute, so the newest message is repeated for as long as nothing else happens.
import type { ServerContext } from "@modelcontextprotocol/server";

const REPEAT_MS = 5000;

/** Runs a call, which can `report` what it is doing. A client that did not ask is sent nothing. */
export async function withProgress<T>(
  { mcpReq }: ServerContext,
  onError: (error: unknown) => void,
  run: (report: (message: string) => void) => Promise<T>,
): Promise<T> {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return run(() => {});

  let progress = 0;
  let newest = "Working";
  const report = (message: string) => {
    if (mcpReq.signal.aborted) return;
    newest = message;
    const params = { progressToken, progress: ++progress, message };
    mcpReq.notify({ method: "notifications/progress", params }).catch(onError);
  };
  const timer = setInterval(() => report(newest), REPEAT_MS);
  try {
    return await run(report);
  } finally {
    clearInterval(timer);
  }
}
