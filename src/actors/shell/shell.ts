// Opens the shell in which a model's commands run, with the confinement that `--shell` asks for.
import type { ShellMode } from "../../domain/step/protocol.js";
import { type Environment, filterEnvironment } from "../../system/environment.js";
import { type Outcome, supervise } from "../../system/supervise.js";
import { oneLine } from "../excerpt.js";
import { findProgram } from "../search-path.js";
import type { ActorOptions } from "../spec.js";
import { bubblewrap } from "./bubblewrap.js";
import { type Confinement, type Sandbox, viewOf } from "./sandbox.js";
import { seatbelt } from "./seatbelt.js";

export const MAX_OUTPUT_MIB = 8;
const PROBE_MS = 20_000;

export interface Shell {
  mode: Exclude<ShellMode, "off">;
  /** The command's stderr goes to its stdout, so that the two stay in order. */
  run(command: string, checkout: string, timeoutMs: number, signal?: AbortSignal): Promise<Outcome>;
}

/** A shell, or none. Where the user did not ask for none, `warning` says why and how to fix it. */
export interface ShellAccess {
  shell: Shell | null;
  warning: string | null;
  /** The same, in its two parts. */
  trouble?: { cause: string; remedy: string };
}

const SANDBOXES: Partial<Record<NodeJS.Platform, Sandbox>> = {
  linux: bubblewrap,
  darwin: seatbelt,
};

/** Tries confinement out in `folder`, since having the program does not mean that it works. */
export async function openShell(options: ActorOptions, folder: string): Promise<ShellAccess> {
  const { env, shell: mode } = options;
  if (mode === "off") return { shell: null, warning: null };

  const interpreter = findProgram("bash", { PATH: "/bin:/usr/bin" }) ?? "/bin/sh";
  const allowed = commandEnvironment(env, mode);
  const shellWith = (confine: (checkout: string) => Confinement): Shell => ({
    mode,
    async run(command, checkout, timeoutMs, signal) {
      const { prefix, env, cleanUp } = confine(checkout);
      try {
        return await supervise([...prefix, interpreter, "-c", `exec 2>&1; ${command}`], {
          cwd: checkout,
          env,
          maxOutputBytes: MAX_OUTPUT_MIB * 2 ** 20,
          timeoutMs,
          signal,
        });
      } finally {
        cleanUp?.();
      }
    },
  });
  if (mode === "free")
    return { shell: shellWith(() => ({ prefix: [], env: allowed })), warning: null };

  const sandbox = SANDBOXES[process.platform];
  if (sandbox === undefined)
    return off(`they cannot be confined on ${process.platform}`, "Use Linux or macOS");
  const program = findProgram(sandbox.program, env);
  if (program === null) return off(`${sandbox.name} is not installed`, sandbox.ifMissing);

  const view = viewOf(options);
  const shell = shellWith((checkout) => sandbox.confine(program, view, checkout, allowed));
  const probe = await shell.run("true", folder, PROBE_MS);
  if (probe.code === 0) return { shell, warning: null };
  const said = oneLine(`${probe.stderr} ${probe.stdout}`, 160) || "it gave no reason";
  return off(`${sandbox.name} does not work here (${said})`, sandbox.ifBroken);
}

function off(cause: string, remedy: string): ShellAccess {
  const warning = `Shell commands are off, because ${cause}. ${remedy}, or pass --shell free to run them unconfined.`;
  return { shell: null, warning, trouble: { cause, remedy } };
}

// Only listed names pass, since a secret can have any name.
const BASICS = /^(PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TMPDIR)$/;
const TOOLCHAINS =
  /^((JAVA|CARGO|RUSTUP|VOLTA|GEM)_HOME|(PY|RB|NOD)ENV_(ROOT|VERSION)|(NVM|ASDF|ASDF_DATA|DEVELOPER)_DIR|GO(ROOT|PATH)|DOTNET_ROOT|SDKROOT)$/;
const NETWORK = /^((HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

/** Asks programs not to prompt, page, colour or leave files that would count as the step's. */
const UNATTENDED = {
  CI: "1",
  TERM: "dumb",
  NO_COLOR: "1",
  PAGER: "cat",
  GIT_TERMINAL_PROMPT: "0",
  PYTHONDONTWRITEBYTECODE: "1",
};

/** The variables that a model's command sees. */
function commandEnvironment(env: Environment, mode: ShellMode): Environment {
  const allowed = mode === "confined" ? [BASICS, TOOLCHAINS] : [BASICS, TOOLCHAINS, NETWORK];
  const kept = filterEnvironment(env, (name) => allowed.some((names) => names.test(name)));
  return { ...kept, ...UNATTENDED };
}
