import { common, createLowlight } from "lowlight";
import type { Piece } from "./pieces.js";

const lowlight = createLowlight(common);

/** Longer text, such as a minified file, would hold the page up. */
const MOST_HIGHLIGHTED = 100_000;

type Token = ReturnType<typeof lowlight.highlight>["children"][number];

/** Lines of code in pieces, one entry for each line. No HTML is ever parsed. */
export function highlight(path: string, lines: readonly string[]): Piece[][] {
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  const whole = lines.join("\n");
  if (!lowlight.registered(language) || whole.length > MOST_HIGHLIGHTED) {
    return lines.map((text) => [{ text }]);
  }

  const done: Piece[][] = [[]];
  const visit = (token: Token, className?: string) => {
    if (token.type === "element") {
      const own = [token.properties.className].flat().join(" ");
      for (const child of token.children) visit(child, own);
    }
    if (token.type !== "text") return;
    for (const [at, text] of token.value.split("\n").entries()) {
      if (at > 0) done.push([]);
      done.at(-1)?.push({ text, className });
    }
  };
  for (const token of lowlight.highlight(language, whole).children) visit(token);
  return done;
}
