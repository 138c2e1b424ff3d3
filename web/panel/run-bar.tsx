import { LoaderCircle, Play } from "lucide-react";
import { chosenForecast } from "../../src/domain/correction/forecast.js";
import type { Draft } from "../data/draft.js";
import { useScene } from "../data/scene.js";
import { Button } from "../parts/button.js";
import { forecastWords } from "./strategy.js";

interface Props {
  draft: Draft;
  whyNot: string | null;
  onRun(): void;
}

/** The button, with what it costs and what follows. It stays in sight while the form scrolls. */
export function RunBar({ draft, whyNot, onRun }: Props) {
  const { plan, overview, preview } = useScene();
  const report = preview.isPlaceholderData || preview.error ? undefined : preview.data;
  const verb = draft.retryOf ? "Retry" : "Run";
  const appliesAtOnce = overview.apply ?? plan.origin === "recorded";

  return (
    <footer className="run">
      <p role="status">
        {report && <b>{forecastWords(chosenForecast(report))}</b>}
        {report?.check === null && <span className="tag pending">will not be checked</span>}
        {!report && preview.isFetching && (
          <>
            <LoaderCircle className="spin" aria-hidden />
            Working out the preview…
          </>
        )}
      </p>
      <Button look="primary" icon={Play} whyNot={whyNot} tip="Ctrl+Enter or ⌘Enter" onClick={onRun}>
        {report?.conflicts.length ? `${verb} with conflict markers` : `${verb} correction`}
      </Button>
      <small>
        {appliesAtOnce
          ? "If it succeeds, it is applied to your files at once."
          : "Your files stay as they are until you apply."}
      </small>
    </footer>
  );
}
