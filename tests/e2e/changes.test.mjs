// What an operator does to a running game: loads, settings, rollbacks, checks, and saved scripts.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { BREAK, crier, SAY } from "./support/crier.mjs";
import { Server } from "./support/server.mjs";
import { until } from "./support/wait.mjs";

/** A server that runs in one folder, and the commands of an operator who is in another. */
async function startGame(t, modules, files, ...flags) {
  const configuration = (list) => JSON.stringify({ modules: list });
  const cwd = folderWith(t, { "game.json": configuration(modules), ...files });
  const args = ["run", join(cwd, "game.json"), ...ANY_PORTS, "--cores", 2, ...flags];
  const server = await Server.start(t, args);
  const client = await server.connect();
  const says = async () => String((await client.ask(SAY)).body);
  const ctl = (...words) => ["ctl", ...words, "--admin", server.url];
  /** As an editor does, by way of a draft. */
  const save = (path, text) => {
    const draft = join(cwd, dirname(path), ".draft.lua");
    mkdirSync(dirname(draft), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, join(cwd, path));
  };
  const run = async (words) => (await new Command(t, words, { cwd }).exits(0)).stdout;
  return {
    ...{ server, client, cwd, says, save, run },
    comesToSay: (text) => until(`"${text}"`, async () => (await says()) === text),
    configure: (list) => save("game.json", configuration(list)),
    ctl: (...words) => run(ctl(...words)),
    refusal: (status, ...words) => complaintOf(t, status, ctl(...words), { cwd }),
    reloads: async () => (await server.api("modules")).modules.at(-1).reloads,
  };
}

const SETTING = 'tickyard.setting("motto")';

describe("a running game", { concurrency: 2 }, () => {
  test("takes a module from the caller's folder, with settings, and SIGHUP covers it", async (t) => {
    const settings = 'motto = "none", map = { kind = "path" }';
    const source = (word) => crier(`"${word} " .. ${SETTING} .. tickyard.setting("map")`, settings);
    const game = await startGame(t, [], { "crier.lua": source("one") });
    assert.match(await game.refusal(1, "load", "crier.lua"), /"map"/);
    assert.match(await game.refusal(2, "load", "crier.lua", "--set", "map"), /NAME=VALUE/);
    const load = ["load", "crier.lua", "--set", "motto=a&b=c ", "--set", "map=maps/x"];
    assert.match(await game.ctl(...load, "--check"), /^It would be accepted/);
    assert.equal((await game.server.api("modules")).total, 0);

    assert.match(await game.ctl(...load), /^Loaded crier, as build \w{12}\.\nIt stays until a re/);
    assert.equal(await game.says(), `one a&b=c ${game.cwd}/maps/x`);
    assert.match(await game.refusal(1, ...load), /"crier"/);
    game.save("crier.lua", source("two"));
    game.server.child.kill("SIGHUP");
    await game.comesToSay(`two a&b=c ${game.cwd}/maps/x`);
    assert.match(await game.ctl("reload", "crier", "--set", "motto="), /lasts until a restart/);
    assert.equal(await game.says(), `two ${game.cwd}/maps/x`);

    assert.match(await game.ctl("load", "echo"), /^Loaded echo/);
    for (const [route, status, token] of [
      ["modules/load?path=crier.lua", 400, await game.server.token()],
      ["modules/load?path=echo", 401],
      ["modules/rollback?name=crier", 401],
    ]) {
      assert.equal((await game.server.request(route, { method: "POST", token })).status, status);
    }
  });

  test("gives a new setting the value that the configuration has now", async (t) => {
    const game = await startGame(t, ["crier.lua"], { "crier.lua": crier('"one"') }, "--watch");
    const settings = 'motto = {}, map = { kind = "path" }';
    game.save("crier.lua", crier(`${SETTING} .. tickyard.setting("map")`, settings));
    await game.server.logs(/"crier" keeps its old code: .*"map"/);
    game.configure([{ name: "crier.lua", settings: { motto: "filed ", map: "maps/x" } }]);
    await game.comesToSay(`filed ${game.cwd}/maps/x`);

    game.configure([{ name: "crier.lua", settings: { motto: "later", gold: "much" } }]);
    game.save("next/crier.lua", crier(SETTING, `${settings}, gold = 1`));
    const complaint = await game.refusal(1, "reload", "crier", "--from", "next/crier.lua");
    assert.match(complaint, /game\.json:1: .*"gold"/);
    await game.ctl("reload", "crier", "--from", "next/crier.lua", "--set", "gold=2");
    assert.equal(await game.says(), "filed ");
  });

  test("goes back to the previous build, and stays there until the file changes", async (t) => {
    const game = await startGame(t, ["crier.lua"], { "crier.lua": crier('"one"') });
    assert.match(await game.refusal(1, "rollback", "crier"), /previous/);
    const [{ build }] = (await game.server.api("modules")).modules;
    game.save("crier.lua", crier('"two"'));
    await game.ctl("reload", "crier");
    assert.equal((await game.server.api("modules")).modules[0].previous_build, build);
    await game.ctl("rollback", "crier", "--check");
    assert.equal(await game.says(), "two");

    assert.match(await game.ctl("rollback", "crier"), RegExp(`^Rolled crier back, to .* ${build}`));
    assert.equal(await game.says(), "one");
    // It takes the second signal only once it has dealt with the first.
    for (const count of [1, 2]) {
      game.server.child.kill("SIGHUP");
      await until("SIGHUP", () => game.server.stderr.split("on SIGHUP").length > count);
    }
    assert.equal(await game.says(), "one");
    game.save("crier.lua", crier('"three"'));
    game.server.child.kill("SIGHUP");
    await game.comesToSay("three");
  });

  test("says beforehand whether it would take a build, and why not", async (t) => {
    const game = await startGame(t, ["crier.lua"], {
      "crier.lua": crier('"one"'),
      "good/crier.lua": crier('"two"'),
      "bad/crier.lua": crier('"two" +'),
      "rival.lua": crier('"mine"'),
    });
    const check = (path, ...more) => [
      "check",
      "--module",
      path,
      "--against",
      game.server.url,
      ...more,
    ];
    const fault = (status, words) => complaintOf(t, status, words, { cwd: game.cwd });
    assert.match(await game.run(check("good/crier.lua")), /^It would be accepted/);
    assert.match(await game.run(check("echo")), /^It would be accepted/);
    assert.match(await fault(2, check("bad/crier.lua")), /crier\.lua:\d+: /);
    assert.match(await fault(2, check("rival.lua")), /7300/);
    assert.match(await fault(2, check("crier.lua", "--set", "moto=x")), /"moto"/);
    assert.match(await fault(2, check("crier.lua", "game.json")), /takes only modules/);
    assert.match(await game.ctl("reload", "crier", "--check"), /^It would be accepted/);
    assert.deepEqual([await game.says(), await game.reloads()], ["one", 0]);
    assert.doesNotMatch(game.server.stderr, /keeps its old code/);
  });

  test("follows each of a script's files with --watch, and those that it lacks", async (t) => {
    const main = (name) => `local word = require "${name}"\n${crier("word")}`;
    const files = { "crier/init.lua": main("first"), "crier/first.lua": 'return "one"' };
    const game = await startGame(t, ["./crier"], files, "--watch");
    game.save("crier/unused.lua", "not Lua");
    game.save("crier/first.lua", 'return "two"');
    await game.comesToSay("two");

    game.save("crier/init.lua", main("words.second"));
    await game.server.logs(/can't require "words\.second"/);
    game.save("crier/words/second.lua", "return return");
    await game.server.logs(/words\/second\.lua:1: /);
    rmSync(join(game.cwd, "crier/first.lua"));
    game.save("crier/words/second.lua", 'return "three"');
    await game.comesToSay("three");
    writeFileSync(join(game.cwd, "crier/words/second.lua"), 'return "four"');
    await game.comesToSay("four");
    assert.equal(await game.reloads(), 3);
  });

  test("takes a new table, and with --watch a new column once its file has that", async (t) => {
    const modules = [{ name: "game", settings: { tables: "tables" } }];
    const files = { "tables/buffs.csv": "name\n", "shop.so": readFileSync(fixture("shop.so")) };
    const game = await startGame(t, modules, files, "--watch");
    assert.match(await game.refusal(1, "load", "shop.so", "--check"), /"items" needs a file/);
    game.save("tables/items.csv", "id,weight\n1,2\n");
    await game.server.logs(/the tables are reloaded/);
    await game.ctl("load", "shop.so");
    assert.match(await game.ctl("actor", "tables"), /items +1 rows/);

    game.save("shop.so", readFileSync(fixture("shop_priced.so")));
    await game.server.logs(/"shop" keeps its old code: .*items\.csv:1: .*"price"/);
    game.save("tables/items.csv", "id,price\n1,3\n2,3\n");
    await game.server.logs(/"shop" is reloaded/);
    assert.match(await game.ctl("actor", "tables"), /items +2 rows/);
  });

  test("takes a script's new column, and goes back to the old ones", async (t) => {
    const source = (columns, expression) =>
      `local items = tickyard.table("items", { columns = { { name = "name" }, ${columns} } })
      ${crier(`items:find("axe").${expression}`)}`;
    const modules = [{ name: "game", settings: { tables: "tables" } }, "crier.lua"];
    const game = await startGame(t, modules, {
      "tables/items.csv": "name,cry\naxe,chop\n",
      "crier.lua": source('{ name = "cry" }', "cry"),
    });
    assert.equal(await game.says(), "chop");
    game.save("crier.lua", source('{ name = "lore" }, { name = "cry" }', "lore"));
    game.save("tables/items.csv", "name,cry,lore\naxe,hack,old iron\n");
    await game.ctl("reload", "crier");
    assert.equal(await game.says(), "old iron");
    await game.ctl("rollback", "crier");
    assert.equal(await game.says(), "hack");
  });

  test("shows a script's errors and its heap", async (t) => {
    const game = await startGame(t, ["crier.lua"], { "crier.lua": crier('"one"') });
    assert.equal(await game.ctl("errors"), "There has been no error in Lua.\n");
    for (const text of ["odd", "\x1b[2J", "\x1b[2J"]) await game.client.ask(BREAK, text);
    const { errors } = await game.server.api("lua-errors");
    assert.deepEqual(errors.map(({ count }) => count).sort(), [1, 2]);
    assert.ok(Math.abs(errors[0].unix_ms - Date.now()) < 600_000);
    assert.equal((await game.server.api(`actors/${errors[0].actor}`)).actor.type, "crier");
    assert.equal((await game.server.api("lua-errors?limit=1")).errors.length, 1);
    assert.equal((await game.server.request("lua-errors", { token: undefined })).status, 401);
    const shown = await game.ctl("errors");
    assert.match(shown, /^count +2\n.*\nmodule +crier\n.*\n.*\n.*: \?\[2J\n +crier\.lua:\d+: in/m);

    const { warnings, lua_core_limit_bytes } = await game.server.api("status");
    assert.ok(warnings.some(({ kind }) => kind === "lua_errors"));
    assert.equal(lua_core_limit_bytes, 2 ** 30);
    assert.match(await game.ctl("status"), /^lua heap +[\d.]+ [KM]iB$/m);
  });
});
