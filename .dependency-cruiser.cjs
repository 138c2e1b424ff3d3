/** From the top down. A folder imports only from layers below its own. */
const LAYERS = [
  ["cli/"],
  ["mcp/", "connect/", "server/"],
  ["index.ts", "project.ts"],
  ["engine/"],
  ["store/", "files/", "actors/", "transcripts/", "settings/"],
  ["system/"],
  ["domain/"],
];

const anyOf = (parts) => `^src/(${parts.join("|")})`;

const downwardOnly = LAYERS.flatMap((layer, level) =>
  layer.flatMap((part) => {
    const beside = layer.filter((other) => other !== part && other.endsWith("/"));
    const forbidden = [...LAYERS.slice(0, level).flat(), ...beside];
    if (forbidden.length === 0) return [];
    return {
      name: `${part} imports only from below`,
      from: { path: anyOf([part]) },
      to: { path: anyOf(forbidden) },
    };
  }),
);

module.exports = {
  forbidden: [
    ...downwardOnly,
    {
      name: "every file is in a layer",
      from: {},
      to: { path: "^src/", pathNot: anyOf(LAYERS.flat()) },
    },
    {
      name: "the domain does no I/O",
      from: { path: "^src/domain/" },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "each front end reaches the engine and store through the library",
      from: { path: "^src/(cli|mcp|connect|server)/" },
      to: { path: "^src/(engine|store)/" },
    },
    {
      name: "the page shares only the domain and the server's types",
      from: { path: "^web/" },
      to: { path: "^src/", pathNot: "^src/(domain/|server/(api|requests).ts)" },
    },
    {
      name: "no cycles",
      from: {},
      to: { circular: true },
    },
    { name: "every import resolves", from: {}, to: { couldNotResolve: true } },
  ].map((rule) => ({ severity: "error", ...rule })),
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "node", "default"],
    },
  },
};
