// Compiles the client library, and code that uses it.
import { join } from "node:path";
import { requirePackage } from "../e2e/support/packages.mjs";
import { ROOT } from "../package/pages.mjs";

const { buildSync } = requirePackage("esbuild");

/** TypeScript that imports the library as a user's copy, "./client", as one module of JavaScript. */
export function compile(contents, options) {
  const source = contents.replace('"./client', '"./typescript');
  const stdin = { contents: source, loader: "ts", resolveDir: join(ROOT, "clients") };
  const settings = { stdin, bundle: true, format: "esm", target: "es2022", write: false };
  return buildSync({ ...settings, ...options }).outputFiles[0].text;
}

/** Where both Node and a page can import it from. */
export const LIBRARY_URL = `data:text/javascript,${encodeURIComponent(compile('export * from "./client";'))}`;
