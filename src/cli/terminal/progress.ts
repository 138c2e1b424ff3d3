import type { ProgressEvent } from "../../domain/step/protocol.js";
import { listed } from "../../domain/text.js";
import type { Screen, Style } from "./screen.js";
import { fit, hangingHint, oneLine, widthOf } from "./text.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const MAX_RUNNING_SHOWN = 8;

interface Running {
  task: string;
  activity: string;
  since: number;
}

/** Shows steps as they run: a lasting line for each that ends, and on a terminal those at work. */
export class Progress {
  readonly #screen: Screen;
  readonly #running = new Map<string, Running>();
  #timer: NodeJS.Timeout | undefined;
  #drawn = 0;
  #done = 0;
  #waiting = 0;
  #credits = 0;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  readonly report = (event: ProgressEvent): void => {
    switch (event.type) {
      case "step_started": {
        this.#waiting = event.waiting;
        this.#started(
          event.decision_id,
          event.kind === "decide" ? event.task : `${event.kind}: ${event.task}`,
        );
        break;
      }
      case "command_started":
        this.#started(event.name, event.command);
        break;
      case "command_finished":
        this.#ended(
          event.passed ? "green" : "red",
          event.passed ? "✓" : "✗",
          event.name,
          event.command,
        );
        break;
      case "review_finished": {
        const { decision_id, verdict, reason, cost } = event;
        this.#done++;
        this.#credits += cost ?? 0;
        const [style, mark, said] =
          verdict === "keep"
            ? (["cyan", "=", "still holds"] as const)
            : (["yellow", "↻", "must be redone"] as const);
        this.#ended(style, mark, decision_id, reason ? `${said}: ${reason}` : said);
        break;
      }
      case "step_activity": {
        const step = this.#running.get(event.decision_id);
        if (step) step.activity = event.text;
        break;
      }
      case "step_finished":
        this.#done++;
        this.#waiting = event.waiting;
        this.#credits += event.reused ? 0 : (event.cost ?? 0);
        this.#ended(
          "green",
          "✓",
          event.decision_id,
          event.choice + (event.reused ? " (from the last attempt)" : ""),
        );
        break;
      case "step_conflicted":
        this.#ended(
          "yellow",
          "↻",
          event.decision_id,
          `runs again alone: another step changed ${listed(event.paths, 3)}`,
        );
        break;
      case "step_failed":
        this.#ended("red", "✗", event.decision_id, event.message);
        break;
      case "note":
        this.#draw([this.#screen.paint("dim", event.text)]);
        break;
      case "warning":
        this.#draw(warningLines(this.#screen, event.text));
        break;
    }
  };

  /** Clears the live lines. */
  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#running.clear();
    this.#draw();
    if (this.#screen.isLive && this.#done > 0) this.#screen.write("\n");
  }

  #started(id: string, task: string): void {
    this.#running.set(id, { task, activity: "", since: Date.now() });
    if (this.#screen.isLive) this.#timer ??= setInterval(() => this.#draw(), FRAME_MS).unref();
    else this.#draw([`… ${id} ${oneLine(task)}`]);
  }

  #ended(style: Style, mark: string, id: string, text: string): void {
    const screen = this.#screen;
    this.#running.delete(id);
    const label = `${screen.paint(style, mark)} ${screen.paint("bold", id)} `;
    this.#draw([label + fit(oneLine(text), screen.width - widthOf(label))]);
  }

  /** Replaces the live lines, putting `lasting` above them. */
  #draw(lasting: readonly string[] = []): void {
    const live = this.#screen.isLive ? this.#liveLines() : [];
    const erase = this.#drawn > 0 ? `\x1b[${this.#drawn}F\x1b[J` : "";
    this.#drawn = live.length;
    this.#screen.write(erase + [...lasting, ...live].map((line) => `${line}\n`).join(""));
  }

  #liveLines(): string[] {
    if (this.#running.size === 0) return [];
    const screen = this.#screen;
    const spinner = screen.paint(
      "cyan",
      SPINNER.charAt(Math.floor(Date.now() / FRAME_MS) % SPINNER.length),
    );
    const steps = [...this.#running]
      .slice(0, MAX_RUNNING_SHOWN)
      .map(([id, { task, activity, since }]) => {
        const room = screen.width - id.length - 4;
        const seconds = `${Math.floor((Date.now() - since) / 1000)}s`;
        const doing = ` ${[fit(oneLine(activity), Math.floor(room / 2) - 8), seconds].join(" ").trim()}`;
        return `${spinner} ${screen.paint("bold", id)} ${fit(oneLine(task), room - widthOf(doing))}${screen.paint("dim", doing)}`;
      });
    const spent = this.#credits > 0 ? ` · ${this.#credits.toFixed(1)} credits` : "";
    const tally = `  ${this.#done} done · ${this.#running.size} running · ${this.#waiting} waiting${spent}`;
    return [...steps, screen.paint("dim", fit(tally, screen.width - 1))];
  }
}

/** There are none for a warning that the screen has shown already. */
export function warningLines(screen: Screen, text: string): string[] {
  if (screen.warnings.has(text)) return [];
  screen.warnings.add(text);
  return hangingHint(screen.paint("yellow", "warning: "), text, screen.width);
}
