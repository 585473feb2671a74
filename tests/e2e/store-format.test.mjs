// The stored format: its tables and checksums, its journal, and the conversion of format 1.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { codeBlocks } from "../package/pages.mjs";
import { Command, complaintOf, folderWith } from "./support/command.mjs";
import { frame, Op, Status } from "./support/protocol.mjs";
import {
  checksumOf,
  copyOf,
  countIn,
  crashedStoreOf,
  entriesIn,
  formatOf,
  grownStore,
  kill,
  query,
  runFlags,
  serveStore,
  sizeOf,
  storeIn,
} from "./support/store.mjs";
import { range, until } from "./support/wait.mjs";

const [FORMAT_AT, APPLICATION_AT] = [60, 68];
const COPY = "store.db.format1";

// With no persistent type, a server opens the store at the first request, and writes nothing.
const MARKET = { modules: ["market.so"] };

function contentsOf(file) {
  const [{ last_version }] = query(file, "SELECT last_version FROM counters");
  return { last_version, entries: entriesIn(file) };
}

async function openAndStop(t, data) {
  const { server, client } = await serveStore(t, data, MARKET);
  // On a busy machine a conversion outlasts the request's deadline.
  let status;
  await until("the store to open", async () => {
    status = await client.statusOf(Op.audit, "a");
    return status !== Status.timeout;
  });
  assert.equal(status, Status.ok);
  await server.stop();
}

describe("format 2", { concurrency: 2 }, () => {
  async function storeOfAnnAndBob(t) {
    const data = folderWith(t, {});
    const { server, client } = await serveStore(t, data);
    for (const key of ["ann", "bob"]) await client.call(Op.add, key);
    await server.stop();
    return data;
  }

  test("has the tables and checksums that the manual gives", async (t) => {
    const file = storeIn(await storeOfAnnAndBob(t));
    const bytes = fs.readFileSync(file);
    assert.equal(bytes.readUInt32BE(FORMAT_AT), 2);
    assert.equal(bytes.toString("latin1", APPLICATION_AT, APPLICATION_AT + 4), "TYD1");
    const [schema] = codeBlocks("docs/store-format.md", "sql");
    assert.deepEqual(
      query(file, "SELECT sql FROM sqlite_schema").map(({ sql }) => sql),
      schema.replace(/\s+/g, " ").match(/CREATE[^;]*/g),
    );
    const stored = query(file, "SELECT checksum FROM entries ORDER BY space, key");
    assert.ok(stored.length >= 2);
    assert.deepEqual(
      stored.map(({ checksum }) => checksum),
      entriesIn(file).map(checksumOf),
    );
  });

  test("refuses an actor with a flipped bit, and goes on with the others", async (t) => {
    const data = await storeOfAnnAndBob(t);
    const ann = Buffer.from("tally\0ann").toString("hex");
    const { value } = entriesIn(storeIn(data)).find(({ key }) => key === ann);
    const bytes = fs.readFileSync(storeIn(data));
    bytes[bytes.indexOf(value, bytes.indexOf(ann, "hex"), "hex") + value.length / 2 - 1] ^= 1;
    fs.writeFileSync(storeIn(data), bytes);
    const { server, client } = await serveStore(t, data);
    assert.equal(await client.statusOf(Op.get, "ann"), Status.storeFailed);
    await server.logs(/the stored actor "tally.*ann" is damaged/);
    assert.equal(countIn(await client.call(Op.add, "bob")), 2);
  });

  test("keeps what is in the journal through a kill, and in a backup", async (t) => {
    const [data, restored] = [folderWith(t, {}), folderWith(t, {})];
    const { server, client } = await serveStore(t, data);
    const keys = range(500);
    let rounds = 0;
    await until("a commit large enough for the journal", async () => {
      client.send(keys.map((key) => frame(Op.add, 1, `key ${key}`)));
      await client.take(keys.length);
      rounds++;
      return query(copyOf(t, data), "SELECT id FROM journal").length > 0;
    });
    await new Command(t, ["ctl", "backup", storeIn(restored), "--admin", server.url]).exits(0);
    await kill(server);
    for (const folder of [data, restored]) {
      const next = await serveStore(t, folder);
      next.client.send(keys.map((key) => frame(Op.get, 1, `key ${key}`)));
      for (const { body } of await next.client.take(keys.length))
        assert.equal(countIn(body), rounds);
      await next.server.stop();
      assert.deepEqual(query(storeIn(folder), "SELECT id FROM journal"), []);
    }
  });
});

describe("a store of release 0.1.0", () => {
  const digestOf = (file) =>
    createHash("sha256")
      .update(JSON.stringify(contentsOf(file)))
      .digest("hex");

  test("is converted with every entry, even those only in its log, and a copy is left", async (t) => {
    const data = crashedStoreOf(t, "0.1");
    const before = contentsOf(copyOf(t, data));
    const withoutLog = folderWith(t, { "store.db": fs.readFileSync(storeIn(data)) });
    assert.ok(entriesIn(storeIn(withoutLog)).length < before.entries.length);
    for (const _ of range(2)) {
      await openAndStop(t, data);
      assert.deepEqual(fs.readdirSync(data), ["store.db", COPY, "store.lock"]);
      assert.deepEqual([storeIn(data), join(data, COPY)].map(formatOf), [2, 1]);
      assert.deepEqual(contentsOf(storeIn(data)), before);
      assert.deepEqual(contentsOf(join(data, COPY)), before);
    }
    const stored = query(storeIn(data), "SELECT checksum FROM entries ORDER BY space, key");
    assert.deepEqual(
      stored.map(({ checksum }) => checksum),
      before.entries.map(checksumOf),
    );
  });

  test("is restored from a backup, and the copy of another store is kept", async (t) => {
    const old = storeIn(crashedStoreOf(t, "0.1"));
    const data = folderWith(t, { [COPY]: "precious" });
    query(old, `VACUUM INTO '${storeIn(data)}'`);
    await openAndStop(t, data);
    assert.equal(formatOf(storeIn(data)), 2);
    assert.deepEqual(contentsOf(storeIn(data)), contentsOf(old));
    assert.equal(fs.readFileSync(join(data, COPY), "utf8"), "precious");
    assert.deepEqual(contentsOf(join(data, `${COPY}.2`)), contentsOf(old));
  });

  test("is whole after kills while it is copied, and while it is converted", async (t) => {
    let data = grownStore(t, "0.1", 80_000);
    const before = digestOf(copyOf(t, data));
    const logSize = sizeOf(join(data, "store.db-wal"));
    const moments = {
      "the copy has begun": (folder) => sizeOf(join(folder, `${COPY}-new`)) > 0,
      "the copy has its name": (folder) => fs.existsSync(join(folder, COPY)),
      "the log has grown": (folder) => sizeOf(join(folder, "store.db-wal")) > logSize,
    };
    for (const [what, hasCome] of Object.entries(moments)) {
      // On a busy machine the conversion may end first, so each try has a folder of its own.
      data = await until(`a kill before the commit, once ${what}`, async () => {
        const folder = dirname(copyOf(t, data));
        const { server, client } = await serveStore(t, folder, MARKET);
        client.send(frame(Op.audit, 1, "a"));
        await until(what, () => hasCome(folder) || client.inbox.length > 0);
        await kill(server);
        return formatOf(copyOf(t, folder)) === 1 && folder;
      });
      if (fs.existsSync(join(data, COPY))) assert.equal(digestOf(join(data, COPY)), before);
    }
    await openAndStop(t, data);
    assert.deepEqual(fs.readdirSync(data), ["store.db", COPY, "store.lock"]);
    assert.equal(formatOf(storeIn(data)), 2);
    assert.equal(digestOf(storeIn(data)), before);
  });

  for (const [step, room, cause] of [
    ["the copy", (size) => size / 2, "copy"],
    ["the transaction", (size) => size * 1.5, "use"],
  ]) {
    test(`loses nothing if the disk fills during ${step}`, async (t) => {
      const data = grownStore(t, "0.1", 20_000);
      const before = digestOf(copyOf(t, data));
      const limit = Math.floor(room(sizeOf(join(data, "store.db-wal"))));
      const through = ["prlimit", `--fsize=${limit}`];
      const complaint = await complaintOf(t, 1, runFlags(data, ["counter"]), { through });
      assert.match(complaint, /still has format 1, and has lost nothing; .* free room/);
      assert.match(complaint, new RegExp(`can't ${cause} the store .*too large`));
      assert.equal(formatOf(copyOf(t, data)), 1);
      await openAndStop(t, data);
      assert.deepEqual(fs.readdirSync(data), ["store.db", COPY, "store.lock"]);
      assert.equal(digestOf(storeIn(data)), before);
    });
  }
});
