// The limit on how fast one connection may send.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { frame, Op } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { range, until } from "../support/wait.mjs";
import { Kind, TRANSPORTS, WebSocketClient, wrap } from "../support/websocket.mjs";

function echoes(count) {
  return range(count).map((i) => frame(Op.echo, i + 1, String(i)));
}

describe("client_rate", { concurrency: true }, () => {
  for (const [name, transport] of Object.entries(TRANSPORTS)) {
    test(`a fast ${name} client is slowed, and loses nothing`, async (t) => {
      const server = await serve(t, { transport, limits: { client_rate: 200, client_burst: 10 } });
      const client = await server.dial();
      const start = performance.now();
      client.send(echoes(110));
      client.socket.end();
      assert.deepEqual(await client.take(110), echoes(110));
      // The server's clock is cached, so it may start a little early.
      assert.ok(performance.now() - start >= 0.9 * 500);
      await server.reaches("limit_client_rate", (pauses) => pauses > 0);
    });

    test(`a ${name} client has its burst at once, whatever another sends`, async (t) => {
      const server = await serve(t, { transport, limits: { client_rate: 1, client_burst: 50 } });
      const [flooder, modest] = [await server.dial(), await server.dial()];
      flooder.send(echoes(1000));
      await flooder.take(50);
      modest.send(echoes(50));
      assert.deepEqual(await modest.take(50), echoes(50));
      assert.ok(flooder.inbox.length < 50 && !flooder.isClosed);
    });
  }

  test("WebSocket pings are slowed too", async (t) => {
    const limits = { client_rate: 1, client_burst: 10 };
    const server = await serve(t, { transport: WebSocketClient, limits });
    const client = await server.dial();
    const ping = wrap(Kind.ping, Buffer.alloc(122));
    client.write(Buffer.alloc(ping.length << 18, ping));
    await until("the first pongs", () => client.pongs.length >= 10);
    await server.reaches("limit_client_rate", (pauses) => pauses > 0);
    await (await server.connect()).call(Op.echo);
    assert.ok((await server.metric("bytes_received")) < 4 << 20);
  });
});
