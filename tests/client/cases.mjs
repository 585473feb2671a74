// What each client library must do, in every language and runtime and over every transport.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { encode, frame, Op, Parting, Status, u32, u64 } from "../e2e/support/protocol.mjs";
import { range, until } from "../e2e/support/wait.mjs";
import { authority, issuedBy } from "./certificates.mjs";
import { defineMoves } from "./moves.mjs";
import { hasTls, startGame, startImpostor, startServer, welcome } from "./stage.mjs";
import { defineWorlds } from "./worlds.mjs";

export const SUITE = { concurrency: 8, timeout: 100_000 };

const DAY_MS = 86_400_000;
const { faulty } = await issuedBy(authority);

export function defineCases(name, puppet, schemes) {
  for (const scheme of schemes) {
    describe(`${name}, over ${scheme}`, SUITE, () => {
      const start = (t, given) => startGame(t, puppet, scheme, given);
      defineRequests(start);
      defineResumes(start);
      defineEnds(start);
      defineRefusals(puppet, scheme);
    });
  }
  describe(`${name}, against an impostor`, SUITE, () => {
    defineClocks(puppet);
    defineBadInput(puppet);
    defineMoves(puppet);
  });
  describe(`${name}, with a world`, SUITE, () => defineWorlds(puppet, schemes[0]));
}

export function failsWith(promise, message) {
  return assert.rejects(promise, { message });
}

function defineRequests(start) {
  test("the server's reader agrees with the library's writer, and the reverse", async (t) => {
    const { client } = await start(t);
    const integers = "255 513 4000000001 18446744073709551614 -2 -9223372036854775808";
    assert.equal(await client.call("spell", Op.spell), `${integers} -1.5 1e+300 é€😀`);
    // Around each change in the form of a WebSocket's length, and the largest that it takes.
    for (const size of [0, 113, 114, 65_523, 65_524, 65_536]) {
      const body = Buffer.from(range(size));
      assert.deepEqual(await client.request(Op.ping, body), body);
    }
  });

  test("a request fails with its status or its timeout, and the client goes on", async (t) => {
    const { client } = await start(t);
    await assert.rejects(client.request(Op.guestFail, u32(1234)), { status: 1234 });
    await failsWith(
      client.request(9999),
      "status: opcode 9999 was answered with status unknownopcode",
    );
    await failsWith(
      client.request(Op.remind, u32(60_000), { timeoutMs: 10 }),
      "timeout: opcode 101 got no reply within 10 ms",
    );
    await failsWith(client.send(Op.goodbye), /^argument: an opcode .*apart from 2 to 5, not 5/);
    assert.equal(await client.visits(), 1);
  });

  test("a late reply is dropped, and a request cancelled beforehand is not sent", async (t) => {
    const { client, relay } = await start(t);
    relay.freeze();
    await failsWith(client.request(Op.guestCount, [], { timeoutMs: 10 }), /^timeout/);
    const open = client.request(Op.guestCount);
    await Promise.all([failsWith(open, /^cancelled/), open.cancel()]);
    await failsWith(client.request(Op.guestCount, [], { mode: "cancelled" }), /^cancelled/);
    relay.thaw();
    assert.equal(await client.visits(), 3);
  });

  test("a ping and the round trip show a delay, and the clock allows for it", async (t) => {
    const before = (relay) => Object.assign(relay, { delayMs: 51 });
    const began = Date.now();
    const { client } = await start(t, { before });
    const pingMs = Number(await client.call("ping"));
    const { roundTripMs } = await client.clock();
    for (const ms of [pingMs, roundTripMs]) assert.ok(ms >= 100 && ms <= Date.now() - began, ms);
    assert.ok(await isClockNear(client, 0, roundTripMs / 2));
  });

  test("acknowledgements make room in its queue before any timer is due", async (t) => {
    const options = { maxQueuedBytes: 100_000, acknowledgeMs: 60_000, keepAliveMs: 60_000 };
    const { client } = await start(t, { options });
    for (const _ of range(100)) {
      assert.equal((await client.request(Op.echo, Buffer.alloc(10_000))).length, 10_000);
    }
  });

  test("a quiet client outlasts the idle timeout", async (t) => {
    const { client, server } = await start(t, { limits: { idle_timeout_ms: 1500 } });
    await client.visits();
    await server.reaches("frames_received", (frames) => frames >= 2 + 4);
    assert.deepEqual(client.states, ["connected"]);
  });
}

function defineResumes(start) {
  test("nothing is lost or repeated, though connections keep being cut mid-frame", async (t) => {
    const before = (relay) => {
      relay.delayMs = 1;
      relay.allowance = () => 3000 + ((relay.connections * 7919) % 9001);
    };
    const { client, server } = await start(t, { before });
    await client.call("listen", Op.pushed);
    const counts = [];
    for (const _ of range(100)) {
      const asked = range(10).map(() => {
        client.send(Op.guestCount);
        client.send(Op.guestBurst, u32(3));
        return client.visits();
      });
      counts.push(...(await Promise.all(asked)));
    }
    // The actor counts each send and each request, so one lost or repeated shifts all that follow.
    assert.deepEqual(
      counts,
      range(1000).map((i) => 2 * i + 2),
    );
    assert.deepEqual(
      client.pushes,
      range(3000).map((i) => u32(i % 3)),
    );
    assert.deepEqual(
      client.states,
      client.states.map((_, i) => (i % 2 ? "resuming" : "connected")),
    );
    assert.ok((await server.metric("clients_resumed")) >= 10);
    assert.equal(await server.metric("actors_spawned"), 2); // the guest and the lobby
  });

  test("it keeps trying while the network is down, and queues within its limits", async (t) => {
    const { client, relay } = await start(t, { options: { maxRequests: 2, maxQueuedBytes: 1000 } });
    await client.visits();
    relay.isDown = true;
    relay.cut();
    await client.becomes("resuming");
    const open = Promise.all([client.visits(), client.visits()]);
    await failsWith(client.visits(), "full: 2 requests are open, which is maxrequests");
    await failsWith(
      client.send(Op.echo, Buffer.alloc(980)),
      /^full: 992 bytes on top of \d+ would pass maxqueuedbytes, 1000$/,
    );
    await until("two more tries", () => relay.connections >= 3);
    relay.isDown = false;
    assert.deepEqual(await open, [2, 3]);
  });

  test("it tells how long the server has been silent, before that is a drop", async (t) => {
    const { client, relay } = await start(t, { options: { keepAliveMs: 20, silenceMs: 60_000 } });
    const unansweredMs = async () => Number(await client.call("unanswered"));
    await client.visits();
    relay.freeze();
    await until("the silence to show", async () => (await unansweredMs()) > 100);
    relay.thaw();
    await until("the silence to end", async () => (await unansweredMs()) === 0);
    assert.ok(!client.states.includes("resuming"));
  });

  test("a silent connection is given up, and can't end the client if it comes back", async (t) => {
    const options = { keepAliveMs: 50, silenceMs: 1500 };
    const { client, relay, server } = await start(t, { options });
    await client.visits();
    relay.isDown = true;
    relay.freeze();
    const open = client.visits();
    await client.becomes("resuming");
    assert.equal(client.detail, "no answer came within 1500 ms");
    const before = await server.metric("messages");
    relay.thaw();
    await server.reaches("messages", (messages) => messages > before);
    relay.isDown = false;
    assert.equal(await open, 2);
    assert.equal(await client.visits(), 3);
  });
}

function defineEnds(start) {
  test("close says goodbye after what was sent, and fails what is open", async (t) => {
    const { client, server } = await start(t);
    const closed = "closed: the client was closed";
    await Promise.all([
      failsWith(client.request(Op.remind, u32(60_000)), closed),
      client.send(Op.lobbyCount),
      client.call("close"),
      client.call("close"),
      failsWith(client.send(Op.echo), closed),
      failsWith(client.request(Op.echo), closed),
    ]);
    await server.reaches("clients", 0);
    assert.equal(await server.metric("clients_away"), 0);
    assert.equal((await (await server.connect()).call(Op.lobbyCount)).readUInt32BE(4), 2);
  });

  test("a kick closes it with the game's status, and it does not come back", async (t) => {
    const { client, relay } = await start(t);
    await failsWith(
      client.request(Op.kick, u32(1234)),
      "closed: the server said goodbye: kicked, with status 1234",
    );
    const cause = { kind: "goodbye", parting: Parting.kicked, status: 1234 };
    assert.deepEqual(await client.cause(), cause);
    assert.equal(relay.connections, 1);
  });

  test("a server that stops says so", async (t) => {
    const { client, server } = await start(t);
    await client.visits();
    await server.stop();
    const cause = { kind: "goodbye", parting: Parting.shutdown, status: Status.ok };
    assert.deepEqual(await client.cause(), cause);
  });

  test("a refused resume closes it with the status", async (t) => {
    // The cut comes within a reply that is too large for the server to keep.
    const before = (relay) => Object.assign(relay, { allowance: () => 15_000 });
    const { client } = await start(t, { limits: { resume_bytes: 100 }, before });
    await failsWith(
      client.request(Op.echo, Buffer.alloc(10_000)),
      "closed: the server refused to resume, with status limit",
    );
    const cause = { kind: "resumerefused", parting: 0, status: Status.limit };
    assert.deepEqual(await client.cause(), cause);
  });

  test("it gives up when the grace period ends", async (t) => {
    const { client, relay } = await start(t, { limits: { resume_timeout_ms: 300 } });
    await client.visits();
    relay.isDown = true;
    relay.cut();
    assert.equal((await client.cause()).kind, "unreachable");
    assert.deepEqual(client.states, ["connected", "resuming", "closed"]);
  });
}

function defineRefusals(puppet, scheme) {
  test("a first connection that fails is not tried again", async (t) => {
    const { relay, url } = await startServer(t, scheme);
    relay.isDown = true;
    const client = puppet.connect(t, url);
    await failsWith(client.connected, /^closed: can't reach the server: \w/);
    assert.deepEqual(client.states, ["closed"]);
  });

  if (!hasTls(scheme)) return;
  test("by default it says nothing to a server whose certificate is faulty", async (t) => {
    const { server, relay, url } = await startServer(t, scheme);
    for (const [fault, certificate] of Object.entries(faulty)) {
      relay.present(certificate);
      await assert.rejects(puppet.connect(t, url).connected, /can't reach the server/, fault);
    }
    assert.equal(await server.metric("frames_received"), 0);
  });

  test("it does not give its token to such a server when it resumes", async (t) => {
    const { client, server, relay } = await startGame(t, puppet, scheme);
    relay.present(faulty["for another host"]);
    relay.cut();
    await until("two tries", () => relay.connections >= 3);
    assert.equal(await server.metric("clients_resumed"), 0);
    assert.deepEqual(client.states, ["connected", "resuming"]);
  });
}

/** The 2 ms are for the rounding of `Date.now`. */
async function isClockNear(client, leadMs, errorMs) {
  const earliest = Date.now() + leadMs - errorMs - 2;
  const { serverTime } = await client.clock();
  return serverTime >= earliest && serverTime <= Date.now() + leadMs + errorMs + 2;
}

function defineClocks(puppet) {
  test("it follows the server's clock when that is set, but not a slow answer", async (t) => {
    const impostor = { leadMs: DAY_MS, holdMs: 0 };
    const url = await startImpostor(t, async ({ opcode, id }, socket) => {
      const clock = Buffer.alloc(8);
      clock.writeBigInt64BE(BigInt(Date.now() + impostor.leadMs) * 1_000_000n);
      await sleep(impostor.holdMs);
      if (opcode === Op.hello) socket.send(welcome(2, clock, id));
      else socket.send(encode(frame(opcode, id, Buffer.concat([u64(0), clock]))));
    });
    const client = puppet.connect(t, url, { keepAliveMs: 20 });
    await client.connected;
    assert.ok(await isClockNear(client, DAY_MS, 60_000));
    impostor.leadMs = -DAY_MS;
    await until("the clock to go back", () => isClockNear(client, -DAY_MS, 20));

    // Alone, such an answer would put the clock 250 ms behind.
    impostor.holdMs = 500;
    await until("a slow answer", async () => (await client.clock()).roundTripMs > 120);
    assert.ok(await isClockNear(client, -DAY_MS, 150));
  });

  test("with a server of version 1, it gives the device's clock", async (t) => {
    let acknowledgements = 0;
    const url = await startImpostor(t, ({ opcode }, socket) => {
      acknowledgements += opcode === Op.acknowledge;
      socket.send(opcode === Op.hello ? welcome(1) : encode(frame(opcode, 1, u64(0))));
    });
    const client = puppet.connect(t, url, { keepAliveMs: 20 });
    await client.connected;
    await until("some acknowledgements", () => acknowledgements >= 3);
    assert.ok(await isClockNear(client, 0, 0));
    assert.deepEqual(client.states, ["connected"]);
  });
}

function defineBadInput(puppet) {
  const acknowledged = (count) => encode(frame(Op.acknowledge, 1, u64(count)));
  for (const [answers, expected] of [
    [{ [Op.hello]: ["text"] }, /a text message/],
    [{ [Op.hello]: [encode(frame(Op.hello, 1, [0, 1, 0]))] }, /can't read 4 bytes at byte 2 of 3/],
    [{ [Op.hello]: [welcome(2)] }, /can't read 8 bytes at byte 34 of 34/],
    [{ [Op.hello]: [welcome(4)] }, /speaks version 4, not 1 to 3/],
    [{ [Op.hello]: [encode(frame(Op.hello, 1, "", 15))] }, /the hello, with status unsupported/],
    [{ [Op.hello]: [encode(frame(Op.echo, 1))] }, /opcode 100 came first/],
    [{ [Op.echo]: [welcome(1)] }, /opcode 2 answers nothing/],
    [{ [Op.acknowledge]: [acknowledged(5)] }, /taken 5 frames, which is not 0 to 1/],
  ]) {
    test(`it closes, and says ${expected}`, async (t) => {
      const script = { [Op.hello]: [welcome(1)], ...answers };
      const url = await startImpostor(t, ({ opcode }, socket) => {
        for (const message of script[opcode] ?? []) socket.send(message);
      });
      const client = puppet.connect(t, url, { acknowledgeMs: 10 });
      await assert.rejects(
        client.connected.then(() => client.request(Op.echo)),
        expected,
      );
    });
  }
}
