import { cpSync, mkdtempSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { present, ValueError } from "../../domain/errors.js";
import { Git } from "../../files/git/git.js";
import type { Decision } from "../../index.js";
import { unlessMissing } from "../../system/errno.js";
import { type Cli, EXIT, type ExitStatus } from "../context.js";
import { packagePath } from "../installation.js";
import { print } from "../output.js";
import { hanging } from "../terminal/text.js";
import { demoView, typed } from "../views/demo.js";
import { withProject } from "../with-project.js";

const EXAMPLE = "examples/todo-api";
const GOAL = "Build a todo API with tests and docs";

/** Tells the whole story by typing real commands in a new repository. */
export async function demo(
  cli: Cli,
  flags: { actor?: string },
  place?: string,
): Promise<ExitStatus> {
  const folder = await createExample(cli, place);
  // A program that asked for JSON gets that alone on stdout.
  const inside: Cli = {
    ...cli,
    cwd: folder,
    out: cli.format === "rich" ? cli.out : cli.err,
    // The demo asks nothing, and installs nothing.
    env: { ...cli.env, REGRAFT_OFFER_CHECK: "false" },
  };
  const { out } = inside;
  const live =
    flags.actor ?? (await withProject(inside, async ({ settings }) => settings.get("actor").value));
  const actor = live ?? `replay:${packagePath(`${EXAMPLE}/transcript.yaml`)}`;

  let status: ExitStatus = EXIT.done;
  const say = (text: string) => out.writeLines(hanging("", text, out.width));
  const type = async (comment: string, args: string[], unseen: string[] = []): Promise<boolean> => {
    out.writeLines([
      "",
      ...hanging("", out.paint("magenta", comment), out.width),
      out.paint("bold", `$ ${typed(["plan", ...args])}`),
      "",
    ]);
    status = await cli.run(["plan", ...args, ...unseen], inside);
    return status === EXIT.done;
  };

  say(
    live
      ? `This demo runs live on ${live}, and spends tokens.`
      : "No model is set, so this demo replays a model-written transcript, and its token counts are estimates. The engine, the store and the tool loop are the real ones. Pass --actor to run it live.",
  );
  if (
    !(await type("1. Run a plan. Each task becomes a decision.", ["run", GOAL], ["--actor", actor]))
  )
    return status;
  if (!(await type("2. Look at what was decided.", ["tree"]))) return status;

  const { plan_id, decisions } = await withProject(inside, ({ plans }) => plans.tree());
  const { target, guidance } = objectionTo(decisions);
  const correct = ["correct", "-g", guidance];
  if (
    !(await type("3. One early choice was wrong. What would it take to change it?", [
      ...correct,
      "--dry-run",
      target,
    ]))
  )
    return status;
  if (
    !(await type(
      "4. Correct it. One step edits the files, and its edit is filed back into the decisions.",
      [...correct, "--yes", target],
    ))
  )
    return status;

  const [correction] = await withProject(inside, ({ corrections }) => corrections.list());
  const { attempt_id } = present(correction?.attempts[0], "the demo's attempt");
  if (
    !(await type("5. See what the correction changed.", [
      "diff",
      "--stat",
      "--correction",
      attempt_id,
    ]))
  )
    return status;
  if (!(await type("6. The tree reads as if the choice had been right from the start.", ["tree"])))
    return status;
  if (!(await type("7. Merge the plan into the folder, which is untouched so far.", ["apply"])))
    return status;

  await print(cli, demoView({ folder, plan_id, attempt_id, replayed: !live }, cli.env));
  return EXIT.done;
}

async function createExample({ cwd, env }: Cli, place?: string): Promise<string> {
  const folder =
    place === undefined ? mkdtempSync(join(tmpdir(), "regraft-demo-")) : resolve(cwd, place);
  if (unlessMissing(() => readdirSync(folder))?.length) {
    throw new ValueError(`${folder} is not empty.`, { hint: "Name a new folder, or none." });
  }
  cpSync(packagePath(`${EXAMPLE}/project`), folder, { recursive: true });
  const git = Git.ofUser(folder, {
    ...env,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
  });
  await git.run(["init", "--initial-branch=main"]);
  await git.run(["add", "--all"]);
  await git.run([
    "-c",
    "user.name=Regraft demo",
    "-c",
    "user.email=",
    "commit",
    "-m",
    "Start the project",
  ]);
  return folder;
}

/** A live model may choose any framework, at any place in its tree. */
function objectionTo(decisions: readonly Decision[]): { target: string; guidance: string } {
  const [root, ...rest] = decisions;
  const chosen = present(
    rest.find(({ task }) => /framework/i.test(task)) ?? rest[0] ?? root,
    "a decision",
  );
  const framework = /flask|fastapi/i.exec(chosen.choice ?? "")?.[0].toLowerCase();
  const guidance =
    framework === "fastapi"
      ? "Use Flask instead of FastAPI"
      : framework
        ? "Use FastAPI instead of Flask"
        : "Use FastAPI";
  return { target: chosen.decision_id, guidance };
}
