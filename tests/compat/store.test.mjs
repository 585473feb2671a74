// Opens the store that each release's own server wrote, and finds all that it said was there.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { arenaWith, logIn } from "../e2e/support/arena.mjs";
import { ANY_PORTS, Command, fixture, folderWith } from "../e2e/support/command.mjs";
import { connectionOf } from "../e2e/support/generated.mjs";
import { Op, Status } from "../e2e/support/protocol.mjs";
import { Server } from "../e2e/support/server.mjs";
import {
  copyOf,
  countIn,
  crashedStoreOf,
  entriesIn,
  formatOf,
  grownStore,
  kill,
  sizeOf,
  storeIn,
} from "../e2e/support/store.mjs";
import { until } from "../e2e/support/wait.mjs";
import { arrivalOf } from "./player.mjs";
import { RELEASES, textOf } from "./releases.mjs";

const [STORED, READ_KEY, READ_KEEP, LOAD_PLAYER] = [7001, 7100, 7101, 7102];
const ACTORS = 1;

/** These were saved with under 0.1 s left, so they may end before a client is shown them. */
const ALMOST_SPENT = { 0.1: ["bot-3 grace", "bot-8 ward"] };

function recordsIn(file, prefix) {
  const start = Buffer.from(prefix).toString("hex");
  return entriesIn(file).filter(({ space, key }) => space === ACTORS && key.startsWith(start));
}

/** With no monsters and no healing, hp stays as it was saved. */
function stillArena(t, http = "http") {
  const reader = JSON.stringify(fixture("compat_reader.so"));
  return arenaWith(t, {
    "tables/camps.csv": (text) => text.split("\n")[0],
    "tables/buffs.csv": (text) => text.replace(/,(heal|damage),/g, ",,"),
    "arena.json": (text) =>
      text.replace('"arena_page"', reader).replace('"http"', JSON.stringify(http)),
  });
}

// The release's module has a table of buffs too, so it and the arena take turns with the store.
const keepFlags = (module) =>
  ["counter", "game", fixture(module), fixture("compat_reader.so")].flatMap((each) => [
    "--module",
    each,
  ]);

const runFlags = (data, flags) => ["run", ...flags, ...ANY_PORTS, "--data", data];

for (const release of RELEASES) {
  const told = JSON.parse(textOf(release, "store.json")).after_timers;
  const KEEPS = keepFlags(`${release}/module.so`);

  async function expectKeysAndKeeps(t, data) {
    const server = await Server.start(t, runFlags(data, KEEPS));
    const client = await server.connect();
    for (const [key, count] of Object.entries(told.counts))
      assert.equal(countIn(await client.call(Op.get, key)), count);
    for (const [key, text] of Object.entries(told.keeps))
      assert.equal(String(await client.call(READ_KEEP, key)), text);
    const written = entriesIn(storeIn(crashedStoreOf(t, release)));
    for (const [key, { version, size }] of Object.entries(told.keys)) {
      const body = await client.call(READ_KEY, Buffer.from(key, "hex"));
      assert.deepEqual([countIn(body), body.length - 8], [version, size]);
      assert.equal(body.toString("hex", 8), written.find((entry) => entry.key === key).value);
    }
    assert.equal(String(await client.call(STORED)), told.stored);
    assert.equal(await server.metric("handler_errors"), 0);
    return server;
  }

  /** Buffs run down while a player is in. `spent` has those that may have ended, and gains more. */
  async function expectPlayers(t, data, end, spent = new Set(ALMOST_SPENT[release])) {
    const server = await Server.start(t, runFlags(data, [stillArena(t)]));
    const seen = [];
    for (const [player, expected] of Object.entries(told.players)) {
      const since = performance.now();
      const found = await arrivalOf(server, player);
      const lasting = (names) => names.filter((name) => !spent.has(`${player} ${name}`));
      assert.deepEqual(
        { player, ...found, buffs: lasting(found.buffs.map(({ name }) => name)) },
        { player, ...expected, buffs: lasting(expected.buffs) },
      );
      seen.push(...found.buffs.map((buff) => ({ player, since, ...buff })));
    }
    assert.equal(await server.metric("handler_errors"), 0);
    await end(server);
    for (const { player, since, name, leftMs } of seen)
      if (since + leftMs < performance.now() + 1000) spent.add(`${player} ${name}`);
    return spent;
  }

  const stop = (server) => server.stop();

  describe(`the store that ${release} wrote`, { concurrency: 2 }, () => {
    for (const [what, end] of [
      ["a stop", stop],
      ["a kill", kill],
    ]) {
      test(`opens whole, and again after ${what}, with each timer fired once`, async (t) => {
        const data = crashedStoreOf(t, release);
        await end(await expectKeysAndKeeps(t, data));
        const spent = await expectPlayers(t, data, end);
        await end(await expectKeysAndKeeps(t, data));
        await expectPlayers(t, data, end, spent);
        if (end === kill) return;
        for (const { value } of recordsIn(storeIn(data), "")) assert.match(value, /^02/);
      });
    }

    test("carries each body's save over, byte for byte", async (t) => {
      const data = crashedStoreOf(t, release);
      const before = recordsIn(copyOf(t, data), "player\0");
      const server = await Server.start(t, runFlags(data, [stillArena(t)]));
      const client = await server.connect();
      for (const name of Object.keys(told.players)) await client.call(LOAD_PLAYER, name);
      await server.stop();
      const after = recordsIn(storeIn(data), "player\0");
      assert.equal(after.length, Object.keys(told.players).length);
      for (const [place, { value }] of after.entries()) {
        const old = Buffer.from(before[place].value, "hex");
        const struct = old.subarray(old.lastIndexOf("combat") + "combat".length + 8);
        const save = struct.subarray(4, 4 + struct.readUInt32LE());
        assert.ok(save.length > 0 && value.startsWith("02"));
        assert.ok(value.endsWith(save.toString("hex")));
      }
    });

    test("gives a player to another name by the route for staff, once it has a token", async (t) => {
      const [secrets, token] = [folderWith(t, {}), "a-token-for-staff"];
      const http = { name: "http", settings: { listen: "127.0.0.1:0", secrets } };
      const flags = runFlags(crashedStoreOf(t, release), [stillArena(t, http)]);
      const server = await Server.start(t, flags);
      const [, routes] = await server.logs(/routes are at (http:\S+:\d+)/);
      async function rule(given) {
        const body = JSON.stringify({ old_name: "bot-2", heir: "ann" });
        const headers = { Authorization: `Bearer ${given}` };
        return (await fetch(`${routes}/inheritances`, { method: "POST", body, headers })).status;
      }
      await logIn(connectionOf(await server.connect()), "ann");
      assert.equal(await rule(token), 503);
      writeFileSync(join(secrets, "support"), token, { mode: 0o600 });
      assert.deepEqual([await rule("a-guess-at-the-token"), await rule(token)], [401, 200]);
      assert.equal(await rule(token), 404);
      const { buffs, ...found } = await arrivalOf(server, "ann");
      assert.deepEqual({ ...found, buffs: buffs.map(({ name }) => name) }, told.players["bot-2"]);
      const { kills, worn, hp } = await arrivalOf(server, "bot-2");
      assert.deepEqual([kills, worn.join(""), hp], [0, "", 100]);
    });

    test("wakes each keep for its overdue timer, with no client", async (t) => {
      const server = await Server.start(t, runFlags(crashedStoreOf(t, release), KEEPS));
      await server.reaches("durable_timers_fired", Object.keys(told.keeps).length);
    });

    test("opens whole after a kill in the middle of its conversion", async (t) => {
      const grown = grownStore(t, release, 80_000);
      const logOf = (folder) => sizeOf(join(folder, "store.db-wal"));
      // On a busy machine the conversion may end first, so each try has a folder of its own.
      const data = await until("a kill before the commit", async () => {
        const folder = dirname(copyOf(t, grown));
        const command = new Command(t, runFlags(folder, KEEPS));
        await until("the new table", () => logOf(folder) > logOf(grown) || command.stdout);
        await kill(command);
        return formatOf(copyOf(t, folder)) === 1 && folder;
      });
      await expectPlayers(t, data, stop);
      await expectKeysAndKeeps(t, data);
    });

    test("keeps a record that a build has no on_migrate for, until one has", async (t) => {
      const data = crashedStoreOf(t, release);
      const before = recordsIn(copyOf(t, data), "keep\0");
      assert.equal(before.length, Object.keys(told.keeps).length);

      const server = await Server.start(t, runFlags(data, keepFlags("compat_hookless.so")));
      const client = await server.connect();
      for (const key of Object.keys(told.keeps))
        assert.equal(await client.statusOf(READ_KEEP, key), Status.unsupported);
      await server.logs(/can't load keep "\w+", which was saved as a struct.* has no on_migrate/);
      assert.equal(countIn(await client.call(Op.get, "bob")), told.counts.bob);
      await server.stop();
      assert.deepEqual(recordsIn(storeIn(data), "keep\0"), before);
      await expectKeysAndKeeps(t, data);
    });
  });
}
