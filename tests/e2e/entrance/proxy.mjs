// PROXY headers of both versions, made by hand.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { clientsOf } from "../support/addresses.mjs";
import { encode, frame, Op, resumeBody } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { HttpClient, upgrade } from "../support/websocket.mjs";

const PING = frame(Op.ping, 9);

/** Version 2, from hex: its command and protocol, and what follows its length. */
function binary(kind, rest, length = rest.replaceAll(" ", "").length / 2) {
  const hex = `0d0a0d0a000d0a515549540a ${kind} ${length.toString(16).padStart(4, "0")} ${rest}`;
  return Buffer.from(hex.replaceAll(" ", ""), "hex");
}

function text(source, port = 4000) {
  const [protocol, to] = source.includes(":") ? ["TCP6", "2001:db8::1"] : ["TCP4", "192.0.2.1"];
  return `PROXY ${protocol} ${source} ${to} ${port} 7100\r\n`;
}

const IPV4 = "cb007109 c0000201 0fa0 1bbc";
const IPV6 = `20010db8${"0".repeat(22)}09 20010db8${"0".repeat(22)}01 0fa0 1bbc`;

/** With no address, the connection's own stands. */
const GOOD = [
  [text("203.0.113.9"), "203.0.113.9:4000"],
  [text("2001:db8::9", 65535), "[2001:db8::9]:65535"],
  [text("::ffff:203.0.113.9"), "203.0.113.9:4000"],
  ["PROXY UNKNOWN\r\n"],
  ["PROXY UNKNOWN whatever follows\r\n"],
  [binary("21 11", IPV4), "203.0.113.9:4000"],
  [binary("21 21", IPV6), "[2001:db8::9]:4000"],
  [binary("21 11", `${IPV4} 04 0fe1 ${"00".repeat(0xfe1)}`), "203.0.113.9:4000"],
  [binary("20 00", "")],
  [binary("20 11", IPV4)],
];

const BAD = [
  encode(PING),
  upgrade(),
  "PROXY \r\n",
  "PROXY TCP4 203.0.113.9\r\n",
  text("203.0.113.256"),
  text("203.0.113.9", 65536),
  text("203.0.113.9", -1),
  text("203.0.113.9").replace("TCP4", "TCP6"),
  text("203.0.113.9").replace("TCP4", "UDP4"),
  text("203.0.113.9").replace("\r", " more\r"),
  text("203.0.113.9").replace("\r", "\0\r"),
  `PROXY ${"x".repeat(101)}`,
  binary("11 11", IPV4),
  binary("22 11", IPV4),
  binary("21 11", "cb007109"),
  binary("21 21", IPV4),
  binary("21 11", IPV4, 4081),
];

function serveProxied(t, limits) {
  return serve(t, { proxy_protocol: true, limits });
}

async function dialWith(server, header) {
  const client = await server.dial();
  client.write(header);
  return client;
}

describe("the PROXY protocol", { concurrency: 4 }, () => {
  test("a header gives the client's address, for both transports", async (t) => {
    const server = await serveProxied(t);
    const expected = [];
    for (const [header, address] of GOOD) {
      const [plain, wrapped] = [await server.dial(), await server.dial({ as: HttpClient })];
      plain.write(Buffer.concat([Buffer.from(header), encode(PING)]));
      wrapped.write(Buffer.concat([Buffer.from(header), upgrade(), wrapped.encode(PING)]));
      for (const [name, client] of Object.entries({ tcp: plain, websocket: wrapped })) {
        assert.deepEqual(await client.take(1), [PING]);
        expected.push(`${name} ${address ?? `127.0.0.1:${client.socket.localPort}`}`);
      }
    }
    assert.deepEqual(await clientsOf(server), expected.sort());
  });

  test("a header may come a byte at a time", async (t) => {
    const server = await serveProxied(t);
    let sent = 0;
    for (const header of [Buffer.from(text("203.0.113.9")), binary("21 11", IPV4)]) {
      const client = await server.dial();
      for (const byte of header) {
        await client.write(Buffer.of(byte));
        await server.reaches("bytes_received", ++sent);
      }
      await client.call(Op.ping);
      sent += encode(PING).length;
    }
    assert.deepEqual(await clientsOf(server), Array(2).fill("tcp 203.0.113.9:4000"));
  });

  test("a bad or missing header closes the connection, with no answer", async (t) => {
    const server = await serveProxied(t);
    for (const header of BAD) {
      const client = await dialWith(server, header);
      await client.closed();
      assert.equal(client.socket.bytesRead, 0, JSON.stringify(String(header)));
    }
    await server.reaches("openings_refused", BAD.length);
    await server.logs(/refused a connection from 127\.0\.0\.1:\d+: .*no valid PROXY header/);
  });

  test("an unfinished header times out", async (t) => {
    const server = await serveProxied(t, { frame_timeout_ms: 100 });
    await (await dialWith(server, "PROXY TCP4")).closed();
    await server.reaches("limit_frame_timeout", 1);
  });

  test("a header is not believed unless that is switched on", async (t) => {
    const server = await serve(t);
    for (const header of [text("203.0.113.9"), binary("21 11", IPV4)]) {
      await (await dialWith(server, header)).closed();
    }
    assert.equal(await server.metric("frames_received"), 0);
  });

  test("address_clients counts the header's address, and IPv6 by its /64", async (t) => {
    const server = await serveProxied(t, { address_clients: 2 });
    for (const source of [
      ...["203.0.113.9", "::ffff:203.0.113.9", "203.0.113.10"],
      ...["2001:db8::1", "2001:db8::ffff:0:0:2", "2001:db8:0:1::1"],
    ]) {
      await (await dialWith(server, text(source))).call(Op.ping);
    }
    for (const header of [text("203.0.113.9"), binary("21 11", IPV4), binary("21 21", IPV6)]) {
      await (await dialWith(server, header)).closed();
    }
    await server.reaches("limit_address_clients", 3);
  });

  test("a client that resumes from a new address frees its place at the old one", async (t) => {
    const server = await serveProxied(t, { address_clients: 1 });
    const first = await dialWith(server, text("203.0.113.9"));
    const token = (await first.call(Op.hello, Buffer.of(0, 1))).subarray(10, 34);
    first.socket.resetAndDestroy();
    await server.reaches("clients_away", 1);
    const second = await dialWith(server, text("203.0.113.10"));
    await second.call(Op.resume, resumeBody(token, 1, 0));
    assert.deepEqual(await clientsOf(server), ["tcp 203.0.113.10:4000"]);
    await (await dialWith(server, text("203.0.113.9"))).call(Op.ping);
    const newcomer = await dialWith(server, text("203.0.113.10"));
    newcomer.send(PING);
    await newcomer.closed();

    // Nor can it resume from an address that others have filled.
    const crowded = await dialWith(server, text("203.0.113.9"));
    crowded.send(frame(Op.resume, 1, resumeBody(token, 2, 0)));
    await crowded.closed();
    assert.deepEqual([newcomer.inbox, crowded.inbox], [[], []]);
    await second.call(Op.ping);
  });

  test("a full server has 32 spare seats for resumes, from all addresses together", async (t) => {
    const server = await serveProxied(t, { clients: 1 });
    await (await dialWith(server, text("203.0.113.200"))).call(Op.hello, Buffer.of(0, 1));
    for (let host = 0; host < 32; host++) await dialWith(server, text(`203.0.113.${host}`));
    await server.reaches("clients", 33);
    await (await dialWith(server, text("203.0.113.32"))).closed();
    assert.equal(await server.metric("limit_clients"), 1);
  });
});
