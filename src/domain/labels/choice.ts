// The choice of a coding agent's turn: the sentence of its reply that says what was done.

import type { Change } from "../change.js";
import { listed } from "../text.js";
import { asLabel, sentencesOf, weightOf, wordsOf } from "./sentences.js";

/** A reply that has not come to the point by then is about something else. */
const MOST_SENTENCES = 12;

/** What may stand before the point, as in "Done — the list is sorted". */
const OPENER =
  /^(?:(?:all )?(?:done|set|good)|fixed|ok(?:ay)?|sure|great|perfect|ye[sp]|good (?:catch|call|point)|you['’]re (?:\w+ )?right)\s*(?:[,:—–]|\s-)\s*(?:and )?/i;
/** It announces, offers or asks, and so reports nothing. */
const LEAD_IN =
  /^(?:here(?:['’]s| is| are)\b|below\b|summary\b|(?:(?:now|first|next),? )?(?:let me|let['’]s|i['’]ll|i will|i['’]m going to)\b|if you(?:['’]d)? (?:want|like)|feel free|API Error|(?:now |then |and )?(?:you (?:can|should|could)|re-?run|retry|try)\b)|[?？]$/i;
/** It tells how the checks went, which is said of nearly every turn. */
const CHECKS =
  /^(?!(?:I )?\w+ed )(?:all |the |both |full |\d+ )*(?:\S+ ){0,2}(?:tests?|suite|checks|lint|build|typecheck)\b.{0,40}\b(?:pass(?:es|ed|ing)?|green|clean)\b|^(?:commit(?:ted)?|pushed) (?:as|to|succe\w+)\b/i;
const DEED =
  /(?:^|[:—–] |\b(?:I|we)(?:['’]ve| have)? (?:also |just )?)(?:(?!need|expect|fail|pass|verif|test|check|confirm|notic|look|review|unchang|relat)[a-z]{2,}ed|built|made|wrote|rewrote|split|put|set|took|kept|cut)\b(?!:?$)|\bnow\b(?! (?:run|re-?run|try|retry)\b)|\bno longer\b|\b(?:has|have) been \w+ed\b|\bthe fix\b|\b(?:is|are) (?:in|implemented|added|fixed)\b/i;
/** The folders of a path that opens an item would fill the row before the item says anything. */
const FOLDERS = /^(`?)[\w./-]+\/(?=[\w-]+\.\w+\S*(?: \([^()]*\))?(?::| [—–-]) )/;

/**
 * The first sentence that reports a change, or else the first that says anything, or else what
 * became of the files. A turn that changed nothing answered a question, so it has no change to
 * look for.
 */
export function choiceOf(reply: string, changes: readonly Change[]): string {
  let first: string | undefined;
  let ofChecks: string | undefined;
  let count = 0;
  for (const whole of sentencesOf(reply)) {
    if (++count > MOST_SENTENCES && first) break;
    const sentence = changes.length > 0 ? whole.replace(OPENER, "") : whole;
    if (LEAD_IN.test(whole.replace(OPENER, ""))) continue;
    const weight = weightOf(sentence);
    const leadsIn = sentence.endsWith(":");
    if (changes.length === 0 && !leadsIn && CHECKS.test(sentence)) return asLabel(sentence);
    // A word by itself reports nothing, but a reply that starts by listing paths is about the files.
    if (changes.length > 0 && /^[!-~]+$/.test(sentence)) {
      if (/\.\w/.test(sentence)) first ??= filesWords(changes);
      continue;
    }
    if (weight === 0 || CHECKS.test(sentence)) {
      if (!leadsIn && wordsOf(sentence).length > 2) ofChecks ??= sentence;
      continue;
    }
    const isDeed = DEED.test(sentence);
    // "Added `retry` to the client:" is whole without what follows it. "Two things changed:" is not.
    if (leadsIn && (weight < 2 || !isDeed)) continue;
    const label = asLabel(
      sentence
        .replace(FOLDERS, "$1")
        .replace(/(?:,? \w+ing|,? (?:like|as|with|to|including))?:$/, ""),
    );
    if (changes.length === 0 || isDeed) return label;
    first ??= label;
  }
  return first ?? (filesWords(changes) || asLabel(ofChecks ?? "Changed no file"));
}

/** Such as "Added a.py; changed b.py, c.py". */
function filesWords(changes: readonly Change[]): string {
  const verbOf = ({ before, after }: Change) => (!before ? "added" : after ? "changed" : "deleted");
  const verbs = new Map(changes.toReversed().map((change) => [change.path, verbOf(change)]));
  const parts = ["added", "changed", "deleted"].flatMap((verb) => {
    const paths = [...verbs.keys()].filter((path) => verbs.get(path) === verb).sort();
    return paths.length > 0 ? `${verb} ${listed(paths, 3)}` : [];
  });
  return asLabel(parts.join("; "));
}
