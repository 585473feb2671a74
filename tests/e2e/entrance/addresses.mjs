// IPv6, and the limit on clients from one address.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { clientsOf, NEEDS_IPV6 } from "../support/addresses.mjs";
import { Op } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { WebSocketClient } from "../support/websocket.mjs";

describe("addresses", { concurrency: 4 }, () => {
  test("both transports work over IPv6", NEEDS_IPV6, async (t) => {
    const server = await serve(t, { args: ["--listen", "[::1]:0"] });
    assert.match(server.stdout, /game=\[::1]:/);
    const plain = await server.connect({ host: "::1" });
    const wrapped = await server.connect({ host: "::1", as: WebSocketClient });
    assert.deepEqual(await clientsOf(server), [
      `tcp [::1]:${plain.socket.localPort}`,
      `websocket [::1]:${wrapped.socket.localPort}`,
    ]);
  });

  test("an IPv6 socket takes IPv4 too, and shows it as that", NEEDS_IPV6, async (t) => {
    // As [::] would, but on loopback alone.
    const server = await serve(t, { args: ["--listen", "[::ffff:127.0.0.1]:0"] });
    const { socket } = await server.connect();
    assert.deepEqual(await clientsOf(server), [`tcp 127.0.0.1:${socket.localPort}`]);
  });

  test("an address has only so many clients, over all cores, until one leaves", async (t) => {
    const server = await serve(t, { limits: { address_clients: 3 } });
    const [leaver, ...stayers] = await server.connectMany(3);
    await (await server.dial()).closed();
    await server.reaches("limit_address_clients", 1);
    await server.logs(/refused a connection from 127\.0\.0\.1:\d+: .*address_clients/);
    await server.connect({ localAddress: "127.0.0.2" });

    leaver.socket.end();
    await server.reaches("clients", 3);
    await server.connect({ as: WebSocketClient });
    await (await server.dial()).closed();
    for (const client of stayers) await client.call(Op.ping);
  });
});
