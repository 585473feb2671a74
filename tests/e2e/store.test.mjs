// The store on a real disk: restarts, faults of the folder and the file, and backups.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { testPromises } from "./store/promises.mjs";
import { ANY_PORTS, Command, complaintOf, folderWith } from "./support/command.mjs";
import { frame, Op, Status } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import {
  countIn,
  entriesIn,
  kill,
  patientConfiguration,
  replaceValue,
  runFlags,
  serveStore,
  UNPRIVILEGED,
} from "./support/store.mjs";
import { range, until } from "./support/wait.mjs";

const count = async (client, opcode, key) => countIn(await client.call(opcode, key));

/** A store that a server has closed, in which "ann" has the count 1. */
async function usedFolder(t) {
  const data = folderWith(t, {});
  const { server, client } = await serveStore(t, data);
  await client.call(Op.add, "ann");
  await server.stop();
  return data;
}

async function expectAnn(t, data) {
  assert.equal(await count((await serveStore(t, data)).client, Op.get, "ann"), 1);
}

function limitFileSize(server, bytes) {
  execFileSync("prlimit", ["--pid", String(server.child.pid), `--fsize=${bytes}:`]);
}

const storeWarning = ({ warnings }) => warnings.find(({ kind }) => kind === "store");

describe("the store", { concurrency: 2 }, () => {
  testPromises((t) => folderWith(t, {}));

  test("keeps the counter's counts, in a folder that it makes", async (t) => {
    const data = join(folderWith(t, {}), "a b?mode=ro", "c");
    const { server, client } = await serveStore(t, data);
    assert.equal(await count(client, Op.get, "ann"), 0);
    client.send(range(500).map((id) => frame(Op.add, id + 1, "ann")));
    const counts = (await client.take(500)).map(({ body }) => countIn(body) - 1);
    assert.deepEqual(counts, range(500));
    assert.equal(await count(client, Op.add, Buffer.alloc(64, 0xff)), 1);
    assert.equal((await server.api("actors?type=tally")).total, 2);
    for (const size of [0, 65]) {
      assert.equal(await client.statusOf(Op.add, Buffer.alloc(size)), Status.badSize);
    }
    await server.stop();
    assert.deepEqual(fs.readdirSync(data), ["store.db", "store.lock"]);
    assert.equal(await count((await serveStore(t, data)).client, Op.get, "ann"), 500);
  });

  test("is not made until it is used, or at all in memory", async (t) => {
    const cwd = folderWith(t, {});
    const memory = await serveStore(t, ":memory:", { cwd });
    assert.equal(await count(memory.client, Op.add, "ann"), 1);
    const { client } = await serveStore(t, "data", { modules: ["market.so"], cwd });
    assert.deepEqual(fs.readdirSync(cwd), []);
    await client.call(Op.audit, "a");
    assert.deepEqual(fs.readdirSync(cwd), ["data"]);
  });

  test("is beside the configuration, and one in the working folder is not passed over", async (t) => {
    const cwd = folderWith(t, { "game/server.json": '{"modules": ["counter"]}', "other/x": "" });
    const run = (file, ...flags) => ["run", file, ...ANY_PORTS, ...flags];
    async function add(args, from) {
      const server = await Server.start(t, args, { cwd: join(cwd, from) });
      const total = await count(await server.connect(), Op.add, "ann");
      await server.stop();
      return total;
    }
    assert.equal(await add(run("server.json"), "game"), 1);
    assert.equal(await add(run("game/server.json"), "."), 2);
    assert.equal(await add(run("../game/server.json"), "other"), 3);
    assert.equal(await add(run(join(cwd, "game/server.json")), "game"), 4);
    fs.renameSync(join(cwd, "game/tickyard-data"), join(cwd, "tickyard-data"));
    const complaint = await complaintOf(t, 2, run("game/server.json"), { cwd });
    assert.match(complaint, /is game\/tickyard-data, but the working folder has a store too/);
    assert.equal(await add(run("game/server.json", "--data", "tickyard-data"), "."), 5);
  });

  test("is made whole after a crash in its making", async (t) => {
    const data = folderWith(t, { "store.db-new": "half", "store.db-new-journal": "half" });
    const { server, client } = await serveStore(t, data);
    assert.equal(await count(client, Op.add, "ann"), 1);
    await server.stop();
    assert.deepEqual(fs.readdirSync(data), ["store.db", "store.lock"]);
  });

  test("acknowledges nothing on a full disk, shows that, and recovers", async (t) => {
    const data = await usedFolder(t);
    const { server, client } = await serveStore(t, data, { flags: [patientConfiguration(t)] });
    limitFileSize(server, 1 << 18);
    assert.equal(await client.statusOf(Op.hoard, "h"), Status.storeFailed);
    await server.shows("status", (status) => !storeWarning(status));
    assert.equal(await count(client, Op.add, "bob"), 1);

    // The change that meets the failure is held back, and later ones are refused and undone.
    limitFileSize(server, 1);
    const held = await server.connect();
    held.send(frame(Op.add, 1, "bob"));
    // The store's thread tells of the fault, which may be before the core has counted the change.
    const stake = /store\.db: .*File too large\. The changes of 1 actor are only in memory/;
    await server.shows("status", (status) => stake.test(storeWarning(status)?.message));
    assert.equal(await client.statusOf(Op.add, "ann"), Status.storeFailed);
    assert.equal(await count(client, Op.get, "ann"), 1);
    assert.equal(await client.statusOf(Op.insist, "cat"), Status.storeFailed);
    assert.deepEqual(held.inbox, []);

    limitFileSize(server, "unlimited");
    assert.equal(countIn((await held.take(1))[0].body), 2);
    await server.reaches("unsaved", 0);
    assert.equal(storeWarning(await server.api("status")), undefined);
    await server.logs(/the store works again/);
    assert.deepEqual([...(await client.call(Op.insist, "cat"))], [1]);
    await kill(server);
    const next = await serveStore(t, data);
    assert.equal(await count(next.client, Op.get, "bob"), 2);
    assert.equal(await count(next.client, Op.get, "ann"), 1);
  });

  test("keeps tyd_save waiting on a full disk, until that has room", async (t) => {
    const { server, client } = await serveStore(t, await usedFolder(t));
    limitFileSize(server, 1);
    client.send(frame(Op.insist, 1, "cat"));
    await server.shows("status", storeWarning);
    const purse = await server.shows("actors?type=purse", ({ actors }) => actors[0]);
    await server.shows(`actors/${purse.id}`, ({ wait }) => wait?.kind === "save");
    assert.deepEqual(client.inbox, []);
    limitFileSize(server, "unlimited");
    assert.deepEqual(await client.take(1), [frame(Op.insist, 1, [1])]);
  });

  test("keeps the server from being ready until it works again, with no client", async (t) => {
    const { server, client } = await serveStore(t, await usedFolder(t));
    const readiness = () => fetch(`${server.url}/readyz`);
    assert.equal((await readiness()).status, 200);
    limitFileSize(server, 1);
    assert.equal(await client.statusOf(Op.hoard, "h"), Status.storeFailed);
    const refusal = await readiness();
    assert.equal(refusal.status, 503);
    assert.match(await refusal.text(), /The store is failing/);
    assert.equal((await fetch(`${server.url}/healthz`)).status, 200);
    limitFileSize(server, "unlimited");
    await until("readiness", async () => (await readiness()).status === 200);
  });

  test("makes the server exit with 1 if it can't save at shutdown", async (t) => {
    const data = await usedFolder(t);
    const hasty = join(folderWith(t, { a: '{"limits": {"shutdown_timeout_ms": 1000}}' }), "a");
    const { server, client } = await serveStore(t, data, { flags: [hasty] });
    await client.call(Op.stroll, "bob");
    limitFileSize(server, 1);
    server.child.kill("SIGTERM");
    assert.match((await server.exits(1)).stderr, /changes that are not on the disk: 1\n/);
    await expectAnn(t, data);
  });

  test("is refused on a disk that is full from the start", async (t) => {
    for (const data of [folderWith(t, {}), await usedFolder(t)]) {
      const flags = runFlags(data, ["counter", "cramp.so"]);
      assert.match(await complaintOf(t, 1, flags), /store\.db(-new)?: .*too large/);
      await (await serveStore(t, data)).client.call(Op.add, "bob");
    }
  });

  for (const [locked, given, expected] of [
    [".", ".", /can't make or write in the data folder .*: Permission denied/],
    [".", "new", /can't make or write in the data folder .*new: Permission denied/],
    ["store.db", ".", /can't write in the store's file .*store\.db: Permission denied/],
  ]) {
    test(`is refused in "${given}" if "${locked}" is read-only`, async (t) => {
      const data = await usedFolder(t);
      fs.chmodSync(join(data, locked), 0o500);
      const options = { through: UNPRIVILEGED };
      const complaint = await complaintOf(t, 1, runFlags(join(data, given)), options);
      fs.chmodSync(join(data, locked), 0o700);
      assert.match(complaint, expected);
      const { client } = await serveStore(t, data, options);
      assert.equal(await count(client, Op.add, "ann"), 2);
    });
  }

  const [FORMAT_AT, APPLICATION_AT, PAGE] = [60, 68, 4096];
  for (const [what, spoil, expected] of [
    ["is no database", () => Buffer.from("my notes\n".repeat(99)), /store\.db is damaged/],
    ["is empty", () => Buffer.alloc(0), /store\.db is empty/],
    ["is cut short", (file) => file.subarray(0, PAGE + 9), /store\.db is damaged/],
    ["has a bad page", (file) => file.fill(0xab, PAGE, 2 * PAGE), /store\.db is damaged/],
    ["is newer", (file) => file.fill(3, FORMAT_AT + 3, FORMAT_AT + 4), /has format 3, .* format 2/],
    ["is another's", (file) => file.fill(1, APPLICATION_AT, APPLICATION_AT + 4), /not Tickyard's/],
  ]) {
    test(`leaves a file alone that ${what}`, async (t) => {
      const data = await usedFolder(t);
      const path = join(data, "store.db");
      const spoilt = spoil(fs.readFileSync(path));
      fs.writeFileSync(path, spoilt);
      assert.match(await complaintOf(t, 1, runFlags(data)), expected);
      assert.deepEqual(fs.readFileSync(path), spoilt);
    });
  }

  test("takes no writes once it has met damage in a file too large to check", async (t) => {
    const data = await usedFolder(t);
    const path = join(data, "store.db");
    fs.writeFileSync(path, fs.readFileSync(path).fill(0xab, PAGE, 2 * PAGE));
    fs.truncateSync(path, 257 << 20);
    const { server, client } = await serveStore(t, data, { modules: ["market.so"] });
    assert.equal(await client.statusOf(Op.audit, "a"), Status.storeFailed);
    assert.equal(await client.statusOf(Op.hoard, "h"), Status.storeFailed);
    await server.logs(/store\.db is damaged, so it takes no writes/);
  });

  test("writes the records that the manual gives", async (t) => {
    const data = folderWith(t, {});
    const { server, client } = await serveStore(t, data);
    await client.call(Op.earn, "ann");
    await client.call(Op.promise, "ann");
    await server.stop();
    const [record, wake] = entriesIn(join(data, "store.db"));
    const hex = (text) => Buffer.from(text).toString("hex");
    const [key, day] = [hex("purse\0ann"), "00004e94914f0000"];
    const timer = `0005${hex("wages")} (.{16}) ${day} 0000000000 0000 0000 00`;
    const firing = `0004${hex("earn")} 00 00000000 0000000000000000`;
    const part = "0000 00 00000000 00000002 00000002 080[12]";
    const [, due] = record.value.match(`^02 0001 ${timer} ${firing} ${part}$`.replaceAll(" ", ""));
    assert.deepEqual([record.space, record.key], [1, key]);
    assert.deepEqual([wake.space, wake.key, wake.value], [2, due + key, ""]);
  });

  test("leaves a log alone whose file has gone", async (t) => {
    const data = folderWith(t, { "store.db-wal": "writes" });
    assert.match(await complaintOf(t, 1, runFlags(data)), /store\.db-wal is there, but its store/);
    assert.equal(fs.readFileSync(join(data, "store.db-wal"), "utf8"), "writes");
  });

  test("serves one server at a time", async (t) => {
    const data = folderWith(t, {});
    const first = await serveStore(t, data);
    assert.match(
      await complaintOf(t, 1, runFlags(data)),
      /another server is using the data folder/,
    );
    const { server, client } = await serveStore(t, data, { modules: ["market.so"] });
    assert.equal(await client.statusOf(Op.hoard, "h"), Status.storeFailed);
    assert.match(storeWarning(await server.api("status")).message, /another server/);
    assert.equal(await count(first.client, Op.add, "ann"), 1);
    await first.server.stop();
    await client.call(Op.hoard, "h");
  });
});

describe("ctl backup", { concurrency: 2 }, () => {
  const backUp = (server, file) => ["ctl", "backup", file, "--admin", server.url];

  test("overwrites nothing, and leaves nothing behind when it fails", async (t) => {
    const { server } = await serveStore(t, await usedFolder(t));
    const cwd = folderWith(t, { 'a "b"': "precious" });
    const complaint = (status, file) => complaintOf(t, status, backUp(server, file), { cwd });
    assert.match(await complaint(1, 'a "b"'), /a "b" exists already/);
    assert.match(await complaint(1, "no/such"), /no\/such: No such file/);
    assert.match(await complaint(2, ""), /say which: tickyard ctl backup FILE/);
    limitFileSize(server, 5000);
    assert.match(await complaint(1, "big"), /can't copy the store .*too large/);
    limitFileSize(server, "unlimited");

    const action = { method: "POST", token: await server.token() };
    const route = `backup?path=${encodeURIComponent(join(cwd, "new"))}`;
    assert.equal((await server.request(route, { method: "POST", token: undefined })).status, 401);
    assert.equal((await server.request("backup?path=new", action)).status, 400);
    assert.deepEqual(fs.readdirSync(cwd), ['a "b"']);
    assert.equal(fs.readFileSync(join(cwd, 'a "b"'), "utf8"), "precious");
    await server.api(route, action);
    assert.equal((await server.request(route, action)).status, 409);
  });

  test("is not mixed with the log of the crashed store that it replaces", async (t) => {
    const [data, cwd] = [await usedFolder(t), folderWith(t, {})];
    const { server, client } = await serveStore(t, data);
    await new Command(t, backUp(server, "copy"), { cwd }).exits(0);
    await client.call(Op.add, "ann");
    await kill(server);
    fs.copyFileSync(join(cwd, "copy"), join(data, "store.db"));
    assert.match(await complaintOf(t, 1, runFlags(data)), /-wal is left from another store/);
    fs.renameSync(join(data, "store.db-wal"), join(cwd, "log"));
    await expectAnn(t, data);
  });

  test("says if there is no store", async (t) => {
    const { server } = await serveStore(t, folderWith(t, {}), { modules: ["echo"] });
    const cwd = folderWith(t, {});
    assert.match(await complaintOf(t, 1, backUp(server, "a"), { cwd }), /no store to back up/);
  });
});

test("a record whose timer is due at the least of times is refused, with no overflow", async (t) => {
  const data = folderWith(t, {});
  const first = await serveStore(t, data);
  await first.client.call(Op.insist, "ann");
  await first.server.stop();
  replaceValue(data, 1, "purse\0ann", Buffer.from("0100010001748000000000000000", "hex"));

  const { server, client } = await serveStore(t, data);
  assert.equal(await client.statusOf(Op.earn, "ann"), Status.storeFailed);
  await server.logs(/its record is damaged/);
});
