import { ArrowRightLeft } from "lucide-react";
import type { Decision } from "../../src/domain/decision/views.js";
import { useActions } from "../data/actions.js";
import { whyNotCorrect } from "../data/obstacles.js";
import { useScene } from "../data/scene.js";
import { Button } from "../parts/button.js";
import { Capped } from "../parts/capped.js";
import { guidanceFor } from "../parts/words.js";

/** A click asks for that alternative instead: as a fix if one is being written, else as a redo. */
export function Alternatives({ decision }: { decision: Decision }) {
  const scene = useScene();
  const { correct } = useActions();
  const { draft } = scene;
  const isFix = draft?.target === decision.decision_id && draft.mode === "replace";
  return (
    <Capped items={decision.alternatives} most={8} className="chips">
      {(alternative) => (
        <Button
          icon={ArrowRightLeft}
          whyNot={whyNotCorrect(scene, decision)}
          onClick={() =>
            correct(decision, isFix ? "replace" : "revert", guidanceFor(alternative, decision))
          }
        >
          {alternative}
        </Button>
      )}
    </Capped>
  );
}
