// A server whose store is a database: what it refuses, and what it rides out.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { ANY_PORTS, atEndOf, Command, complaintOf, folderWith } from "../support/command.mjs";
import { DatabaseRelay } from "../support/database-relay.mjs";
import { Postgresql } from "../support/postgresql.mjs";
import { frame, Op, Status } from "../support/protocol.mjs";
import { Server } from "../support/server.mjs";
import {
  booksOf,
  countIn,
  kill,
  Load,
  patientConfiguration,
  runFlags,
  serveStore,
} from "../support/store.mjs";
import { authority, issue } from "../support/tls.mjs";
import { range, until } from "../support/wait.mjs";

const ROUNDS = Number(process.env.TICKYARD_ROUNDS);
const HERO_EARN = 4400;

const count = async (client, opcode, key) => countIn(await client.call(opcode, key));
const storeWarning = ({ warnings }) => warnings.find(({ kind }) => kind === "store");
const untilWell = (server) => server.shows("status", (status) => !storeWarning(status));

export function testServer(postgresql) {
  test("a bad URL is refused at the start with its cause, and never its password", async (t) => {
    const good = postgresql.urlOf("postgres", { password: "sesame" });
    const relay = await DatabaseRelay.start(t, good);
    relay.refuses = true;
    for (const [status, flags, expected] of [
      [1, ["--store", good], /"postgres" at 127.0.0.1:\d+: .*password authentication failed/],
      [1, ["--store", postgresql.urlOf("nowhere")], /database "nowhere" does not exist/],
      [1, ["--store", relay.url], /can't connect to the database "postgres"/],
      ...["sesame%zz", "open@sesame", "sesame/open"].map((password) => [
        1,
        ["--store", postgresql.urlOf("postgres", { password })],
        /URL is malformed/,
      ]),
      [1, ["--store", `${good}?sesame=open`], /URL is malformed/],
      [2, ["--store", good.replace("postgresql", "mysql")], /must start with postgresql:/],
      [2, ["--store", good, "--data", ":memory:"], /only one of --store and --data/],
      [2, ["--data", good], /it is a URL; give that as --store/],
      [2, [good], /a store's goes after --store/],
    ]) {
      const args = ["run", ...ANY_PORTS, "--module", "echo", ...flags];
      const complaint = await complaintOf(t, status, args);
      assert.match(complaint, expected);
      assert.doesNotMatch(complaint, new RegExp(`sesame|${postgresql.password}`));
    }
  });

  test("a database that is another's, later or read-only is refused, and left alone", async (t) => {
    const url = await postgresql.database();
    async function expectRefusal(sql, expected) {
      await postgresql.sql(url, sql);
      assert.match(await complaintOf(t, 1, runFlags(url)), expected);
    }
    await expectRefusal("CREATE TABLE orders ()", /not Tickyard's store, .* table public.orders/);
    await expectRefusal("CREATE SCHEMA tickyard CREATE TABLE entries ()", /table tickyard.entries/);
    await postgresql.sql(url, "DROP TABLE tickyard.entries");
    await (await serveStore(t, url)).server.stop();
    await expectRefusal("UPDATE tickyard.store_format SET format = 2", /format 2, .* format 1/);
    const name = new URL(url).pathname.slice(1);
    await expectRefusal(
      `ALTER DATABASE ${name} SET default_transaction_read_only = on`,
      /read-only/,
    );
  });

  test("the password is shown nowhere, and libpq can find it by itself", async (t) => {
    const url = await postgresql.database();
    const { server, client } = await serveStore(t, url);
    await client.call(Op.add, "ann");
    const shown = server.readProc("cmdline") + JSON.stringify(await server.api("status"));
    await server.stop();
    assert.match(shown, /--store\0postgresql:\/\/\*+@127/);
    assert.ok(!(shown + server.stdout + server.stderr).includes(postgresql.password));

    const store = url.replace(`:${postgresql.password}`, "");
    const cwd = folderWith(t, {
      "server.json": JSON.stringify({ store, modules: ["counter"] }),
      pgpass: `*:*:*:*:${postgresql.password}\n`,
    });
    chmodSync(join(cwd, "pgpass"), 0o600);
    const options = { cwd, through: ["env", "PGPASSFILE=pgpass"] };
    const next = await Server.start(t, ["run", "server.json", ...ANY_PORTS], options);
    assert.equal(await count(await next.connect(), Op.get, "ann"), 1);
    await new Command(t, ["check", "server.json"], options).exits(0);
    assert.deepEqual(readdirSync(cwd), ["pgpass", "server.json"]);
  });

  test("check compares modules with a database, and makes nothing in it", async (t) => {
    const url = await postgresql.database();
    const flags = (module) => ["check", ...runFlags(url, [module]).slice(1 + ANY_PORTS.length)];
    const { stdout } = await new Command(t, flags("hero_clash.so")).exits(0);
    assert.match(stdout, /^the database: ok/);
    assert.equal(await postgresql.sql(url, "SELECT to_regnamespace('tickyard')"), "");
    const { server, client } = await serveStore(t, url, { modules: ["hero.so"] });
    await client.call(HERO_EARN, "ann");
    await new Command(t, flags("hero_next.so")).exits(0);
    const clash = /module "hero", actor type "hero": .*gold/;
    assert.match(await complaintOf(t, 2, flags("hero_clash.so")), clash);
    await server.stop();
    assert.match(await complaintOf(t, 1, runFlags(url, ["hero_clash.so"])), clash);
  });

  test("commits are synchronous whatever the default, and damage is refused by name", async (t) => {
    const url = await postgresql.database();
    await postgresql.sql(
      url,
      `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET synchronous_commit = off`,
    );
    const first = await serveStore(t, url);
    await postgresql.sql(
      url,
      `ALTER TABLE tickyard.entries ADD CHECK (current_setting('synchronous_commit') = 'on') NOT VALID`,
    );
    for (const key of ["ann", "bob"]) await first.client.call(Op.add, key);
    await first.server.stop();
    await postgresql.sql(
      url,
      `SET synchronous_commit = on;
       UPDATE tickyard.entries SET version = version + 1 WHERE key LIKE '%ann'`,
    );
    const { server, client } = await serveStore(t, url);
    assert.equal(await client.statusOf(Op.get, "ann"), Status.storeFailed);
    await server.logs(/the stored actor "tally\\x00ann" is damaged/);
    assert.equal(await count(client, Op.get, "bob"), 1);
  });

  test("a second server is refused, and one that has been replaced commits nothing", async (t) => {
    const url = await postgresql.database();
    const relay = await DatabaseRelay.start(t, url);
    const first = await serveStore(t, relay.url);
    await first.client.call(Op.add, "ann");
    assert.match(await complaintOf(t, 1, runFlags(url)), /is in use by another server/);

    relay.refuses = true;
    await postgresql.sql(
      url,
      `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
       WHERE datname = current_database() AND application_name LIKE 'tickyard run 0 %'`,
    );
    const second = await serveStore(t, url);
    assert.equal(await count(second.client, Op.add, "ann"), 2);
    await second.server.stop();
    relay.refuses = false;
    await first.server.logs(/another has taken its place/);
    assert.equal(await first.client.statusOf(Op.add, "ann"), Status.storeFailed);
    assert.equal((await fetch(`${first.server.url}/readyz`)).status, 503);
  });

  test("the bank keeps its gold and its mail through kills", async () => {
    const { TICKYARD, TICKYARD_BANK_KILLS } = process.env;
    const args = [TICKYARD, 2 * ROUNDS, await postgresql.database()];
    await promisify(execFile)(TICKYARD_BANK_KILLS, args);
  });

  test("a change of the era under load fails nothing", async (t) => {
    const url = await postgresql.database();
    const { server, client } = await serveStore(t, url);
    const load = new Load();
    await load.start(server);
    for (const era of range(3)) {
      await postgresql.sql(url, `UPDATE tickyard.writers SET era = ${era + 1}`);
      const { trades } = load.acknowledged;
      await until("more trades", () => load.acknowledged.trades > trades + 20);
    }
    assert.doesNotMatch(server.stderr, /error/);
    assert.equal(await client.statusOf(Op.audit, "a"), Status.ok);
    await kill(server);
    await load.verify((await serveStore(t, url)).client);
  });

  test("a write in doubt ends with an error once its server is fenced", async (t) => {
    const url = await postgresql.database();
    const relay = await DatabaseRelay.start(t, url);
    const { server, client } = await serveStore(t, relay.url);
    await client.call(Op.trade, [0, 1, 2, 5]);
    relay.cutAt("COMMIT", { arrives: true });
    const status = client.statusOf(Op.trade, [0, 1, 2, 5]);
    await server.shows("status", storeWarning);
    await postgresql.sql(url, "DELETE FROM tickyard.writers");
    relay.refuses = false;
    assert.equal(await status, Status.storeFailed);
  });

  // A trade checks its keys' versions, so a second run of it would be a conflict.
  for (const arrives of [true, false]) {
    const when = arrives ? "after" : "before";
    test(`a connection lost ${when} a commit's effect leaves it made once`, async (t) => {
      const url = await postgresql.database();
      const relay = await DatabaseRelay.start(t, url);
      const { server, client } = await serveStore(t, relay.url);
      const other = await server.connect();
      await client.call(Op.add, "ann");
      for (const [text, request] of [
        ["tally\0ann", frame(Op.add, 1, "ann")],
        ["COMMIT", frame(Op.trade, 1, [0, 1, 2, 5])],
      ]) {
        const cut = relay.cutAt(text, { arrives });
        client.send(request);
        await server.shows("status", storeWarning);
        assert.equal(await other.statusOf(Op.audit, "a"), Status.storeFailed);
        assert.deepEqual(client.inbox, []);
        relay.refuses = false;
        assert.equal((await client.take(1))[0].status, Status.ok);
        (await cut)?.();
        await untilWell(server);
      }
      await kill(server);
      const next = await serveStore(t, url);
      assert.equal(await count(next.client, Op.get, "ann"), 2);
      assert.deepEqual(
        (await booksOf(next.client, "a")).map(({ balance }) => balance),
        [-5, 5],
      );
    });
  }
}

/** With a PostgreSQL of its own, which speaks TLS. */
export function testRestarts() {
  test("a server rides out restarts of the database, but not a loss of commits", async (t) => {
    const postgresql = await Postgresql.start({ tls: issue() });
    atEndOf(t, () => postgresql.stop());
    const plain = postgresql.urlOf("postgres");
    const trusting = (file) => `${plain}?sslmode=verify-full&sslrootcert=${file}`;
    const stranger = join(folderWith(t, { leaf: issue().leaf }), "leaf");
    assert.match(
      await complaintOf(t, 1, runFlags(trusting(stranger))),
      /certificate verify failed/,
    );
    const url = trusting(authority().path);
    const { server } = await serveStore(t, url, { flags: [patientConfiguration(t)] });
    const load = new Load([Status.storeFailed]);
    await load.start(server);
    async function progress() {
      const { adds, trades } = load.acknowledged;
      await until(
        () => `the load to be acknowledged:\n${server.stderr}`,
        () => load.acknowledged.adds > adds + 100 && load.acknowledged.trades > trades + 20,
      );
    }
    for (const round of range(ROUNDS)) {
      await progress();
      await postgresql.halt({ crash: round % 2 === 0 });
      const { message } = await server.shows("status", storeWarning);
      assert.match(message, /the database "postgres" at 127/);
      await postgresql.resume();
      await until("the console to read keys", async () => (await server.request("keys")).body.keys);
      await untilWell(server);
    }
    await progress();
    await kill(server);
    assert.ok(!server.stderr.includes(postgresql.password));
    const next = await serveStore(t, url);
    await load.verify(next.client);

    await next.client.call(Op.add, "ann");
    await postgresql.sql(plain, "UPDATE tickyard.writers SET last_commit = last_commit - 1");
    await postgresql.restart();
    await next.server.logs(/has lost commits that it had confirmed/);
    await postgresql.restart({ settings: { fsync: "off" } });
    assert.match(await complaintOf(t, 1, runFlags(url)), /has fsync off/);
  });
}
