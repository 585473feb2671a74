// The TypeScript library in Node, with npm's ws.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { requirePackage } from "../e2e/support/packages.mjs";
import { Op } from "../e2e/support/protocol.mjs";
import { until } from "../e2e/support/wait.mjs";
import { defineCases } from "./cases.mjs";
import { trustingEnvironment } from "./certificates.mjs";
import { LIBRARY_URL } from "./library.mjs";
import { Puppet } from "./remote.mjs";
import { startImpostor, startServer, welcome } from "./stage.mjs";

const WebSocket = requirePackage("ws");
const { Client } = await import(LIBRARY_URL);

describe("TypeScript", () => {
  const program = fileURLToPath(new URL("node-puppet.mjs", import.meta.url));
  const puppet = Puppet.spawn([process.execPath, program], trustingEnvironment());
  after(() => puppet.stop());

  defineCases("in Node", puppet, ["tcp", "tls", "ws", "wss"]);
});

/** A client whose hello is answered with this message. */
async function clientOfImpostor(t, message) {
  const url = await startImpostor(t, ({ opcode }, socket) => {
    if (opcode === Op.hello) socket.send(message);
  });
  return new Client(url, { WebSocket });
}

test("what is asked before it has connected is queued, and after its close fails", async (t) => {
  const client = new Client((await startServer(t, "ws")).url, { WebSocket });
  assert.deepEqual(await client.request(Op.echo, Uint8Array.of(7)), Uint8Array.of(7));
  assert.throws(() => client.send(Op.echo, "text"), /a body must be a Uint8Array or a Writer/);
  assert.throws(() => client.send(65_536), /an opcode must be from 0 to 65535/);
  client.close();
  await assert.rejects(client.connected(), /ClosedError: the client was closed/);
});

test("a message that is not one whole frame closes it", async (t) => {
  const client = await clientOfImpostor(t, welcome(1).subarray(0, 20));
  await assert.rejects(client.connected(), /can't read 34 bytes at byte 12 of 20/);
});

test("listeners hear changes in order, even if one closes the client, until they stop", async (t) => {
  const client = await clientOfImpostor(t, welcome(1));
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
