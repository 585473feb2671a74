// Servers with a store, and the load that they are killed and copied under.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, statSync } from "node:fs";
import { endianness } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { ANY_PORTS, fixture, folderWith } from "./command.mjs";
import { decoder, frame, Op, Status } from "./protocol.mjs";
import { Server } from "./server.mjs";
import { range } from "./wait.mjs";

const [TRADERS, ACCOUNTS, COUNTERS, ADDS_AT_ONCE] = [8, 24, 40, 32];
const BOOK_SIZE = 18;

/** A launcher under which root, too, must obey a file's permissions. */
export const UNPRIVILEGED =
  process.getuid() === 0
    ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    : [];

/** `data` is a folder, or a database's URL. */
export function runFlags(data, modules = ["counter", "market.so", "purse.so"]) {
  const paths = modules.map((name) => (name.endsWith(".so") ? fixture(name) : name));
  const store = [data.startsWith("postgresql://") ? "--store" : "--data", data];
  return ["run", ...ANY_PORTS, ...store, ...paths.flatMap((path) => ["--module", path])];
}

/** For a test that holds requests through an outage, which lasts as long as the machine makes it. */
export const patientConfiguration = (t) =>
  join(folderWith(t, { a: '{"limits": {"request_timeout_ms": 600000}}' }), "a");

export async function serveStore(t, data, { modules, flags = [], ...options } = {}) {
  const server = await Server.start(t, [...runFlags(data, modules), ...flags], options);
  return { server, client: await server.connect() };
}

export async function kill(server) {
  server.child.kill("SIGKILL");
  await server.exits("SIGKILL");
}

export const storeIn = (data) => join(data, "store.db");
export const formatOf = (file) => query(file, "PRAGMA user_version")[0].user_version;
export const sizeOf = (file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** The store of a copy of the folder, since the sqlite3 shell would move the log into the file. */
export function copyOf(t, data) {
  const copy = folderWith(t, {});
  cpSync(data, copy, { recursive: true });
  return storeIn(copy);
}

/** Runs SQL on a database that no server has open. Returns the rows of its last query. */
export function query(file, sql) {
  const options = { input: sql, encoding: "utf8", maxBuffer: 2 ** 30 };
  return JSON.parse(execFileSync("sqlite3", ["-bail", "-json", file], options) || "[]");
}

/** In order, with keys and values in hex. It leaves out what is only in the journal. */
export function entriesIn(file) {
  const columns = "space, lower(hex(key)) AS key, version, lower(hex(value)) AS value";
  return query(file, `SELECT ${columns} FROM entries ORDER BY space, entries.key`);
}

/** As the manual gives it. A gzip file ends with the same CRC-32, and then a size. */
export function checksumOf({ space, key, version, value }) {
  const head = Buffer.alloc(13);
  head.writeUInt8(space);
  head.writeUInt32BE(key.length / 2, 1);
  head.writeBigUInt64BE(BigInt(version), 5);
  const zipped = gzipSync(Buffer.concat([head, Buffer.from(key + value, "hex")]));
  return zipped.readUInt32LE(zipped.length - 8);
}

/** Gives an entry of a stopped server's store another value, with the checksum to match. */
export function replaceValue(data, space, key, value) {
  const file = join(data, "store.db");
  const entry = { space, key: Buffer.from(key).toString("hex"), value: value.toString("hex") };
  const where = `WHERE space = ${space} AND key = x'${entry.key}'`;
  const [{ version }] = query(file, `SELECT version FROM entries ${where}`);
  const checksum = checksumOf({ ...entry, version });
  query(file, `UPDATE entries SET value = x'${entry.value}', checksum = ${checksum} ${where}`);
}

/** A data folder as a release's server left it when it was killed. */
export function crashedStoreOf(t, release) {
  const unzip = (name) =>
    gunzipSync(readFileSync(new URL(`../../compat/${release}/${name}.gz`, import.meta.url)));
  return folderWith(t, { "store.db": unzip("store.db"), "store.db-wal": unzip("store.db-wal") });
}

/** The same with many more keys, which stay in the log with the release's, so it converts slowly. */
export function grownStore(t, release, rows) {
  const data = crashedStoreOf(t, release);
  query(
    storeIn(data),
    `.output /dev/null
.dbconfig no_ckpt_on_close on
PRAGMA wal_autocheckpoint = 0;
INSERT INTO entries SELECT 0, CAST('filler ' || value AS BLOB), 1, randomblob(200)
  FROM generate_series(1, ${rows});`,
  );
  return data;
}

export const countIn = (body) => Number(body.readBigUInt64BE());

const nativeAt = (body, at) => Number(body[`readBigInt64${endianness()}`](at));

export async function booksOf(client, prefix) {
  const body = await client.call(Op.audit, prefix);
  return range(body.length / BOOK_SIZE).map((index) => ({
    number: body[index * BOOK_SIZE + 1],
    balance: nativeAt(body, index * BOOK_SIZE + 2),
    trades: nativeAt(body, index * BOOK_SIZE + 10),
  }));
}

const random = (bound) => Math.floor(Math.random() * bound);
const sum = (books, field) => books.reduce((total, book) => total + book[field], 0);

/** Adds to counters, and trades between accounts. It remembers what has been acknowledged. */
export class Load {
  counts = Array(COUNTERS).fill(0);
  trades = Array(TRADERS).fill(0);
  acknowledged = { adds: 0, trades: 0 };
  #addsSent = Array(COUNTERS).fill(0);
  #faults = [];
  #excused;

  /** `excused` are the statuses that a request may fail with, beside a conflict. */
  constructor(excused = []) {
    this.#excused = [Status.conflict, ...excused];
  }

  /** Goes on until the server does not. */
  async start(server) {
    const add = (client) => {
      const key = random(COUNTERS);
      this.#addsSent[key]++;
      client.send(frame(Op.add, key + 1, `key ${key}`));
    };
    await this.#keepBusy(server, ADDS_AT_ONCE, add, ({ id, body }) => {
      this.counts[id - 1] = Math.max(this.counts[id - 1], countIn(body));
      this.acknowledged.adds++;
    });
    for (const trader of range(TRADERS)) {
      const trade = (client) => {
        const payer = random(ACCOUNTS);
        const payee = (payer + 1 + random(ACCOUNTS - 1)) % ACCOUNTS;
        client.send(frame(Op.trade, 1, [trader, payer, payee, 1 + random(255)]));
      };
      await this.#keepBusy(server, 1, trade, ({ body }) => {
        this.trades[trader] = nativeAt(body, 0);
        this.acknowledged.trades++;
      });
    }
  }

  async #keepBusy(server, depth, send, onSuccess) {
    const client = await server.dial();
    const take = (reply) => {
      if (reply.opcode === Op.goodbye) return;
      if (reply.status === Status.ok) onSuccess(reply);
      else if (!this.#excused.includes(reply.status)) this.#faults.push(reply);
      send(client);
    };
    client.socket.removeAllListeners("data").on("data", decoder(take));
    for (const _ of range(depth)) send(client);
  }

  /** The store must have all that was acknowledged `by` then, and only whole trades. */
  async verify(client, by = this) {
    assert.deepEqual(this.#faults, []);
    const [counts, trades] = [[...by.counts], [...by.trades]];
    client.send(range(COUNTERS).map((key) => frame(Op.get, key + 1, `key ${key}`)));
    for (const { id, body } of await client.take(COUNTERS)) {
      const [least, found, most] = [counts[id - 1], countIn(body), this.#addsSent[id - 1]];
      assert.ok(least <= found && found <= most, `a count is ${found}, not ${least} to ${most}`);
    }
    const [accounts, traders] = [await booksOf(client, "a"), await booksOf(client, "t")];
    assert.equal(sum(accounts, "balance"), 0, "a trade has made or lost money");
    assert.equal(sum(accounts, "trades"), 2 * sum(traders, "trades"), "a trade is torn");
    for (const [number, least] of trades.entries()) {
      const found = traders.find((book) => book.number === number)?.trades ?? 0;
      assert.ok(found >= least, `trader ${number} has ${found} trades of ${least}`);
    }
  }
}
