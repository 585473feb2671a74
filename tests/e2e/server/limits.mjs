// The limits on clients: how many, how many open requests, and how long they may keep silent.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { encode, frame, HEADER_SIZE, Op, u32 } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { range, until } from "../support/wait.mjs";

const TIMEOUT_MS = 300;

/** The server's clock is cached, so a timeout may start a little before the bytes that start it. */
function assertLasted(start, ms) {
  const elapsed = performance.now() - start;
  assert.ok(elapsed >= 0.9 * ms, `it ended after ${elapsed} ms, not ${ms}`);
}

describe("limits", { concurrency: true }, () => {
  test("clients beyond the limit are refused until one leaves", async (t) => {
    const server = await serve(t, { limits: { clients: 5 } });
    const [leaver, ...stayers] = await server.connectMany(5);
    await (await server.dial()).closed();
    await server.reaches("limit_clients", 1);

    leaver.socket.end();
    await server.reaches("clients", 4);
    await server.connect();
    for (const client of stayers) await client.call(Op.ping);
  });

  test("a client at its limit of open requests is read again only as they end", async (t) => {
    const server = await serve(t, { limits: { client_requests: 4 } });
    const client = await server.connect();
    const start = performance.now();
    client.send(range(12).map((i) => frame(Op.remind, i + 1, u32(100))));
    assert.deepEqual(
      await client.take(12),
      range(12).map((i) => frame(Op.remind, i + 1)),
    );
    assertLasted(start, 3 * 100);
    assert.ok((await server.metric("limit_client_requests")) > 0);
  });

  test("a client that never speaks is closed", async (t) => {
    const server = await serve(t, { limits: { idle_timeout_ms: TIMEOUT_MS } });
    const start = performance.now();
    await (await server.dial()).closed();
    assertLasted(start, TIMEOUT_MS);
    await server.reaches("limit_idle_timeout", 1);
  });

  test("silence is counted from a client's last frame", async (t) => {
    const timeoutMs = 800; // so long that a busy machine does not pass for silence
    const client = await (await serve(t, { limits: { idle_timeout_ms: timeoutMs } })).dial();
    const start = performance.now();
    let lastSent;
    await until("a while of chatter", () => {
      lastSent = performance.now();
      client.send(frame(Op.ping, 0));
      return lastSent - start > timeoutMs / 3;
    });
    await client.closed();
    assertLasted(lastSent, timeoutMs);
  });

  test("a silent client stays while it is owed a reply, and is closed after", async (t) => {
    const server = await serve(t, { limits: { idle_timeout_ms: 500 } });
    const client = await server.dial();
    await client.call(Op.remind, u32(750));
    await client.closed();
    await server.reaches("limit_idle_timeout", 1);
  });

  test("an unfinished header or body closes its client, but silence alone does not", async (t) => {
    const limits = { frame_timeout_ms: TIMEOUT_MS, idle_timeout_ms: "never" };
    const server = await serve(t, { limits });
    const [silent, ...stalled] = await server.connectMany(3);
    const bytes = encode(frame(Op.echo, 1, "unfinished"));
    const stall = async (client, size) => {
      const start = performance.now();
      client.write(bytes.subarray(0, size));
      await client.closed();
      assertLasted(start, TIMEOUT_MS);
    };
    await Promise.all([stall(stalled[0], 5), stall(stalled[1], HEADER_SIZE + 5)]);
    await server.reaches("limit_frame_timeout", 2);
    await silent.call(Op.ping);
  });

  test("dripping bytes does not keep an unfinished frame open", async (t) => {
    const server = await serve(t, { limits: { frame_timeout_ms: TIMEOUT_MS } });
    const client = await server.connect();
    client.write(encode(frame(Op.echo, 1, Buffer.alloc(60_000))).subarray(0, HEADER_SIZE));
    await until("the dripping client to be closed", () => {
      client.write("x");
      return client.isClosed;
    });
    await server.reaches("limit_frame_timeout", 1);
  });

  test("a frame that the server has paused in the middle of does not time out", async (t) => {
    const limits = { client_requests: 1, frame_timeout_ms: TIMEOUT_MS };
    const client = await (await serve(t, { limits })).connect();
    const large = frame(Op.echo, 2, Buffer.alloc(60_000, "x"));
    client.send([frame(Op.remind, 1, u32(2 * TIMEOUT_MS)), large]);
    assert.deepEqual(await client.take(2), [frame(Op.remind, 1), large]);
  });
});
