// What the scripts in this folder share: their settings, and processes that end with them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Command } from "../../e2e/support/command.mjs";

/** The NAME=VALUE arguments, up to any `--`. */
export const given = Object.fromEntries(
  process.argv
    .slice(2, process.argv.includes("--") ? process.argv.indexOf("--") : undefined)
    .map((argument) => argument.split(/=(.*)/)),
);

/** Runs `measure` as if it were a test, which the servers last as long as, and prints its figure. */
export async function printFigureOf(measure) {
  const endings = [];
  try {
    process.stdout.write(await measure({ after: (ending) => endings.push(ending) }));
  } finally {
    for (const ending of endings) await ending();
  }
}

export function launch(t, [command, ...args]) {
  return new Command(t, args, { command, through: ["setpriv", "--pdeathsig", "KILL"] });
}

/** Runs a program, which has its own time limit, and returns what it has printed. */
export async function outputOf(t, words) {
  const program = launch(t, words);
  await once(program.child, "close");
  assert.equal(program.status, 0, program.stdout + program.stderr);
  return program.stdout;
}
