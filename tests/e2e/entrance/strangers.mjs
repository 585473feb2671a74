// What the default limits leave to one address. PROXY headers stand in for other machines.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { frame, Op } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { range } from "../support/wait.mjs";

async function dialFrom(server, source) {
  const client = await server.dial();
  client.write(`PROXY TCP4 ${source} 192.0.2.1 4000 7100\r\n`);
  return client;
}

describe("by default", () => {
  test("200 players get in from one address, which can't take every seat", async (t) => {
    const server = await serve(t, { proxy_protocol: true, limits: { clients: 300 } });
    for (const _ of range(225)) await (await dialFrom(server, "203.0.113.9")).call(Op.ping);
    await (await dialFrom(server, "203.0.113.9")).closed();
    for (const _ of range(75)) await (await dialFrom(server, "203.0.113.10")).call(Op.ping);
  });

  test("a flood is slowed and loses nothing, unless it is from loopback", async (t) => {
    const server = await serve(t, { proxy_protocol: true });
    for (const source of ["127.0.0.2", "203.0.113.9"]) {
      const client = await dialFrom(server, source);
      client.send(range(500).map((id) => frame(Op.ping, id + 1)));
      await client.take(500);
      assert.equal((await server.metric("limit_client_rate")) > 0, source !== "127.0.0.2");
    }
  });
});
