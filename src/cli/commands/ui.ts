import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "../../server/server.js";
import { type Cli, EXIT, type ExitStatus } from "../context.js";
import { hintFor } from "../hints.js";
import { packagePath } from "../installation.js";
import { interruptible } from "../interruption.js";
import { print } from "../output.js";
import type { StepFlags } from "../running.js";
import { warn, withProject } from "../with-project.js";

export interface UiFlags extends StepFlags {
  port?: number;
  open: boolean;
}

/** Serves the page until Ctrl-C. That is its usual end, so it exits 0 unless work was stopped. */
export async function ui(cli: Cli, flags: UiFlags): Promise<ExitStatus> {
  const { cwd, env, err } = cli;
  const { port = 0, actor, setup, verify, jobs, budget, shell, apply } = flags;
  // A store that cannot be opened is better heard of here than on the page.
  await withProject(cli, async () => {});
  const server = await serve({
    ...{ cwd, env, port, hintFor },
    assets: packagePath("dist/web"),
    steps: { actor, setup, verify, jobs, budget, shell, apply },
    log: (line) => err.writeLines([line]),
  });

  return interruptible(async (signal) => {
    const stopped = once(signal, "abort");
    let tidy = () => {};
    try {
      await announce(cli, server.url);
      if (flags.open) tidy = openInBrowser(cli, server.url);
      await stopped;
      if (!server.isBusy()) return EXIT.done;
      err.writeLines(["Stopping the work that is under way. Finished steps are kept."]);
      return EXIT.interrupt;
    } finally {
      tidy();
      await server.close();
    }
  });
}

async function announce(cli: Cli, url: string): Promise<void> {
  // One line, so that a program can read it while the server goes on.
  if (cli.format === "json") return cli.out.writeLines([JSON.stringify({ url })]);
  await print(cli, {
    data: { url },
    plain: `${url}\n`,
    rich: (screen) => [
      `Regraft is at ${screen.paint("cyan", url)}`,
      screen.paint("dim", "Whoever has that address can run corrections as you. Ctrl-C stops."),
    ],
  });
}

/**
 * Opens an address that holds a secret. Every user can read a command line, so the browser is
 * given a private file that leads on to it. Call the result to delete that file.
 */
function openInBrowser(cli: Cli, url: string): () => void {
  const folder = mkdtempSync(join(tmpdir(), "regraft-ui-"));
  const file = join(folder, "open.html");
  const page = `<!doctype html><title>Regraft</title><meta http-equiv="refresh" content="0;url=${url}">`;
  writeFileSync(file, page, { mode: 0o600 });

  const program = cli.env.BROWSER || (process.platform === "darwin" ? "open" : "xdg-open");
  const failed = (why: string) =>
    warn(cli, [`No browser was opened (${why}). Open the address yourself, or set BROWSER.`]);
  // Detached, so that Ctrl-C here does not close the user's browser.
  spawn(program, [file], { env: cli.env, stdio: "ignore", detached: true })
    .on("error", (error) => failed(error.message))
    .on("exit", (status) => status && failed(`${program} exited with ${status}`))
    .unref();
  return () => rmSync(folder, { recursive: true, force: true });
}
