import type { LucideIcon } from "lucide-react";
import { type ComponentProps, useId } from "react";

interface Props extends ComponentProps<"button"> {
  icon?: LucideIcon;
  look?: "plain" | "primary" | "quiet" | "danger";
  /** Disables it. It can still take the focus, so that the reason is within everyone's reach. */
  whyNot?: string | null;
  /** What it will do, where its label cannot say all. */
  tip?: string;
}

export function Button({ icon: Icon, look = "plain", whyNot, tip, children, ...rest }: Props) {
  const id = useId();
  const said = whyNot?.replaceAll("`", "") ?? tip;
  return (
    <span className="tipped">
      <button
        type="button"
        {...rest}
        className={`button ${look}`}
        aria-disabled={whyNot ? true : undefined}
        aria-describedby={said ? id : undefined}
        // The second half of a double click, or a held key, would act on what the first has left.
        onClick={(event) => !whyNot && event.detail < 2 && rest.onClick?.(event)}
        onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      >
        {Icon && <Icon aria-hidden />}
        {children}
      </button>
      {said && (
        <span role="tooltip" id={id}>
          {said}
        </span>
      )}
    </span>
  );
}
