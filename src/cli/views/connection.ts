import { AGENT_TITLES } from "../../connect/agents.js";
import type { Connection } from "../../connect/connection.js";
import type { View } from "../output.js";
import { paragraphs, suggestions } from "../terminal/layout.js";
import { hanging, oneLine, pad } from "../terminal/text.js";

export function connectionView(connection: Connection, folder: string): View {
  const { agent, connected, files, next, warnings } = connection;
  const title = AGENT_TITLES[agent];
  const shown = (path: string) =>
    oneLine(path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path);
  return {
    data: connection,
    rows: () => ({
      head: ["status", "path", "holds"],
      rows: files.map(({ status, path, holds }) => [status, path, holds]),
    }),
    rich(screen) {
      const lines = files.map(
        ({ status, path, holds }) =>
          `  ${pad(status, 9)}  ${shown(path)} ${screen.paint("dim", `(${holds})`)}`,
      );
      if (!connected) {
        if (warnings.length > 0) return [`${title} stays connected until you do that.`, ...lines];
        if (files.length === 0) return [`${title} is not connected here, so nothing was changed.`];
        return [
          `${screen.paint("green", "Disconnected")} ${title}. What was recorded stays.`,
          ...lines,
        ];
      }
      const outcome =
        warnings.length > 0
          ? ", but turns are recorded only if you follow the warning."
          : ": each turn becomes a decision.";
      return paragraphs(
        [`${screen.paint("green", "Connected")} ${title}${outcome}`, ...lines],
        hanging("", next ?? "", screen.width),
        suggestions(screen, [
          ["agents plan tree", "see what has been recorded"],
          [`agents connect ${agent} --remove`, "take this out again"],
        ]),
      );
    },
  };
}
