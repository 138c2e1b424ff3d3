import { CircleAlert, FolderCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Failure } from "../../src/server/api.js";

const ICONS = { info: Info, folder: FolderCheck, warning: TriangleAlert, error: CircleAlert };

export function Note({ tone, children }: { tone: keyof typeof ICONS; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`note ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <Icon role="img" aria-label={tone} />
      <div>{children}</div>
    </div>
  );
}

/** A hint, with what stands in backticks set as code. */
export function Hint({ text }: { text: string }) {
  const parts = Array.from(text.matchAll(/`([^`]+)`|[^`]+/g));
  return (
    <p>
      {parts.map(({ 0: all, 1: code, index }) => (code ? <code key={index}>{code}</code> : all))}
    </p>
  );
}

/** What follows a colon and a line end in a message is a command's output, whose end says most. */
export function Cause({ message }: { message: string }) {
  const [, cause = message, output] = /^(.*?:)\n(.*)/s.exec(message) ?? [];
  return (
    <>
      <p className="cause">{cause}</p>
      {output && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
        <section className="output" aria-label="Output" tabIndex={0}>
          <pre>{output}</pre>
        </section>
      )}
    </>
  );
}

export function FailureNote({ failure, children }: { failure: Failure; children?: ReactNode }) {
  return (
    <Note tone="error">
      <Cause message={failure.message} />
      {failure.hint && <Hint text={failure.hint} />}
      {children}
    </Note>
  );
}

export function Warnings({ warnings }: { warnings: readonly string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Note tone="warning">
      <div className="scrolls">
        {[...new Set(warnings)].map((text) => (
          <Hint key={text} text={text} />
        ))}
      </div>
    </Note>
  );
}
