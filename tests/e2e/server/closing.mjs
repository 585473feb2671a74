// The server's close of a connection whose peer is still sending.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { frame, goodbye, Op, Parting, u32 } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { range, until } from "../support/wait.mjs";

const KICK = frame(Op.kick, 0, u32(1234));

describe("closing", { concurrency: true }, () => {
  test("input that is unread at a kick causes no reset", async (t) => {
    const client = await (await serve(t, { fixtures: ["porch.so"] })).connect();
    const errors = [];
    client.socket.on("error", (error) => errors.push(error.code));
    client.send([KICK, ...range(8).map(() => frame(Op.echo, 0, Buffer.alloc(60_000)))]);
    await client.closed();
    assert.deepEqual([client.inbox, errors], [[goodbye(Parting.kicked, 1234)], []]);
  });

  test("a peer that never closes, and goes on sending, is let go", async (t) => {
    const server = await serve(t, { fixtures: ["porch.so"] });
    const client = await server.connect();
    client.socket.allowHalfOpen = true;
    client.send(KICK);
    await until("a reset", () => {
      client.send(frame(Op.ping, 0));
      return client.isClosed;
    });
    assert.deepEqual(client.inbox, [goodbye(Parting.kicked, 1234)]);
    await server.reaches("clients", 0);
  });
});
