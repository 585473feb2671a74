// Installs the build into an empty prefix, and builds projects against that.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";

export const { CMAKE, TICKYARD_BUILD } = process.env;
export const WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wno-unused-parameter", "-Werror"];

export const scratch = mkdtempSync(join(tmpdir(), "tickyard-install-"));
after(() => rmSync(scratch, { recursive: true }));

export function run(program, args, input = "") {
  try {
    return execFileSync(program, args, {
      input,
      encoding: "utf8",
      stdio: "pipe",
      timeout: 120_000,
    });
  } catch (error) {
    assert.fail(`${error.message}\n${error.stdout}`);
  }
}

export const prefix = join(scratch, "a prefix");
run(CMAKE, ["--install", TICKYARD_BUILD, "--prefix", prefix]);
process.env.TICKYARD = join(prefix, "bin/tickyard");

/** Writes `{path: content}` into a project's folder, and returns that. */
export function writeProject(name, files) {
  const source = join(scratch, name);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(source, path)), { recursive: true });
    writeFileSync(join(source, path), content);
  }
  return source;
}

/** The same for a CMake project, which it builds. Returns the build folder. */
export function buildProject(name, files, more = []) {
  const source = writeProject(name, files);
  const build = join(source, "build");
  const options = [`-DCMAKE_PREFIX_PATH=${prefix}`, `-DCMAKE_C_FLAGS=${WARNINGS.join(" ")}`];
  run(CMAKE, ["-S", source, "-B", build, ...options, ...more]);
  run(CMAKE, ["--build", build]);
  return build;
}

/** Has the installed command load these modules, without running them. */
export function checkModules(modules) {
  const configuration = join(scratch, "modules.json");
  writeFileSync(configuration, JSON.stringify({ modules }));
  run(process.env.TICKYARD, ["check", configuration]);
}
