import { type Command, Option } from "commander";
import { type Cli, type ExitStatus, FORMATS } from "./context.js";
import { oneOf } from "./flags.js";

/** What a command does, given its flags and then its arguments. */
export type Action = (cli: Cli, flags: never, ...args: never[]) => Promise<ExitStatus>;

/** A command's code is loaded only when it is asked for, to keep start-up quick. */
export type LoadAction = () => Promise<Action>;

/** Hears which command was asked for. */
export type Dispatch = (load: LoadAction, command: Command) => Promise<void>;

/** Gives a command the flags that all have, and its action. */
export type Define = (command: Command, load: LoadAction) => void;

export function definer(dispatch: Dispatch): Define {
  return (command, load) => {
    // A script cannot know which commands ask, so those that do not take the flag too.
    if (!command.options.some(({ long }) => long === "--yes"))
      command.addOption(new Option("-y, --yes").hideHelp());
    command
      .addOption(oneOf("-f, --format <format>", "how to print the result", FORMATS).default("rich"))
      .action(() => dispatch(load, command));
  };
}

/** Names the actions of a module that is not loaded yet. */
export function from<Name extends string>(
  load: () => Promise<Record<Name, Action>>,
): (name: Name) => LoadAction {
  return (name) => async () => (await load())[name];
}
