// The command and the library, as chunks that load on demand.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, transform } from "esbuild";

const target = "node20.19";
/** Packages that only commands which wait for a model or a person need. */
const UNHURRIED =
  /node_modules\/(ai|@ai-sdk|@openrouter|ollama-ai-provider-v2|undici|@agentclientprotocol|@modelcontextprotocol|@pydantic|@clack|@?hono|yaml)\//;

/**
 * esbuild splits only ES modules, which Node is slow to load and cannot be given bytecode for. So
 * each chunk is turned into CommonJS afterwards, and the library gets an ES module as its front.
 */
export async function bundle(external) {
  const { metafile, outputFiles } = await build({
    entryPoints: { cli: "src/cli/agents.ts", library: "src/index.ts" },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target,
    external,
    loader: { ".md": "text" },
    metafile: true,
    write: false,
    logLevel: "warning",
  });
  mkdirSync("dist");
  writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
  for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
    const { text } = outputFiles.find(({ path }) => path.endsWith(`/${file}`));
    const code = `"use strict";${await asCommonJs(text, "js")}`;
    writeFileSync(file, code);
    if (!Object.keys(inputs).some((input) => UNHURRIED.test(input)))
      writeFileSync(`${file}c`, bytecodeOf(code, file));
  }
  const launch = await asCommonJs(readFileSync("src/cli/launch.ts", "utf8"), "ts");
  writeFileSync("dist/agents.js", launch, { mode: 0o755 });
  const names = metafile.outputs["dist/library.js"].exports.join(", ");
  writeFileSync(
    "dist/index.mjs",
    `import library from "./library.js";\nexport const { ${names} } = library;\n`,
  );
  return metafile;
}

async function asCommonJs(text, loader) {
  const options = {
    loader,
    target,
    format: "cjs",
    minifySyntax: true,
    supported: { "dynamic-import": false },
  };
  return (await transform(text, { ...options, logLevel: "warning" })).code;
}

/** For all functions, not only the outermost. V8 checks its flags, so they are put back first. */
function bytecodeOf(code, filename) {
  setFlagsFromString("--no-lazy");
  const script = new Script(`(function(module,require,__dirname){${code}\n})`, { filename });
  setFlagsFromString("--lazy");
  return script.createCachedData();
}
