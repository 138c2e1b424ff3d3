import type { Check, GcResult } from "../../domain/plan/reports.js";
import { counted } from "../../domain/text.js";
import type { View } from "../output.js";
import { hanging, hangingHint, pad, visible } from "../terminal/text.js";

const MARKS = { ok: ["green", "✓"], warning: ["yellow", "!"], failed: ["red", "✗"] } as const;
const LABEL_WIDTH = 15;

export function checksView(data: { ok: boolean; checks: Check[] }): View {
  return {
    data,
    rows: () => ({
      head: ["name", "status", "message", "hint"],
      rows: data.checks.map(({ name, status, message, hint }) => [name, status, message, hint]),
    }),
    rich: (screen) =>
      data.checks.flatMap(({ name, status, message, hint }) => {
        const [style, mark] = MARKS[status];
        return [
          ...hanging(
            pad(`${screen.paint(style, mark)} ${name}`, LABEL_WIDTH),
            visible(message),
            screen.width,
          ),
          ...(hint
            ? hangingHint(pad("", LABEL_WIDTH - 2) + screen.paint("cyan", "→ "), hint, screen.width)
            : []),
        ];
      }),
  };
}

export function gcView(result: GcResult): View {
  const { checkouts, freed_bytes, store_bytes } = result;
  const among = checkouts > 0 ? `, with ${counted(checkouts, "scratch checkout")}` : "";
  return {
    data: result,
    rich: (screen) => [
      `${screen.paint("green", "Freed")} ${sizeWords(freed_bytes)}${among}. The store takes ${sizeWords(store_bytes)}.`,
    ],
  };
}

function sizeWords(bytes: number): string {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}
