// Resuming on real sockets, which the server moves to the core that has the client.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { frame, goodbye, Op, Parting, resumeBody, Status, u32, u64 } from "../support/protocol.mjs";
import { cores, serve } from "../support/variant.mjs";
import { range } from "../support/wait.mjs";
import { TRANSPORTS } from "../support/websocket.mjs";

async function greeted(server) {
  const client = await server.dial();
  return { client, token: (await client.call(Op.hello, Buffer.of(0, 1))).subarray(10, 34) };
}

function visit(id, core, count) {
  return frame(Op.guestCount, id, Buffer.concat([u32(core), u32(count)]));
}

function defineResume(transport, other) {
  test("a client gets its actor and missed frames back, from every core", async (t) => {
    const server = await serve(t, { transport });
    let { client, token } = await greeted(server);
    const home = (await client.call(Op.guestCount)).readUInt32BE(0);
    // They are dealt to the emptiest core, so each core gets some of these.
    const spares = await Promise.all(
      range(2 * cores).map((i) => server.dial({ as: i < cores ? transport : other })),
    );
    await server.reaches("clients", 1 + spares.length);
    assert.ok(!(await server.metricByCore("clients")).includes(0));

    let [received, taken, visits] = [1, 1, 1];
    const missed = [...range(50).map((i) => frame(Op.pushed, 0, u32(i))), frame(Op.guestBurst, 7)];
    for (const [drops, spare] of spares.entries()) {
      client.send(frame(Op.guestBurst, 7, u32(50)));
      await client.take(20);
      client.socket.resetAndDestroy();
      await server.reaches("clients_away", 1);

      // What follows the resume in its write, and in the next, must move with the socket.
      client = spare;
      const ids = range(100).map((i) => i + 100);
      const asks = ids.map((id) => frame(Op.guestCount, id));
      const bytes = Buffer.concat(
        [frame(Op.resume, 1, resumeBody(token, drops + 1, received + 20)), ...asks].map(
          client.encode,
        ),
      );
      await client.write(bytes.subarray(0, 505));
      client.write(bytes.subarray(505));
      const expected = [
        frame(Op.resume, 1, u64(taken + 1)),
        ...missed.slice(20),
        ...ids.map((id) => visit(id, home, ++visits)),
      ];
      assert.deepEqual(await client.take(expected.length), expected);
      received += missed.length + ids.length;
      taken += 1 + ids.length;
    }
    await server.reaches("clients_resumed", spares.length);
    client.send(frame(Op.goodbye, 0));
    await client.closed();
    assert.deepEqual(client.inbox, [goodbye(Parting.byChoice)]);
    await server.reaches("clients", 0);
    await server.reaches("actors", 1);
  });

  test("a wrong token or count changes nothing, and a right one replaces", async (t) => {
    const server = await serve(t, { transport });
    const { client, token } = await greeted(server);
    const next = await server.dial();
    for (const place of range(token.length)) {
      const wrong = token.map((byte, i) => (i === place ? byte ^ 1 : byte));
      assert.equal(await next.statusOf(Op.resume, resumeBody(wrong, 1, 0)), Status.notFound);
    }
    assert.equal(await next.statusOf(Op.resume, resumeBody(token, 1, 1)), Status.invalid);
    await client.call(Op.echo, "missed");

    assert.deepEqual(await next.call(Op.resume, resumeBody(token, 2, 0)), u64(1));
    assert.deepEqual(await next.take(1), [frame(Op.echo, 2, "missed")]);
    await client.closed();
    assert.deepEqual(client.inbox, [goodbye(Parting.replaced)]);
    await server.reaches("clients", 1);

    const overtaken = await server.dial();
    assert.equal(await overtaken.statusOf(Op.resume, resumeBody(token, 1, 0)), Status.conflict);
    await next.call(Op.ping);
  });

  test("a full server lets its client resume, and others in once that has dropped", async (t) => {
    const server = await serve(t, { transport, limits: { clients: 1, address_clients: 1 } });
    const { client, token } = await greeted(server);
    const newcomer = await server.dial();
    newcomer.send(frame(Op.ping, 1));
    await newcomer.closed();
    assert.deepEqual(newcomer.inbox, []);

    const next = await server.dial();
    await next.call(Op.resume, resumeBody(token, 1, 0));
    await next.call(Op.ping);
    client.socket.destroy();
    next.socket.resetAndDestroy();
    await server.reaches("clients", 0);
    assert.equal(await server.metric("clients_away"), 1);
    await server.connect();
    await server.reaches("clients_away", 0);
  });

  test("a client that is late, or has missed too much, is told so", async (t) => {
    const server = await serve(t, { transport, limits: { resume_bytes: 1000 } });
    const hasty = await serve(t, { transport, limits: { resume_timeout_ms: 50 } });
    const [behind, late] = [await greeted(server), await greeted(hasty)];
    await behind.client.call(Op.echo, Buffer.alloc(1000));
    late.client.socket.end();
    await hasty.reaches("limit_resume_timeout", 1);

    for (const [host, { token }, status] of [
      [server, behind, Status.limit],
      [hasty, late, Status.notFound],
    ]) {
      const next = await host.dial();
      assert.equal(await next.statusOf(Op.resume, resumeBody(token, 1, 0)), status);
      await next.call(Op.hello, Buffer.of(0, 1));
      await host.reaches("clients", 1);
    }
  });
}

describe("resuming", { concurrency: 4 }, () => {
  describe("over TCP", () => defineResume(TRANSPORTS.TCP, TRANSPORTS.WebSocket));
  describe("over WebSocket", () => defineResume(TRANSPORTS.WebSocket, TRANSPORTS.TCP));
});
