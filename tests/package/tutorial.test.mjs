// Follows the tutorial, step by step, with an installed Tickyard.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { cFiles, codeBlocks } from "./pages.mjs";
import { buildProject, CMAKE, prefix, run, scratch } from "./project.mjs";
import { play, survey } from "./session.mjs";

const blocks = (language) => codeBlocks("docs/tutorial.md", language);
const den = join(scratch, "den");
const read = (name) => readFileSync(join(den, name), "utf8");
const ctest = (build) =>
  run(join(dirname(CMAKE), "ctest"), ["--test-dir", build, "--no-tests=error"]);

test("a new module builds, passes its test, outlasts a restart, and reloads at each build", async (t) => {
  assert.ok(run(process.env.TICKYARD, ["new", den]).includes(`-DCMAKE_PREFIX_PATH='${prefix}'`));
  ctest(buildProject("den", {}));
  ctest(join(den, "build")); // the first run's store is not in the way
  const first = await play(t, den);
  await survey(first, blocks("console")[0]);
  await first.server.stop();
  const session = await play(t, den);
  await survey(session, blocks("console")[1]);

  const dearer = read("den.c").replace("SURVEY_COST = 10", "SURVEY_COST = 101");
  const build = buildProject("den", { "den.c": dearer });
  await session.awaitsReloads(1);
  session.type("Survey\n");
  await session.shows("Camp.Survey status 1001\n");
  assert.throws(() => ctest(build));
});

test("the game builds, passes its test, and plays as shown", async (t) => {
  const [game, check] = cFiles("docs/tutorial.md");
  const [buffs, monsters] = blocks("csv");
  const build = buildProject("den", {
    "den.c": game,
    "test.c": check,
    "protocol.proto": blocks("proto")[0],
    "tables/buffs.csv": buffs,
    "tables/monsters.csv": monsters,
    "server.json": blocks("jsonc")[0],
    "CMakeLists.txt": read("CMakeLists.txt") + blocks("cmake")[0],
  });
  ctest(build);
  const session = await play(t, den);
  session.type('Strike {"buff": "poison"}\n');
  // On a real clock, a stall can move the bite among the ticks.
  for (const line of blocks("console")[2].split("\n")) await session.shows(line);
});

const needsSdk = { skip: process.env.TICKYARD_DOTNET !== "TRUE" && "there is no .NET SDK" };

test("the C# client plays it", needsSdk, async (t) => {
  const steps = blocks("sh").at(-1).replace("/usr/share", '"$0"/share');
  const script = `cd "$1"; PATH="$0/bin:$PATH"\n${steps}cat >Program.cs
    dotnet build --disable-build-servers -warnaserror --output built`;
  run("sh", ["-ec", script, prefix, den], blocks("csharp")[0]);
  const { server } = await play(t, den);
  const printed = run("dotnet", [join(den, "player/built/player.dll"), `tcp://${server.game}`]);
  const sorted = (text) => text.split("\n").sort();
  assert.deepEqual(sorted(`$ dotnet run\n${printed}`), sorted(blocks("console")[3]));
});
