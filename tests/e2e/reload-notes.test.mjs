// What the console and `ctl` say of the last reloads of modules, tables and a module's own data.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, folderWith } from "./support/command.mjs";
import { Server } from "./support/server.mjs";
import { range } from "./support/wait.mjs";

const REPORT = 7000;

/** A request's body is what was reloaded, and after a colon any fault. */
const SCRIBE = `
  tickyard.module { opcodes = { 7000, 7099 } }
  local scribe = tickyard.type("scribe", { route = "service", from_client = { 7000 } })
  scribe[7000] = function(_, text) tickyard.report_reload(text:match("^[^:]*"), text:match(":(.*)")) end`;

async function serve(t, ...flags) {
  const cwd = folderWith(t, {
    "scribe.lua": SCRIBE,
    "game.json": '{"modules": [{"name": "game", "settings": {"tables": "tables"}}, "scribe.lua"]}',
  });
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  mkdirSync(join(cwd, "tables"));
  write("tables/buffs.csv", "name\nhaste\n");
  const args = ["run", "game.json", "--cores", 2, ...ANY_PORTS, ...flags];
  return { write, server: await Server.start(t, args, { cwd }) };
}

const post = (server, route) => server.request(route, { method: "POST" });

const warningsOf = async (server) =>
  (await server.api("status")).warnings.filter(({ kind }) => kind === "reload");

const noteOf = (server, name, outcome) =>
  server.shows("modules", ({ last_reloads }) =>
    last_reloads.find((each) => each.name === name && each.outcome === outcome),
  );

describe("the last reloads", { concurrency: 2 }, () => {
  test("have a failure under --watch, until that same thing is mended", async (t) => {
    const { server, write } = await serve(t, "--watch");
    write("tables/buffs.csv", "name,duration_ms\nhaste,soon\n");
    assert.match((await noteOf(server, "tables", "failed")).fault, /buffs\.csv:2: .*"soon"/);
    write("scribe.lua", "oops(");
    assert.match((await noteOf(server, "scribe", "failed")).fault, /scribe\.lua:1:/);
    const { stdout } = await new Command(t, ["ctl", "modules", "--admin", server.url]).exits(0);
    assert.match(stdout, /Last reloads:\n.* module +scribe +failed\n.*"soon"/s);
    assert.equal((await warningsOf(server)).length, 2);

    write("scribe.lua", SCRIBE);
    await noteOf(server, "scribe", "done");
    const left = (await warningsOf(server)).map(({ message }) => message);
    assert.match(left.join("\n"), /^A reload of the tables failed \d+ s ago, [^\n]*$/);
    write("tables/buffs.csv", "name\nslow\n");
    await noteOf(server, "tables", "done");
    assert.deepEqual(await warningsOf(server), []);
  });

  test("have no check, and keep a mistyped name only until the next success", async (t) => {
    const { server, write } = await serve(t);
    write("scribe.lua", "oops(");
    write("tables/buffs.csv", "name,duration_ms\nhaste,soon\n");
    for (const route of ["modules/reload?name=scribe&check=1", "tables/reload?check=1"])
      assert.equal((await post(server, route)).status, 409);
    assert.deepEqual((await server.api("modules")).last_reloads, []);

    await post(server, "modules/reload?name=scrieb");
    assert.equal((await noteOf(server, "scrieb", "failed")).kind, "load");
    write("scribe.lua", SCRIBE);
    await post(server, "modules/reload?name=scribe");
    assert.deepEqual(await warningsOf(server), []);
  });

  test("have what a module reports, within bounds, and lose its successes first", async (t) => {
    const { server } = await serve(t);
    const client = await server.connect();
    await client.call(REPORT, `quests:${"é".repeat(3000)}`);
    for (const number of range(70)) await client.call(REPORT, `map ${number}`);
    const { last_reloads: notes } = await server.api("modules");
    assert.deepEqual([notes.length, notes[0].name, notes[63].name], [64, "map 69", "quests"]);
    assert.match(notes[63].fault, /^é{2047}.?$/);
    await client.call(REPORT, "quests");
    assert.deepEqual(await warningsOf(server), []);
    assert.notEqual(await client.statusOf(REPORT, ""), 0);
  });
});
