// Runs a coding agent as a child process, and connects to it over the Agent Client Protocol (ACP).
import { Readable, Writable } from "node:stream";
import {
  type ClientApp,
  type ClientContext,
  MessageTooLargeError,
  ndJsonStream,
  RequestError,
} from "@agentclientprotocol/sdk";
import { RegraftError } from "../../domain/errors.js";
import type { Environment } from "../../system/environment.js";
import { startTree } from "../../system/process-tree.js";
import { tail } from "../excerpt.js";
import { exited, refusedRequest, silent } from "./failures.js";
import type { Launch } from "./launch.js";

export interface Connection {
  agent: ClientContext;
  /** From now on, the connection fails when the agent sends nothing for this long. Null lifts the limit. */
  limitSilence(seconds: number | null): void;
}

interface StartOptions {
  cwd: string;
  env: Environment;
  /** Closes the connection, and `withAgent` then rejects with the signal's reason. */
  signal: AbortSignal;
}

const MAX_STDERR = 1500;

/** Starts an agent and passes the connection to `use`. However that ends, none of its processes is left. */
export async function withAgent<T>(
  launch: Launch,
  app: ClientApp,
  { cwd, env, signal }: StartOptions,
  use: (connection: Connection) => Promise<T>,
): Promise<T> {
  const tree = await startTree(launch.argv, { cwd, env });
  let stderr = "";
  tree.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = tail(stderr + text, MAX_STDERR);
  });

  let timer: NodeJS.Timeout | undefined;
  const stream = ndJsonStream(Writable.toWeb(tree.stdin), Readable.toWeb(tree.stdout));
  const heard = new TransformStream({
    transform(message, controller) {
      timer?.refresh();
      controller.enqueue(message);
    },
  });
  const connection = app.connect({ ...stream, readable: stream.readable.pipeThrough(heard) });

  let stopReason: unknown;
  const stop = (error: unknown) => {
    stopReason ??= error;
    connection.close(error);
  };
  const onAbort = () => stop(signal.reason);
  signal.addEventListener("abort", onAbort);
  // A child of a dead agent could hold its output open for ever.
  tree.ended.then(tree.kill).catch(stop);

  try {
    signal.throwIfAborted();
    return await use({
      agent: connection.agent,
      limitSilence(seconds) {
        clearTimeout(timer);
        timer =
          seconds === null
            ? undefined
            : setTimeout(() => stop(silent(launch, seconds, stderr)), seconds * 1000);
      },
    });
  } catch (error) {
    if (stopReason !== undefined) throw stopReason;
    if (error instanceof RequestError) throw refusedRequest(launch, error);
    if (error instanceof MessageTooLargeError) {
      const message = `${launch.title} sent a message of more than 32 MiB, and was stopped.`;
      throw new RegraftError("actor_failed", message, { hint: "Check that it speaks ACP." });
    }
    if (error instanceof RegraftError || !connection.signal.aborted) throw error;
    await tree.kill();
    throw exited(launch, await tree.ended, stderr);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", onAbort);
    // First, while each process can still be found through its parent.
    await tree.kill().finally(() => connection.close());
  }
}
