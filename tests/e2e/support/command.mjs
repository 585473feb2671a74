// Runs the tickyard command for one test, and makes sure that it ends with that test.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { until } from "./wait.mjs";

const { TICKYARD, TICKYARD_FIXTURES, TICKYARD_SANITIZE } = process.env;
assert.ok(TICKYARD && TICKYARD_FIXTURES, "run these tests with `ctest -L e2e`");

export const isSanitized = Boolean(TICKYARD_SANITIZE);
export const ANY_PORTS = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"];

const SANITIZER_REPORT = /Sanitizer|runtime error:/;

const endings = new WeakMap();

/** As `t.after`, which would skip the rest, and so leave processes behind, once one fails. */
export function atEndOf(t, ending) {
  if (!endings.has(t)) {
    endings.set(t, []);
    t.after(async () => {
      const results = await Promise.allSettled(endings.get(t).map(async (end) => end()));
      for (const result of results) if (result.status === "rejected") throw result.reason;
    });
  }
  endings.get(t).push(ending);
}

export function fixture(name) {
  return join(TICKYARD_FIXTURES, name);
}

/** Writes `{path: content}` into a folder that lasts as long as the test, and returns that. */
export function folderWith(t, files) {
  const folder = mkdtempSync(join(tmpdir(), "tickyard-e2e-"));
  atEndOf(t, () => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export class Command {
  stdout = "";
  stderr = "";
  /** The exit status or the fatal signal's name, once it has ended. */
  status;

  /** `through` is a launcher, with its arguments, that ends by executing the command. */
  constructor(t, args, { through = [], cwd, command = TICKYARD, stdin = "ignore" } = {}) {
    const [program, ...rest] = [...through, command, ...args.map(String)];
    this.child = spawn(program, rest, { cwd, stdio: [stdin, "pipe", "pipe"] });
    for (const stream of ["stdout", "stderr"]) {
      this.child[stream].setEncoding("utf8").on("data", (text) => {
        this[stream] += text;
      });
    }
    this.child.on("close", (status, signal) => {
      this.status = status ?? signal;
    });
    atEndOf(t, () => this.end());
  }

  get hasEnded() {
    return this.status !== undefined;
  }

  end() {
    this.child.kill("SIGKILL");
  }

  /** Waits for the exit, which must have this status, and no sanitizer's report. */
  async exits(expected) {
    await until(
      () => `the command to exit:\n${this.stderr}`,
      () => this.hasEnded,
    );
    assert.doesNotMatch(this.stderr, SANITIZER_REPORT);
    assert.equal(this.status, expected, `exit ${this.status}, not ${expected}:\n${this.stderr}`);
    return this;
  }

  logs(pattern) {
    return until(
      () => `${pattern} in:\n${this.stderr}`,
      () => this.stderr.match(pattern),
    );
  }

  readProc(path) {
    return readFileSync(`/proc/${this.child.pid}/${path}`, "utf8");
  }
}

/** Runs a command that must fail with `status` and print nothing. Returns its messages. */
export async function complaintOf(t, status, args, options) {
  const { stdout, stderr } = await new Command(t, args, options).exits(status);
  assert.equal(stdout, "");
  return stderr;
}
