// The TypeScript library in Node, with npm's ws.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { requirePackage } from "../e2e/support/packages.mjs";
import { Op } from "../e2e/support/protocol.mjs";
import { range, until } from "../e2e/support/wait.mjs";
import { codeBlocks } from "../package/pages.mjs";
import { defineCases } from "./cases.mjs";
import { trustingEnvironment } from "./certificates.mjs";
import { compile, LIBRARY_URL } from "./library.mjs";
import { defineMirrors } from "./mirrors.mjs";
import { Puppet } from "./remote.mjs";
import { replay } from "./replay.mjs";
import { looks } from "./sights.mjs";
import { defineSmoothness } from "./smoothness.mjs";
import { startImpostor, startServer, welcome } from "./stage.mjs";
import { Deed, Fair, startFair } from "./worlds.mjs";

const WebSocket = requirePackage("ws");
const { Client } = await import(LIBRARY_URL);

describe("TypeScript", () => {
  const program = fileURLToPath(new URL("node-puppet.mjs", import.meta.url));
  const puppet = Puppet.spawn([process.execPath, program], trustingEnvironment());
  after(() => puppet.stop());

  defineCases("in Node", puppet, ["tcp", "tls", "ws", "wss"]);
});

describe("the mirror", () => {
  defineMirrors(replay);
  defineSmoothness(replay);
});

async function clientAtFair(t) {
  const client = new Client((await startFair(t, "tcp")).url);
  t.after(() => client.close());
  await client.request(Fair.join);
  await until("its unit", () => client.world.own);
  return client;
}

test("a unit's fields are typed, and are the same object until one changes", async (t) => {
  const client = await clientAtFair(t);
  const { own } = client.world;
  const [blank, heard] = [looks.looksOf(own), []];
  assert.equal(blank.name, "");
  assert.equal(looks.onLooks, undefined);
  looks.onLooksChanged(client.world, (...both) => heard.push(both));
  looks.onBannerChanged(client.world, assert.fail);
  await client.request(Fair.act, Uint8Array.of(Deed.hurt, 1, 0));
  await until("the blow", () => own.hp === 99);
  assert.equal(looks.looksOf(own), blank);
  await client.request(Fair.act, Uint8Array.of(Deed.dress, 2, 0));
  const [unit, dressed] = await until("the change", () => heard[0]);
  assert.deepEqual([dressed.name, dressed.gold, dressed.titles], ["龍", 2n, ["", "Ann"]]);
  assert.ok(unit === own && dressed === looks.looksOf(own));
});

test("the world's listeners hear events in order, even if one closes the client", async (t) => {
  const client = await clientAtFair(t);
  const { world } = client;
  const heard = [];
  assert.throws(
    () => Object.assign(world, { delayMs: -1 }),
    /delayMs must be from 0 to 5000, not -1/,
  );
  world.onEntered(() => heard.push("stopped"))();
  world.onChanged((_, changes) => changes.has("health") && client.close());
  world.onBlow(() => heard.push("blow"));
  world.onLeft(({ isOwn }) => isOwn && heard.push("left"));
  world.onZoneChanged((zone) => heard.push(zone));
  client.send(Fair.act, Uint8Array.of(Deed.hurt, 1, 0));
  await until("the close", () => client.state.name === "closed");
  assert.deepEqual(heard, ["blow", "left", 0n]);
});

test("a unit that stops after its client has gone logs no warning", async (t) => {
  const { url, server } = await startFair(t, "tcp");
  const [witness, ...others] = range(9).map(() => new Client(url));
  const players = () => [...witness.world.units.values()].filter(({ monster }) => !monster).length;
  await Promise.all([witness, ...others].map((client) => client.request(Fair.join)));
  await until("all to enter", () => players() === 9);
  for (const client of others) client.close();
  await until("all to leave", () => players() === 1);
  await server.stop();
  assert.doesNotMatch(server.stderr, /did not reach/);
});

test("the manual's page shows what its unit sees", async (t) => {
  const [code] = codeBlocks("docs/replication.md", "ts");
  const { show } = await import(`data:text/javascript,${encodeURIComponent(compile(code))}`);
  const client = await clientAtFair(t);
  const texts = [];
  const pen = { reset() {}, fillRect() {}, fillText: (text) => texts.push(text) };
  let draw;
  globalThis.requestAnimationFrame = (next) => {
    draw = next;
  };
  const log = t.mock.method(console, "log", () => {});
  show(client, pen);
  await client.request(Fair.act, Uint8Array.of(Deed.hurt, 7, 0));
  await until("the blow", () => log.mock.calls.some(({ arguments: [line] }) => /-7 hp/.test(line)));
  await until(
    "both units",
    () => draw() ?? (texts.includes("bear 100") && texts.includes("player 93")),
  );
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
