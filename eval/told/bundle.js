// Makes the parts of src/ that the baseline needs runnable, since the package does not export them.
import { join } from "node:path";
import { build } from "esbuild";

const OPTIONS = { bundle: true, format: "esm", platform: "node", logLevel: "warning" };

/** Writes the baseline's program into `folder`, and gives its path. */
export async function bundleBaseline(folder) {
  const outfile = join(folder, "told.mjs");
  await build({
    ...OPTIONS,
    entryPoints: [join(import.meta.dirname, "main.js")],
    outfile,
    loader: { ".md": "text" },
    // Bundled CommonJS packages load Node's own modules with `require`.
    banner: {
      js: 'const require = (await import("node:module")).createRequire(import.meta.url);',
    },
  });
  return outfile;
}

/** Whether an actor's spec names a model, which the built-in loop runs. */
export async function isModel(spec) {
  const entryPoints = [join(import.meta.dirname, "../../src/actors/vendors.ts")];
  const [{ text }] = (await build({ ...OPTIONS, entryPoints, write: false })).outputFiles;
  const { isVendorName } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
  return isVendorName(spec.split(":")[0].trim().toLowerCase());
}
