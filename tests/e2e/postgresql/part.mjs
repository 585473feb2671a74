// The back end's and the leases' calls, made one by one through fixtures/database.c.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { atEndOf, fixture } from "../support/command.mjs";
import { DatabaseRelay } from "../support/database-relay.mjs";
import { range, until } from "../support/wait.mjs";

const ROUNDS = Number(process.env.TICKYARD_MODEL_ROUNDS);
const [KEYS, ACTORS] = [0, 1];

class Caller {
  #lines;

  constructor(t, url, timeoutMs = 3000) {
    const args = [process.env.TICKYARD_PART, url, timeoutMs];
    this.child = spawn(fixture("database"), args, { stdio: ["pipe", "pipe", "inherit"] });
    this.#lines = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
    atEndOf(t, () => this.child.kill("SIGKILL"));
  }

  /** All but the last call must succeed. Returns the last one's answer. */
  async ask(...calls) {
    let answer = "ok";
    for (const call of calls) {
      assert.match(answer, /ok$/);
      this.child.stdin.write(`${call}\n`);
      answer = (await this.#lines.next()).value ?? "it has ended";
    }
    return answer;
  }

  async do(...calls) {
    assert.match(await this.ask(...calls), /ok$/);
    return this;
  }

  write(space, key, value) {
    return this.ask("begin 1", `put ${space} ${key} ${value}`, "commit");
  }

  async end() {
    this.child.stdin.end();
    assert.deepEqual(await once(this.child, "exit"), [0, null]);
  }
}

/** Admits the run that follows the view `run - 1`, in era 1. */
function join(t, url, run, timeoutMs) {
  return new Caller(t, url, timeoutMs).do(
    "leases",
    `change ${run - 1} ${run} 1 1 0`,
    `open ${run}`,
  );
}

export function testPart(postgresql) {
  const valuesIn = (url) =>
    postgresql.sql(url, "SELECT encode(value, 'escape') FROM tickyard.entries ORDER BY space, key");

  function untilWaiting(url, count) {
    const sql = `SELECT count(*) FROM pg_stat_activity
                 WHERE datname = current_database() AND wait_event_type = 'Lock'`;
    return until("a wait for a lock", async () => (await postgresql.sql(url, sql)) === `${count}`);
  }

  test("the back end does as the model does", async (t) => {
    const caller = new Caller(t, await postgresql.database());
    await (await caller.do(`model 1 ${ROUNDS}`)).end();
  });

  test("nodes that start at once make the tables once, and one wins the first view", async (t) => {
    const url = await postgresql.database();
    const nodes = await Promise.all(range(4).map(() => new Caller(t, url).do("leases")));
    const answers = await Promise.all(nodes.map((node, i) => node.ask(`change 0 ${i + 1} 1 1 0`)));
    assert.deepEqual([...answers].sort(), ["conflict", "conflict", "conflict", "ok"]);
    const run = answers.indexOf("ok") + 1;
    assert.equal(await nodes[0].ask("read"), `view ${run} ${run} last 0 ok`);
  });

  test("a lease ages until it is renewed, and only an old one can be removed", async (t) => {
    const url = await postgresql.database();
    const [one, two] = [await join(t, url, 1), await join(t, url, 2)];
    assert.match(await one.ask("renew 1 mine"), /^1=mine@\d+ 2=@\d+ view 2 ok$/);
    await postgresql.sql(url, "UPDATE tickyard.leases SET renewed_at = now() - interval '90 s'");
    assert.match(await two.ask("renew 2 hers"), /^1=mine@9\d{4} 2=hers@\d{1,4} view 2 ok$/);
    assert.equal(await two.ask("change 2 3 1 0 60000 1 2"), "conflict");
    assert.equal(await two.ask("change 1 3 1 0 60000 1"), "conflict");
    assert.equal(await one.write(ACTORS, "a", "kept"), "ok");
    await two.do("change 2 3 1 0 60000 1");
    assert.match(await one.ask("renew 1 mine"), /^2=hers@\d+ view 3 not found$/);
    assert.equal(await two.ask("read"), "view 3 3 last 2 ok");
  });

  test("a run that has been removed can commit nothing", async (t) => {
    const url = await postgresql.database();
    const [one, two] = [await join(t, url, 1), await join(t, url, 2)];
    await one.do("begin 1", `get ${KEYS} a`, `put ${KEYS} a late`);
    await two.do("change 2 3 1 0 0 1");
    assert.match(await one.ask("commit"), /^fenced, .* removed from its cluster/);
    assert.match(await one.ask("begin 1"), /^fenced/);
    assert.match(await new Caller(t, url).ask("open 1"), /removed from its cluster/);
    assert.equal(await two.write(KEYS, "b", "new"), "ok");
    assert.equal(await valuesIn(url), "new");
  });

  test("a commit that meets another era has no effect, and learns of it", async (t) => {
    const url = await postgresql.database();
    const node = await join(t, url, 1);
    await node.do("change 1 2 7 0 0");
    assert.match(await node.write(ACTORS, "a", "stale"), /^era 7: /);
    assert.equal(await node.write(ACTORS, "b", "fresh"), "ok");
    assert.equal(await valuesIn(url), "fresh");
  });

  test("a change waits for a commit under way, while leases are renewed", async (t) => {
    const url = await postgresql.database();
    const relay = await DatabaseRelay.start(t, url);
    const [one, two] = [await join(t, relay.url, 1, 30_000), await join(t, url, 2, 30_000)];
    const third = await new Caller(t, url).do("leases");
    const cut = relay.cutAt("COMMIT", { arrives: false });
    const answer = await one.ask("begin 1", `get ${KEYS} a`, `put ${KEYS} a slow`, "commit");
    assert.match(answer, /^in doubt/);
    const change = two.ask("change 2 3 2 0 0");
    await untilWaiting(url, 1);
    assert.match(await third.ask("renew 1 card"), /view 2 ok$/);
    (await cut)();
    assert.equal(await change, "ok");
    assert.equal(await valuesIn(url), "slow");
  });

  test("two nodes take turns at a key, and one that stalls holds it only for a while", async (t) => {
    const url = await postgresql.database();
    const [one, two] = [await join(t, url, 1, 30_000), await join(t, url, 2)];
    await one.do("begin 1", `get ${KEYS} a`, `put ${KEYS} a first`);
    assert.equal(await two.write(ACTORS, "b", "free"), "ok");
    const read = two.ask("begin 1", `get ${KEYS} a`);
    await untilWaiting(url, 1);
    await one.do("commit");
    assert.equal(await read, "a=first ok");
    const blind = one.write(KEYS, "a", "third");
    await untilWaiting(url, 1);
    await two.do(`put ${KEYS} a second`, "commit");
    assert.equal(await blind, "ok");

    const stalled = await join(t, url, 3, 300);
    await stalled.do("begin 1", `get ${KEYS} a`, `put ${KEYS} a stale`);
    assert.equal(await one.ask("begin 1", `get ${KEYS} a`), "a=third ok");
    assert.match(await stalled.ask("commit"), /^era 1: can't use/);
    assert.equal(await stalled.write(ACTORS, "c", "back"), "ok");
    assert.equal(await valuesIn(url), "third\nfree\nback");
  });

  test("a write with no reads is one round trip, and a doubt about it is settled", async (t) => {
    const url = await postgresql.database();
    const relay = await DatabaseRelay.start(t, url);
    const node = await join(t, relay.url, 1);
    await node.write(ACTORS, "a", "first");
    relay.roundTrips = 0;
    await node.do("begin 1", `put ${KEYS} b x`, `put ${ACTORS} a y`, `put ${KEYS} b z`, "commit");
    assert.equal(relay.roundTrips, 1);

    for (const [value, arrives] of Object.entries({ heard: true, unheard: false })) {
      const cut = relay.cutAt(value, { arrives });
      assert.match(await node.write(ACTORS, "a", value), /^in doubt/);
      assert.match(await node.ask("settle"), /^in doubt.*can't connect/);
      relay.refuses = false;
      const [outcome] = await until("a connection", async () =>
        (await node.ask("settle")).match(/.*ok$/),
      );
      assert.equal(outcome, arrives ? "committed ok" : "not committed ok");
      (await cut)?.();
      assert.equal(await valuesIn(url), "z\nheard");
    }

    relay.cutAt("unknown", { arrives: true });
    assert.match(await node.write(ACTORS, "a", "unknown"), /^in doubt/);
    relay.refuses = false;
    await node.do("change 1 2 1 0 0 1");
    assert.match(await node.ask("settle"), /^in doubt, fenced/);
  });

  test("a run that has stalled within a statement is ended, so that it can be removed", async (t) => {
    const url = await postgresql.database();
    const relay = await DatabaseRelay.start(t, url);
    const [one, two] = [await join(t, relay.url, 1, 60_000), await join(t, url, 2, 100)];
    relay.cutAt("COMMIT", { arrives: false });
    await one.ask("begin 1", `get ${KEYS} a`, `put ${KEYS} a slow`, "commit");
    assert.equal(await two.ask("change 2 3 1 0 0 1"), "conflict");
    await two.do("change 2 3 1 0 0 1");
    assert.equal(await valuesIn(url), "");
  });

  test("a server that has gone silent is given up, and the next host is tried", async (t) => {
    const url = await postgresql.database();
    const relay = await DatabaseRelay.start(t, url);
    const hosts = `@127.0.0.1:${relay.port},${postgresql.host}:${postgresql.port}/`;
    const node = await join(t, relay.url.replace(/@.*\//, hosts), 1, 100);
    await node.do("begin 1", `put ${ACTORS} a x`);
    const other = await new Caller(t, relay.url).do("leases");
    relay.isSilent = true;
    const answers = await Promise.all([other.ask("renew 1 card"), node.ask("read")]);
    for (const answer of answers) assert.match(answer, /^can't use .*not answered in time/);
    assert.match(await node.ask("read"), /^can't connect to .*not answered in time/);
    assert.equal(await node.ask("read"), "view 1 1 last 0 ok");
  });

  test("a lone server and a cluster keep each other out, and can follow each other", async (t) => {
    const url = await postgresql.database();
    const node = await join(t, url, 1);
    await node.do("change 1 40 1 0 0");
    await node.write(ACTORS, "a", "node");
    assert.match(await new Caller(t, url).ask("open 0"), /in use by a cluster's nodes/);
    await node.end();
    await postgresql.sql(url, "UPDATE tickyard.leases SET renewed_at = now() + interval '1 h'");
    assert.match(await new Caller(t, url).ask("open 0"), /in use by a cluster's nodes/);
    await postgresql.sql(url, "UPDATE tickyard.leases SET renewed_at = now() - interval '9 s'");

    const relay = await DatabaseRelay.start(t, url);
    const alone = new Caller(t, relay.url);
    assert.equal(await alone.ask("open 0"), "last 40 ok");
    assert.equal(await alone.write(ACTORS, "a", "alone"), "ok");
    assert.match(await new Caller(t, url).ask("leases"), /in use by another server/);

    relay.cutAt("lost", { arrives: false });
    await alone.write(ACTORS, "a", "lost");
    await postgresql.sql(
      url,
      `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
       WHERE datname = current_database() AND application_name LIKE 'tickyard run 0 %'`,
    );
    const next = await new Caller(t, url).do("leases", "change 40 50 2 1 9000 1");
    assert.equal(await next.ask("read"), "view 50 50 last 41 ok");
    relay.refuses = false;
    assert.match(await alone.ask("settle"), /fenced, .*another has taken its place/);
  });
}
