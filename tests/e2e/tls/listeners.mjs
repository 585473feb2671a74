// Several listeners at once, each with its own certificate and its own PROXY header.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ANY_PORTS, complaintOf } from "../support/command.mjs";
import { Op, resumeBody, u32 } from "../support/protocol.mjs";
import { issue, servedTo, trusting, VERSIONS } from "../support/tls.mjs";
import { cores, serve } from "../support/variant.mjs";
import { range } from "../support/wait.mjs";
import { WebSocketClient } from "../support/websocket.mjs";
import { RawClient, tapped } from "./wire.mjs";

const listen = "127.0.0.1:0";
const [first, second] = [issue(), issue()];

describe("listeners", { concurrency: 4 }, () => {
  test("each has its own certificate and proxy, and the console tells them apart", async (t) => {
    const server = await serve(t, {
      ...first.keys,
      also_listen: [listen, { listen, ...second.keys }, { listen, proxy_protocol: true }],
    });
    const [plain, other, proxied] = server.otherPorts;
    assert.match(server.stdout, / tls=on also=127[.\d:]+,tls:\/\/127[.\d:]+,127[.\d:]+\n$/);
    const tls = trusting();
    assert.equal(servedTo(await server.connect({ tls, as: WebSocketClient })), first.name);
    assert.equal(servedTo(await server.connect({ tls, port: other })), second.name);
    await server.connect({ port: plain });
    const behind = await server.dial({ port: proxied });
    behind.write("PROXY TCP4 203.0.113.9 192.0.2.1 50112 7100\r\n");
    await behind.call(Op.ping);

    const { clients } = await server.api("clients");
    assert.deepEqual(
      clients.map((each) => `${each.listener} ${each.connection} ${each.is_encrypted}`).sort(),
      ["0 websocket true", "1 tcp false", "2 tcp true", "3 tcp false"],
    );
    const { listeners } = await server.api("status");
    assert.deepEqual(
      listeners.map(({ address, tls_cert, proxy_protocol }) => [address, tls_cert, proxy_protocol]),
      [
        [`127.0.0.1:${server.port}`, first.keys.tls_cert, false],
        [`127.0.0.1:${plain}`, null, false],
        [`127.0.0.1:${other}`, second.keys.tls_cert, false],
        [`127.0.0.1:${proxied}`, null, true],
      ],
    );
  });

  for (const version of VERSIONS) {
    test(`${version} follows a PROXY header, in the same write or the next`, async (t) => {
      const server = await serve(t, { ...first.keys, proxy_protocol: true });
      const header = Buffer.from("PROXY TCP4 203.0.113.9 192.0.2.1 50112 7100\r\n");
      for (const cut of [0, 10, header.length, header.length + 1]) {
        const tap = tapped(await server.dial({ as: RawClient }), version, WebSocketClient);
        const opening = Buffer.concat([header, await tap.take()]);
        const before = await server.metric("bytes_received");
        tap.raw.write(opening.subarray(0, cut));
        await server.reaches("bytes_received", before + cut);
        tap.raw.write(opening.subarray(cut));
        tap.isFlowing = true;
        assert.equal(String(await tap.client.call(Op.echo, "secret")), "secret");
      }
      const { clients } = await server.api("clients");
      assert.deepEqual(
        clients.map(({ address, is_encrypted }) => [address, is_encrypted]),
        range(4).map(() => ["203.0.113.9:50112", true]),
      );
    });
  }

  test("game code is told how a client came in, which a resume may change", async (t) => {
    const server = await serve(t, { ...first.keys, also_listen: [listen], fixtures: ["door.so"] });
    const ways = [
      [{ tls: trusting() }, Buffer.of(1, 0)],
      [{ port: server.otherPorts[0] }, Buffer.of(0, 1)],
    ];
    const client = await server.dial(ways[0][0]);
    const token = (await client.call(Op.hello, Buffer.of(0, 1))).subarray(10, 34);
    for (const i of range(2 * cores)) {
      const [options, told] = ways[i % 2];
      const next = await server.dial(options);
      await next.call(Op.resume, resumeBody(token, i + 1, i));
      assert.deepEqual(await next.call(Op.wayIn), told);
    }
  });

  test("all of them accept again after a want of files", async (t) => {
    const through = ["sh", "-c", 'ulimit -n 256; exec "$@"', "sh"];
    const server = await serve(t, { also_listen: [listen], through });
    const hoarder = await server.connect();
    await hoarder.call(Op.lobbyHoardFiles);
    const late = [await server.dial({ port: server.otherPorts[0] }), await server.dial()];
    await server.logs(/can't accept connections for now/);
    await hoarder.call(Op.lobbyReleaseFiles);
    for (const client of late) assert.deepEqual(await client.call(Op.echo, u32(7)), u32(7));
  });

  test("a port that is taken fails the start, by its address", async (t) => {
    const { port } = await serve(t);
    const args = ["run", ...ANY_PORTS, "--also-listen", `127.0.0.1:${port}`];
    assert.match(await complaintOf(t, 1, args), RegExp(`can't listen on 127.0.0.1:${port}: `));
  });
});
