import { type ChildProcess, spawn } from "node:child_process";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { ASK_DOCTOR, adviceOnDisk, RegraftError } from "../../domain/errors.js";
import { type Environment, filterEnvironment } from "../../system/environment.js";
import { hasErrno } from "../../system/errno.js";

export interface GitResult {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Bytes, or the descriptor of an open file. */
type Input = Uint8Array | number;

/** The variables that say where the user's own config is. Other `GIT_*` ones aim git elsewhere. */
const USER_CONFIG = /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|CEILING_DIRECTORIES)$/;

/** The variables that aim git at another repository, or at a part of one. */
const OTHER_REPOSITORY =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|QUARANTINE_PATH)$/;

/** Every call of git goes through here, with an environment that is built and never inherited. */
export class Git {
  readonly #cwd: string;
  readonly #env: Environment;
  /** Set where git may ask the user for a password, for which it must keep the terminal. */
  readonly #asking: { signal?: AbortSignal } | undefined;

  private constructor(cwd: string, env: Environment, asking?: { signal?: AbortSignal }) {
    this.#cwd = cwd;
    this.#asking = asking;
    const silent = !asking && { GIT_TERMINAL_PROMPT: "0" };
    this.#env = { ...env, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", ...silent };
  }

  /** Git as the user has set it up, in their repository. */
  static ofUser(folder: string, env: Environment): Git {
    const kept = (name: string) => !name.startsWith("GIT_") || USER_CONFIG.test(name);
    return new Git(folder, filterEnvironment(env, kept));
  }

  /** The same with all that reaches a remote, such as `GIT_SSH_COMMAND` and the terminal. */
  static forRemotes(folder: string, env: Environment, signal?: AbortSignal): Git {
    const kept = (name: string) => !OTHER_REPOSITORY.test(name);
    return new Git(folder, filterEnvironment(env, kept), { signal });
  }

  /** Git in a repository of ours, which none of the user's settings reach. */
  static private(gitDir: string, env: Environment): Git {
    return new Git(dirname(gitDir), {
      PATH: env.PATH,
      GIT_DIR: gitDir,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      GIT_NO_REPLACE_OBJECTS: "1",
      GIT_NO_LAZY_FETCH: "1",
    });
  }

  /** The same repository, looking at the files of a folder. */
  withWorkTree(folder: string): Git {
    return new Git(folder, { ...this.#env, GIT_WORK_TREE: folder });
  }

  /** The same, with further variables. */
  withVariables(variables: Environment): Git {
    return new Git(this.#cwd, { ...this.#env, ...variables }, this.#asking);
  }

  /** Runs git and gives its output. Any exit status but 0 is an error. */
  async run(args: readonly string[], input?: Input): Promise<Buffer> {
    const result = await this.attempt(args, input);
    if (result.code !== 0) throw gitFailed(args, result.stderr);
    return result.stdout;
  }

  /** Runs git, and gives the one line that it prints. */
  async line(args: readonly string[]): Promise<string> {
    return (await this.run(args)).toString().trim();
  }

  /** Runs git with an output that is too large to hold in memory, and writes that to an open file. */
  async runInto(descriptor: number, args: readonly string[], input: Uint8Array): Promise<void> {
    const child = this.start(args, "pipe", descriptor);
    const ended = new Promise((resolve, reject) => {
      child.stdin?.on("error", (error) => hasErrno(error, "EPIPE") || reject(error));
      child.on("error", (error) => reject(gitNotStarted(error)));
      child.on("close", resolve);
    });
    child.stdin?.end(input);
    const [code, stderr] = await Promise.all([ended, child.stderr ? text(child.stderr) : ""]);
    if (code !== 0) throw gitFailed(args, stderr);
  }

  /** Runs git, for callers to whom the exit status is an answer. */
  attempt(args: readonly string[], input?: Input): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const child = this.start(args, typeof input === "number" ? input : input ? "pipe" : "ignore");
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
      child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
      // When git stops reading early, its exit status tells why.
      child.stdin?.on("error", (error) => hasErrno(error, "EPIPE") || reject(error));
      child.stdin?.end(input);
      child.on("error", (error) => reject(gitNotStarted(error)));
      child.on("close", (code) =>
        resolve({ code, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
      );
    });
  }

  /** As a rule git gets a process group of its own, so that Ctrl-C is ours to handle in good order. */
  start(
    args: readonly string[],
    stdin: "pipe" | "ignore" | number,
    stdout: "pipe" | number = "pipe",
  ): ChildProcess {
    return spawn("git", ["-c", "core.fsmonitor=false", ...args], {
      cwd: this.#cwd,
      env: this.#env,
      stdio: [stdin, stdout, "pipe"],
      detached: !this.#asking,
      signal: this.#asking?.signal,
    });
  }
}

const BROKEN_STORE = /(not a git repository: |bad config line ).*objects\.git/;

export function gitFailed(args: readonly string[], stderr: string): RegraftError {
  if (BROKEN_STORE.test(stderr)) {
    const message = `The store's objects.git is missing or damaged (${stderr.trim()}).`;
    return new RegraftError("store_failed", message, { hint: ASK_DOCTOR });
  }
  const command = args.find((arg, at) => arg !== "-c" && args[at - 1] !== "-c");
  return new RegraftError("git_failed", `git ${command} failed: ${stderr.trim() || "no message"}`, {
    hint: adviceOnDisk(stderr),
  });
}

export function gitNotStarted(cause: Error): RegraftError {
  return new RegraftError("git_failed", `git could not be started (${cause.message}).`, {
    cause,
    hint: "Install git 2.38 or later, and check that it is on the PATH.",
  });
}
