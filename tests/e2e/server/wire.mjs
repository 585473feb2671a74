// Frames and their replies, however the bytes arrive and however the connection ends.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { describe, test } from "node:test";
import { encode, frame, HEADER_SIZE, Op, Status, u32 } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { range } from "../support/wait.mjs";

async function assertEchoes(client, opcode, size) {
  const body = randomBytes(size);
  assert.ok(body.equals(await client.call(opcode, body)), `${size} bytes came back changed`);
}

async function assertLargestBodyIs(server, size) {
  const client = await server.connect();
  await assertEchoes(client, Op.echo, size);
  await assertEchoes(client, Op.ping, size);

  // The header alone is enough: the server does not wait for a body that it won't take.
  const header = encode(frame(Op.echo, 1));
  header.writeUInt32BE(size + 1);
  await client.write(header);
  await client.closed();
  assert.deepEqual(client.inbox, []);
  await server.reaches("limit_frame_bytes", 1);
  await server.connect();
}

describe("the wire", { concurrency: 4 }, () => {
  test("ping and echo return the body, under the request's id", async (t) => {
    const client = await (await serve(t)).connect();
    for (const opcode of [Op.ping, Op.echo]) {
      for (const size of [0, 1, 100, 4096, 20_000]) await assertEchoes(client, opcode, size);
      client.send(frame(opcode, 0xfffffffe, "hello"));
      assert.deepEqual(await client.take(1), [frame(opcode, 0xfffffffe, "hello")]);
    }
  });

  test("remind answers after its delay, and holds up no later frame", async (t) => {
    const client = await (await serve(t)).connect();
    const start = performance.now();
    client.send([
      frame(Op.remind, 1, u32(3_600_000)),
      frame(Op.remind, 2, u32(100)),
      frame(Op.echo, 3, "now"),
    ]);
    const replies = await client.take(2);
    assert.ok(performance.now() - start >= 100);
    replies.sort((a, b) => a.id - b.id);
    assert.deepEqual(replies, [frame(Op.remind, 2), frame(Op.echo, 3, "now")]);
  });

  test("a frame that can't be handled gets a status, and the connection stays open", async (t) => {
    const server = await serve(t);
    const client = await server.connect();
    for (const unknown of [0, 99, 150, 9999, 65535]) {
      assert.equal(await client.statusOf(unknown, "body"), Status.unknownOpcode);
    }
    assert.equal(await client.statusOf(Op.reminderDue, Buffer.alloc(8)), Status.unknownOpcode);
    for (const size of [0, 3, 5]) {
      assert.equal(await client.statusOf(Op.remind, Buffer.alloc(size)), Status.badSize);
    }
    assert.equal(await client.statusOf(Op.lobbyCount, "takes no body"), Status.badSize);
    await assertEchoes(client, Op.echo, 10);
    await server.reaches("frames_refused", 10);
  });

  test("a handler's error, or its silence, ends that request alone", async (t) => {
    const client = await (await serve(t)).connect();
    await client.call(Op.guestCount);
    assert.equal(await client.statusOf(Op.guestFail, u32(1234)), 1234);
    assert.equal(await client.statusOf(Op.guestIgnore), Status.noReply);
    assert.equal((await client.call(Op.guestCount)).readUInt32BE(4), 2);
  });

  test("request id 0 is handled or counted, and never answered", async (t) => {
    const server = await serve(t);
    const client = await server.dial();
    const unanswered = [Op.ping, Op.echo, Op.guestCount, Op.remind, 9999].map((op) => frame(op, 0));
    client.send([...unanswered, frame(Op.remind, 0, u32(1))]);
    assert.equal((await client.call(Op.guestCount)).readUInt32BE(4), 2);
    client.socket.end();
    await client.closed();
    assert.deepEqual(client.inbox, []);
    await server.reaches("frames_refused", 2);
  });

  test("frames that arrive a byte at a time get the same replies", async (t) => {
    const server = await serve(t);
    const client = await server.dial();
    const frames = [frame(Op.echo, 1, "one"), frame(Op.echo, 2), frame(Op.echo, 3, "3")];
    let sent = 0;
    for (const byte of Buffer.concat(frames.map(encode))) {
      await client.write(Buffer.of(byte));
      await server.reaches("bytes_received", ++sent);
    }
    assert.deepEqual(await client.take(frames.length), frames);
  });

  test("1,000 frames in one write get their replies in order", async (t) => {
    const client = await (await serve(t)).connect();
    const frames = range(1000).map((i) => frame(Op.echo, i + 1, randomBytes(i % 300)));
    client.send(frames);
    assert.deepEqual(await client.take(frames.length), frames);
  });

  test("a body may be 64 KiB, and one byte more closes the connection", async (t) => {
    await assertLargestBodyIs(await serve(t), 64 << 10);
  });

  test("a body may be 16 MiB when that is configured", async (t) => {
    await assertLargestBodyIs(await serve(t, { limits: { frame_bytes: 16 << 20 } }), 16 << 20);
  });

  test("a client that shuts down its sending side gets what it is owed", async (t) => {
    const server = await serve(t);
    const client = await server.dial();
    const echoes = range(200).map((i) => frame(Op.echo, i + 1, randomBytes(500)));
    client.send([...echoes, frame(Op.remind, 201, u32(50)), frame(Op.lobbyLeave, 202)]);
    client.socket.end();
    await client.closed();
    client.inbox.sort((a, b) => a.id - b.id);
    assert.deepEqual(client.inbox, [...echoes, frame(Op.remind, 201), frame(Op.lobbyLeave, 202)]);
    await server.reaches("clients", 0);
  });

  test("a client that ends in the middle of a frame gets its earlier replies", async (t) => {
    const client = await (await serve(t)).dial();
    client.send(frame(Op.echo, 1, "whole"));
    client.socket.end(encode(frame(Op.echo, 2, "cut short")).subarray(0, HEADER_SIZE + 3));
    await client.closed();
    assert.deepEqual(client.inbox, [frame(Op.echo, 1, "whole")]);
  });

  test("a reset connection leaves no client, actor, timer or request behind", async (t) => {
    const server = await serve(t);
    const [bystander, ...clients] = await server.connectMany(17);
    for (const client of clients) client.send(frame(Op.remind, 1, u32(3_600_000)));
    await server.reaches("requests", clients.length);

    for (const client of clients) {
      await client.send(range(50).map((i) => frame(Op.lobbyCount, i + 2)));
      client.socket.resetAndDestroy();
    }
    await server.reaches("clients", 1);
    await server.reaches("actors", 1); // the lobby
    await server.reaches("timers", 0);
    await server.reaches("requests", 0);
    await bystander.call(Op.lobbyCount);
  });
});
