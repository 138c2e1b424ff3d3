import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Ends a sentence about bytes that `inputText` refuses. */
export const NOT_TEXT = "is neither UTF-8 nor UTF-16 with a byte order mark, or holds a NUL";

/** Text that a user or their program gave, or null if it holds a NUL or did not decode cleanly. */
export function inputText(bytes: Uint8Array): string | null {
  const text = legacyHookDecode(bytes);
  // The decoder puts U+FFFD in place of bad bytes, but valid text may hold that character too.
  return text.includes("\0") || (text.includes("\ufffd") && !isUtf8(bytes)) ? null : text;
}
