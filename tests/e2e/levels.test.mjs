// Levels through the command: scenarios, `check`, and a server that bakes on real threads.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { codeBlocks } from "../package/pages.mjs";
import { ANY_PORTS, Command, complaintOf, folderWith } from "./support/command.mjs";
import { eventsOf, scenarioFile } from "./support/scenario.mjs";
import { Server } from "./support/server.mjs";

const floor = (width, y = 0) =>
  `v 0 ${y} 0\nv 0 ${y} ${width}\nv ${width} ${y} ${width}\nv ${width} ${y} 0\nf -4 -3 -2 -1\n`;

const MAP = JSON.stringify({
  ...{ orientation: "orthogonal", width: 3, height: 2, tilewidth: 8, tileheight: 8 },
  layers: [{ name: "Walls", width: 3, height: 2, data: [0, 1, 0, 0, 0, 0] }],
});

test("the manual's scenario does what it says", async (t) => {
  const path = scenarioFile(t, codeBlocks("docs/levels.md", "jsonc")[0]);
  const [command, ...shown] = codeBlocks("docs/levels.md", "console")[0].trimEnd().split("\n");
  const { stdout } = await new Command(t, ["sim", path, "--format", "text"]).exits(0);
  const wanted = new RegExp(command.match(/'(.*)'/)[1]);
  assert.deepEqual(
    stdout.split("\n").filter((line) => wanted.test(line)),
    shown,
  );
});

test("a scenario's map is found beside it, and plays the same baked or not", async (t) => {
  const story = (map) => ({
    zone: { map },
    units: [{ id: "a", at: [0.5, 0.5], stats: { speed: 2 } }],
    steps: [{ t: 0, do: "walk", unit: "a", at: [2.5, 0.5] }],
  });
  const files = { "in/a.tmj": MAP, "in/a.obj": floor(9) };
  const onMap = await eventsOf(t, scenarioFile(t, story("in/a.tmj"), files));
  assert.ok(onMap.some(({ y }) => y > 1));
  assert.deepEqual([onMap.at(-1).x, onMap.at(-1).y], [2.5, 0.5]);
  const path = scenarioFile(t, story("in/a.obj"), files);
  assert.deepEqual(await eventsOf(t, path), await eventsOf(t, path));
});

test("a scenario's bad level is refused before it plays", async (t) => {
  for (const [zone, complaint] of [
    [{ walls: [0, 0, 1, 1] }, /story\.json:\d+: walls: each is four numbers in a list of its own/],
    [{ walls: [[0, 0, 1]] }, /walls: each is four numbers/],
    [{ level: "a.obj" }, /a level's file goes under "map"/],
    [{ map: 7 }, /map: found a number; expected the path of/],
    [{ map: "gone.tmj" }, /gone\.tmj: can't read the file/],
    [{ map: "a.obj" }, /a\.obj: the mesh is empty/],
  ]) {
    const path = scenarioFile(t, { zone }, { "a.obj": "" });
    assert.match(await complaintOf(t, 2, ["sim", path]), complaint);
  }
});

test("numbered layers block too, and a property that is nearly known gets a warning", async (t) => {
  const layer = (name, ...names) => ({
    ...JSON.parse(MAP).layers[0],
    name,
    properties: names.map((name) => ({ name, value: true })),
  });
  const mapOf = (layers, tilesets) => JSON.stringify({ ...JSON.parse(MAP), layers, tilesets });
  const cwd = folderWith(t, {
    "a.tmj": mapOf(
      [
        layer("Walls"),
        layer("Walls 2"),
        layer("Copy of Walls"),
        layer("Wall tops", "locked", "sound"),
        layer("Rocks", "colides"),
        layer("Trees", "colides"),
        layer("Pit", "solid"),
      ],
      [{ firstgid: 1, source: "a.tsx" }],
    ),
    "a.tsx":
      '<tileset><tile id="5"><properties><property name="isSolid"/></properties></tile></tileset>',
    "many.tmj": mapOf(Array.from({ length: 30 }, (_, i) => layer(`walls_${i}`))),
  });
  const { stdout, stderr } = await new Command(t, ["check", "a.tmj", "many.tmj"], { cwd }).exits(0);
  assert.match(stdout, /4 obstacles from "Walls", "Walls 2", "Copy of Walls", "Pit", in/);
  assert.match(stdout, /30 obstacles from "walls_0", .*", \.\.\., in 1 region/);
  assert.deepEqual(stderr.match(/the property .*/g), [
    'the property "colides" is ignored; did you mean "collides"?',
    'the property "isSolid" is ignored; did you mean "solid"?',
  ]);
});

test("a scenario is warned of points outside its map, and of a walk with no speed", async (t) => {
  const story = {
    zone: { map: "a.tmj" },
    units: [
      { id: "a", at: [20, 4] },
      { id: "b", at: [0.5, 0.5] },
    ],
    steps: [
      { t: 0, do: "move", unit: "b", at: [4, 12], every_ms: 10, times: 2 },
      { t: 50, do: "walk", unit: "b", at: [2.5, 0.5], every_ms: 10, times: 2 },
    ],
  };
  const path = scenarioFile(t, story, { "a.tmj": MAP });
  const lines = (await new Command(t, ["sim", path]).exits(0)).stderr.trimEnd().split("\n");
  assert.equal(lines.length, 3, `${lines}`);
  assert.match(
    lines[0],
    /\[20, 4\] is outside the map, which is from \[0, 0\] to \[3, 2\].*pixels/,
  );
  assert.match(lines[1], /\[4, 12\] is outside the map/);
  assert.match(lines[2], /told to walk stands, as it has no stat "speed"/);
});

test("a timeline has heights on a mesh", async (t) => {
  const story = {
    zone: { map: "ramp.obj" },
    units: [{ id: "a", at: [1, 2], stats: { speed: 2 } }],
    steps: [{ t: 0, do: "walk", unit: "a", at: [8, 2] }],
  };
  const path = scenarioFile(t, story, {
    "ramp.obj": "v 0 0 0\nv 0 0 4\nv 9 4.5 4\nv 9 4.5 0\nf 1 2 3 4\n",
  });
  const events = await eventsOf(t, path);
  assert.equal(events.at(-1).x, 8);
  for (const { x, height } of events)
    assert.ok(Math.abs(height - x / 2) < 0.5, `${height} at ${x}`);
  const { stdout } = await new Command(t, ["sim", path, "--format", "text"]).exits(0);
  assert.match(stdout, /is at 8, 2, at height [34]/);
});

test("check reads the levels that it is given, and those of a configuration", async (t) => {
  const cwd = folderWith(t, {
    "server.json": JSON.stringify({ modules: [{ name: "game", settings: { levels: "in" } }] }),
    "a.json": MAP,
    "in/deep/b.obj": floor(9),
    "in/c.obj": floor(9000),
    "in/notes.txt": "",
  });
  const given = await new Command(t, ["check", "a.json"], { cwd }).exits(0);
  assert.equal(
    given.stdout,
    'a.json: ok, a map of 3 by 2 tiles, with 1 obstacle from "Walls", in 1 region\n',
  );
  const all = await new Command(t, ["check", "server.json"], { cwd }).exits(2);
  assert.match(all.stdout, /in\/deep\/b\.obj: ok, a mesh of 9 by 9/);
  assert.match(all.stderr, /c\.obj: the mesh is too large.*centimetres.*or split it\n/);
});

const [OPEN, ECHO] = [5000, 5001];
const KEEPER = `
tickyard.module { opcodes = { 5000, 5099 } }
local keeper = tickyard.type("keeper", { route = "service", from_client = { ${OPEN}, ${ECHO} }, max_size = 64 })
keeper[${OPEN}] = function(_, level)
  local zone = tickyard.zone.spawn { level = level }
  local unit = tickyard.unit.spawn { zone = zone, at = { 3, 3 }, height = 4, stats = { speed = 100 } }
  tickyard.unit.walk(unit, { 7, 6 })
  return tostring(zone)
end
keeper[${ECHO}] = function() return "here" end
`;

test("a server bakes once for all copies, serves meanwhile, and stops in mid-bake", async (t) => {
  const game = { name: "game", settings: { levels: "in", bakes: "kept" } };
  const folder = folderWith(t, {
    "server.json": JSON.stringify({ data: ":memory:", modules: [game, "./keeper.lua"] }),
    "keeper.lua": KEEPER,
    "in/a.tmj": MAP,
    "in/up/a.obj": floor(60) + floor(20, 4),
    "in/vast.obj": floor(1600),
  });
  const args = ["run", join(folder, "server.json"), ...ANY_PORTS, "--cores", 2];
  const server = await Server.start(t, args);
  const client = await server.connect();
  const open = async (level) => String(await client.call(OPEN, level));
  const standsAt = (zone, x) => server.shows(`zones/${zone}`, ({ units }) => units[0]?.x === x);
  const hasZones = (count) => server.shows("zones", ({ total }) => total === count);

  const flat = await open("a.tmj");
  await hasZones(1);
  await standsAt(flat, 2.5);
  assert.doesNotMatch(server.readProc("maps"), /libRecast|libDetour/);

  const copies = [];
  while (copies.length < 4) copies.push(await open("up/a.obj"));
  await hasZones(5);
  for (const zone of copies) await standsAt(zone, 7);
  const { level, outlines } = await server.api(`zones/${copies[0]}/level`);
  assert.deepEqual([level.kind, level.x1, outlines.length > 0], ["mesh", 60, true]);
  assert.ok(existsSync(join(folder, "kept/up_a.obj.baked")));

  await open("vast.obj");
  assert.equal(String(await client.call(ECHO)), "here");
  await server.stop();
  assert.ok(!existsSync(join(folder, "kept/vast.obj.baked")));
});
