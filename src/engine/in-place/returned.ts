import type { Change } from "../../domain/change.js";
import type { Leftover } from "../../domain/correction/correction.js";
import { isLockfile } from "../../domain/paths.js";
import { listAttempts } from "../../store/attempts.js";
import { correctionsInForce } from "../../store/corrections.js";
import type { Engine } from "../engine.js";
import { textsOf } from "../texts.js";

/**
 * The lines that some changes add, and that hold a name which a correction in force took out. An
 * edit is filed with the latest decision that it touches, so removing that one brings old lines back.
 */
export async function findReturned(
  { store, files }: Engine,
  root_id: string,
  changes: () => Promise<readonly Change[]>,
): Promise<Leftover[]> {
  const names = new Set<string>();
  for (const { correction_id, strategy } of await correctionsInForce(store.db, root_id)) {
    for (const { attempt } of strategy === "in-place"
      ? await listAttempts(store.db, { correction_id })
      : []) {
      for (const name of (attempt.details.removed_names ?? []) as string[]) names.add(name);
    }
  }
  if (names.size === 0) return [];

  const [{ findNames }, { asLeftovers }] = await Promise.all([
    import("../../domain/in-place/names.js"),
    import("./target.js"),
  ]);
  const all = await changes();
  const find = (side: "before" | "after") => {
    const sides = new Map(
      all.flatMap(({ path, [side]: file }) => (file ? [[path, file] as const] : [])),
    );
    return findNames(names, {
      files: sides,
      texts: textsOf(files),
      isSearched: (path) => !isLockfile(path),
    });
  };
  const keyOf = ({ path, text }: Leftover) => `${path}\0${text}`;
  const had = new Set((await find("before")).map(keyOf));
  return asLeftovers((await find("after")).filter((line) => !had.has(keyOf(line))));
}
