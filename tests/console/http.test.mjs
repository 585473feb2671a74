// What the console says over HTTP, down to the bytes, from a real server.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { Client } from "../e2e/support/client.mjs";
import { frame as frameOf, Op, u32 } from "../e2e/support/protocol.mjs";
import { startServer } from "./server.mjs";

let server;

/** Sends exactly these bytes, and reads until the server hangs up. */
async function exchange(bytes) {
  const socket = connect(server.port, "127.0.0.1");
  socket.write(bytes);
  const response = await text(socket);
  const split = response.indexOf("\r\n\r\n");
  const [first, ...lines] = response.slice(0, split).split("\r\n");
  return {
    status: Number(first.split(" ")[1]),
    headers: new Headers(lines.map((line) => line.split(/: (.*)/, 2))),
    body: response.slice(split + 4),
  };
}

function request(target, { method = "GET", ...headers } = {}) {
  const fields = Object.entries({ Host: `127.0.0.1:${server.port}`, ...headers });
  const lines = fields.map(([name, value]) => `${name}: ${value}\r\n`);
  return exchange(`${method} ${target} HTTP/1.1\r\n${lines.join("")}\r\n`);
}

const withToken = () => ({ Authorization: `Bearer ${server.link.split("=")[1]}` });

async function json(target) {
  const { status, headers, body } = await request(target, withToken());
  assert.equal(status, 200, target);
  assert.equal(headers.get("content-type"), "application/json");
  return JSON.parse(body);
}

function assertRefused({ status, headers, body }, expected, error, what) {
  assert.equal(status, expected, what);
  assert.equal(headers.get("content-type"), "application/json", what);
  assert.equal(JSON.parse(body).error, error, what);
  assert.ok(JSON.parse(body).message, what);
}

/** Connects a game client, and returns its socket once `count` echoes have come back. */
async function echo(count) {
  const frame = Buffer.alloc(12);
  frame.writeUInt16BE(100, 4);
  frame.writeUInt32BE(1, 8);
  const socket = connect(Number(server.game.split(":")[1]), "127.0.0.1");
  for (let sent = 0; sent < count; sent++) {
    socket.write(frame);
    await once(socket, "data");
  }
  return socket;
}

describe("the console", () => {
  before(async () => {
    server = await startServer("run", { cores: 3, flags: ["--module", "echo"] });
  });
  after(() => server.stop());

  test("answers /healthz", async () => {
    const { status, body } = await request("/healthz");
    assert.deepEqual([status, body], [200, "ok\n"]);
  });

  test("describes the server that printed the ready line", async () => {
    const status = await json("/api/v1/status");
    assert.equal(status.backend, server.backend);
    assert.equal(status.game_address, server.game);
    assert.equal(status.cores, 3);
    assert.match(status.version, /^\d+\.\d+\.\d+/);
    assert.ok(Math.abs(status.started_unix_ms + status.uptime_ms - Date.now()) < 3_600_000);
    assert.equal((await json("/api/v1/cores")).started_unix_ms, status.started_unix_ms);
  });

  test("counts a client's work, in total and by core", async (t) => {
    const earlier = await json("/api/v1/status");
    const client = await echo(20);
    t.after(() => client.destroy());

    // A counter may be published just after the reply that it counts.
    let status = earlier;
    while (status.messages < earlier.messages + 20) status = await json("/api/v1/status");
    assert.equal(status.clients, earlier.clients + 1);
    assert.equal(status.actors, earlier.actors + 1);

    const { cores } = await json("/api/v1/cores");
    for (const name of ["actors", "timers", "clients", "messages", "mailbox_depth"]) {
      const sum = cores.reduce((total, core) => total + core[name], 0);
      assert.equal(sum, status[name], name);
    }
    assert.deepEqual(cores.map((core) => core.frames_received).sort(), [0, 0, 20]);
  });

  test("lists as many cores as the limit asks for", async () => {
    const cases = { "": [0, 1, 2], "limit=2": [0, 1], "x=1&limit=0": [], "limit=999": [0, 1, 2] };
    for (const [query, expected] of Object.entries(cases)) {
      const { total, cores } = await json(`/api/v1/cores?${query}`);
      assert.deepEqual([total, cores.map((core) => core.index)], [3, expected], query);
    }
  });

  test("refuses a limit that is not a whole number", async () => {
    for (const limit of ["", "-1", "1.5", "two", "1%002", "9".repeat(40)]) {
      assertRefused(await request(`/api/v1/cores?limit=${limit}`), 400, "bad_parameter", limit);
    }
  });

  test("serves the page, and each file that it names", async () => {
    const page = await request("/");
    assert.equal(page.headers.get("content-type"), "text/html; charset=utf-8");

    const types = [];
    for (const [, path] of page.body.matchAll(/(?:src|href)="(.*?)"/g)) {
      const { headers, body } = await request(`/${path}`);
      assert.equal(Buffer.byteLength(body), Number(headers.get("content-length")), path);
      types.push(headers.get("content-type").split(";")[0]);
    }
    assert.deepEqual(types.sort(), ["image/svg+xml", "text/css", "text/javascript"]);
  });

  test("answers HEAD with the headers of GET, and no body", async () => {
    for (const path of ["/", "/healthz", "/missing"]) {
      const [get, head] = [await request(path), await request(path, { method: "HEAD" })];
      assert.deepEqual([head.status, [...head.headers]], [get.status, [...get.headers]]);
      assert.equal(head.body, "");
    }
  });

  test("matches whole paths only, and serves no files from disk", async () => {
    const near = ["/healthz/", "/healthz/x", "/HEALTHZ", "/healthz%00x", "/x/../healthz"];
    for (const path of [...near, "/api/v1", "/assets/", "/CTestTestfile.cmake"]) {
      assertRefused(await request(path), 404, "not_found", path);
    }
  });

  test("refuses every method but GET and HEAD", async () => {
    for (const method of ["POST", "PUT", "DELETE", "PATCH", "OPTIONS", "PROPFIND"]) {
      const response = await request("/api/v1/status", { method });
      assertRefused(response, 405, "bad_method", method);
      assert.equal(response.headers.get("allow"), "GET, HEAD");
    }
  });

  test("accepts a local Host on any port, as a tunnel has", async () => {
    for (const Host of ["localhost", "LocalHost:9000", "127.0.0.2:1", "[::1]", "[::1]:9000"]) {
      const response = await request("/healthz", { Host, Origin: `http://${Host}` });
      assert.equal(response.status, 200, Host);
    }
  });

  test("refuses any other Host, or none", async () => {
    const lookalikes = ["localhost.test", "127.0.0.1.test", "localhost:1@a.test", "0.0.0.0"];
    for (const Host of [...lookalikes, `game.test:${server.port}`, "x".repeat(500), ""]) {
      assertRefused(await request("/healthz", { Host }), 403, "bad_host", Host);
    }
    assertRefused(await exchange("GET /healthz HTTP/1.0\r\n\r\n"), 403, "bad_host");
  });

  test("refuses other origins, even local ones", async () => {
    for (const Origin of ["http://game.test", "http://127.0.0.1:1", `${server.admin}0`, "null"]) {
      assertRefused(await request("/api/v1/status", { Origin }), 403, "bad_origin", Origin);
    }
  });

  test("approves no CORS preflight", async () => {
    const preflight = { method: "OPTIONS", "Access-Control-Request-Method": "GET" };
    for (const Origin of ["http://game.test", server.admin]) {
      const { status, headers } = await request("/api/v1/status", { ...preflight, Origin });
      assert.ok(status >= 400);
      assert.doesNotMatch([...headers.keys()].join(), /access-control/);
    }
  });

  test("answers malformed requests in JSON", async () => {
    assertRefused(await exchange("<b>hello</b>\r\n\r\n"), 400, "bad_request");
    assertRefused(await exchange("GET / HTTP/9.9\r\n\r\n"), 505, "bad_request");
  });

  test("puts a strict content security policy on every response", async () => {
    const responses = [request("/"), request("/missing"), exchange("hello\r\n\r\n")];
    for (const { headers } of await Promise.all(responses)) {
      assert.match(headers.get("content-security-policy"), /^default-src 'none'/);
      assert.doesNotMatch(headers.get("content-security-policy"), /unsafe|\*|:/);
      assert.equal(headers.get("x-content-type-options"), "nosniff");
    }
  });

  // civetweb's default would hold each for 30 s, which is beyond CTest's limit for this file.
  test("hangs up on silent connections, so that they can't keep its threads", async () => {
    const silent = Array.from({ length: 12 }, () => connect(server.port, "127.0.0.1"));
    const closed = silent.map((socket) => text(socket));
    await Promise.all(silent.map((socket) => once(socket, "connect")));
    assert.equal((await request("/healthz")).status, 200);
    await Promise.all(closed);
  });

  test("timers are listed by level and label, with their lateness", async () => {
    const client = await Client.connect(Number(server.game.split(":")[1]));
    client.send(frameOf(Op.remind, 99, u32(3_600_000)));
    await client.call(Op.remind, u32(1));
    const core = (await json("/api/v1/timers?limit=1")).cores.find((one) => one.timers === 1);
    client.socket.destroy();

    assert.deepEqual(core.levels[2], { slot_ns: 65_536_000_000, timers: 1 });
    assert.deepEqual(core.labels, [
      { module: "echo", label: "reminder", timers: 1, started: 2, fired: 1 },
    ]);
    assert.deepEqual([core.label_total, core.timers_fired], [1, 1]);
    assert.deepEqual(
      core.timer_lateness.map((bucket) => bucket.count),
      [1],
    );
    assertRefused(await request("/api/v1/timers?limit=x", withToken()), 400, "bad_parameter");
  });
});
