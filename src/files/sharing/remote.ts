// The plans on a git remote. The user's own git talks to it, with their configuration and
// credentials, and all that it fetches goes to the staging.

import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { present, RegraftError, ValueError } from "../../domain/errors.js";
import { masked } from "../../domain/secrets.js";
import { MAX_MB, Unfit } from "../../domain/sharing/limits.js";
import type { Environment } from "../../system/environment.js";
import { Git, gitFailed } from "../git/git.js";
import { describeObjects } from "../git/objects.js";
import type { Staging } from "./staging.js";

/** A plan has several versions where its copies have diverged. Each ref only ever moves forward. */
export interface PlanRef {
  ref: string;
  commit: string;
  plan_id: string;
  version: number;
}

export function refOf(plan_id: string, version: number): string {
  return `refs/regraft/${plan_id}/${version}`;
}

const PLAN_REF = /^refs\/regraft\/([0-9A-Z]{26})\/([1-9]\d{0,8})$/;

/** With these, a fetch stores objects and changes nothing else. */
const OBJECTS_ONLY = [
  ...["--quiet", "--refmap=", "--no-tags", "--no-prune", "--no-write-fetch-head"],
  ...["--no-recurse-submodules", "--no-auto-maintenance", "--no-write-commit-graph", "--stdin"],
];

export class Remote {
  /** As it may be shown: a URL can hold a password. */
  readonly name: string;
  readonly #given: string;
  readonly #git: Git;
  /** The same, with the staging as the place of its objects. */
  readonly #staged: Git;
  readonly #staging: Staging;

  /** `given` is a remote's name or a URL. The staging must borrow the repository's objects. */
  constructor(
    given: string,
    { root, env, signal }: { root: string; env: Environment; signal?: AbortSignal },
    staging: Staging,
  ) {
    if (!/^[^-\0][^\0]*$/.test(given)) throw new ValueError(`"${given}" is not a remote.`);
    this.name = masked(given);
    this.#given = given;
    this.#git = Git.forRemotes(root, env, signal);
    this.#staged = this.#git.withVariables({ GIT_OBJECT_DIRECTORY: staging.objects.folder });
    this.#staging = staging;
  }

  /** Its plans, and the commit of each of its branches and tags. */
  async list(): Promise<{ plans: PlanRef[]; tips: Map<string, string> }> {
    const patterns = ["refs/regraft/*", "refs/heads/*", "refs/tags/*"];
    const output = await this.#talk(this.#git, "read", ["ls-remote", "--refs", "--"], patterns);
    const plans: PlanRef[] = [];
    const tips = new Map<string, string>();
    for (const [, commit = "", ref = ""] of output.matchAll(/^([0-9a-f]{40})\t(.+)$/gm)) {
      const [, plan_id, version] = PLAN_REF.exec(ref) ?? [];
      if (plan_id) plans.push({ ref, commit, plan_id, version: Number(version) });
      else if (!ref.startsWith("refs/regraft/")) tips.set(ref, commit);
    }
    return { plans: plans.sort((a, b) => a.version - b.version), tips };
  }

  /** Fetches plans into the staging, and gives the cause for each one that git gave up on. */
  async fetch(plans: readonly PlanRef[]): Promise<Map<PlanRef, Unfit>> {
    const [first, ...more] = plans;
    if (!first) return new Map();
    // A partial clone lacks some files of the commits that it would claim to have.
    const partial = await this.#git.attempt(["config", "--get-regexp", "^remote\\..*\\.promisor$"]);
    const settings = [
      ...(partial.code === 0 ? ["fetch.negotiationAlgorithm=noop"] : []),
      // So every object is held in memory, where the limit stops one that is too large.
      ...["fetch.unpackLimit=1", "core.bigFileThreshold=1024g"],
    ];
    const git = this.#staged.withVariables({ GIT_ALLOC_LIMIT: `${MAX_MB.file + 1}m` });
    const args = [...settings.flatMap((it) => ["-c", it]), "fetch", "--no-filter", ...OBJECTS_ONLY];
    const refs = plans.map(({ ref }) => ref);
    try {
      await this.#talk(git, "fetch from", [...args, "--"], [], refs);
      return new Map();
    } catch (error) {
      if (!/attempting to allocate \d+ over limit/.test(String(error))) throw error;
    }
    if (more.length > 0)
      return new Map([...(await this.fetch([first])), ...(await this.fetch(more))]);
    const clause = `one of its files is larger than the limit of ${MAX_MB.file} MB`;
    return new Map([[first, new Unfit(clause, "bundle_too_large")]]);
  }

  /** Those of these blobs that no commit on the remote is known to hold. */
  async lacking(blobs: Iterable<string>, tips: ReadonlyMap<string, string>): Promise<Set<string>> {
    const lacking = new Set(blobs);
    if (lacking.size === 0) return lacking;
    const known = await this.#knownCommits(tips);
    const args = ["rev-list", "--objects", "--no-object-names", "--missing=print", "--stdin"];
    const child = this.#staged.withVariables({ GIT_NO_REPLACE_OBJECTS: "1" }).start(args, "pipe");
    const output = present(child.stdout, "git's output");
    // A long history has millions of objects, and a partial clone marks those that it lacks.
    createInterface(output).on("line", (line) => lacking.delete(line.replace("?", "")));
    child.stdin?.end(known.map((commit) => `${commit}\n`).join(""));
    const errors = text(present(child.stderr, "git's errors"));
    const [[code], stderr] = await Promise.all([once(child, "close"), errors]);
    if (code !== 0) throw gitFailed(args, stderr);
    return lacking;
  }

  /** The tips whose history is at hand, once the branches that this clone follows are up to date. */
  async #knownCommits(tips: ReadonlyMap<string, string>): Promise<string[]> {
    const atHand = async () => {
      const found = await describeObjects(this.#staging.objects.git, [...tips.values()]);
      return new Set(found.flatMap((object) => object?.oid ?? []));
    };
    const format = "--format=refs/heads/%(refname:lstrip=3)";
    const followed = await this.#git.line(["for-each-ref", format, "refs/remotes"]);
    const known = await atHand();
    const moved = followed.split("\n").filter((ref) => {
      const tip = tips.get(ref);
      return tip !== undefined && !known.has(tip);
    });
    if (moved.length === 0) return [...known];
    await this.#talk(this.#staged, "fetch from", ["fetch", ...OBJECTS_ONLY, "--"], [], moved);
    return [...(await atHand())];
  }

  /** It is never forced, so git refuses it if the ref has moved meanwhile. */
  async push(commit: string, ref: string): Promise<void> {
    const { objects } = this.#staging;
    const git = this.#git.withVariables(objects.asAlternate);
    const args = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--"];
    await this.#talk(git, "push to", args, [`${commit}:${ref}`]);
    // A refspec of the user's may have made git track the ref, whose objects must then stay.
    const tracking = await git.line(["for-each-ref", "--count=1", `--points-at=${commit}`]);
    if (tracking === "") return;
    const pack = await objects.git.run(
      ["pack-objects", "--quiet", "--revs", "--stdout"],
      Buffer.from(`${commit}\n`),
    );
    await this.#git.run(["index-pack", "--stdin"], pack);
  }

  async #talk(
    git: Git,
    verb: string,
    before: readonly string[],
    after: readonly string[],
    lines?: readonly string[],
  ): Promise<string> {
    const input = lines && Buffer.from(lines.map((line) => `${line}\n`).join(""));
    const { code, stdout, stderr } = await git.attempt([...before, this.#given, ...after], input);
    if (code === 0) return stdout.toString();
    const said = masked(stderr.replace(/^hint:.*\n/gm, "").trim());
    throw new RegraftError("remote_failed", `Git could not ${verb} ${this.name}:\n${said}`, {
      hint: /\((fetch first|non-fast-forward)\)/.test(said)
        ? "Someone has just pushed the same plan, and nothing was overwritten. Run the command again."
        : undefined,
    });
  }
}
