// The releases' folders, and their files.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const HERE = fileURLToPath(new URL(".", import.meta.url));

export const RELEASES = readdirSync(HERE).filter((name) => /^\d/.test(name));
assert.ok(RELEASES.length > 0);

export const pathIn = (release, name) => join(HERE, release, name);
export const textOf = (release, name) => readFileSync(pathIn(release, name), "utf8");

/** Without comments and blank lines. */
export const linesOf = (release, name) =>
  textOf(release, name)
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));
