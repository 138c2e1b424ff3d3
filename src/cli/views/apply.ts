import { counted, listed, shellWord } from "../../domain/text.js";
import type { ApplyResult, BranchCommit } from "../../index.js";
import type { View } from "../output.js";
import { columns, paragraphs, suggestions } from "../terminal/layout.js";
import { hanging, oneLine } from "../terminal/text.js";

const MOST_LISTED = 30;

export function applyView(result: ApplyResult): View {
  const { files, conflicts } = result;
  return {
    data: result,
    rich(screen) {
      if (files.length + conflicts.length === 0)
        return [
          result.warnings.length > 0
            ? "Nothing was written."
            : "Nothing to apply: your files already have all of the plan.",
        ];
      const clean = files.filter((path) => !conflicts.includes(path));
      const left =
        conflicts.length > 0
          ? `, ${counted(conflicts.length, "conflict")} left for you to settle`
          : "";
      return [
        `${screen.paint(conflicts.length > 0 ? "yellow" : "green", "Applied")}: ${counted(files.length, "file")} changed${left}.`,
        ...clean.slice(0, MOST_LISTED).map((path) => `  ${oneLine(path)}`),
        ...(clean.length > MOST_LISTED ? [`  … and ${clean.length - MOST_LISTED} more`] : []),
        ...conflicts.map((path) => `  ${oneLine(path)} ${screen.paint("red", "(conflict)")}`),
      ];
    },
  };
}

/** `command` is the one that was typed, up to the branch's name. */
export function branchView(result: ApplyResult, command: string): View {
  const { branch = "", commits = [], base, dropped = [], left_out = [], check } = result;
  const named = (suffix: string) => oneLine(shellWord(branch + suffix));
  return {
    data: result,
    rich(screen) {
      const sentences = (...all: (string | false)[]) =>
        all.flatMap((text) => (text ? hanging("", text, screen.width) : []));
      const rows = commits
        .slice(-MOST_LISTED)
        .map((it) => [
          screen.paint("yellow", short(it.commit)),
          originOf(it),
          it.decision_id ?? "",
          ...(check?.status === "not_run" ? [] : [CHECKED[it.verify]]),
          oneLine(it.subject),
        ]);
      const head = ["COMMIT", "FROM", "DECISION", "CHECK", "SUBJECT"].filter(
        (title) => title !== "CHECK" || check?.status !== "not_run",
      );
      const earlier = commits.length - rows.length;
      const onto = base ? ` on ${short(base.commit)} ${quoted(base.subject)}` : "";
      const switching = `git switch ${named("")}`;
      // Git has no stash before the first commit.
      const [verb, keeping] =
        base || commits.some((it) => it.source_commit)
          ? ["stash", "git stash -u"]
          : ["commit", "git add -A && git commit -m WIP"];
      return paragraphs(
        sentences(
          `${screen.paint("green", "Made")} the branch ${oneLine(branch)}, with ${counted(commits.length, "commit")}${onto}. Your files are unchanged.`,
        ),
        [
          ...(rows.length > 0 ? columns(screen, head, rows) : []),
          ...(earlier > 0 ? [`… and ${earlier} before these`] : []),
        ],
        sentences(
          ...dropped
            .slice(0, MOST_LISTED)
            .map((it) => `Dropped ${short(it.commit)} ${quoted(it.subject)}: ${WHY[it.reason]}.`),
          dropped.length > MOST_LISTED && `… and ${dropped.length - MOST_LISTED} more are dropped.`,
          ...commits.map(
            ({ commit, folded }) =>
              folded.length > 0 &&
              `Folded ${listed(folded.map(quoted))} into ${short(commit)}, since only the last of them passes the check.`,
          ),
          left_out.length > 0 &&
            `Left out your own uncommitted changes to ${oneLine(listed(left_out, 10))}.`,
          check?.status === "failed" &&
            `${screen.paint("red", "The last commit fails")} the check.`,
        ),
        suggestions(screen, [
          Boolean(check?.command) &&
            check?.status === "not_run" && [
              `${command} ${named("-checked")} --check`,
              "make it with your check run on each commit",
            ],
          left_out.length > 0 && [
            `${command} ${named("-all")} --all`,
            "make it with those changes",
          ],
          result.uncommitted
            ? [`${keeping} && ${switching}`, `${verb} your uncommitted work, and go on from there`]
            : [switching, "go on from there"],
        ]),
      );
    },
  };
}

const CHECKED = { passed: "passed", failed: "failed", not_run: "" };
const WHY = {
  removed: "all of its work was removed",
  fixup: "the earlier commits now hold its changes",
};

const short = (commit: string) => commit.slice(0, 7);
const quoted = (subject: string) => `"${oneLine(subject)}"`;

function originOf({ commit, source_commit }: BranchCommit): string {
  if (source_commit === null) return "new";
  return source_commit === commit ? "same" : short(source_commit);
}
