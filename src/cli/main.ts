import { Command, CommanderError } from "commander";
import { ValueError } from "../domain/errors.js";
import { type Cli, EXIT, type ExitStatus, FORMATS, type Format, type World } from "./context.js";
import { defineProgram } from "./program.js";

/** Runs one command line, and gives its exit status. It never throws. */
export async function main(args: readonly string[], world: World): Promise<ExitStatus> {
  let cli: Cli = { ...world, run: main, format: formatAmong(args) };
  let status: ExitStatus = EXIT.done;
  const program = new Command().exitOverride().configureOutput({
    writeOut: (text) => world.out.write(text),
    writeErr: (text) => world.err.write(text),
    outputError: () => {}, // It is thrown as well, and reported below like any other.
  });
  defineProgram(program, async (load, command) => {
    cli = { ...world, run: main, format: command.opts().format };
    const action = await load();
    status = await action(cli, command.opts() as never, ...(command.processedArgs as never[]));
  });

  try {
    await program.parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.done;
    if (error instanceof CommanderError && error.code === "commander.help") return EXIT.input;
    const { reportFailure } = await import("./failure.js");
    return reportFailure(
      cli,
      error instanceof CommanderError ? usageError(error, program, args) : error,
    );
  }
}

/** The format that was asked for, even in a command line that cannot be parsed. */
function formatAmong(args: readonly string[]): Format {
  const asked = /(?:^|\0)(?:-f\0?|--format[\0=])([a-z]+)(?:\0|$)/i.exec(args.join("\0"))?.[1];
  return FORMATS.find((format) => format === asked?.toLowerCase()) ?? "rich";
}

function usageError(error: CommanderError, program: Command, args: readonly string[]): ValueError {
  const path = [program];
  for (const arg of args) {
    const next = path.at(-1)?.commands.find((command) => command.name() === arg);
    if (next) path.push(next);
  }
  const [problem = "", guess] = error.message.replace(/^error: /, "").split("\n(");
  const advice =
    error.code === "commander.excessArguments"
      ? "Put quotes around text that has spaces."
      : guess?.slice(0, -1);
  const help = `See \`${path.map((command) => command.name()).join(" ")} --help\`.`;
  return new ValueError(problem.charAt(0).toUpperCase() + problem.slice(1).replace(/\.?$/, "."), {
    code: "usage",
    hint: advice ? `${advice} ${help}` : help,
  });
}
