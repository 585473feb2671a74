// What each client library's world must do against a real server, whose game is fixtures/fair.c.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fixture } from "../e2e/support/command.mjs";
import { encode, frame, Op, u64 } from "../e2e/support/protocol.mjs";
import { range, until } from "../e2e/support/wait.mjs";
import * as wire from "./frames.mjs";
import { assertEventsLeadTo, assertSameSight } from "./sights.mjs";
import { startImpostor, startServer, welcome } from "./stage.mjs";

export const Fair = { join: 3010, act: 3011, look: 3012, unbind: 3013 };
export const Deed = { walk: 0, teleport: 1, hurt: 2, ward: 3, cast: 4, dress: 5, pass: 6 };

/** Its buffs, casts and cooldowns last for 15 minutes, so this much only allows for a busy machine. */
const SLACK_MS = 30_000;

export const startFair = (t, scheme, before) =>
  startServer(t, scheme, { modules: ["game", fixture("fair.so")], before });

async function join(t, puppet, url) {
  const client = puppet.connect(t, url);
  await client.connected;
  await client.request(Fair.join);
  return client;
}

/** Resolves to the sight, once the mirror has it. */
async function settled(client) {
  let fault;
  return await until(
    () => `the mirror to equal the view: ${fault}`,
    async () => {
      const real = String(await client.request(Fair.look));
      const mirrored = await client.call("sight");
      try {
        assertSameSight(mirrored, real, SLACK_MS);
        assertEventsLeadTo(client.events, real);
        return JSON.parse(real);
      } catch (error) {
        fault = error.message;
      }
    },
  );
}

const hears = (client, pattern) =>
  until(
    () => `${pattern} in ${client.events}`,
    () => client.events.some((line) => pattern.test(line)),
  );

export function defineWorlds(puppet, scheme) {
  test("mirrors come to equal the server's views, though connections keep being cut", async (t) => {
    const { url, relay, server } = await startFair(t, scheme, (given) => {
      given.allowance = () => 900 + ((given.connections * 7919) % 700);
    });
    const clients = await Promise.all(range(3).map(() => join(t, puppet, url)));
    const play = async (client, index) => {
      await client.call("watch");
      for (const turn of range(28)) {
        const deed = [(turn * 3 + index) % 7, (turn * 7 + index) % 11, (turn * 5) % 13];
        await client.request(Fair.act, deed);
      }
    };
    await Promise.all(clients.map(play));
    assert.ok(relay.connections > clients.length);
    relay.allowance = () => Infinity;
    relay.cut();
    await Promise.all(clients.map(settled));
    assert.equal(await server.metric("handler_errors"), 0);
  });

  test("a game that looks late hears of all units, then of news, and at the end that all left", async (t) => {
    const { url, server } = await startFair(t, scheme);
    const [late, other] = await Promise.all(range(2).map(() => join(t, puppet, url)));
    await other.call("watch");
    const { own } = await settled(other);
    await other.request(Fair.act, [Deed.dress, 1, 0]);
    await hears(other, /^looks/);
    await late.call("watch", "throw");
    assert.equal(Object.keys((await settled(late)).units).length, 4);
    assert.equal(late.thrown.length, 4);

    for (const deed of [Deed.hurt, Deed.teleport, Deed.cast])
      await other.request(Fair.act, [deed, 2, 2]);
    await hears(late, new RegExp(`^blow ${own} ${own} -2 0 $`));
    await hears(late, new RegExp(`^changed ${own} .*motion.*teleport`));
    await hears(late, new RegExp(`^skill ${own} sip \\d+ landed`));

    await other.request(Fair.unbind);
    await server.stop();
    await late.becomes("closed");
    for (const client of [other, late]) {
      await hears(client, /^zone 0$/);
      assertEventsLeadTo(client.events, await client.call("sight"));
      assert.equal(await client.call("sight"), '{"zone":"0","own":"0","units":{}}');
    }
  });

  test("it answers with no listener and a full queue, again after a resume, and empties as it closes", async (t) => {
    const answers = [];
    const view = wire.frame(
      { sequence: 5, zone: wire.ZONE, asks: true },
      wire.record(1, wire.identity(10)),
    );
    let taken = 0;
    const url = await startImpostor(t, ({ opcode, id, body }, socket) => {
      if (opcode === Op.hello) socket.send(welcome(1));
      if (opcode === Op.resume) socket.send(encode(frame(opcode, id, u64(taken))));
      if (opcode >= Op.echo) taken++;
      if (opcode === Op.echo)
        socket.send(encode(frame(Op.view, 0, Buffer.from(view.slice(6), "hex"))));
      if (opcode !== Op.viewAnswer) return;
      if (answers.push(`answer ${body.toString("hex")}`) === 1) socket.terminate();
    });
    const client = puppet.connect(t, url, { maxQueuedBytes: 100 });
    await client.connected;
    await client.send(Op.echo, Buffer.alloc(88));
    await until("two answers", () => answers.length === 2);
    assert.deepEqual(answers, [wire.answer(5, 1), wire.answer(5, 1)]);
    await client.call("watch");
    await hears(client, /^entered 10$/);
    await client.call("close");
    assert.equal(await client.call("sight"), '{"zone":"0","own":"0","units":{}}');
  });
}
