/** What a card is about: a correction's guidance, over those of its facts that are given. */
export function Subject({ guidance, facts }: { guidance: string; facts: readonly Fact[] }) {
  return (
    <p className="subject">
      <span>{guidance}</span>
      <small>{facts.filter(Boolean).join(" · ")}</small>
    </p>
  );
}

type Fact = string | false | null | undefined;
