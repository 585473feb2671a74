// The server's close of a connection whose peer is still sending.
import assert from "node:assert/strict";
import { test } from "node:test";
import { frame, goodbye, Op, Parting, u32 } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { until } from "../support/wait.mjs";

test("a kicked client that goes on sending is reset only after a second", async (t) => {
  const server = await serve(t, { fixtures: ["porch.so"] });
  const client = await server.connect();
  client.socket.allowHalfOpen = true;
  const start = performance.now();
  client.send(frame(Op.kick, 0, u32(1234)));
  await until("a reset", () => {
    client.send(frame(Op.ping, 0));
    return client.isClosed;
  });
  const elapsed = performance.now() - start;
  assert.ok(elapsed >= 900, `it was reset after ${elapsed} ms`);
  assert.ok(client.socket.readableEnded, "it was not told first that no more would come");
  assert.deepEqual(client.inbox, [goodbye(Parting.kicked, 1234)]);
  await server.reaches("clients", 0);
});
