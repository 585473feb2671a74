// The library in Node, with npm's ws.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { requirePackage } from "../e2e/support/packages.mjs";
import { encode, frame, Op, u32, u64 } from "../e2e/support/protocol.mjs";
import { until } from "../e2e/support/wait.mjs";
import { defineCases } from "./cases.mjs";
import { LIBRARY_URL } from "./library.mjs";

const WebSocket = requirePackage("ws");
const { Client } = await import(LIBRARY_URL);

describe("against the server", { concurrency: 4, timeout: 60_000 }, () => {
  defineCases(async (t, _server, prepare, given) => {
    const kit = await prepare(given, WebSocket);
    t.after(() => kit.client.close());
    return async (script) => script(kit);
  });
});

function terms(version) {
  return Buffer.concat([Buffer.of(0, version), u32(30_000), u32(60_000), Buffer.alloc(24)]);
}

const WELCOME = encode(frame(Op.hello, 1, terms(1)));

/** A client whose hello is answered with these messages. */
async function clientOfImpostor(t, messages) {
  const impostor = new WebSocket.Server({ host: "127.0.0.1", port: 0 });
  impostor.on("connection", (socket) =>
    socket.once("message", () => {
      for (const message of messages) socket.send(message);
    }),
  );
  await once(impostor, "listening");
  const client = new Client(`ws://127.0.0.1:${impostor.address().port}`, { WebSocket });
  t.after(() => {
    client.close();
    impostor.close();
  });
  return client;
}

describe("against a server that is wrong", { concurrency: 4 }, () => {
  for (const [messages, expected] of [
    [["text"], /a text message/],
    [[WELCOME.subarray(0, 20)], /can't read 34 bytes at byte 12 of 20/],
    [[encode(frame(Op.hello, 1, terms(3)))], /speaks version 3, not 1 to 2/],
    [[encode(frame(Op.hello, 1, "", 15))], /refused the hello, with status unsupported/],
    [[encode(frame(Op.echo, 1))], /opcode 100 came first/],
    [[WELCOME, WELCOME], /opcode 2 answers nothing/],
    [[WELCOME, encode(frame(Op.acknowledge, 1, u64(5)))], /taken 5 frames, which is not 0 to 1/],
  ]) {
    test(`it closes, and says ${expected}`, async (t) => {
      await assert.rejects((await clientOfImpostor(t, messages)).request(Op.echo), expected);
    });
  }
});

test("listeners hear changes in order, even if one closes the client, until they stop", async (t) => {
  const client = await clientOfImpostor(t, [WELCOME]);
  const heard = [];
  client.onState(({ name }) => name === "connected" && client.close());
  client.onState(({ name }) => heard.push(name));
  client.onState(() => heard.push("stopped"))();
  await until("the close", () => heard.length >= 2);
  assert.deepEqual(heard, ["connected", "closed"]);
});

test("bad options are refused before it connects", () => {
  const Unused = class {};
  const make = (options) => () => new Client("ws://unused", { WebSocket: Unused, ...options });
  assert.throws(make({ timeoutMs: 0 }), /timeoutMs must be from 1 to 2147483647, not 0/);
  assert.throws(make({ silenceMs: Number.NaN }), /silenceMs must be from 1/);
  assert.throws(make({ timeout: 5 }), /there is no option timeout/);
});
