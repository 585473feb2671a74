// Which actor gets a client's frame, and on which core.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { frame, Op, Status, u32 } from "../support/protocol.mjs";
import { cores, serve } from "../support/variant.mjs";
import { range } from "../support/wait.mjs";

/** So many that chance leaves no core without one. */
const CROWD = 16 * cores + 16;

function visitIn(body) {
  return { core: body.readUInt32BE(0), count: body.readUInt32BE(4) };
}

async function visit(client, opcode) {
  return visitIn(await client.call(opcode));
}

/** Each client pipelines `each` requests to one shared actor, which must count every one once. */
async function assertSharedCount(clients, opcode, each) {
  const ids = range(each).map((i) => i + 1);
  for (const client of clients) client.send(ids.map((id) => frame(opcode, id)));

  const visits = [];
  for (const client of clients) {
    const replies = await client.take(each);
    assert.deepEqual(
      replies.map((reply) => [reply.id, reply.status]),
      ids.map((id) => [id, Status.ok]),
    );
    const own = replies.map((reply) => visitIn(reply.body));
    assert.ok(own.every((one, i) => i === 0 || one.count > own[i - 1].count));
    visits.push(...own);
  }
  assert.equal(new Set(visits.map((one) => one.core)).size, 1);
  assert.deepEqual(
    visits.map((one) => one.count - 1).sort((a, b) => a - b),
    range(clients.length * each),
  );
}

describe("routes", { concurrency: 4 }, () => {
  test("connections spread over the cores, and each has its own actor there", async (t) => {
    const server = await serve(t);
    const clients = await server.connectMany(CROWD);
    await server.reaches("actors", 1); // the lobby: a guest is made on first use

    const guestsByCore = range(cores).fill(0);
    const meet = async (client) => {
      const first = await visit(client, Op.guestCount);
      assert.equal(first.count, 1);
      assert.deepEqual(await visit(client, Op.guestCount), { core: first.core, count: 2 });
      guestsByCore[first.core]++;
    };
    await Promise.all(clients.map(meet));
    assert.deepEqual(await server.metricByCore("clients"), guestsByCore);
    assert.ok(!guestsByCore.includes(0), `clients on each core: ${guestsByCore}`);

    await server.reaches("actors", CROWD + 1);
    const status = await server.api("status");
    assert.deepEqual([status.clients, status.actors, status.cores], [CROWD, CROWD + 1, cores]);
    assert.equal(status.backend, server.backend);

    for (const client of clients) client.socket.end();
    await server.reaches("actors", 1);
  });

  test("a service is one actor for the clients of every core", async (t) => {
    const server = await serve(t);
    await assertSharedCount(await server.connectMany(CROWD), Op.lobbyCount, 50);
    assert.equal((await server.metric("crossings")) > 0, cores > 1);
  });

  test("a client reaches the actor that it is bound to, on any core", async (t) => {
    const [first, second] = await (await serve(t)).connectMany(2);
    assert.equal(await first.statusOf(Op.roomCount), Status.notBound);
    for (const core of range(cores)) {
      await first.call(Op.lobbyJoin, u32(core));
      assert.deepEqual(await visit(first, Op.roomCount), { core, count: 1 });
      await second.call(Op.lobbyJoin, u32(core));
      assert.deepEqual(await visit(second, Op.roomCount), { core, count: 2 });
    }
    await first.call(Op.lobbyLeave);
    assert.equal(await first.statusOf(Op.roomCount), Status.notBound);
    assert.deepEqual(await visit(second, Op.roomCount), { core: cores - 1, count: 3 });
  });

  test("a client whose bound actor has stopped is told so, and reaches no newer one", async (t) => {
    const server = await serve(t);
    const [stale, fresh] = await server.connectMany(2);
    for (const core of range(cores)) {
      await stale.call(Op.lobbyJoin, u32(core));
      await stale.call(Op.roomClose);
      await server.reaches("actors", 1);
      await fresh.call(Op.lobbyJoin, u32(core));
      assert.equal(await stale.statusOf(Op.roomCount), Status.notFound);
      assert.deepEqual(await visit(fresh, Op.roomCount), { core, count: 1 });
      await fresh.call(Op.roomClose);
      await server.reaches("actors", 1);
    }
  });

  test("a full mailbox on any core pauses its clients, and loses none of their frames", async (t) => {
    const server = await serve(t);
    const clients = await server.connectMany(16);
    await Promise.all(clients.map((client) => client.call(Op.lobbyJoin, u32(cores - 1))));
    await assertSharedCount(clients, Op.roomCount, 500);
    assert.equal(await server.metric("undelivered_full"), 0);
  });
});
