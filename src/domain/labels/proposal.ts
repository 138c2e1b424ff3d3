// Prompts such as "yes" and "do 1 and 3", and what they accepted of the reply before them.

import {
  asLabel,
  linesOutsideCode,
  plain,
  sentencesOf,
  setOf,
  split,
  weightOf,
  wordsOf,
} from "./sentences.js";

/** A prompt that means nothing without the reply before it. */
export interface Acceptance {
  /** The numbers or letters of the items that it names. "last" is the last item. */
  picks: string[];
  /** Whether it takes every item, as "both" does. */
  takesAll: boolean;
  /** Whether it says to go on, which it can do where nothing was proposed. */
  goesOn: boolean;
  /** What it adds, as in "yes, but keep the old name". */
  rider: string;
}

const MAX_PROMPT = 200;
const GO_ON = setOf("continue proceed resume retry weiter continuer 继续 続けて");
const YES = setOf(`
  y yes yeah yea yep yup ok okay k sure alright agreed approved confirmed lgtm good great fine please
  go do apply implement fix try make add patch ship ja oui si sí sim да 好 好的 是 可以 はい 네
`);
const FILLER = setOf(`
  lets let us it this that these those them the a and then now just so for with on of to me you can we
  i id want like would ahead going until done sounds looks thanks thank only also too pls sorry well
  option number item items step steps approach one ones change changes fixes plan your
  suggestion suggestions proposal recommendation way use take pick where left off bitte
`);
const ALL = setOf("all both everything");
const ORDINALS = ["first", "second", "third", "fourth", "fifth"];

/** Null for a prompt that says what it wants by itself. */
export function acceptanceOf(prompt: string): Acceptance | null {
  if (prompt.length > MAX_PROMPT) return null;
  const [, answer, rider = ""] =
    /^((?:yes|yeah|yep|sure|go ahead|do it)(?: please)?)[,.]? ((?:but|and) .+)/is.exec(prompt) ??
    [];
  if (answer) return bare(prompt, "") ?? bare(answer, rider);
  // After "no," or as a question, only a prompt that names items accepts anything.
  const [, request] =
    /^(?:(?:or )?no,|actually,?|(?:can|could) (?:we|you)) (.+?)\??$/i.exec(prompt) ?? [];
  const chosen = request ? bare(request, "") : null;
  return chosen && (chosen.picks.length > 0 || chosen.takesAll) ? chosen : bare(prompt, "");
}

function bare(prompt: string, rider: string): Acceptance | null {
  if (/^\/|[?？]$/.test(prompt)) return null;
  const words = wordsOf(
    prompt
      .replace("👍", " yes ")
      .replace(/\b(?:keep going|(?:carry|go) on|try again)\b/i, "continue")
      .replace(/\b(\d) ?(?:[-–]|to) ?(\d)\b/g, (_, from, to) => {
        return Array.from({ length: to - from + 1 }, (_, at) => Number(from) + at).join(" ");
      }),
  );
  const pickOf = (word: string, at: number) => {
    if (ORDINALS.includes(word)) return `${ORDINALS.indexOf(word) + 1}`;
    // "a" is an article wherever a noun follows it.
    if (word === "a") return /^(?:and|then|please|[b-e]|)$/.test(words[at + 1] ?? "") ? word : [];
    return /^(?:\d\d?|[b-e]|last)$/.test(word) ? word : [];
  };
  const marks = words.flatMap(pickOf);
  // In "do 2 first" the ordinal tells when, and not which.
  const digits = words.filter((word) => /^\d\d?$/.test(word));
  const picks = [...new Set(digits.length > 0 ? digits : marks)];
  const isTelling = (word: string, at: number) =>
    YES.has(word) || GO_ON.has(word) || ALL.has(word) || pickOf(word, at).length > 0;
  if (!words.some(isTelling) || !words.every((word, at) => isTelling(word, at) || FILLER.has(word)))
    return null;
  const takesAll = words.some((word) => ALL.has(word));
  return { picks, takesAll, goesOn: words.some((word) => GO_ON.has(word)), rider };
}

/** What a prompt accepted, as a task. Null where the reply proposes no such thing. */
export function proposalIn(reply: string, { picks, takesAll, rider }: Acceptance): string | null {
  const lists = listsOf(reply);
  const proposal =
    picks.length > 0
      ? picked(lists, picks)
      : ((takesAll ? joined(lists.at(-1)?.values()) : null) ?? offerIn(reply, lists));
  return proposal && asLabel(proposal) + (rider && `, ${rider}`);
}

/** The items of a list by their number or letter. Those of a list with bullets are counted. */
type List = Map<string, string>;

const ITEM =
  /^(?:#+ |[-*] )?(?:(?:Option|Approach|Step|Finding|Fix) \(?(\d\d?|[a-e])\b\)?[.:]?|[(#]?(\d\d?|[a-e])[.):])\s+(?:[—–-] )?(.+)/i;

function listsOf(reply: string): List[] {
  const lists: List[] = [];
  let marked: List | undefined;
  let bulleted: List | undefined;
  for (const line of linesOutsideCode(reply)) {
    const [, named, bareMark, text] = ITEM.exec(plain(line)) ?? [];
    const mark = (named ?? bareMark)?.toLowerCase();
    if (mark && text) {
      if (!marked || marked.has(mark) || mark === "1" || mark === "a") {
        marked = new Map();
        lists.push(marked);
      }
      marked.set(mark, titleOf(text));
    } else if (/^[-*•] /.test(line) && !marked) {
      if (!bulleted) {
        bulleted = new Map();
        lists.push(bulleted);
      }
      bulleted.set(`${bulleted.size + 1}`, titleOf(plain(line.slice(2))));
    } else bulleted = undefined;
  }
  return lists;
}

/** An item up to its explanation. */
function titleOf(item: string): string {
  const sentence = split(item)[0] ?? item;
  const head = sentence.split(/ [—–] |: /, 1)[0] ?? "";
  return (weightOf(head) > 0 && head.includes(" ") ? head : sentence).replace(/[.:]$/, "");
}

function picked(lists: readonly List[], picks: readonly string[]): string | null {
  const itemOf = (list: List, pick: string) =>
    pick === "last"
      ? [...list.values()].at(-1)
      : (list.get(pick) ?? list.get(String.fromCharCode(96 + Number(pick))));
  const list = lists.findLast((it) => picks.every((pick) => itemOf(it, pick)));
  return joined(list && picks.flatMap((pick) => itemOf(list, pick) ?? []));
}

function joined(items: Iterable<string> | undefined): string | null {
  return items ? [...items].join("; ") : null;
}

/** Each has the proposed work as its only group. */
const OFFERS = [
  /\b(?:want me to|like me to|shall (?:I|we)|should (?:I|we)|(?:can|may) I|ok(?:ay)? (?:to|if I)|ready (?:for me )?to) (.+)\?$/i,
  /^(?:if you(?:['’]d)? (?:want|like|prefer)[^,]{0,40}|say the word),? (?:and )?I(?: can| could| will|['’]ll|['’]d) (.+)/i,
  /^I (?:can|could) (.+?),? if you(?:['’]d)? (?:want|like|prefer)/i,
  /^let me know if you(?:['’]d)? (?:want|like) me to (.+)/i,
  /\b(?:next|best|right) (?:\w+ ){0,2}(?:step|change|move|thing|fix)\b.{0,30}? (?:is|would be):? (?:to )?(.+)/i,
  /\b(?:I(?:['’]d| would)? (?:recommend|suggest|propose)|my (?:recommendation|suggestion|proposal|plan)(?: is|:)) (?:to |that we |we )?(.+)/i,
  /\bI(?:['’]d| would) (?!leave|not|avoid|rather not)(.+)/i,
];
/** An offer stands near the end of a reply. */
const LAST_SENTENCES = 8;

function offerIn(reply: string, lists: readonly List[]): string | null {
  const all = [...sentencesOf(reply)];
  const last = all.slice(-LAST_SENTENCES).reverse();
  const offers = OFFERS.flatMap((pattern) =>
    last.flatMap((sentence) => {
      const work = pattern.exec(sentence)?.[1];
      return work ? { sentence, work: tidied(work) } : [];
    }),
  );
  const question = last.slice(0, 2).find((sentence) => /^(?!Or\b).*[?？]$/.test(sentence));
  const [offer] = question ? [...offers, { sentence: question, work: question }] : offers;
  if (!offer) return null;
  const isVague = (work: string) =>
    weightOf(work) < (/\b(?:it|that|this|these|those|them)\b/.test(work) ? 2 : 1) &&
    !/^(?:commit|push|run)\b/.test(work);
  if (offer.sentence.endsWith(":") && lists.length > 0) {
    return `${offer.work}: ${joined(lists.at(-1)?.values())}`;
  }
  if (!isVague(offer.work)) return offer.work;

  // "Shall I do that?" points back at an earlier proposal, at a list, or at the reply's main point.
  const earlier = offers.find(({ work }) => !isVague(work) && weightOf(work) >= 2)?.work;
  const list = lists.at(-1);
  const before = all[all.lastIndexOf(offer.sentence) - 1] ?? "";
  const meansList =
    list &&
    (/\b(?:all|both|these|those|them)\b/.test(offer.work) ||
      [...list.values()].some((item) => before.startsWith(item)));
  const subject =
    earlier ??
    (meansList ? joined(list.values()) : null) ??
    all.find((it) => it !== offer.sentence && !it.endsWith(":") && weightOf(it) >= 2);
  if (!subject) return offer.work;
  return /^(?:do|go|proceed|continue|start|implement|apply|make)\b|\?$/i.test(offer.work)
    ? subject
    : `${offer.work}: ${subject}`;
}

function tidied(work: string): string {
  return work
    .replace(/, or .*/, "")
    .replace(/^(?:also |just |now |go ahead and )+/, "")
    .replace(/(?: (?:next|now|too|as well|for you))*[.:?]?$/, "");
}
