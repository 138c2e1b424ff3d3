// A folder whose turns arrive through Claude Code's hooks.
import { expect } from "vitest";
import { user } from "../connect/user.js";
import { writeFiles } from "../support/folder.js";

export async function hooked(folder, env) {
  const person = user({ folder, env });
  await person.json("connect", "claude");
  const fire = person.chat("claude");
  return {
    ...person,
    /** `work` is files to write, or a function. Gives the turn's decision. */
    async turn(prompt, work) {
      await fire("UserPromptSubmit", { prompt });
      if (typeof work === "function") work();
      else writeFiles(folder, work);
      await fire("Stop", { last_assistant_message: "Made the change." });
      expect(await person.failures()).toEqual([]);
      return (await person.decisions()).findLast(({ task }) => task === prompt);
    },
    remove: ({ decision_id }, ...flags) => person.json(...removal(decision_id), ...flags),
  };
}

export const removal = (id) => [
  "plan",
  "correct",
  id,
  "-m",
  "rollback",
  "-g",
  "Take it out",
  "--yes",
];
