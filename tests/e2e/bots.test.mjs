// The bots command, against the real server and against ones that answer wrongly.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { NEEDS_IPV6 } from "./support/addresses.mjs";
import { ANY_PORTS, Command, complaintOf } from "./support/command.mjs";
import { decoder, encode, frame, Op } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";

const ECHO_SERVER = ["run", ...ANY_PORTS, "--module", "echo"];

const UPGRADED = "HTTP/1.1 101 Yes\r\nSec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n\r\n";
const WEBSOCKET = ["--transport", "websocket"];

function botsFor(port, clients, seconds, ...flags) {
  const size = ["--clients", clients, "--seconds", seconds];
  return ["bots", "--connect", `127.0.0.1:${port}`, ...size, ...flags];
}

function numbersIn(text, pattern) {
  assert.match(text, pattern);
  return text.match(pattern).slice(1).map(Number);
}

/** Listens, and answers each request with the frames that `answer` gives. Returns the port. */
function startImpostor(t, answer) {
  return listen(t, (socket) => {
    const reply = (request) => socket.write(Buffer.concat(answer(request).map(encode)));
    socket.on("data", decoder(reply));
  });
}

async function listen(t, serve) {
  const impostor = createServer((socket) => serve(socket.on("error", () => {})));
  await once(impostor.listen(0, "127.0.0.1"), "listening");
  t.after(() => impostor.close());
  return impostor.address().port;
}

function rightReplyTo(request) {
  return request.opcode === Op.remind ? frame(Op.remind, request.id) : request;
}

describe("bots", { concurrency: 4 }, () => {
  test("give up on a server that never answers", async (t) => {
    const bots = await new Command(t, botsFor(await startImpostor(t, () => []), 2, 60)).exits(1);
    assert.match(bots.stdout, /^errors +2$/m);
    assert.match(bots.stderr, /no answer came within 5 s/);
  });

  test("report as many requests as the server answered", async (t) => {
    const server = await Server.start(t, ECHO_SERVER);
    const { stdout } = await new Command(t, botsFor(server.port, 500, 0.5)).exits(0);
    const [requests, echoes, reminders] = numbersIn(
      stdout,
      /^requests +(\d+) \((\d+) echo, (\d+) remind\)$/m,
    );
    assert.equal(requests, echoes + reminders);
    assert.ok(echoes >= 500 && reminders > 0);
    await server.reaches("frames_sent", requests);
    await server.reaches("timers_fired", reminders);
    await server.reaches("clients_accepted", 500);

    const [seconds] = numbersIn(stdout, /^clients +500 for (\S+) s$/m);
    const [throughput] = numbersIn(stdout, /^throughput +(\d+) a second$/m);
    assert.ok(seconds >= 0.5 && Math.abs((throughput * seconds) / requests - 1) < 0.02);
    assert.match(stdout, /^errors +0$/m);
    const latency = numbersIn(stdout, /p50=(\S+) p90=(\S+) p99=(\S+) p99\.9=(\S+) max=(\S+)/);
    assert.ok(latency.every((ms, i) => (i === 0 ? ms > 0 : ms >= latency[i - 1])));
  });

  for (const transport of ["tcp", "websocket"]) {
    test(`send exactly their rate over ${transport}, and close cleanly`, async (t) => {
      const server = await Server.start(t, ECHO_SERVER);
      const args = botsFor(server.port, 7, 0.5, "--rate", 2000, "--transport", transport);
      const { stdout } = await new Command(t, args).exits(0);
      assert.match(stdout, /^requests +1000 \(1000 echo, 0 remind\)$/m);
      assert.ok(numbersIn(stdout, /^clients +7 for (\S+) s$/m)[0] >= 0.5);
      await server.reaches("frames_received", 1000);
      await server.reaches("websockets_opened", transport === "tcp" ? 0 : 7);
      await server.reaches("clients", 0);
    });
  }

  test("reach a server on IPv6", NEEDS_IPV6, async (t) => {
    const server = await Server.start(t, [...ECHO_SERVER, "--listen", "[::1]:0"]);
    const args = botsFor(server.port, 2, 0.1, ...WEBSOCKET, "--connect", `[::1]:${server.port}`);
    await new Command(t, args).exits(0);
    await server.reaches("websockets_opened", 2);
  });

  test("at a rate, count a stall against every request that was due in it", async (t) => {
    // Nothing is answered until the last has come, which bots that waited would never send.
    const held = [];
    const port = await startImpostor(t, (request) => (held.push(request) === 100 ? held : []));
    const { stdout } = await new Command(t, botsFor(port, 1, 1, "--rate", 100)).exits(0);
    const [median, most] = numbersIn(stdout, /p50=(\S+) .* max=(\S+)/);
    assert.ok(median >= 490 && most >= 990 && most - median >= 250, stdout);
  });

  test("at a rate, count their own delay too", async (t) => {
    const server = await Server.start(t, ECHO_SERVER);
    const bots = new Command(t, botsFor(server.port, 2, 1.5, "--rate", 200));
    await server.reaches("messages", (messages) => messages > 0);
    bots.child.kill("SIGSTOP");
    await sleep(500); // the delay itself
    bots.child.kill("SIGCONT");
    const { stdout } = await bots.exits(0);
    assert.match(stdout, /^requests +300 /m);
    assert.ok(numbersIn(stdout, /p90=(\S+)/)[0] >= 300, stdout);
  });

  test("say so when they can't keep up their rate", async (t) => {
    const server = await Server.start(t, ECHO_SERVER);
    const bots = new Command(t, botsFor(server.port, 1, 60, "--rate", 10));
    await server.reaches("messages", (messages) => messages > 0);
    bots.child.kill("SIGSTOP");
    await sleep(3200); // longer than they may lag
    bots.child.kill("SIGCONT");
    assert.match((await bots.exits(1)).stderr, /can't send 10 requests a second.*lower --rate/);
  });

  test("show their progress each second, as plain lines", async (t) => {
    const server = await Server.start(t, ECHO_SERVER);
    const bots = new Command(t, botsFor(server.port, 3, 60, "--rate", 100));
    await bots.logs(/^(\d+ s: 3 clients, \d+ a second, 0 errors, p99 [\d.]+ ms\n){2}/);
    bots.child.kill("SIGINT");
    assert.match((await bots.exits(0)).stdout, /^clients /);
  });

  test("rewrite one line on a terminal, and erase it before the report", async (t) => {
    const server = await Server.start(t, ECHO_SERVER);
    const through = ["sh", "-c", 'TERM=xterm script -qec "$0 $*" /dev/null'];
    const args = botsFor(server.port, 3, 2.3, "--rate", 100);
    const [, ...parts] = (await new Command(t, args, { through }).exits(0)).stdout.split(
      "\r\x1b[K",
    );
    assert.match(parts.pop(), /^clients +3 /);
    assert.ok(parts.length > 0);
    for (const part of parts) assert.match(part, /^\d s: 3 clients[^\n]*$/);
  });

  for (const [answer, expected] of [
    ["HTTP/1.1 403 Forbidden\r\n\r\n", /not accepted: "HTTP\/1.1 403 Forbidden"/],
    ["HTTP/1.1 101 With no key\r\n\r\n", /not accepted/],
    ["x".repeat(5000), /not accepted/],
    [`${UPGRADED}\x88\x0a\x03\xe9shutdown`, /closed a WebSocket with code 1001 \(shutdown\)/],
    [`${UPGRADED}\x81\x01x`, /starts with 81 01/],
    [`${UPGRADED}\x82\x7f${"\x7f".repeat(8)}x`, /claims \d{19} bytes/],
    [`${UPGRADED}\x89\x00\x82\x01x`, /is not one frame/],
  ]) {
    test(`say ${expected} of an answer of ${answer.length} bytes`, async (t) => {
      const reply = (socket) => socket.once("data", () => socket.write(answer, "latin1"));
      const bots = new Command(t, botsFor(await listen(t, reply), 1, 60, ...WEBSOCKET));
      assert.match((await bots.exits(1)).stderr, expected);
    });
  }

  test("stop early on SIGINT, and still report", async (t) => {
    const server = await Server.start(t, ECHO_SERVER);
    const bots = new Command(t, botsFor(server.port, 2, 60));
    await server.reaches("messages", (messages) => messages > 0);
    bots.child.kill("SIGINT");
    assert.match((await bots.exits(0)).stdout, /^errors +0$/m);
  });

  test("exit 1 when the server goes away", async (t) => {
    const server = await Server.start(t, ECHO_SERVER);
    const bots = new Command(t, botsFor(server.port, 3, 60));
    await server.reaches("actors", 3);
    await server.stop();
    assert.match((await bots.exits(1)).stdout, /^errors +3$/m);
  });

  test("exit 1 when they can't connect", async (t) => {
    // A client's own port is taken, and nothing listens on it.
    const { localPort } = (await (await Server.start(t, ECHO_SERVER)).connect()).socket;
    const complaint = await complaintOf(t, 1, botsFor(localPort, 3, 1));
    assert.match(complaint, /can't connect to 127\.0\.0\.1:\d+: Connection refused/);
  });

  test("say so when the server lacks the echo module", async (t) => {
    const server = await Server.start(t, ["run", ...ANY_PORTS]);
    const bots = await new Command(t, botsFor(server.port, 2, 60)).exits(1);
    assert.match(bots.stderr, /unknown_opcode.*--module echo/);
  });

  for (const [fault, spoil, expected] of [
    ["id", (reply) => [{ ...reply, id: reply.id + 1000 }], /match no open request/],
    ["status", (reply) => [{ ...reply, status: 1234 }], /status 1234/],
    ["body", (reply) => [{ ...reply, body: reply.body.map((byte) => ~byte) }], /wrong body/],
    ["size", (reply) => [{ ...reply, body: Buffer.alloc(1000) }], /a body of 1000 bytes/],
    ["count", (reply) => [reply, reply], /match no open request/],
  ]) {
    test(`catch replies with the wrong ${fault}`, async (t) => {
      const port = await startImpostor(t, (request) => spoil(rightReplyTo(request)));
      assert.match((await new Command(t, botsFor(port, 1, 60)).exits(1)).stderr, expected);
    });
  }
});
