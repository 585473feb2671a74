// The module `http`'s listener, its routes, and the example that credits payments.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { holder, KEY, LAB, project, STAFF, sign, start, TOKEN } from "./http/support.mjs";
import { ANY_PORTS, atEndOf, Command, complaintOf } from "./support/command.mjs";
import { Server } from "./support/server.mjs";
import { range, until } from "./support/wait.mjs";

const HEAD = `POST /echo HTTP/1.1\r\nAuthorization: Bearer ${TOKEN}\r\n`;

/** A connection that has sent these bytes, and gathers what comes in `text`. */
async function dial(t, server, bytes) {
  const socket = connect(server.routesPort, "127.0.0.1").on("error", () => {});
  atEndOf(t, () => socket.destroy());
  socket.text = "";
  socket.setEncoding("utf8").on("data", (more) => {
    socket.text += more;
  });
  socket.all = new Promise((resolve) => socket.on("close", () => resolve(socket.text)));
  await once(socket, "connect");
  socket.write(bytes);
  return socket;
}

test("routes", async (t) => {
  const server = await start(t, project(t, { request_bytes: 1000, connections: 4 }));
  const statusOf = async (path, options) => (await server.ask(path, options)).status;
  const exchange = async (bytes) => (await dial(t, server, bytes)).all;

  await t.test("get the raw body, the query and the headers, but not the token", async () => {
    const body = '{ "a": [1, "é"] }';
    const headers = { ...STAFF, "X-Two": ["a", "b"] };
    const { json } = await server.ask("/echo?x=1+%C3%A9&x=2&y&z=%", { body, headers });
    const picked = ["path", "body", "json.a.1", "query.x", "query.y", "query.z", "headers.x-two"];
    assert.deepEqual(
      picked.map((name) => json[name]),
      ["/echo", body, "é", "1 é,2", "", "%", "a,b"],
    );
    assert.doesNotMatch(JSON.stringify(json), /hush/);
    assert.equal(await statusOf("/echo?x=%ff"), 400);
  });

  await t.test("read a form, but never out of JSON", async () => {
    const headers = { ...STAFF, "Content-Type": "application/x-www-form-urlencoded" };
    assert.equal((await server.ask("/echo", { body: "a=b+c", headers })).json["form.a"], "b c");
    const { json } = await server.ask("/echo", { body: '{"note": "&a=b&"}', headers });
    assert.deepEqual([json["form.a"], json["json.note"]], [undefined, "&a=b&"]);
  });

  await t.test("answer as their handler says, or say that there is none", async () => {
    const { status, headers, body } = await server.ask("/act?status=201&note=hi&size=5000000");
    assert.deepEqual([status, headers["x-note"], body.length], [201, "hi", 5_000_000]);
    assert.equal((await server.ask("/act?status=204&size=9")).headers["content-length"], undefined);
    assert.equal(await statusOf("/echo/"), 404);
    assert.equal((await server.ask("/echo", { method: "PUT" })).headers.allow, "GET, POST");
    assert.match(await exchange("HEAD /echo HTTP/1.1\r\n\r\n"), /^HTTP\/1.1 405 .*\r\n\r\n$/s);
    assert.equal((await server.ask("/mock")).body, "false unsupported");
  });

  await t.test("need the whole token", async () => {
    const wrong = ["", "Bearer", `Bearer ${TOKEN}x`, `Bearer ${TOKEN.slice(0, -1)}`, TOKEN];
    for (const Authorization of [...wrong, `Bearer ${KEY}`])
      assert.equal(await statusOf("/echo", { headers: { Authorization } }), 401);
    assert.equal(await statusOf("/echo", { headers: {} }), 401);
    assert.equal(await statusOf("/echo", { headers: { authorization: `bearer ${TOKEN}` } }), 200);
    assert.equal(await server.counter("http_requests_unauthorised"), 7);
    await server.logs(/refused "GET \/echo" from 127.0.0.1:\d+: its token is wrong/);
  });

  await t.test("need a signature of just that body", async () => {
    const body = '{"gems": 1}';
    const hex = sign(body);
    const signed = (value) =>
      statusOf("/signed", { body, headers: { "x-provider-signature": value } });
    for (const right of [hex, hex.toUpperCase(), `sha256=${hex}`, sign(body, "base64")])
      assert.equal(await signed(right), 200);
    const wrong = ["", "sha256=", hex.slice(0, 62), `${hex}00`, sign(`${body} `), KEY];
    for (const each of [...wrong, sign(body, "hex", TOKEN)]) assert.equal(await signed(each), 401);

    const both = (headers) => statusOf("/both", { body, headers });
    const signature = { "X-Signature": hex };
    assert.deepEqual([await both(STAFF), await both(signature)], [401, 401]);
    assert.equal(await both({ ...STAFF, ...signature }), 200);
  });

  await t.test("need a timestamped signature to be fresh", async () => {
    const body = "{}";
    const now = Math.floor(Date.now() / 1000);
    const timed = (value) => statusOf("/timed", { body, headers: { "X-Signature": value } });
    const at = (time) => `v1=${sign(`${time}.${body}`)}`;
    assert.equal(await timed(`t=${now},${at(0)},${at(now)},v0=00`), 200);
    const stale = [now - 400, now + 400].map((time) => `t=${time},${at(time)}`);
    for (const wrong of [...stale, `t=${now},${at(now - 400)}`, `t=${now}`, at(now), sign(body)])
      assert.equal(await timed(wrong), 401);
  });

  await t.test("are closed until their file has a secret, and follow that file", async () => {
    await server.logs(/the route "GET \/closed" is closed: the secret "later": No such file/);
    assert.equal(await statusOf("/closed"), 503);
    for (const [content, status] of [
      ["", 503],
      [`# ${TOKEN}\n`, 503],
      [`short\n${TOKEN}`, 503],
      [`the token\n${TOKEN}`, 503],
      [Buffer.from(`\ufeff${TOKEN}`, "utf16le"), 503],
      [`\ufeff# new\r\n${KEY}\r\n\r\n  ${TOKEN} \r\n`, 200],
      [`${KEY}\n#${TOKEN}`, 401],
    ]) {
      writeFileSync(join(server.folder, "secrets/later"), content);
      assert.equal(await statusOf("/closed"), status, String(content));
    }
  });

  await t.test("take a body in chunks, or after a 100", async (t) => {
    const chunks = "2\r\nab\r\n1\r\nc\r\n0\r\nLate: x\r\n\r\n";
    const answer = await exchange(`${HEAD}Transfer-Encoding: chunked\r\n\r\n${chunks}`);
    assert.match(answer, /"body":"abc"/);
    assert.doesNotMatch(answer, /late/);
    const socket = await dial(
      t,
      server,
      `${HEAD}Expect: 100-continue\r\nContent-Length: 1\r\n\r\n`,
    );
    await until("a 100", () => socket.text.startsWith("HTTP/1.1 100 "));
    socket.write("x");
    assert.match(await socket.all, /200 OK.*"body":"x"/s);
  });

  await t.test("refuse what is malformed or too large", async () => {
    const chunked = "Transfer-Encoding: chunked\r\n";
    const cases = [
      ["nonsense\r\n\r\n", 400],
      [`${HEAD}Bad Name: x\r\n\r\n`, 400],
      [`${HEAD}Content-Length: 1\r\n${chunked}\r\n0\r\n\r\n`, 400],
      [`${HEAD}Content-Length: 1001\r\n\r\n`, 413],
      [`${HEAD}${chunked}\r\n3e9\r\n${"x".repeat(1001)}`, 413],
      [`${HEAD}Long: ${"x".repeat(33_000)}`, 431],
      [`${HEAD}${"A: b\r\n".repeat(100)}\r\n`, 431],
    ];
    for (const [bytes, status] of cases)
      assert.match(await exchange(bytes), new RegExp(`^HTTP/1.1 ${status} `));
    assert.equal(await statusOf("/echo", { body: "x".repeat(1000) }), 200);
    await until("the count", async () => (await server.counter("http_connections_dropped")) === 7);
  });

  await t.test("serve a burst past `connections`, and a caller behind slow ones", async (t) => {
    const burst = [];
    const nap = `${HEAD.replace("POST /echo", "GET /act?sleep=0.03")}\r\n`;
    for (const _ of range(12)) burst.push(await dial(t, server, nap));
    for (const socket of burst) assert.match(await socket.all, /^HTTP\/1.1 200 /);
    const slow = [];
    for (const _ of range(4)) slow.push(await dial(t, server, "GET /ec"));
    assert.equal(await statusOf("/echo"), 200);
    assert.equal(await slow[0].all, "");
  });

  await t.test("follow reloads, while a handler that waits finishes on its old code", async (t) => {
    const reload = (source) => {
      writeFileSync(join(server.folder, "lab.lua"), source);
      return server.request("modules/reload?name=lab", { method: "POST" });
    };
    const { held, url } = await holder(t);
    const waiting = server.ask(`/edition?after=${url}`);
    await until("the fetch", () => held.length === 1);
    const second = LAB.replace('"first"', '"second"').replace("GET /echo", "GET /moved");
    assert.equal((await reload(second)).status, 200);
    assert.deepEqual([await statusOf("/echo"), await statusOf("/moved")], [405, 200]);
    const open = await reload(LAB.replace('{ token_file = "later" }', "{}"));
    assert.match(open.body.message, /"GET \/closed" would be open to anyone/);
    assert.equal((await server.ask("/edition")).body, "second");
    held[0].end();
    assert.equal((await waiting).body, "first");
  });

  await t.test("are answered in a shutdown, and have logged no secret", async () => {
    const before = await server.counter("http_requests");
    const asleep = statusOf("/act?sleep=1000");
    await until("the request", async () => (await server.counter("http_requests")) > before);
    await server.stop();
    assert.equal(await asleep, 503);
    assert.doesNotMatch(server.stderr, /hush/);
  });
});

test("a peer that is slow to send or to read is dropped", async (t) => {
  const server = await start(t, project(t, { transfer_timeout_ms: 200 }));
  const dripping = await dial(t, server, "GET /");
  const drip = setInterval(() => dripping.write("a"), 20);
  atEndOf(t, () => clearInterval(drip));
  const large = HEAD.replace("POST /echo", "GET /act?size=16000000");
  (await dial(t, server, `${large}\r\n`)).pause();
  await until("a 408", () => dripping.text.startsWith("HTTP/1.1 408 "));
  await until("both", async () => (await server.counter("http_connections_dropped")) === 2);
});

test("what would be unsafe or could not work is refused by a check", async (t) => {
  const check = (...options) => ["check", join(project(t, ...options), "game.json")];
  for (const [settings, complaint] of [
    [{ listen: "192.0.2.1:7190" }, /in the clear.*behind_proxy/],
    [{ listen: "127.0.0.1:70000" }, /give a numeric address and a port/],
    [{ ca_file: "lab.lua" }, /lab.lua: it has no certificate/],
  ])
    assert.match(await complaintOf(t, 2, check(settings, "payments")), complaint);
  const declared = { listen: "192.0.2.1:7190", behind_proxy: true };
  await new Command(t, check(declared, "payments")).exits(0);

  const routes = [
    ["GET /a", "", /"GET \/a" would be open to anyone/],
    ["GET /b", 'hmac_key_file = "k"', /"GET \/b" has no body to sign/],
    ["GET /c", 'token_file = "../k"', /"GET \/c" must name each secret's file/],
    ["GET /d/:id", 'token_file = "k"', /put what varies in the query/],
    ["/e", 'token_file = "k"', /"\/e" must be GET, POST/],
  ];
  const lines = routes.map(([name, options]) => `tickyard.route("${name}", {${options}}, print)`);
  const source = ['tickyard.module { imports = { "tickyard/http.proto" } }', ...lines].join("\n");
  const complaints = await complaintOf(t, 2, check({}, "./lab.lua", { "lab.lua": source }));
  for (const [, , complaint] of routes) assert.match(complaints, complaint);
  const unimported = await complaintOf(t, 2, check({}, "./lab.lua", { "lab.lua": lines[0] }));
  assert.match(unimported, /lab.lua:1: a route needs .*imports/);
});

test("there is no listener by default, and no libcurl without the module", async (t) => {
  const configuration = join(project(t, { listen: undefined }), "game.json");
  const run = (...args) => Server.start(t, ["run", ...args, ...ANY_PORTS]);
  const [plain, http] = await Promise.all([run("--module", "echo"), run(configuration)]);
  assert.doesNotMatch(plain.readProc("maps"), /libcurl/);
  assert.match(http.readProc("maps"), /libcurl/);
  await http.stop();
  assert.doesNotMatch(http.stderr, /routes are at/);
  assert.match(http.stderr, /are not served without the setting listen/);
});

test("each order is credited once, through repeats at the same moment and kill -9", async (t) => {
  const folder = project(t, {}, "payments");
  const pay = async (server, order, gems = 10) => {
    const body = JSON.stringify({ order, player: "ann", gems });
    const headers = { "X-Signature": sign(body) };
    return (await server.ask("/payments", { body, headers })).status;
  };
  const gemsOn = async (server) => Number((await server.ask("/wallet?player=ann")).json.gems);
  const repeats = range(60).map((index) => `order-${Math.floor(index / 3)}`);

  const first = await start(t, folder);
  assert.deepEqual([await pay(first, "bad", -1), await pay(first, "bad", 1.5)], [400, 400]);
  const confirmed = new Set();
  await Promise.allSettled(
    repeats.map(async (order) => {
      if ((await pay(first, order)) === 200 && confirmed.add(order).size === 5)
        first.child.kill("SIGKILL");
    }),
  );
  await first.exits("SIGKILL");

  const second = await start(t, folder);
  assert.ok((await gemsOn(second)) >= 10 * confirmed.size);
  const statuses = await Promise.all(repeats.map((order) => pay(second, order)));
  assert.deepEqual(new Set(statuses), new Set([200]));
  assert.equal(await gemsOn(second), 200);
});
