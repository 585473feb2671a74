// Holds the man page and the completion to the command's --help.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, read } from "./pages.mjs";

const { TICKYARD } = process.env;

function help(...command) {
  return execFileSync(TICKYARD, [...command, "--help"], { encoding: "utf8" });
}

/** The first column of a help's rows, such as "--cores N". */
function rows(text, pattern = /./) {
  return (text.match(/(?<=^ {2})\S.*?(?= {2})/gm) ?? []).filter((row) => pattern.test(row));
}

const firstWord = (row) => row.split(" ")[0];
const COMMANDS = rows(help(), /^\w/);

/** What Tab offers for the last of the words. */
function complete(...words) {
  const script = `source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    _tickyard "$1" "\${@: -1}" "\${@: -2:1}"; echo "\${COMPREPLY[@]}"`;
  const args = ["-c", script, join(ROOT, "packaging/completion.bash"), TICKYARD, ...words];
  return execFileSync("bash", args, { encoding: "utf8" }).split(/\s+/).filter(Boolean);
}

test("the man page has each command's usage, requests and flags, and no others", () => {
  const page = read("packaging/tickyard.1").replaceAll("\\-", "-");
  const sections = page.split("\n.SH EXIT STATUS")[0].split("\n.SS ").slice(1);
  const documented = sections.map((text) => [
    text.split("\n")[0],
    text.match(/(?<=^\.TP\n\.B ).*/gm) ?? [],
  ]);
  const ofRun = rows(help("run"));
  const actual = COMMANDS.map((command) => [
    help(command).match(/^Usage: (.*)/)[1],
    rows(help(command)).filter((row) =>
      command === "demo" ? !ofRun.includes(row) : row !== "--help",
    ),
  ]);
  assert.ok(COMMANDS.includes("run"));
  assert.deepEqual(documented, actual);
});

test("completion offers each command, request and flag", () => {
  assert.deepEqual(complete(""), rows(help()));
  for (const command of COMMANDS) {
    assert.deepEqual(complete(command, "-"), rows(help(command), /^-/).map(firstWord));
    assert.deepEqual(complete(command, ""), rows(help(command), /^\w/).map(firstWord));
  }
  assert.deepEqual(complete("ctl", "--json", "rel"), [
    "reload",
    "reload-tables",
    "reload-certificates",
  ]);
});

test("completion offers the values that the help names, and leaves files to Bash", () => {
  for (const [command, flag] of [
    ["run", "--backend"],
    ["run", "--log-level"],
    ["run", "--log-format"],
    ["sim", "--format"],
    ["bots", "--transport"],
    ["ctl", "--sort"],
    ["ctl", "log-level"],
  ]) {
    const [list] = help(command).match(new RegExp(`(?<=^  ${flag} .*?)(\\w+, )*\\w+ or \\w+`, "m"));
    assert.deepEqual(complete(command, flag, ""), list.split(/, | or /));
  }
  assert.deepEqual(complete("run", "--backend", "=", "e"), ["epoll"]);
  assert.deepEqual(complete("ctl", "--admin-token", ""), []);
  assert.deepEqual(complete("ctl", "backup", ""), []);
});
