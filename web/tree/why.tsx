import type { Mark } from "./fates.js";

/** Why a decision has its fate. Where room is short, a path gives way before the words and the ID. */
export function Why({ mark: { why, reason } }: { mark: Mark }) {
  const detail = reason?.detail ?? "";
  const at = detail ? why.indexOf(` ${detail}`) + 1 : 0;
  return (
    <span className="why" title={why}>
      <span>{at ? why.slice(0, at) : why}</span>
      {at > 0 && (
        <>
          <span className="detail">
            <bdi>{detail}</bdi>
          </span>
          <span className="rest">{why.slice(at + detail.length)}</span>
        </>
      )}
    </span>
  );
}
