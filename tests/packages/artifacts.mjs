// What `./dev package` has made.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

export const BUILD = process.env.TICKYARD_BUILD;
export const FOLDER = join(BUILD, "packages");

export function only(pattern) {
  const names = readdirSync(FOLDER).filter((name) => pattern.test(name));
  assert.equal(names.length, 1, `files like ${pattern}`);
  return names[0];
}

export const ARCHIVE = only(/\.tar\.gz$/);
export const DEB = only(/^tickyard_.*\.deb$/);
export const DEV_DEB = only(/^tickyard-dev_.*\.deb$/);
export const RPM = only(/^tickyard-\d.*(?<!\.src)\.rpm$/);
export const DEVEL_RPM = only(/^tickyard-devel-.*\.rpm$/);

/** Runs a program that must succeed, in the packages' folder, and returns its output. */
export function run(program, ...args) {
  const options = { cwd: FOLDER, encoding: "utf8", timeout: 600_000, maxBuffer: 1 << 26 };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`);
  return stdout.trim();
}
