// Follows the tutorial in Lua, step by step, with an installed Tickyard.
import assert from "node:assert/strict";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { codeBlocks } from "./pages.mjs";
import { run, scratch, writeProject } from "./project.mjs";
import { play, survey } from "./session.mjs";

const blocks = (language) => codeBlocks("docs/lua-tutorial.md", language);
const den = join(scratch, "den");
const inDen = (script) => run("sh", ["-ec", `cd "$1"; ${script}`, process.env.TICKYARD, den]);

/** In one step, so that each is one reload. */
function save(text) {
  writeFileSync(join(den, "saving"), text);
  renameSync(join(den, "saving"), join(den, "den.lua"));
}

test("a new module passes its tests, outlasts a restart, reloads, and undoes a mistake", async (t) => {
  run(process.env.TICKYARD, ["new", den, "--lua"]);
  inDen('"$0" test');
  const first = await play(t, den);
  await survey(first, blocks("console")[0]);
  await first.server.stop();
  const session = await play(t, den);
  await survey(session, '{"stamina":80}');

  const original = readFileSync(join(den, "den.lua"), "utf8");
  const dearer = original.replace("100, 10,", "100, 25,");
  const [mistake, failure] = blocks("text");
  save(dearer.replace("stamina = self.saved.stamina }", "stamina = slef.saved.stamina }"));
  await session.awaitsReloads(1);
  session.type("Survey\n");
  await session.shows("Camp.Survey failed\n");
  assert.ok(inDen('! "$0" test').includes(mistake));

  save(dearer);
  await session.awaitsReloads(2);
  session.type("Survey\n");
  await session.shows('{"stamina":55}');
  assert.ok(inDen('! "$0" test').includes(failure));
  save(original);
});

test("the hunt passes its test, and plays as shown", async (t) => {
  const [[game, check], [buffs, monsters]] = [blocks("lua"), blocks("csv")];
  writeProject("den", {
    "hunt.lua": game,
    "tests/hunt_test.lua": check,
    "hunt.proto": blocks("proto")[0],
    "tables/buffs.csv": buffs,
    "tables/monsters.csv": monsters,
    "server.json": blocks("jsonc")[0],
  });
  assert.match(inDen('"$0" test --seeds 5'), /5 passed/);
  const session = await play(t, den);
  session.type('Strike {"buff": "poison"}\n');
  // On a real clock, a stall can move the bite among the ticks.
  for (const line of blocks("console")[1].split("\n")) await session.shows(line);
});
