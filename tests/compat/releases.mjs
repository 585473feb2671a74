// The releases' folders, and their files.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const HERE = fileURLToPath(new URL(".", import.meta.url));

export const VERSIONS = readdirSync(HERE).filter((name) => /^\d/.test(name));

/** The next version's folder has only its symbols, until it is released. */
export const RELEASES = VERSIONS.filter((name) => existsSync(join(HERE, name, "include")));
assert.ok(RELEASES.length > 0);

export const pathIn = (release, name) => join(HERE, release, name);
export const textOf = (release, name) => readFileSync(pathIn(release, name), "utf8");

/** Without comments and blank lines. */
export const linesOf = (release, name) =>
  textOf(release, name)
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));
