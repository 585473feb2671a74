// HTTP on the game's port: upgrades, origins and pages.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { frame, Op } from "../support/protocol.mjs";
import { serve } from "../support/variant.mjs";
import { HttpClient, upgrade } from "../support/websocket.mjs";

const KEY = "Sec-WebSocket-Key";

/** Checks that an upgraded client is served, and that any other gets its whole body and a close. */
async function answerTo(server, request) {
  const client = await server.dial({ as: HttpClient });
  client.write(request);
  const status = await client.status();
  if (status === 101) {
    await client.call(Op.echo, "upgraded");
  } else {
    await client.closed();
    assert.match(client.head, new RegExp(`^Content-Length: ${client.rest.length}$`, "m"));
  }
  return { status, head: client.head, body: String(client.rest) };
}

describe("HTTP", { concurrency: 4 }, () => {
  test("an upgrade may be written in any of the ways that clients write it", async (t) => {
    const server = await serve(t);
    for (const headers of [
      { Connection: "keep-alive, Upgrade" },
      { Upgrade: undefined, upgrade: "WebSocket ", Connection: undefined, connection: "upgrade" },
      { "Sec-WebSocket-Extensions": "permessage-deflate", "Sec-WebSocket-Protocol": "chat" },
      { Cookie: "x".repeat(16_000) },
      { Upgrade: "websocket, h2c" },
      { Upgrade: "h2c", upgrade: "other,websocket" },
    ]) {
      const { status, head } = await answerTo(server, upgrade(headers));
      assert.equal(status, 101, Object.keys(headers).join());
      assert.doesNotMatch(head, /Extensions|Protocol:/);
    }
    await server.reaches("websockets_opened", 6);
  });

  test("the first subprotocol offered that is known is accepted", async (t) => {
    const server = await serve(t);
    for (const [offer, chosen] of [
      [{ "Sec-WebSocket-Protocol": "binary" }, "binary"],
      [{ "Sec-WebSocket-Protocol": "chat, tickyard ,binary" }, "tickyard"],
      [{ "Sec-WebSocket-Protocol": "binary2,", "sec-websocket-protocol": "binary" }, "binary"],
    ]) {
      const { head } = await answerTo(server, upgrade(offer));
      assert.match(head, new RegExp(`^Sec-WebSocket-Protocol: ${chosen}$`, "m"));
    }
  });

  test("every method gets an answer", async (t) => {
    const server = await serve(t, { fixtures: ["porch.so"] });
    const ask = (method, body) => fetch(`http://127.0.0.1:${server.port}/`, { method, body });
    const head = await ask("HEAD");
    assert.deepEqual([head.status, head.headers.get("content-length")], [200, "8"]);
    for (const [method, status] of Object.entries({
      OPTIONS: 200,
      POST: 405,
      PUT: 405,
      DELETE: 405,
    })) {
      const response = await ask(method, "x".repeat(30_000));
      assert.deepEqual(
        [response.status, response.headers.get("allow")],
        [status, "GET, HEAD, OPTIONS"],
      );
    }
    assert.equal((await answerTo(server, upgrade({}, "POST / HTTP/1.1"))).status, 405);
  });

  test("a second request behind bare line feeds is refused, and never mixed with the first", async (t) => {
    const server = await serve(t, { fixtures: ["porch.so"] });
    for (const second of ["Host: a\r\n\r\n", "HEAD / HTTP/1.1\r\n\r\n", upgrade({})]) {
      const { status, body } = await answerTo(server, `GET / HTTP/1.1\n\n${second}`);
      assert.deepEqual([status, body], [400, "its HTTP request is not valid"]);
    }
  });

  test("by default only its own pages may upgrade, and on loopback those there", async (t) => {
    const near = await serve(t);
    const open = await serve(t, { args: ["--listen", "[::]:0"] });
    const all = await serve(t, { origins: ["*"] });
    for (const [Origin, Host, ...expected] of [
      ["https://game.example", "game.example", 101, 101],
      ["https://game.example", "Game.Example:443", 101, 101],
      ["http://[2001:db8::1]:81", "[2001:db8::1]:81", 101, 101],
      ["http://127.0.0.1:PORT", "127.0.0.1:PORT", 101, 101],
      ["http://localhost:5173", "127.0.0.1:PORT", 101, 403],
      ["http://[::1]:5173", "localhost:PORT", 101, 403],
      ["http://rebound.example:PORT", "rebound.example:PORT", 403, 101],
      ["https://other.example", "game.example", 403, 403],
      ["https://game.example:8443", "game.example", 403, 403],
      ["http://localhost.other.example", "127.0.0.1:PORT", 403, 403],
      ["null", "127.0.0.1:PORT", 403, 403],
    ]) {
      const statuses = [near, open, all].map(async (server) => {
        const [page, host] = [Origin, Host].map((text) => text.replace("PORT", server.port));
        return (await answerTo(server, upgrade({ Origin: page, Host: host }))).status;
      });
      assert.deepEqual(await Promise.all(statuses), [...expected, 101], Origin);
    }
  });

  test("a listed origin matches what a browser sends, however it is written", async (t) => {
    const origins = ["https://A.example:443", "http://b.example:80/", "http://[0:0::01]:0081"];
    const server = await serve(t, { origins });
    for (const written of origins) {
      const { status } = await answerTo(server, upgrade({ Origin: new URL(written).origin }));
      assert.equal(status, 101, written);
    }
  });

  test("a bad upgrade is told why, and counted", async (t) => {
    const server = await serve(t);
    const cases = [
      [upgrade({ [KEY]: undefined }), 400, /Key is not 16 bytes/],
      [upgrade({ [KEY]: "c2hvcnQ=" }), 400, /Key is not 16 bytes/],
      [upgrade({ [KEY]: `${"!".repeat(22)}==` }), 400, /Key is not 16 bytes/],
      [upgrade({ [KEY]: "A".repeat(24) }), 400, /Key is not 16 bytes/],
      [upgrade({ Connection: "keep-alive" }), 400, /Connection: Upgrade/],
      [upgrade({ Host: undefined }), 400, /needs a Host/],
      [upgrade({}, "GET / HTTP/1.0"), 400, /HTTP\/1\.1/],
      [upgrade({}, "GET nonsense"), 400, /not valid/],
      [upgrade({ "bad\u0001name": "x" }), 400, /not valid/],
      [upgrade({ Origin: "https://a.example", origin: "https://b.example" }), 400, /not valid/],
      [upgrade({ "Sec-WebSocket-Version": 8 }), 426, /Sec-WebSocket-Version: 13/],
      [upgrade({ "Sec-WebSocket-Version": undefined }), 426, /version is not 13/],
      [upgrade({ Cookie: "x".repeat(16_384) }), 431, /over 16 KiB/],
    ];
    for (const [request, expected, cause] of cases) {
      const { status, head, body } = await answerTo(server, request);
      assert.equal(status, expected, String(request).slice(0, 300));
      assert.match(head + body, cause);
    }
    await server.logs(/refused a connection from 127\.0\.0\.1:\d+: its Sec-WebSocket-Key/);
    await server.reaches("openings_refused", cases.length);
    await server.reaches("clients", 0);
  });

  test("only the listed origins, and clients with none, may upgrade", async (t) => {
    const server = await serve(t, { origins: ["https://game.example", "http://localhost:8080"] });
    for (const [Origin, expected] of [
      ["https://game.example", 101],
      ["HTTPS://Game.Example", 101],
      ["http://localhost:8080", 101],
      [undefined, 101],
      ["http://game.example", 403],
      ["https://game.example.org", 403],
      ["https://game.exampl", 403],
      ["http://localhost", 403],
      ["null", 403],
      ["", 403],
    ]) {
      assert.equal((await answerTo(server, upgrade({ Origin }))).status, expected, `"${Origin}"`);
    }
  });

  test("--origin replaces the file's list, and frames behind a refusal are dropped", async (t) => {
    const args = ["--origin", "https://a.example", "--origin", "https://b.example"];
    const server = await serve(t, { origins: ["https://old.example"], args });
    const visit = HttpClient.prototype.encode(frame(Op.lobbyCount, 0));
    const refused = Buffer.concat([upgrade({ Origin: "https://old.example" }), visit]);
    assert.equal((await answerTo(server, refused)).status, 403);
    assert.equal(await server.metric("frames_received"), 0);
    for (const Origin of [args[1], args[3]]) {
      assert.equal((await answerTo(server, upgrade({ Origin }))).status, 101);
    }
  });

  test("a module's page is served, and any other path is not found", async (t) => {
    const server = await serve(t, { fixtures: ["porch.so"] });
    for (const path of ["/", `/?name=${"x".repeat(100)}`]) {
      const response = await fetch(`http://127.0.0.1:${server.port}${path}`);
      assert.equal(response.headers.get("content-type"), "text/html");
      assert.deepEqual([response.status, await response.text()], [200, "<p>porch"]);
    }
    for (const path of ["/missing", "//", `/${"x".repeat(5000)}`]) {
      const { status, body } = await answerTo(server, `GET ${path} HTTP/1.1\r\n\r\n`);
      assert.equal(status, 404);
      assert.match(body, /a game's port/);
    }
    await server.reaches("clients", 0);
  });

  test("a request that is never finished is closed", async (t) => {
    const server = await serve(t, { limits: { frame_timeout_ms: 100 } });
    for (const size of [2, 30]) {
      const client = await server.dial();
      client.write(upgrade().subarray(0, size));
      await client.closed();
    }
    await server.reaches("limit_frame_timeout", 2);
  });
});
