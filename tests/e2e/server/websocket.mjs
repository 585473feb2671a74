// WebSocket: from npm's ws, and from frames made by hand, right and wrong.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { describe, test } from "node:test";
import { requirePackage } from "../support/packages.mjs";
import { encode, frame, goodbye, HEADER_SIZE, Op, Parting, u32 } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { range, until } from "../support/wait.mjs";
import {
  closing,
  HttpClient,
  Kind,
  upgrade,
  WebSocketClient,
  wrap,
} from "../support/websocket.mjs";

const WebSocket = requirePackage("ws");

const MESSAGE_MAX = HEADER_SIZE + (64 << 10);
const OPEN = { isFinal: false };
const ECHO = frame(Op.echo, 1, "hello");

function serveWebSocket(t, options) {
  return serve(t, { transport: WebSocketClient, ...options });
}

async function assertClosedWith(client, code, what) {
  await client.closed();
  assert.deepEqual(client.closes, [code], what);
}

/** One frame as three fragments and an empty one, with pings and a stray pong between them. */
function inFragments(sent) {
  const bytes = encode(sent);
  return Buffer.concat([
    wrap(Kind.binary, bytes.subarray(0, 5), OPEN),
    wrap(Kind.ping, "first"),
    wrap(Kind.continuation, "", OPEN),
    wrap(Kind.pong, "unasked"),
    wrap(Kind.continuation, bytes.subarray(5, -1), OPEN),
    wrap(Kind.ping, ""),
    wrap(Kind.continuation, bytes.subarray(-1)),
  ]);
}

const FAULTS = [
  ["no mask", 1002, wrap(Kind.binary, encode(ECHO), { isMasked: false })],
  ...[1, 2, 4].map((rsv) => [`RSV ${rsv}`, 1002, wrap(Kind.binary, encode(ECHO), { rsv })]),
  ...[3, 7, 11, 15].map((kind) => [`opcode ${kind}`, 1002, wrap(kind, "")]),
  ["a continuation of nothing", 1002, wrap(Kind.continuation, "x")],
  ["a message within one", 1002, wrap(Kind.binary, "x", OPEN), wrap(Kind.binary, "x")],
  ["a fragmented ping", 1002, wrap(Kind.ping, "", OPEN)],
  ["a long ping", 1002, wrap(Kind.ping, Buffer.alloc(126))],
  ["a size that is longer than it needs", 1002, Buffer.of(0x82, 0xfe, 0, 1, 0, 0, 0, 0, 0)],
  ["a size with its top bit", 1002, wrap(Kind.binary, "x", { size: 1n << 63n })],
  ["half a close code", 1002, wrap(Kind.close, "x")],
  ...[0, 999, 1004, 1005, 1006, 1015, 2999, 5000].map((n) => [`code ${n}`, 1002, closing(n)]),
  ["text", 1003, wrap(Kind.text, "hello")],
  ["text's header alone", 1003, wrap(Kind.text, "", { size: 5 })],
  ["an unmasked header alone", 1002, wrap(Kind.binary, "", { size: 500, isMasked: false })],
  ["empty text", 1003, wrap(Kind.text, "")],
  ["a reason that is not UTF-8", 1007, closing(1000, Buffer.of(0xc0, 0x80))],
  ["a reason that is cut short", 1007, closing(1000, Buffer.of(0xe2, 0x82))],
  ["a long message", 1009, wrap(Kind.binary, Buffer.alloc(MESSAGE_MAX + 1))],
  ["a long message's header alone", 1009, wrap(Kind.binary, "", { size: 1n << 40n })],
  [
    "long fragments",
    1009,
    wrap(Kind.binary, encode(frame(Op.echo, 0, Buffer.alloc(64 << 10))), OPEN),
    wrap(Kind.continuation, "x"),
  ],
  ["a long frame", 1009, wrap(Kind.binary, Buffer.concat([u32(65_537), Buffer.alloc(8)]))],
];

describe("WebSocket", { concurrency: 4 }, () => {
  test("npm's ws gets a frame in each message, its pongs and a clean close", async (t) => {
    const server = await serve(t, { limits: { frame_bytes: 1 << 20 } });
    const socket = new WebSocket(`ws://127.0.0.1:${server.port}/any/path?at=all`);
    t.after(() => socket.terminate());
    const messages = [];
    socket.on("message", (data, isBinary) => messages.push(isBinary && data));
    await once(socket, "open");
    assert.equal(socket.extensions, "");

    // Each side of the sizes at which a message's header grows.
    const sizes = [HEADER_SIZE, 125, 126, 65_535, 65_536, HEADER_SIZE + (1 << 20)];
    const sent = sizes.map((size) => encode(frame(Op.echo, size, randomBytes(size - HEADER_SIZE))));
    for (const bytes of sent) socket.send(bytes);
    socket.send(Buffer.concat([encode(ECHO), encode(ECHO)]));
    await until("the echoes", () => messages.length === sent.length + 2);
    assert.deepEqual(messages, [...sent, encode(ECHO), encode(ECHO)]);

    socket.ping("there?");
    assert.equal(String(await once(socket, "pong")), "there?");
    socket.close(4321, "done");
    assert.equal((await once(socket, "close"))[0], 4321);
    await server.reaches("clients", 0);
  });

  test("an upgrade, fragments and pings may come a byte at a time", async (t) => {
    const server = await serve(t);
    const client = await server.dial({ as: HttpClient });
    const request = upgrade({ Host: "a" });
    let sent = 0;
    for (const byte of Buffer.concat([request, inFragments(ECHO)])) {
      await client.write(Buffer.of(byte));
      const isInTheMiddle = ++sent > 5 && sent < request.length - 5;
      if (!isInTheMiddle) await server.reaches("bytes_received", sent);
    }
    assert.deepEqual(await client.take(1), [ECHO]);
    assert.deepEqual(client.pongs, ["first", ""]);
  });

  test("an upgrade, fragments and 1,000 messages may come in one write", async (t) => {
    const client = await (await serve(t)).dial({ as: HttpClient });
    const large = frame(Op.echo, 5000, randomBytes(64 << 10));
    const frames = range(1000).map((i) => frame(Op.echo, i + 1, randomBytes(i % 300)));
    client.write(Buffer.concat([upgrade(), inFragments(large), ...frames.map(client.encode)]));
    assert.deepEqual(await client.take(1 + frames.length), [large, ...frames]);
    assert.deepEqual(client.pongs, ["first", ""]);
    assert.match(client.head, /^Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK\+xOo=$/m);
  });

  test("clients that are each in the middle of a message do not mix", async (t) => {
    const server = await serveWebSocket(t);
    const clients = await server.connectMany(24);
    const frames = clients.map((_, i) => frame(Op.echo, i + 1, randomBytes(200 * i)));
    const messages = frames.map(clients[0].encode);
    const before = await server.metric("bytes_received");
    for (const [i, client] of clients.entries()) client.write(messages[i].subarray(0, i + 1));
    await server.reaches("bytes_received", before + (24 * 25) / 2);
    for (const [i, client] of clients.entries()) client.write(messages[i].subarray(i + 1));
    for (const [i, client] of clients.entries())
      assert.deepEqual(await client.take(1), [frames[i]]);
  });

  test("each broken rule has its close code, and harms nobody else", async (t) => {
    const server = await serveWebSocket(t);
    const bystander = await server.connect();
    const commit = async ([fault, code, ...parts]) => {
      const client = await server.connect();
      client.write(Buffer.concat(parts));
      await assertClosedWith(client, code, fault);
      assert.deepEqual(client.inbox, [], fault);
    };
    await Promise.all(FAULTS.map(commit));
    await bystander.call(Op.echo, "still here");
    await server.reaches("clients", 1);
    await server.reaches("limit_frame_bytes", FAULTS.filter(([, code]) => code === 1009).length);
  });

  test("a long message's header is refused though it comes in pieces", async (t) => {
    const server = await serveWebSocket(t);
    const client = await server.connect();
    const header = wrap(Kind.binary, "", { size: MESSAGE_MAX + 1 });
    client.write(Buffer.concat([client.encode(ECHO), header.subarray(0, 3)]));
    await client.take(1);
    client.write(header.subarray(3));
    await assertClosedWith(client, 1009);
  });

  test("a close gets its own code back, and only the frames before it are handled", async (t) => {
    const server = await serveWebSocket(t);
    const closes = [1000, 1001, 1011, 3000, 4999].map((code) => [code, closing(code, "é\0€")]);
    closes.push([1000, wrap(Kind.close, "")]);
    for (const [code, close] of closes) {
      const client = await server.dial();
      const visits = range(1000).map(() => client.encode(frame(Op.lobbyCount, 0)));
      client.write(Buffer.concat([...visits, close, visits[0]]));
      await assertClosedWith(client, code);
    }
    await server.reaches("clients", 0);
    const count = (await (await server.connect()).call(Op.lobbyCount)).readUInt32BE(4);
    assert.equal(count, 1000 * closes.length + 1);
  });

  test("a kick and a second login close with 1008, and stopping with 1001", async (t) => {
    const server = await serveWebSocket(t, { fixtures: ["gated_porch.so"] });
    const [first, second, last] = await server.connectMany(3);
    await first.call(Op.logIn);
    await second.call(Op.logIn);
    await assertClosedWith(first, 1008);
    assert.deepEqual(first.inbox, [goodbye(Parting.replaced)]);

    second.send(frame(Op.kick, 0, u32(1234)));
    await assertClosedWith(second, 1008);
    assert.deepEqual(second.inbox, [goodbye(Parting.kicked, 1234)]);

    await server.stop();
    await assertClosedWith(last, 1001);
  });

  test("no login closes with 1008, whether or not a frame has come", async (t) => {
    const limits = { login_timeout_ms: 200 };
    const server = await serveWebSocket(t, { fixtures: ["gated_porch.so"], limits });
    const strangers = [await server.connect(), await server.dial()];
    for (const stranger of strangers) await assertClosedWith(stranger, 1008);
  });

  test("pings buy no time for a message", async (t) => {
    const server = await serveWebSocket(t, { limits: { frame_timeout_ms: 300 } });
    const dripper = await server.dial();
    dripper.write(wrap(Kind.binary, "x", OPEN));
    await until("the dripping client to be closed", () => {
      dripper.write(wrap(Kind.ping, ""));
      return dripper.isClosed;
    });
    await server.reaches("limit_frame_timeout", 1);
  });
});
