import { startTransition, useEffect, useRef, useState } from "react";

const SETTLE_MS = 90;

/**
 * A value, once it has stood still for a moment, so that a held key does not ask the server at each
 * repeat. With `leading`, the first change after a pause counts at once.
 */
export function useSettled<T>(value: T, { ms = SETTLE_MS, leading = false }): T {
  const [settled, setSettled] = useState(value);
  const isAtRest = useRef(true);
  useEffect(() => {
    if (leading && isAtRest.current) startTransition(() => setSettled(value));
    isAtRest.current = false;
    const timer = setTimeout(() => {
      isAtRest.current = true;
      setSettled(value);
    }, ms);
    return () => clearTimeout(timer);
  }, [value, ms, leading]);
  return settled;
}
