// The NATS carrier alone, against private servers.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { describe, test } from "node:test";
import { Command, fixture } from "./support/command.mjs";
import { startNats, startRoutedNats } from "./support/nats.mjs";
import { authority, issue } from "./support/tls.mjs";
import { until } from "./support/wait.mjs";

const PACKET_MAX = 256 << 10;
const LOGIN = { user: "game", password: "se,cr@et%" };

class Carrier extends Command {
  constructor(t, urls, { world = 255, run = 1, files = [] } = {}) {
    super(t, [urls, world, run, ...files], { command: fixture("carry"), stdin: "pipe" });
  }

  static async open(...args) {
    const carrier = new Carrier(...args);
    await until("the carrier", () => carrier.stdout);
    assert.equal(carrier.stdout, "open\n");
    return carrier;
  }

  lines(word) {
    return [...this.stdout.matchAll(new RegExp(`^${word} ?(.*)\n`, "gm"))].map(([, rest]) => rest);
  }

  async #ask(line, word) {
    const before = this.lines(word).length;
    this.child.stdin.write(`${line}\n`);
    await until(word, () => this.lines(word).length > before);
    return this.lines(word).at(-1);
  }

  send(run, size, count = 1) {
    return this.#ask(`send ${run} ${size} ${count}`, "sent");
  }

  fault() {
    return this.#ask("fault", "fault");
  }

  async reaches(other, run, size) {
    await until(`a packet of ${size}`, async () => {
      await this.send(run, size);
      return other.lines("got").includes(String(size));
    });
  }

  async close() {
    this.child.stdin.end();
    await this.exits(0);
    assert.equal(this.stderr, "");
  }
}

async function refusal(...args) {
  const { stdout, stderr } = await new Carrier(...args).exits(1);
  assert.equal(stderr, "");
  assert.doesNotMatch(stdout, /se(,|%2C)cr|hunter/);
  return stdout;
}

// Made first, since openssl would hold up the tests that are timed.
const pair = issue({ names: "IP:127.0.0.1" });
const otherPair = issue({ names: "DNS:other.invalid" });

describe("the carrier", { concurrency: true }, () => {
  test("takes packets to their own world and run, on threads that take no signal", async (t) => {
    const { url } = await startNats(t, LOGIN);
    const [one, two, stranger] = await Promise.all(
      [{}, { run: 2 }, { run: 2, world: 7 }].map((options) => Carrier.open(t, url, options)),
    );
    await one.send(2, PACKET_MAX, 20);
    await one.send(2, 1, 200);
    await until("all the packets", () => two.lines("got").length === 220);
    assert.equal(two.lines("got")[19], String(PACKET_MAX));
    for (const carrier of [one, stranger]) {
      await carrier.send(carrier === one ? 1 : 2, 5);
      await until("its own packet", () => carrier.lines("got").length > 0);
      assert.deepEqual(carrier.lines("got"), ["5"]);
    }
    const { pid } = one.child;
    for (const thread of readdirSync(`/proc/${pid}/task`).filter((id) => id !== String(pid))) {
      const [, mask] = one.readProc(`task/${thread}/status`).match(/SigBlk:\s*(\w+)/);
      assert.ok((BigInt(`0x${mask}`) >> 14n) & 1n, "SIGTERM is blocked");
    }
    await Promise.all([one, two, stranger].map((carrier) => carrier.close()));
  });

  test("says why a first connection fails, and shows no password", async (t) => {
    for (const url of ["", "http://u:hunter@127.0.0.1", "nats://u:hunter", "nats://hunter%@[::1]"])
      assert.match(await refusal(t, url), /^NATS URL 1 is wrong/);
    const server = await startNats(t, LOGIN);
    const address = `127.0.0.1:${server.port}`;
    assert.match(await refusal(t, `nats://game:hunter@${address}`), /refused the password/);
    assert.match(await refusal(t, `tls://hunter@${address}`), /does not require TLS/);
    await server.restart({ permissions: { publish: "other" } });
    assert.match(await refusal(t, server.url), /Violation for Publish to "tickyard\.ff\.1"/);
    await server.restart({ permissions: { subscribe: "other" } });
    assert.match(await refusal(t, server.url), /Violation for Subscription/);
    await server.restart({ config: { max_payload: PACKET_MAX - 1 } });
    assert.match(await refusal(t, server.url), /max_payload is 262143 bytes/);
    await server.kill();
    assert.match(await refusal(t, server.url), /at nats:\/\/127\.0\.0\.1:\d+: .* was refused/);
  });

  test("checks a server's certificate and name, and shows its own", async (t) => {
    const { path } = authority();
    const files = [path, pair.keys.tls_cert, pair.keys.tls_key];
    const server = await startNats(t, { token: "hunter", tls: pair, clientAuthority: path });
    assert.match(await refusal(t, server.url), /unable to get local issuer/);
    assert.match(await refusal(t, server.url, { files: [path] }), /can't connect/);
    const carrier = await Carrier.open(t, server.url, { files });
    await carrier.reaches(carrier, 1, PACKET_MAX);
    await server.restart({ tls: otherPair });
    await until("the cause", async () => /mismatch/.test(await carrier.fault()));
    await carrier.close();
  });

  test("leaves a server that is stopped or killed for the next", async (t) => {
    const { servers, url } = await startRoutedNats(t);
    const [idle, busy, far] = await Promise.all([
      Carrier.open(t, url),
      Carrier.open(t, url, { run: 2 }),
      Carrier.open(t, servers[2].url, { run: 3 }),
    ]);
    servers[0].signal("SIGSTOP");
    const stoppedAt = performance.now();
    await busy.send(9, PACKET_MAX, 100); // more than the socket holds
    await Promise.all([far.reaches(idle, 1, 10), far.reaches(busy, 2, 10)]);
    assert.ok(performance.now() - stoppedAt < 6000);
    await servers[1].kill();
    await idle.reaches(far, 3, 11);
    await Promise.all([idle, busy, far].map((carrier) => carrier.close()));
  });

  test("keeps nothing while away, and outlasts a refused password", async (t) => {
    const server = await startNats(t, LOGIN);
    const carrier = await Carrier.open(t, server.url);
    await server.restart({ password: "changed" });
    await until("three refusals", () => server.log.split("authentication error").length > 3);
    assert.match(await carrier.fault(), /refused the password/);
    await carrier.send(1, 20);
    await server.restart(LOGIN);
    await carrier.reaches(carrier, 1, 21);
    assert.equal(await carrier.fault(), "");
    assert.ok(!carrier.lines("got").includes("20"));
    await carrier.close();
  });

  test("gives up a TLS handshake that hangs", async (t) => {
    const mute = createServer((socket) => {
      socket.on("error", () => {}).resume();
      socket.write('INFO {"tls_required":true,"max_payload":1048576}\r\n');
    }).listen(0, "127.0.0.1");
    t.after(() => mute.close());
    await once(mute, "listening");
    assert.match(await refusal(t, `tls://127.0.0.1:${mute.address().port}`), /does not answer/);
  });
});
