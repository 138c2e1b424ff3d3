import { Argument, type Command } from "commander";
import { AGENT_NAMES } from "../connect/agents.js";
import { type Define, type Dispatch, definer, from } from "./define.js";
import { portNumber, setting, withStepFlags } from "./flags.js";
import { packageVersion } from "./installation.js";
import { definePlanCommands } from "./plan-commands.js";

const COMPLETION_HELP = `
Add one line to your shell's start-up file:
  ~/.bashrc                    eval "$(agents completion bash)"
  ~/.zshrc, after compinit     eval "$(agents completion zsh)"
  ~/.config/fish/config.fish   agents completion fish | source`;

/** Every command, with its flags and help. */
export function defineProgram(program: Command, dispatch: Dispatch): Command {
  const define = definer(dispatch);
  program
    .name("agents")
    .description(
      "Regraft records a coding agent's work as a tree of decisions. Correct one, and only what depended on it is redone.",
    )
    .version(packageVersion())
    .addHelpText(
      "after",
      '\nStart with `agents demo`. Then `agents connect AGENT` records the agent that you\nuse, and `agents plan run "GOAL" --actor SPEC` runs one for you.',
    );

  definePlanCommands(
    program.command("plan").description("run, inspect, correct and apply plans"),
    define,
  );
  define(
    withStepFlags(
      program
        .command("ui")
        .description("see and correct plans in your browser")
        .option("--port <n>", "the port on 127.0.0.1 (default: a free one)", portNumber)
        .option("--no-open", "only print the address"),
    ),
    from(() => import("./commands/ui.js"))("ui"),
  );
  defineAgentCommands(program, define, dispatch);
  defineConfigCommands(program.command("config").description("show and change settings"), define);
  const maintenance = from(() => import("./commands/maintenance.js"));
  define(
    program.command("doctor").description("check the set-up and the store, and say what to mend"),
    maintenance("doctor"),
  );
  define(
    program.command("gc").description("free scratch checkouts and files that no plan needs"),
    maintenance("gc"),
  );
  define(
    program
      .command("demo")
      .description("run, correct and apply a plan on an example project")
      .argument("[folder]", "a new folder for it (default: a temporary one)")
      .addOption(setting("actor", "spec", "; with none set, a transcript is replayed")),
    from(() => import("./commands/demo.js"))("demo"),
  );
  defineCompletion(program, dispatch);
  return program;
}

function defineAgentCommands(program: Command, define: Define, dispatch: Dispatch): void {
  define(
    program
      .command("connect")
      .description("record the turns of your coding agent in this project")
      .argument("<agent>", AGENT_NAMES.join(", "))
      .option("--remove", "take its hooks and the MCP server out again"),
    from(() => import("./commands/connect.js"))("connect"),
  );

  // These two speak an agent's protocol on stdout, so they have no --format.
  const mcp = program
    .command("mcp")
    .description("serve the MCP tools on stdin and stdout")
    .option(
      "--if-connected <agent>",
      "offer no tools unless that agent is connected in this project",
    );
  mcp.action(() => dispatch(from(() => import("./commands/mcp.js"))("mcp"), mcp));
  // It takes any words, since a usage error exits 2, and that makes an agent drop the prompt.
  const hook = program
    .command("hook", { hidden: true })
    .description("record an event of a connected agent, whose hooks call this")
    .argument("[words...]")
    .allowUnknownOption();
  hook.action(() => dispatch(from(() => import("./commands/hook.js"))("hook"), hook));
}

function defineConfigCommands(config: Command, define: Define): void {
  const action = from(() => import("./commands/config.js"));
  const scoped = (command: Command) =>
    command.option("--user", "for all of your projects, not only this one");
  define(
    config.command("list", { isDefault: true }).description("show each setting and its source"),
    action("list"),
  );
  define(config.command("get <key>").description("show one setting"), action("get"));
  define(
    scoped(config.command("set <key> <value>").description("change a setting")),
    action("set"),
  );
  define(scoped(config.command("unset <key>").description("take a setting out")), action("set"));
}

/** These two speak to a shell, so they have no --format. */
function defineCompletion(program: Command, dispatch: Dispatch): void {
  const load = () => import("./commands/completion.js");
  const script = program
    .command("completion")
    .description("print the script for tab completion")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
    .addHelpText("after", COMPLETION_HELP);
  script.action(() => dispatch(from(load)("script"), script));

  const complete = program
    .command("complete", { hidden: true })
    .description("list what the last word could become, for those scripts")
    .argument("[words...]");
  complete.action((words) =>
    dispatch(async () => async (cli) => (await load()).complete(cli, program, words), complete),
  );
}
