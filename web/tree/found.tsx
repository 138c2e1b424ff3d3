import { type SearchMatch, splitAtWords } from "../../src/domain/search/found.js";

/** A row has room for no more, however long its text is. */
const MOST_SHOWN = 300;

/** Text with the words of a search's matches marked. */
export function Found({ text, matches }: { text: string; matches: readonly SearchMatch[] }) {
  const words = matches.flatMap((match) => match.words);
  return splitAtWords(text.slice(0, MOST_SHOWN), words).map((piece, at) =>
    at % 2 === 1 ? <mark key={at}>{piece}</mark> : piece,
  );
}
