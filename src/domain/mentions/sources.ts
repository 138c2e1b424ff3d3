import type { FileState } from "../change.js";
import type { ProjectFiles } from "./language.js";
import { languageOf } from "./languages/by-path.js";
import { type Folders, Layout } from "./layout.js";
import { Source } from "./source.js";

const MAX_CACHED_CHARACTERS = 32 * 1024 * 1024;
/** Lines that are longer on average were written by a minifier or a generator. */
const MAX_MEAN_LINE = 400;

/** Gives null for a file that is not text of a modest size. */
export type ReadText = (file: FileState) => Promise<string | null>;

/** A project's files as text and as sources. The last version read of each path is kept. */
export class Sources implements ProjectFiles {
  readonly layout: Layout;
  readonly #read: ReadText;
  readonly #cache = new Map<string, { oid: string; text: string | null; source?: Source }>();
  #cachedCharacters = 0;

  constructor(read: ReadText, folders?: Folders) {
    this.layout = new Layout(folders);
    this.#read = read;
  }

  async text(path: string, file = this.layout.file(path)): Promise<string | null> {
    if (!file) return null;
    const cached = this.#cache.get(path);
    if (cached?.oid === file.oid) return cached.text;
    const text = await this.#read(file);
    this.#cachedCharacters += (text?.length ?? 0) - (cached?.text?.length ?? 0);
    if (this.#cachedCharacters > MAX_CACHED_CHARACTERS) {
      this.#cache.clear();
      this.#cachedCharacters = text?.length ?? 0;
    }
    this.#cache.set(path, { ...cached, oid: file.oid, text });
    return text;
  }

  /** Null for a file that is missing, or is not source in a known language. */
  async source(path: string, file = this.layout.file(path)): Promise<Source | null> {
    const language = file && languageOf(path);
    const text = language ? await this.text(path, file) : null;
    const cached = this.#cache.get(path);
    if (!language || text === null || !cached) return null;
    if (cached.source?.text === text) return cached.source;
    if (isMinified(text)) return null;
    cached.source = new Source(language, text, cached.source);
    return cached.source;
  }
}

function isMinified(text: string): boolean {
  let lines = 10;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) {
    if (++lines * MAX_MEAN_LINE > text.length) return false;
  }
  return lines * MAX_MEAN_LINE < text.length;
}
