// Which files have a parser. This loads none, so any command can ask it.

const ENDINGS = [
  [/\.([cm]?js|jsx)$/, "jsx"],
  [/\.[cm]?ts$/, "ts"],
  [/\.tsx$/, "tsx"],
  [/\.pyi?$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
] as const;

export type Dialect = (typeof ENDINGS)[number][1];

export function dialectOf(path: string): Dialect | undefined {
  return ENDINGS.find(([ending]) => ending.test(path))?.[1];
}
