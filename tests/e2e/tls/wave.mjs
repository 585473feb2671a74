// Many handshakes at once. The benchmark net.tls.wave has the times; these are counts and order.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { frame, Op } from "../support/protocol.mjs";
import { issue, trusting } from "../support/tls.mjs";
import { serve } from "../support/variant.mjs";
import { range, until } from "../support/wait.mjs";
import { RawClient, tapped } from "./wire.mjs";

const WAVE = 600;
const TURNS_PER_STEP = 4;
const pair = issue();

/** Has every hello wait in the kernel for a server that is stopped. */
async function launch(t) {
  const server = await serve(t, { ...pair.keys, cores: 1, limits: { frame_timeout_ms: "never" } });
  const player = await server.connect({ tls: trusting() });
  const raws = [];
  for (const _ of range(WAVE)) raws.push(await server.dial({ as: RawClient }));
  const taps = raws.map((raw) => tapped(raw));
  const hellos = await Promise.all(taps.map((tap) => tap.take()));
  await server.reaches("clients", 1 + WAVE);
  const steps = await server.metric("steps");

  server.child.kill("SIGSTOP");
  await until("the stop", () => /^State:\s+T/m.test(server.readProc("status")));
  await Promise.all(raws.map((raw, i) => raw.write(hellos[i])));
  return { server, player, taps, steps };
}

test("a wave's handshakes take turns, and a player's frame passes them", async (t) => {
  const { server, player, taps, steps } = await launch(t);
  let answered = 0;
  for (const { raw } of taps) raw.socket.prependOnceListener("data", () => answered++);
  const overtaken = once(player.socket, "data").then(() => WAVE - answered);
  await player.send(frame(Op.echo, 2));
  for (const tap of taps) tap.isFlowing = true;
  server.child.kill("SIGCONT");
  assert.ok((await overtaken) > WAVE / 2, "it waited for the wave");

  await Promise.all(taps.map(({ client }) => client.call(Op.ping)));
  assert.equal(await server.metric("tls_handshakes"), 1 + WAVE);
  assert.ok((await server.metric("steps")) - steps >= (2 * WAVE) / TURNS_PER_STEP);
});

test("clients that have given up are passed over", async (t) => {
  const { server, taps } = await launch(t);
  const sent = taps.map(({ raw }) => new Promise((resolve) => raw.socket.end(resolve)));
  await Promise.all(sent);
  server.child.kill("SIGCONT");
  for (const { raw } of taps) await raw.closed();
  assert.ok(taps.filter(({ raw }) => raw.heard.length > 0).length < WAVE / 2);
  await server.reaches("clients", 1);
  assert.equal(await server.metric("tls_handshakes_queued"), 0);
});

test("a server stops cleanly in the middle of one", async (t) => {
  const { server, taps } = await launch(t);
  for (const tap of taps) tap.isFlowing = true;
  server.child.kill("SIGCONT");
  await until("a first answer", () => taps.some(({ raw }) => raw.heard.length > 0));
  await server.stop();
  assert.doesNotMatch(server.stderr, /TLS/);
});

test("the table of files has its size before a wave, since growing it would hold a core", async (t) => {
  const server = await serve(t, { ...pair.keys, limits: { clients: 600 } });
  assert.ok(Number(server.readProc("status").match(/FDSize:\s+(\d+)/)[1]) >= 600);
});
