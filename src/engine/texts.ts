import type { Texts } from "../domain/in-place/history.js";
import type { Files } from "../files/files.js";
import { isBinary, type Objects } from "../files/git/objects.js";
import { isRegular } from "../files/modes.js";

/** A larger file is data or a bundle. Its lines are neither followed nor searched. */
const MAX_TEXT_BYTES = 2 ** 20;

export function textsOf({ objects, merger }: Files): Texts {
  return {
    notebooks: merger,
    ...readerOf(objects),
    async write(text) {
      await objects.flushIfFull();
      return objects.put("blob", Buffer.from(text, "latin1"));
    },
  };
}

export function readerOf(objects: Objects): Pick<Texts, "read"> {
  return {
    async read({ oid, mode }) {
      const bytes = isRegular(mode) ? await objects.read(oid) : null;
      return !bytes || bytes.length > MAX_TEXT_BYTES || isBinary(bytes)
        ? null
        : bytes.toString("latin1");
    },
  };
}
