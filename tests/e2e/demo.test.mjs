// The demo command, and the arena's configuration and tables.
import assert from "node:assert/strict";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { worldOf } from "../client/library.mjs";
import { arena, arenaWith, enter } from "./support/arena.mjs";
import { ANY_PORTS, Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { connectionOf } from "./support/generated.mjs";
import { Server } from "./support/server.mjs";
import { UNPRIVILEGED } from "./support/store.mjs";
import { until } from "./support/wait.mjs";

const demo = (t) => ["demo", ...ANY_PORTS, "--data", folderWith(t, {})];

/** Of a module's metric, over all cores. */
async function figureOf(server, name) {
  const text = await (await fetch(`${server.url}/metrics`)).text();
  const lines = text.matchAll(new RegExp(`^tickyard_module_${name}(?:{.*})? (.*)`, "gm"));
  return [...lines].reduce((sum, [, value]) => sum + Number(value), 0);
}

const counts = (server, name) => until(name, () => figureOf(server, `${name}_total`));

describe("demo", { concurrency: 2 }, () => {
  test("has bots that do all that a player does, and nothing goes wrong", async (t) => {
    const server = await Server.start(t, [...demo(t), "--cores", 3, "--bots", 300]);
    await server.logs(`play at +http://127.0.0.1:${server.port}\n.*watch at ${server.link}\n`);
    for (const deed of ["casts", "kills", "items_worn", "passages", "deaths"]) {
      await counts(server, `arena_${deed}`);
    }
    await counts(server, "chat_lines");
    await server.reaches("clients_closed", (closed) => closed > 0);
    const { zones } = await server.api("zones");
    assert.equal(new Set(zones.map((zone) => zone.core)).size, 3);
    // A busy machine makes for these two, whatever the game does.
    const { warnings } = await server.api("status");
    const faults = warnings.filter(({ kind }) => !["slow_steps", "late_timers"].includes(kind));
    assert.deepEqual(faults, []);
    assert.equal(await server.metric("frames_refused"), 0);
    await server.stop("SIGINT");
    assert.doesNotMatch(server.stderr, /a bot failed| error | warning .*(arena|game|combat|char)/);
  });

  test("has bots that come back as the same accounts, and get new ones for bad tokens", async (t) => {
    const data = folderWith(t, {});
    const tokens = join(data, "bots.tokens");
    async function accountsMade(bots) {
      const server = await Server.start(t, ["demo", ...ANY_PORTS, "--data", data, "--bots", bots]);
      await until("the bots", async () => (await figureOf(server, "arena_players")) === bots);
      const made = await figureOf(server, "accounts_created_total");
      await server.stop();
      assert.doesNotMatch(server.stderr, /a bot failed/);
      return made;
    }
    assert.equal(await accountsMade(3), 3);
    assert.equal(statSync(tokens).mode & 0o777, 0o600);
    assert.equal(await accountsMade(4), 1);
    writeFileSync(tokens, readFileSync(tokens).fill("x", 0, 128).fill(0xff, 128, 256));
    assert.equal(await accountsMade(4), 2);
  });

  test("serves `tickyard bots` too", async (t) => {
    const server = await Server.start(t, [...demo(t), "--bots", 0]);
    const flags = ["--connect", `127.0.0.1:${server.port}`, "--clients", 5, "--seconds", 0.2];
    await new Command(t, ["bots", ...flags]).exits(0);
  });

  test("remakes a body that is stopped from the console, but throws out a player", async (t) => {
    const server = await Server.start(t, [...demo(t), "--bots", 0]);
    const connection = connectionOf(await server.connect());
    const world = worldOf(connection);
    await enter(connection, "ann");
    const stop = (id) => server.api(`actors/${id}/stop`, { method: "POST" });
    const first = await until("a body", () => world.own?.id);
    await stop(first);
    await until("another", () => world.own && world.own.id !== first);
    await new arena.CombatClient(connection).move({});
    await stop((await server.api("actors?type=player")).actors[0].id);
    await server.reaches("clients_kicked", 1);
  });

  test("keeps its store in memory if the usual folder is taken or can't be made", async (t) => {
    const [cwd, locked] = [folderWith(t, {}), folderWith(t, {})];
    const args = ["demo", ...ANY_PORTS, "--bots", 1];
    const first = await Server.start(t, args, { cwd });
    const second = await Server.start(t, args, { cwd });
    await second.logs(/another server is using .*\n.*in memory, so nothing from this run/);
    chmodSync(locked, 0o500);
    const third = await Server.start(t, args, { cwd: locked, through: UNPRIVILEGED });
    await third.logs(/Permission denied\n.*in memory/);
    for (const server of [second, third]) await counts(server, "accounts_logins");
    assert.doesNotMatch(first.stderr, /in memory/);
    const named = [...args, "--data", "tickyard-data"];
    assert.match(await complaintOf(t, 1, named, { cwd }), /another server/);
  });

  test("plays a copy of the arena that has other tables", async (t) => {
    const path = arenaWith(t, { "tables/zones.csv": (rows) => rows.replace("\n", "\nmoon,0\n") });
    const server = await Server.start(t, [...demo(t), path, "--bots", 1]);
    await server.shows("zones", ({ zones }) => zones.some((zone) => zone.name === "1 moon"));
  });

  test("shows a boss's phase and rules on its page", async (t) => {
    const camps = "name,zone,x,y,monster\nlair,meadow,29,29,lich\n";
    const path = arenaWith(t, { "tables/camps.csv": () => camps });
    const server = await Server.start(t, [...demo(t), path, "--bots", 1]);
    const get = (route) => server.api(route);
    const page = await until("the lich", async () => {
      const { actors } = await get("actors?type=unit");
      const pages = await Promise.all(actors.map(({ id }) => get(`actors/${id}`)));
      return pages.map((each) => JSON.stringify(each)).find((text) => text.includes("scheming"));
    });
    assert.match(page, /"Rules".*use reap\. Followed \d+ times? in this fight.* Not now, since/);
  });

  test("loads only the modules that are named, and reports its bots' trouble once", async (t) => {
    const server = await Server.start(t, [...demo(t), "--module", fixture("inn.so")]);
    await server.reaches("frames_refused", (refused) => refused > 20);
    await server.stop();
    assert.equal(server.stderr.match(/a bot failed.*does not run the arena/g).length, 1);
  });
});

describe("check, of the arena", { concurrency: 2 }, () => {
  for (const [table, rows, expected] of [
    ["camps", "far,meadow,31,0,0,slime,1", /camps.csv:\d+: column C \(x\)/],
    ["camps", "odd,medow,0,0,0,slime,1", /camps.csv:\d+: column B \(zone\).*"meadow"/],
    ["camps", "horde,crypt,0,0,0,slime,200", /camps.csv: "crypt" has 2\d\d monsters/],
    ["unit_skills", "a,yes\nb,yes", /unit_skills.csv: expected 1 to 8 rows with for_players/],
    ["drops", "slime2,1,spoon", /drops.csv:\d+: column C \(items\).*"spoon"/],
    ["hints", `wrath,${"x".repeat(201)}`, /the hint for "wrath" has 201 bytes; expected up to 200/],
  ]) {
    test(`refuses ${rows.split("\n")[0].slice(0, 30)} in ${table}`, async (t) => {
      const path = arenaWith(t, { [`tables/${table}.csv`]: (text) => `${text}${rows}\n` });
      assert.match(await complaintOf(t, 2, ["check", path]), expected);
    });
  }

  test("says what to add to a configuration of 0.1's, as run does", async (t) => {
    const modules = [{ name: "game", settings: { tables: "tables" } }, "caster", "ogre"];
    modules.push("character", "combat", "social", "arena_page");
    const path = arenaWith(t, { "arena.json": () => JSON.stringify({ modules }) });
    const wanted = '"accounts", "presence", "chat", "party", "trade", "mail", "leaderboard",';
    for (const args of [["check"], ["run", ...ANY_PORTS, "--data", ":memory:"]]) {
      const complaint = await complaintOf(t, 2, [...args, path]);
      assert.ok(complaint.includes(`add ${wanted} at the start of "modules"`), complaint);
    }
  });

  test("refuses a time zone that does not exist, as run does", async (t) => {
    const path = arenaWith(t, { "arena.json": (text) => text.replace("UTC", "Europe/Berln") });
    for (const args of [["check"], ["run", ...ANY_PORTS, "--data", ":memory:"]]) {
      assert.match(await complaintOf(t, 2, [...args, path]), /time_zone: found "Europe\/Berln"/);
    }
  });

  test("refuses to lose a buff that the rules give", async (t) => {
    const path = arenaWith(t, { "tables/buffs.csv": (text) => text.replace("grace", "mercy") });
    assert.match(await complaintOf(t, 2, ["check", path]), /has no "grace"/);
  });
});
