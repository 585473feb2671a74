// Lua on real threads: the timer that keeps its budget, the console, and reloads under load.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ANY_PORTS, folderWith, isSanitized } from "./support/command.mjs";
import { Status } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { range, until } from "./support/wait.mjs";

const RELOADS = Number(process.env.TICKYARD_RELOADS ?? 12);
const [PAY, COUNT, SPIN, BEATS] = [5000, 5001, 5002, 5003];
const SOURCE = readFileSync(new URL("fixtures/herald.lua", import.meta.url), "utf8");
const PROTO = 'syntax = "proto3"; message Purse { int64 coins = 1; }';

// Three builds of 256 KiB are alive on each core, and the heap may double.
const HEAP_MAX = 4 << 20;
// After that many reloads, what grows is the console's history.
const [WARM_UP, DRIFT_KIB] = [100, 8 << 10];

async function start(t) {
  const folder = folderWith(t, { "herald.lua": SOURCE, "herald.proto": PROTO });
  const args = ["run", "--module", "herald.lua", ...ANY_PORTS, "--cores", 2];
  return { folder, server: await Server.start(t, args, { cwd: folder }) };
}

test("an endless loop is stopped, and its actor goes on with its state", async (t) => {
  const { server } = await start(t);
  const client = await server.connect();
  await client.call(PAY, "ann");
  for (const how of ["pcall", "coroutine", "pattern"]) {
    assert.equal(await client.statusOf(SPIN, how), Status.limit, how);
  }
  await server.logs(/herald\.lua:\d+: stopped at the limit lua_timeout_ms/);
  assert.equal(await server.metric("limit_lua_timeout"), 3);

  const [{ id }] = (await server.api("actors?type=herald")).actors;
  const shown = (await server.api(`actors/${id}`)).shown.filter(({ name }) => name !== "beats");
  assert.deepEqual(
    shown.map(({ name, value }) => `${name} = ${value}`),
    ['gear[1] = "horn"', "gear[2].worn = true", "paid = 1"],
  );
});

test(`${RELOADS} reloads under load lose nothing, and memory stays bounded`, async (t) => {
  const { server, folder } = await start(t);
  const residentKib = () => Number(server.readProc("status").match(/VmRSS:\s+(\d+)/)[1]);
  const players = (await server.connectMany(8)).map((client, i) => ({ client, key: `p${i}` }));
  let isOver = false;
  const play = async (player) => {
    for (player.paid = 0, player.build = 0; !isOver; ) {
      const [paid, build] = String(await player.client.call(PAY, player.key))
        .split(" ")
        .map(Number);
      assert.equal(paid, ++player.paid);
      assert.ok(build >= player.build);
      player.build = build;
    }
  };
  let settledKib;
  const reloadAll = async () => {
    for (const build of range(RELOADS).map((i) => i + 1)) {
      writeFileSync(join(folder, "herald.lua"), SOURCE.replace("BUILD = 0", `BUILD = ${build}`));
      await server.api("modules/reload?name=herald", { method: "POST" });
      await until(`build ${build}`, () => players.every((each) => each.build === build));
      await until("the collector", async () => (await server.metric("lua_bytes")) < 2 * HEAP_MAX);
      if (build === Math.min(RELOADS, WARM_UP)) settledKib = residentKib();
    }
  };
  const stop = () => {
    isOver = true;
  };
  await Promise.all([...players.map(play), reloadAll().finally(stop)]);

  const total = players.reduce((sum, { paid }) => sum + paid, 0);
  const count = async (key) => Number(await players[0].client.call(COUNT, key));
  assert.equal(await count("treasury"), total);
  for (const { key, paid, client } of players) {
    assert.equal(await count(key), paid);
    const beats = Number(await client.call(BEATS));
    await until("a beat", async () => Number(await client.call(BEATS)) > beats);
  }
  assert.equal(await server.metric("lua_errors"), 0);
  t.diagnostic(`${total} payments; resident from ${settledKib} to ${residentKib()} KiB`);
  if (!isSanitized && RELOADS > WARM_UP) assert.ok(residentKib() < settledKib + DRIFT_KIB);
});
