// Follows the tutorial, step by step, with an installed Tickyard.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { startServer } from "../console/server.mjs";
import { until } from "../e2e/support/wait.mjs";
import { cFiles, codeBlocks } from "./pages.mjs";
import { buildProject, CMAKE, prefix, run, scratch } from "./project.mjs";

const blocks = (language) => codeBlocks("docs/tutorial.md", language);
const den = join(scratch, "den");
const read = (name) => readFileSync(join(den, name), "utf8");
const ctest = (build) =>
  run(join(dirname(CMAKE), "ctest"), ["--test-dir", build, "--no-tests=error"]);

/** Runs the project's server, and `tickyard talk`, whose transcript has both sides. */
async function play(t) {
  const flags = [join(den, "server.json"), "--watch", "--data", join(den, "tickyard-data")];
  const server = await startServer("run", { flags });
  const talk = spawn(process.env.TICKYARD, ["talk", "--connect", server.game]);
  t.after(() => talk.kill("SIGKILL") && server.stop());
  const session = { server, transcript: "$ tickyard talk\n" };
  talk.stdout.on("data", (text) => {
    session.transcript += text;
  });
  session.type = (line) => {
    session.transcript += line;
    talk.stdin.write(line);
  };
  session.shows = (text) =>
    until(
      () => `${text} in ${session.transcript}`,
      () => session.transcript.includes(text),
    );
  return session;
}

async function survey(session, transcript) {
  session.type("1000 ann\n");
  await session.shows("1000 ok\n");
  session.type("1001\n");
  await session.shows(transcript);
}

test("a new module builds, passes its test, outlasts a restart, and reloads at each build", async (t) => {
  assert.ok(run(process.env.TICKYARD, ["new", den]).includes(`-DCMAKE_PREFIX_PATH='${prefix}'`));
  ctest(buildProject("den", {}));
  ctest(join(den, "build")); // the first run's store is not in the way
  const first = await play(t);
  await survey(first, blocks("console")[0]);
  await first.server.stop();
  const session = await play(t);
  await survey(session, blocks("console")[1]);

  const dearer = read("den.c").replace("SURVEY_COST = 10", "SURVEY_COST = 101");
  const build = buildProject("den", { "den.c": dearer });
  await until("the reload", async () => {
    const headers = { Authorization: `Bearer ${session.server.link.split("=")[1]}` };
    const response = await fetch(`${session.server.admin}/api/v1/modules`, { headers });
    const { modules } = await response.json();
    return modules[0].reloads > 0;
  });
  session.type("1001\n");
  await session.shows("1001 status 1000\n");
  assert.throws(() => ctest(build));
});

test("the game builds, passes its test, and plays as shown", async (t) => {
  const [game, check] = cFiles("docs/tutorial.md");
  const [buffs, monsters] = blocks("csv");
  const build = buildProject("den", {
    "den.c": game,
    "test.c": check,
    "tables/buffs.csv": buffs,
    "tables/monsters.csv": monsters,
    "server.json": blocks("jsonc")[0],
    "CMakeLists.txt": read("CMakeLists.txt") + blocks("cmake")[0],
  });
  ctest(build);
  const session = await play(t);
  session.type("1000\n");
  // On a real clock, a stall can move the bite among the ticks.
  for (const line of blocks("console")[2].split("\n")) await session.shows(line);
});
