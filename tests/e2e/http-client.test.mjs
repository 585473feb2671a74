// The module `http`'s fetches, against servers that each test starts on loopback.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect, createServer as createPlainServer } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { holder, listen, project, start } from "./http/support.mjs";
import { Command } from "./support/command.mjs";
import { authority, issue } from "./support/tls.mjs";
import { range, until } from "./support/wait.mjs";

/** It tells what it was sent, unless the path is one of `routes`. */
async function peer(t, routes = {}) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    seen.push({ method, url, headers, body: await text(request) });
    (routes[url] ?? (() => response.end('{"a": {"b": 1}}')))(response);
  });
  return { seen, url: `http://127.0.0.1:${await listen(t, server)}` };
}

const redirect = (location) => (response) => response.writeHead(302, { location }).end();

test("the simulator's fetches and routes pass the tests in Lua", async (t) => {
  const here = (name) => fileURLToPath(new URL(`http/${name}`, import.meta.url));
  const modules = ["--module", "http", "--module", here("lab.lua")];
  const command = new Command(t, ["test", here("lab_test.lua"), ...modules]);
  await until("the tests", () => command.hasEnded);
  assert.match(command.stdout, /^9 passed/m, command.stdout + command.stderr);
  await command.exits(0);
});

test("fetches", async (t) => {
  const settings = { fetch_bytes: 2000, fetches: 3, ca_file: authority().path };
  const server = await start(t, project(t, settings));
  const failureOf = async (given) => (await server.fetch(given)).failure;

  await t.test("send what they are given, and bring back any response", async (t) => {
    const { seen, url } = await peer(t, {
      "/gone": (response) => response.writeHead(410, { "X-Two": ["a", "b"] }).end("gone"),
    });
    const got = await server.fetch({
      url: `${url}/a?b=1`,
      query: { c: "é &" },
      headers: { X: "" },
    });
    assert.deepEqual([got.status, got["json.a.b"]], ["200", "1"]);
    await server.fetch({ url, json: { a: 'b"' }, headers: { "Content-Length": "1" } });
    await server.fetch({ url, method: "put", form: { a: "b&c" } });
    await server.fetch({ url, body: "<a/>", headers: { "Content-Type": "text/xml" } });
    await server.fetch({ url, method: "DELETE" });
    assert.equal((await server.fetch({ url, method: "HEAD" })).body, "");
    assert.equal(seen[0].headers.x, "");
    assert.deepEqual(
      seen.map((each) => [each.method, each.url, each.headers["content-type"], each.body]),
      [
        ["GET", "/a?b=1&c=%C3%A9%20%26", undefined, ""],
        ["POST", "/", "application/json", '{"a":"b\\""}'],
        ["PUT", "/", "application/x-www-form-urlencoded", "a=b%26c"],
        ["POST", "/", "text/xml", "<a/>"],
        ["DELETE", "/", undefined, ""],
        ["HEAD", "/", undefined, ""],
      ],
    );
    const gone = await server.fetch({ url: `${url}/gone` });
    assert.deepEqual([gone.status, gone.body, gone["headers.x-two"]], ["410", "gone", "a,b"]);
  });

  await t.test("follow five redirects, within their own origin, and only to read", async (t) => {
    const other = await peer(t);
    const steps = range(6).map((step) => [`/${step + 1}`, redirect(`/${step}`)]);
    const { url } = await peer(t, { ...Object.fromEntries(steps), "/away": redirect(other.url) });
    const arrived = await server.fetch({ url: `${url}/5` });
    assert.deepEqual([arrived.status, arrived["headers.location"]], ["200", undefined]);
    assert.equal(await failureOf({ url: `${url}/6` }), "TOO_MANY_REDIRECTS");
    assert.equal((await server.fetch({ url: `${url}/1`, body: "x" })).status, "302");
    assert.equal((await server.fetch({ url: `${url}/away` }))["headers.location"], other.url);
    assert.deepEqual(other.seen, []);
  });

  await t.test("take no more than their bounds", async (t) => {
    const many = Object.fromEntries(range(101).map((index) => [`h${index}`, "x"]));
    const { url } = await peer(t, {
      "/full": (response) => response.end("x".repeat(2000)),
      "/endless": (response) => response.write("x".repeat(2001)),
      "/many": (response) => response.writeHead(200, many).end(),
      "/long": (response) => response.writeHead(200, { long: "x".repeat(33_000) }).end(),
    });
    assert.equal((await server.fetch({ url: `${url}/full` })).body.length, 2000);
    for (const path of ["endless", "many", "long"])
      assert.equal(await failureOf({ url: `${url}/${path}` }), "RESPONSE_TOO_LARGE");
  });

  await t.test("are refused at once while the most are open, and end on time", async (t) => {
    const { held, url } = await holder(t);
    const open = range(3).map(() => server.fetch({ url, timeout_ms: 25_000 }));
    await until("three fetches", () => held.length === 3);
    assert.equal(await failureOf({ url }), "TOO_MANY_FETCHES");
    assert.equal(await server.counter("http_fetches_open"), 3);
    for (const response of held) response.end();
    for (const { status } of await Promise.all(open)) assert.equal(status, "200");
    assert.equal(await failureOf({ url, timeout_ms: 30 }), "FETCH_TIMED_OUT");
  });

  await t.test("don't post twice when a kept connection closes", async (t) => {
    const { seen, url } = await peer(t, { "/drop": (response) => response.destroy() });
    await server.fetch({ url });
    assert.equal(await failureOf({ url: `${url}/drop`, body: "charge" }), "BAD_RESPONSE");
    assert.equal(seen.filter((each) => each.body === "charge").length, 1);
  });

  await t.test("check the certificate's authority, name and dates", async (t) => {
    const serve = async ({ chain, key }) => {
      const secure = createSecureServer({ cert: chain, key }, (_, response) => response.end("ok"));
      return `https://127.0.0.1:${await listen(t, secure)}/`;
    };
    const pair = issue();
    assert.equal((await server.fetch({ url: await serve(pair) })).body, "ok");
    const unchained = { ...pair, chain: pair.leaf };
    for (const bad of [
      unchained,
      issue({ names: "DNS:other.test" }),
      issue({ from: -9, days: -1 }),
    ])
      assert.equal(await failureOf({ url: await serve(bad) }), "BAD_CERTIFICATE");
    await server.logs(/BAD_CERTIFICATE: .*expired/);
    const stranger = await start(t, project(t));
    assert.equal((await stranger.fetch({ url: await serve(pair) })).failure, "BAD_CERTIFICATE");
  });

  await t.test(
    "tell each failure's cause, and log no more of a request than its origin",
    async (t) => {
      const babble = (socket) =>
        socket.once("data", () => socket.end("hush, this is not HTTP\r\n\r\n"));
      const port = await listen(t, createPlainServer(babble));
      const idle = connect(port, "127.0.0.1").on("error", () => {}); // its own port is ours, and deaf
      await once(idle, "connect");
      const ask = (origin, key = "hush") =>
        failureOf({ url: `${origin.replace("//", "//hush:hush@")}/hush?hush`, headers: { key } });
      assert.equal(await ask(`http://127.0.0.1:${idle.localPort}`), "CANNOT_CONNECT");
      assert.equal(await ask(`http://127.0.0.1:${port}`), "BAD_RESPONSE");
      assert.equal(await ask(`https://127.0.0.1:${port}`), "TLS_FAILED");
      assert.equal(await ask(`ftp://127.0.0.1:${port}`), "BAD_URL");
      assert.equal(await ask(`http://127.0.0.1:${port}`, "hush\r\n"), "BAD_HEADER");
      await server.logs(
        /a GET to http:\/\/127.0.0.1:\d+ has failed with CANNOT_CONNECT: .*refused/,
      );
      await server.logs(/BAD_HEADER: a header's value has a line break/);
      assert.doesNotMatch(server.stderr, /hush/);
    },
  );

  await t.test(
    "carry on through a reload of the module, which may change their bounds",
    async (t) => {
      const { held, url } = await holder(t);
      const open = server.fetch({ url, timeout_ms: 25_000 });
      await until("the fetch", () => held.length === 1);
      const ctl = ["ctl", "reload", "http", "--admin", server.url, "--set"];
      const reload = (setting, status) => new Command(t, [...ctl, setting]).exits(status);
      await reload("fetches=1", 0);
      assert.match((await reload("connections=1", 1)).stderr, /connections needs a restart/);
      assert.equal(await failureOf({ url }), "TOO_MANY_FETCHES");
      held[0].end("kept");
      assert.equal((await open).body, "kept");
    },
  );

  await t.test("that hang are interrupted by a clean shutdown", async (t) => {
    const { held, url } = await holder(t);
    const open = failureOf({ url, timeout_ms: 25_000 });
    await until("the fetch", () => held.length === 1);
    await server.stop();
    assert.equal(await open, "FETCH_INTERRUPTED");
  });
});

test("a stop from the console ends the fetches and the connections", async (t) => {
  const server = await start(t, project(t));
  const { held, url } = await holder(t);
  const cutOff = assert.rejects(server.fetch({ url, timeout_ms: 25_000 }), /hang up|ECONNRESET/);
  await until("the fetch", () => held.length === 1);
  const { actors } = await server.api("actors?type=http");
  await server.api(`actors/${actors[0].id}/stop`, { method: "POST" });
  await cutOff;
  await server.logs(/has failed with FETCH_INTERRUPTED/);
  await server.stop();
});

test("a stop hook can fetch", async (t) => {
  const server = await start(t, project(t));
  const { seen, url } = await peer(t);
  await server.ask("/farewell", { body: `${url}/goodbye` });
  await server.stop();
  assert.equal((await until("the request", () => seen[0])).url, "/goodbye");
});
