// Reads source as tokens that a formatter leaves the same. It loads the parsers, so it is imported lazily.
//
//   f = x => ('a')      and      f = (x) =>        both give      § f = x => "a
//                                  "a";

import type { SyntaxNode } from "@lezer/common";
import type { LRParser } from "@lezer/lr";
import { languageOf } from "../mentions/languages/by-path.js";
import { python } from "../mentions/languages/python.js";

export interface Token {
  readonly text: string;
  /** Its first and last line, counted from 0. */
  readonly line: number;
  readonly lastLine: number;
  /** On the mark that opens a Python statement: the white space in front of it. */
  readonly indent?: string;
}

export interface Tokens {
  readonly tokens: readonly Token[];
  /** For each line, how many of the parentheses that were left out are open at its start. */
  readonly open: readonly number[];
}

/** The mark that opens a statement. It stands in for semicolons, and in Python tells the depth. */
const STATEMENT = "\0";

// Texts are read byte by byte, so `\s` would match parts of characters.
const SPACE = /[ \t\r\n]+/g;
const WORDS = /[\w$\x80-\xff]+|\\(?!\r?\n)|[^ \t\r\n\\]/g;
const BRACED = /\.(jsonc?|go|rs|java|kt|cs|c|h|cc|cpp|hpp)$/;
const BRACED_TOKEN =
  /^[ \t]*#(?:\\\r?\n|[^\r\n])*|\/\/[^\r\n]*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""|"(?:\\[\s\S]|[^"\\])*"|'(?:\\[^'\n]*|[^'\\\n]{1,4})'|`[^`]*`|[\w$\x80-\xff]+|\+\+|--|&&|\|\||[^ \t\r\n]/gm;

export function tokensOf(path: string, text: string): Tokens {
  const list = new TokenList(text);
  const { parser } = languageOf(path) ?? {};
  if (BRACED.test(path)) readBraced(text, list);
  else if (parser) readParsed(text, list, parser);
  // In other files any white space may have a meaning, except for line ends and what trails a line.
  else for (const { 0: line, index } of text.matchAll(/[^\r\n]*[^ \t\r\n]/g)) list.add(line, index);
  return list;
}

/** Collects tokens. Offsets must never go back. */
class TokenList implements Tokens {
  readonly tokens: Token[] = [];
  readonly open = [0];
  readonly #text: string;
  #offset = 0;
  #depth = 0;

  constructor(text: string) {
    this.#text = text;
  }

  add(text: string, from: number, to = from + text.length, indent?: string): void {
    this.tokens.push({ text, line: this.#lineAt(from), lastLine: this.#lineAt(to), indent });
  }

  leaveOut(parenthesis: string, offset: number): void {
    this.#lineAt(offset);
    this.#depth += parenthesis === "(" ? 1 : -1;
  }

  #lineAt(offset: number): number {
    for (; this.#offset < offset; this.#offset++) {
      if (this.#text[this.#offset] === "\n") this.open.push(this.#depth);
    }
    return this.open.length - 1;
  }
}

/** Only white space and trailing commas are left out. The comma of `(a,)` stays, as Rust needs it. */
function readBraced(text: string, list: TokenList): void {
  const words = [...text.matchAll(BRACED_TOKEN)];
  for (const [at, { 0: word, index }] of words.entries()) {
    const next = words[at + 1];
    const endsCall = next?.[0] === ")" && text.slice(index, next.index).includes("\n");
    if (word === "," && (endsCall || /^[\]}]$/.test(next?.[0] ?? ""))) continue;
    list.add(word.startsWith("/") ? word.replace(SPACE, " ") : word, index, index + word.length);
  }
}

const ATOMS = /^(String|FormatString|TemplateString|RegExp|JSXAttributeValue|.*Comment)$/;
const OPENS_STATEMENT = /(Statement|Declaration|(Function|Class)Definition|^PropertyType)$/;
const CLAUSES = /^(elif|else|except|finally)$/;

function readParsed(text: string, list: TokenList, parser: LRParser): void {
  const isPython = parser === python.parser;
  let [done, depth] = [0, 0];
  /** Some punctuation has no node of its own. */
  const readUpTo = (offset: number) => {
    if (offset <= done) return;
    for (const { 0: word, index } of text.slice(done, offset).matchAll(WORDS)) {
      list.add(word, done + index);
    }
    done = offset;
  };
  parser.parse(text).iterate({
    enter({ node, name, from, to }) {
      if (from === to || node.type.isTop) return;
      readUpTo(from);
      const isClause = isPython && CLAUSES.test(name) && node.parent?.name.endsWith("Statement");
      if (isClause || (OPENS_STATEMENT.test(name) && node.parent?.name !== "ForSpec")) {
        const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", from) + 1, from))?.[0];
        list.add(
          isPython ? STATEMENT + depth : STATEMENT,
          from,
          from,
          isPython ? indent : undefined,
        );
      }
      if (name === "Body") depth++;
      if (node.firstChild && !ATOMS.test(name)) return;
      if (node.type.isError) return;
      done = to;
      if (name === "(" || name === ")") {
        if (isIdleParenthesis(node, isPython)) list.leaveOut(name, from);
        else list.add(name, from);
      } else if (!(name === "," ? isTrailing(node, isPython) : isIdleSemicolon(node))) {
        const word = spelling(node, text.slice(from, to).replaceAll("\r\n", "\n"), isPython);
        if (word !== "") list.add(word, from, to);
      }
      return false;
    },
    leave({ name, from, to }) {
      if (name === "Body" && from !== to) depth--;
    },
  });
  readUpTo(text.length);
}

/** The same for all the ways in which a formatter may write a token. */
function spelling({ name, parent, nextSibling }: SyntaxNode, word: string, isPython: boolean) {
  if (name.endsWith("Comment"))
    return word.replace(SPACE, " ").replace(/^# | $/g, (it) => it.trim());
  if (name === "Number") return word.toLowerCase();
  if (name === "JSXText") {
    return word.replace(/^[ \t\r]*\n[ \t\r\n]*|[ \t\r]*\n[ \t\r\n]*$/g, "").replace(SPACE, " ");
  }
  const quoted = /^(\w*)("""|'''|"|')([\s\S]*)\2$/.exec(word);
  if (!quoted) return word;
  const [, letters = "", , inside = ""] = quoted;
  const prefix = letters.toLowerCase().replace("u", "");
  if (isPython && parent?.name === "ExpressionStatement") {
    return `${prefix}"${inside.replace(SPACE, " ").trim()}`;
  }
  const isKey = parent?.name === "Property" && nextSibling?.name === ":";
  if (isKey && /^[a-z_$][\w$]*$/i.test(inside)) return inside;
  if (prefix.includes("r")) return `${prefix}"${inside}`;
  return `${prefix}"${inside.replace(/\\([\s\S])/g, (all, one) => (`"'`.includes(one) ? one : all))}`;
}

function isIdleSemicolon({ name, parent }: SyntaxNode): boolean {
  return name === ";" && !/^(ForSpec|(If|For|While)Statement)$/.test(parent?.name ?? "");
}

/** A comma in front of a closing bracket, unless it makes a one-tuple or a hole in an array. */
function isTrailing({ parent, prevSibling, nextSibling }: SyntaxNode, isPython: boolean): boolean {
  let next = nextSibling;
  while (next?.name.endsWith("Comment")) next = next.nextSibling;
  if (!/^[)\]}>]$/.test(next?.name ?? "") || /^[,[]$/.test(prevSibling?.name ?? "")) return false;
  const mayBeTuple = isPython && /^(Tuple|Subscript|Member|Sequence)/.test(parent?.name ?? "");
  return !mayBeTuple || parent?.getChildren(",").length !== 1;
}

/** Expressions whose parts are whole expressions, and not operands. */
const HOLDERS = /^(Array|Tuple|Set|Dictionary|Parenthesized|Assignment|Sequence)Expression$/;
/** These change their meaning, or that of what is round them, without parentheses. */
const NEEDS_PARENTHESES = /^(Sequence|Object|Yield|Named)Expression$/;

function isIdleParenthesis({ parent }: SyntaxNode, isPython: boolean): boolean {
  const outer = parent?.parent?.name ?? "";
  const inner = [];
  for (let node = parent?.firstChild; node; node = node.nextSibling) {
    if (!/^[(),]$|Comment$/.test(node.name)) inner.push(node.name);
    if (inner.length > 1) break;
  }
  switch (parent?.name) {
    case "ImportStatement":
    case "WithStatement":
      return isPython;
    case "ArgList":
      return isPython && outer === "ClassDefinition" && inner.length === 0;
    case "ParamList":
      return outer === "ArrowFunction" && inner.join() === "VariableDefinition";
    case "TupleExpression":
      return inner.length > 1 && /^(Assign|Return|For)Statement$/.test(outer);
    case "ParenthesizedExpression":
      if (inner[0] === "SequenceExpression" && outer === "ExpressionStatement") return true;
      if (NEEDS_PARENTHESES.test(inner[0] ?? "")) return false;
      // In a script, each branch of `a ? b : c` is a whole expression.
      if (outer === "ConditionalExpression") return !isPython && parent.prevSibling !== null;
      return HOLDERS.test(outer) || !/Expression$|^Decorator$/.test(outer);
    default:
      return false;
  }
}
