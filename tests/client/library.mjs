// Compiles the client library, and code that uses it.
import { join } from "node:path";
import { requirePackage } from "../e2e/support/packages.mjs";
import { Op } from "../e2e/support/protocol.mjs";
import { ROOT } from "../package/pages.mjs";

const { buildSync } = requirePackage("esbuild");

/** TypeScript that imports the library as a user's copy, "./client", as one module of JavaScript. */
export function compile(contents, options) {
  const source = contents.replaceAll('"./client', '"./typescript');
  const stdin = { contents: source, loader: "ts", resolveDir: join(ROOT, "clients") };
  const settings = { stdin, bundle: true, format: "esm", target: "es2022", write: false };
  return buildSync({ ...settings, ...options }).outputFiles[0].text;
}

const urlOf = (contents) => `data:text/javascript,${encodeURIComponent(compile(contents))}`;

/** Where both Node and a page can import it from. */
export const LIBRARY_URL = urlOf('export * from "./client";');

export const { Follower, readFrame } = await import(
  urlOf('export * from "./client/world/follower"; export * from "./client/world/records";')
);

/** The library's mirror, on a connection that is one of the tests' own. */
export function worldOf(connection) {
  const follower = new Follower((body) => connection.send(Op.viewAnswer, body));
  connection.onPush(Op.view, (body) => follower.take(body));
  return follower.mirror;
}
