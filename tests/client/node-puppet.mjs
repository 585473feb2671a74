// The puppet as a program of its own, since Node reads whom to trust only as it starts.
import { createInterface } from "node:readline";
import { requirePackage } from "../e2e/support/packages.mjs";
import { LIBRARY_URL } from "./library.mjs";
import { makePuppet } from "./puppet.mjs";
import { watch } from "./watcher.mjs";

const obey = makePuppet(await import(LIBRARY_URL), watch, console.log, requirePackage("ws"));
createInterface(process.stdin)
  .on("line", obey)
  .on("close", () => process.exit());
