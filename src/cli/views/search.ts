import { placeWords, splitAtWords } from "../../domain/search/found.js";
import { counted } from "../../domain/text.js";
import type { FoundDecision, SearchMatch } from "../../index.js";
import type { View } from "../output.js";
import { paragraphs, type Suggestion, suggestions } from "../terminal/layout.js";
import type { Screen } from "../terminal/screen.js";
import { fit, hanging, oneLine, widthOf } from "../terminal/text.js";

/** What else a search would find, with the command that shows it. */
export interface Unshown {
  why: "limit" | "superseded" | "elsewhere";
  command: string;
}

const SHOWS = {
  limit: "see more of them",
  superseded: "see what a correction took out",
  elsewhere: "search that plan",
};

const INDENT = "  ";

export function searchView(words: string, found: FoundDecision[], unshown: Unshown | null): View {
  return {
    data: found,
    rows: () => ({
      head: ["decision_id", "status", "task", "where", "text"],
      rows: found.map(({ decision_id, status, task, matches: [match] }) => [
        ...[decision_id, status, task],
        ...[match && placeWords(match), match?.text],
      ]),
    }),
    rich(screen) {
      const [best] = found;
      const more: Suggestion | false = unshown !== null && [unshown.command, SHOWS[unshown.why]];
      const quoted = `"${fit(oneLine(words), 60)}"`;
      const summary = best
        ? `${unshown ? "The best " : ""}${counted(found.length, "decision")} for ${quoted}`
        : unshown
          ? `Only ${unshown.why === "elsewhere" ? "another plan's" : "superseded"} decisions match ${quoted}.`
          : `No decision matches ${quoted}. It must hold every word, and punctuation is not searched.`;
      return paragraphs(
        found.flatMap((decision) => decisionLines(screen, decision)),
        hanging("", best ? screen.paint("dim", summary) : summary, screen.width),
        suggestions(screen, [
          best !== undefined && [
            `agents plan explain ${best.decision_id}`,
            "see why, and what depends on it",
          ],
          more,
        ]),
      );
    },
  };
}

function decisionLines(screen: Screen, decision: FoundDecision): string[] {
  const { decision_id: id, kind, status, task, turn, matches } = decision;
  const tags = [
    turn && oneLine(`${turn.agent} turn ${turn.number}`),
    kind === "outside" && kind,
    status !== "live" && status,
  ].filter(Boolean);
  const tag = tags.length > 0 ? ` (${tags.join(", ")})` : "";
  const heading = fit(oneLine(task), screen.width - widthOf(`${id} ${tag}`));
  const isInHeading = ({ field, words }: SearchMatch) =>
    field === "task" && words.every((word) => heading.includes(word));
  const inHeading = matches.filter(isInHeading).flatMap(({ words }) => words);
  return [
    `${screen.paint("bold", id)} ${marked(screen, heading, inHeading)}${screen.paint("dim", tag)}`,
    ...matches
      .filter((match) => !isInHeading(match))
      .map((match) => {
        const place = `${INDENT}${fit(oneLine(placeWords(match)), screen.width / 2)}: `;
        const text = fit(oneLine(match.text), screen.width - widthOf(place));
        return screen.paint("dim", place) + marked(screen, text, match.words);
      }),
  ];
}

function marked(screen: Screen, text: string, words: readonly string[]): string {
  return splitAtWords(text, words)
    .map((piece, at) => (at % 2 === 1 ? screen.paint("yellow", piece) : piece))
    .join("");
}
