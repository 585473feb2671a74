// The handshake, the records and the close, with peers that are right and peers that are not.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { encode, frame, Op, resumeBody } from "../support/protocol.mjs";
import { authority, ECDSA, issue, trusting, VERSIONS } from "../support/tls.mjs";
import { cores, serve } from "../support/variant.mjs";
import { range, until } from "../support/wait.mjs";
import { HttpClient, TRANSPORTS, upgrade } from "../support/websocket.mjs";
import { established, RawClient, tapped } from "./wire.mjs";

const pair = issue();
const serveTls = (t, keys) => serve(t, { ...pair.keys, ...keys });
const plain = { as: RawClient, tls: false };

/** The openssl command as a client. `output` has all that it has printed. */
function sClient(t, server, ...flags) {
  const child = spawn("openssl", [
    ...["s_client", "-connect", `127.0.0.1:${server.port}`, "-msg"],
    ...["-CAfile", authority().path, "-verify_return_error", ...flags],
  ]);
  t.after(() => child.kill("SIGKILL"));
  const peer = { child, output: "" };
  child.stdin.on("error", () => {});
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => {
      peer.output += text;
    });
  peer.prints = (pattern) =>
    until(
      () => `${pattern} in:\n${peer.output}`,
      () => pattern.test(peer.output),
    );
  return peer;
}

function defineVersion(version) {
  const flag = version === "TLSv1.2" ? "-tls1_2" : "-tls1_3";

  for (const key of [ECDSA, "ec -pkeyopt ec_paramgen_curve:P-384", "rsa:2048"]) {
    test(`frames and WebSocket cross many records, with a key of ${key}`, async (t) => {
      const server = await serveTls(t, issue({ key }).keys);
      for (const as of Object.values(TRANSPORTS)) {
        const client = await server.connect({ as, tls: trusting(version) });
        assert.equal(client.socket.getProtocol(), version);
        const body = Buffer.from(range(65_536).map((i) => i % 251));
        assert.deepEqual(await client.call(Op.echo, body), body);
      }
      assert.equal(await server.metric("tls_handshakes"), 2);
    });
  }

  test("a ticket shortens the handshake on every core", async (t) => {
    const server = await serveTls(t);
    const first = await server.dial({ tls: trusting(version) });
    const [session] = await once(first.socket, "session");
    for (const _ of range(cores)) {
      const next = await server.connect({ tls: { ...trusting(version), session } });
      assert.ok(next.socket.isSessionReused());
    }
    assert.ok(!(await server.metricByCore("tls_handshakes_resumed")).includes(0));
  });

  test("a handshake and a frame may come a byte at a time", async (t) => {
    const server = await serveTls(t, { limits: { frame_timeout_ms: "never" } });
    const { raw, held, client } = tapped(await server.dial(plain), version);
    const echo = frame(Op.echo, 1, "slowly");
    client.send(echo);
    let sent = 0;
    while (client.inbox.length === 0) {
      await until("a record or the reply", () => held.length + client.inbox.length);
      for (const byte of held.shift() ?? []) {
        await raw.write(Buffer.of(byte));
        if (++sent % 25 === 0) await server.reaches("bytes_received", sent);
      }
    }
    assert.deepEqual(client.inbox, [echo]);
  });

  test("a client that closes its side gets its replies, and then a close_notify", async (t) => {
    const server = await serveTls(t);
    const tap = await established(server, version);
    const before = tap.raw.heard.length;
    const echo = frame(Op.echo, 9, "last");
    tap.isFlowing = true;
    tap.client.socket.end(encode(echo));
    assert.deepEqual(await tap.client.take(1), [echo]);
    await tap.raw.closed();
    const overhead = version === "TLSv1.2" ? 29 : 22;
    assert.equal(tap.raw.heard.length - before, encode(echo).length + 2 + 2 * overhead);
  });

  test("one that closes its socket has gone by choice, though that resets the close_notify", async (t) => {
    const server = await serveTls(t, { fixtures: ["door.so"] });
    const client = await server.dial({ tls: trusting(version) });
    await client.call(Op.wayIn);
    client.socket.destroy();
    assert.equal((await server.logs(/parted: (\w+)/))[1], "by_choice");
  });

  test("a page, silence and a stop each end with a close_notify", async (t) => {
    const closeNotify = /<<< TLS 1\.\d, Alert.* close_notify/;
    const hasty = await serveTls(t, { limits: { idle_timeout_ms: 100 } });
    await sClient(t, hasty, flag).prints(closeNotify);

    const server = await serveTls(t);
    const reader = sClient(t, server, flag);
    reader.child.stdin.write("GET / HTTP/1.1\r\n\r\n");
    await reader.prints(closeNotify);
    assert.match(reader.output, /HTTP\/1\.1 404 /);
    const idler = sClient(t, server, flag);
    await server.reaches("tls_handshakes", 2);
    await server.stop();
    await idler.prints(closeNotify);
  });

  test("a record that was changed on the way closes, and its client can resume", async (t) => {
    const server = await serveTls(t);
    const tap = tapped(await server.dial(plain), version);
    tap.raw.write(await tap.take());
    tap.isFlowing = true;
    const token = (await tap.client.call(Op.hello, Buffer.of(0, 1))).subarray(10, 34);
    tap.isFlowing = false;
    tap.client.send(frame(Op.echo, 2, "intact"));
    const record = await tap.take();
    record[record.length - 1] ^= 1;
    tap.raw.write(record);
    await tap.raw.closed();
    await server.logs(/closed a connection whose TLS broke: .*bad record mac/);
    assert.equal(await server.metric("tls_faults"), 1);
    const next = await server.dial({ tls: trusting(version) });
    await next.call(Op.resume, resumeBody(token, 1, 0));
  });
}

describe("TLS", { concurrency: 4 }, () => {
  for (const version of VERSIONS) describe(version, () => defineVersion(version));

  test("frames and the end of the stream may come with the handshake's end", async (t) => {
    const server = await serveTls(t);
    const tap = tapped(await server.dial(plain), "TLSv1.3");
    tap.raw.socket.allowHalfOpen = true;
    tap.raw.write(await tap.take());
    await once(tap.client.socket, "secureConnect");
    const frames = [frame(Op.echo, 1, "an actor answers this"), frame(Op.ping, 2, "and not this")];
    await tap.client.send(frames);
    tap.raw.socket.end(await tap.take());
    assert.deepEqual(await tap.client.take(2), frames);
  });

  test("a renegotiation is refused", async (t) => {
    const server = await serveTls(t);
    const peer = sClient(t, server, "-tls1_2");
    await peer.prints(/Verify return code: 0/);
    peer.child.stdin.write("R\n");
    await server.logs(/whose TLS broke: it asked to renegotiate/);
    await server.reaches("clients", 0);
  });

  test("keys may be updated, but not for ever with nothing between", async (t) => {
    const server = await serveTls(t);
    const peer = sClient(t, server, "-tls1_3");
    await peer.prints(/Verify return code: 0/);
    const update = async (count) => {
      peer.child.stdin.write("K\n");
      await until("a key update", () => peer.output.split("KEYUPDATE").length > count);
    };
    await update(1);
    peer.child.stdin.write(encode(frame(Op.echo, 1, "under new keys")));
    await peer.prints(/under new keys/);
    for (const count of range(32)) await update(count + 2);
    assert.equal(await server.metric("tls_faults"), 0);
    await update(34);
    await server.logs(/whose TLS broke: it sent key updates, and nothing else/);
  });

  for (const [what, tls, line] of [
    [
      "TLS 1.1",
      { minVersion: "TLSv1.1", maxVersion: "TLSv1.1", ciphers: "DEFAULT:@SECLEVEL=0" },
      "unsupported protocol",
    ],
    ["no forward secrecy", { maxVersion: "TLSv1.2", ciphers: "kRSA" }, "no shared cipher"],
  ]) {
    test(`a client with ${what} gets an alert, and the log says why`, async (t) => {
      const server = await serveTls(t, issue({ key: "rsa:2048" }).keys);
      const client = await server.dial({ tls });
      assert.match((await once(client.socket, "error"))[0].message, /alert/);
      await server.logs(RegExp(`from 127.0.0.1:\\d+: its TLS handshake failed: ${line}`));
      assert.equal(await server.metric("openings_refused"), 1);
    });
  }

  for (const [what, record, line] of [
    ["an alert", Buffer.of(21, 3, 3, 0, 2, 2, 48), "unknown ca"],
    ["a record of no known type", Buffer.of(99, 3, 3, 0, 1, 0), "unexpected record"],
  ]) {
    test(`${what} ends a handshake at once`, async (t) => {
      const server = await serveTls(t, { limits: { frame_timeout_ms: "never" } });
      const tap = tapped(await server.dial(plain), "TLSv1.2");
      tap.raw.write(await tap.take());
      await tap.take();
      tap.raw.write(record);
      await tap.raw.closed();
      await server.logs(RegExp(`its TLS handshake failed: .*${line}`));
    });
  }

  test("the log says when a client does not trust the certificate", async (t) => {
    const server = await serveTls(t);
    const curl = promisify(execFile)("curl", [
      "--noproxy",
      "*",
      `https://127.0.0.1:${server.port}`,
    ]);
    await assert.rejects(curl, { code: 60 });
    await server.logs(
      /its TLS handshake failed: (.*unknown ca|it hung up, as one does that distrusts)/,
    );
  });

  for (const [what, bytes, line, answer] of [
    ["a frame", encode(frame(Op.ping, 1)), "this port speaks TLS, and it sent plain bytes", /^$/],
    ["HTTP", upgrade(), "it sent plain HTTP; use https:// or wss://", /^HTTP\/1.1 400 .*https:/s],
    ["a PROXY header", "PROXY UNKNOWN\r\n", "this port has no proxy_protocol", /^$/],
  ]) {
    test(`${what} in the clear gets a line in the log`, async (t) => {
      const server = await serveTls(t);
      const client = await server.dial(plain);
      client.write(bytes);
      await client.closed();
      assert.match(String(client.heard), answer);
      await server.logs(RegExp(`refused a connection from 127.0.0.1:\\d+: .*${line}\n`));
      assert.equal(await server.metric("openings_refused"), 1);
    });
  }

  test("so does TLS on a plain port", async (t) => {
    const server = await serve(t);
    await (await server.dial({ tls: trusting() })).closed();
    await server.logs(/from 127.0.0.1:\d+: it began TLS, and this port has no tls_cert/);
    assert.equal(await server.metric("limit_frame_bytes"), 0);
  });

  test("a page is of the server's own origin only if it came by https", async (t) => {
    const server = await serveTls(t, { args: ["--listen", "0.0.0.0:0"] });
    for (const [Origin, status] of [
      ["https://game.example", 101],
      ["http://game.example", 403],
      ["https://other.example", 403],
    ]) {
      const client = await server.dial({ as: HttpClient, tls: trusting() });
      client.write(upgrade({ Origin }));
      assert.equal(await client.status(), status, Origin);
    }
  });

  test("an address gets fewer handshakes than plain connections", async (t) => {
    // It may be 90 frames in debt: a plain connection costs 20, and one with TLS 100.
    const server = await serveTls(t, {
      limits: { address_rate: 30 },
      also_listen: ["127.0.0.1:0"],
    });
    const [port] = server.otherPorts;
    await Promise.all(
      range(4).map(() => server.dial({ ...plain, port, localAddress: "127.0.0.2" })),
    );
    await server.reaches("clients", 4);
    await Promise.all(range(4).map(() => server.dial({ ...plain, localAddress: "127.0.0.3" })));
    await server.logs(/from 127.0.0.3:\d+: its address is far over the limit address_rate/);
    assert.doesNotMatch(server.stderr, /127.0.0.2/);
  });
});

// Alone, since making a key holds up this process.
test("a hello, a handshake and a record must each be finished in time", async (t) => {
  const server = await serveTls(t, { limits: { frame_timeout_ms: 2000 } });
  const inRecord = await established(server);
  inRecord.client.send(frame(Op.ping, 2));
  inRecord.raw.write((await inRecord.take()).subarray(0, -1));
  const pastHeader = await established(server);
  pastHeader.client.send(frame(Op.ping, 2));
  pastHeader.raw.write((await pastHeader.take()).subarray(0, 5));
  const silent = await server.dial(plain);
  const inHandshake = tapped(await server.dial(plain));
  inHandshake.raw.write(await inHandshake.take());

  // However often it sends, it gets no more time.
  const dribbler = await server.dial(plain);
  dribbler.write(Buffer.of(22, 3, 1, 0x3f, 0));
  await until("the dribbler's close", () => {
    dribbler.write(Buffer.of(1));
    return dribbler.isClosed;
  });
  for (const each of [silent, inHandshake.raw, inRecord.raw, pastHeader.raw]) await each.closed();
  assert.equal(await server.metric("limit_frame_timeout"), 5);
  assert.equal(await server.metric("tls_handshakes_queued"), 0);
});
