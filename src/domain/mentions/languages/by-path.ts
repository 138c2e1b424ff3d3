import type { Language } from "../language.js";
import { type Dialect, dialectOf } from "./endings.js";
import { go } from "./go.js";
import { python } from "./python.js";
import { rust } from "./rust.js";
import { script } from "./script.js";

const LANGUAGES: Readonly<Record<Dialect, Language>> = {
  jsx: script("jsx"),
  ts: script("ts"),
  tsx: script("ts jsx"),
  python,
  go,
  rust,
};

/** What scripts import besides scripts. These files are never read. */
const ASSET = /\.(json|s?css|sass|less|vue|svelte|astro|mdx|svg|png|jpe?g|gif|webp|wasm|graphql)$/;

export function languageOf(path: string): Language | undefined {
  const dialect = dialectOf(path);
  return dialect && LANGUAGES[dialect];
}

export function canBeImported(path: string): boolean {
  return languageOf(path) !== undefined || ASSET.test(path);
}
