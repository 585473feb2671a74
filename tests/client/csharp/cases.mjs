// What the C# client must do besides the cases that it shares: most of it is about Poll.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { describe, test } from "node:test";
import { encode, frame, Op, u32 } from "../../e2e/support/protocol.mjs";
import { range, until } from "../../e2e/support/wait.mjs";
import { UNREADABLE, VALUES } from "../bodies.mjs";
import { failsWith, SUITE } from "../cases.mjs";
import { authority, good, issuedBy, naming, privateAuthority } from "../certificates.mjs";
import { startGame, startImpostor, startServer, welcome } from "../stage.mjs";

const hex = (text) => Buffer.from(text).toString("hex");
const privately = await issuedBy(privateAuthority);

/**
 * Waits until the client has all that the server has sent. Each timed keep-alive moves its round
 * trip, and the second of them is not sent until the first is answered.
 */
async function catchesUp(client) {
  for (const _ of range(2)) {
    const before = (await client.clock()).roundTripMs;
    await until("a keep-alive", async () => (await client.clock()).roundTripMs !== before);
  }
}

export function definePolling(name, puppet, scheme) {
  const start = (t, given) => startGame(t, puppet, scheme, given);

  describe(`${name}, in the frame loop`, SUITE, () => {
    test("a game that stops polling stays connected, and then hears all in order", async (t) => {
      const { client, server, relay } = await start(t, { options: { keepAliveMs: 50 } });
      await client.call("listen", Op.pushed);
      await client.call("pause");
      const first = client.request(Op.guestBurst, u32(1000));
      await server.reaches("frames_sent", (frames) => frames > 1000);
      await catchesUp(client);
      relay.cut();
      await server.reaches("clients_resumed", 1);
      const second = client.request(Op.guestBurst, u32(2));
      await catchesUp(client);
      assert.deepEqual(client.news, ["connected"]);

      await Promise.all([client.call("unpause"), first, second]);
      const pushes = (count) => Array(count).fill("push");
      const between = ["reply", "resuming", "connected"];
      assert.deepEqual(client.news, [
        "connected",
        ...pushes(1000),
        ...between,
        ...pushes(2),
        "reply",
      ]);
    });

    test("what waits for a poll is bounded, and what came before the bound is heard", async (t) => {
      const { client, server } = await start(t, { options: { maxReceivedBytes: 1600 } });
      await client.call("listen", Op.pushed);
      await client.call("pause");
      await client.send(Op.guestBurst, u32(101));
      await server.reaches("clients", 0);
      // The game has not been told, so these two must not throw.
      await client.send(Op.echo);
      const open = client.request(Op.echo);
      const message = "closed: what waits for poll would pass maxreceivedbytes, 1600";
      await Promise.all([client.call("unpause"), failsWith(open, message)]);
      assert.equal((await client.cause()).kind, "overflow");
      assert.deepEqual(client.pushes, range(100).map(u32));
    });

    test("a reply in time beats a timeout, and a cancellation beats both", async (t) => {
      const { client } = await start(t, { options: { keepAliveMs: 50 } });
      await client.call("pause");
      const [kept, cancelled] = range(2).map(() =>
        client.request(Op.ping, [7], { timeoutMs: 2000 }),
      );
      await catchesUp(client);
      const end = performance.now() + 2000;
      await until("the timeout to pass", () => performance.now() > end);
      await cancelled.cancel();
      await Promise.all([client.call("unpause"), failsWith(cancelled, /^cancelled/)]);
      assert.deepEqual([...(await kept)], [7]);
    });

    test("a handler or a parser that throws harms nothing else", async (t) => {
      const { client } = await start(t);
      for (const deed of ["throw", "poll", "once", ""])
        await client.call("listen", Op.pushed, deed);
      const misparsed = client.request(Op.guestBurst, u32(2), { mode: "misparsed" });
      await failsWith(misparsed, "format: planted");
      assert.deepEqual(client.pushes, [0, 0, 1].map(u32));
      const thrown = ["planted", "Poll was called while it was running"];
      assert.deepEqual(client.thrown, [...thrown, ...thrown]);
      assert.equal(await client.visits(), 1);
    });

    test("after a handler disposes of it, no other is called", async (t) => {
      const { client } = await start(t);
      for (const deed of ["close", ""]) await client.call("listen", Op.pushed, deed);
      await failsWith(client.request(Op.guestBurst, u32(5)), "closed: the client was closed");
      await client.call("clock");
      assert.deepEqual(client.news, ["connected", "push"]);
    });

    test("a connect that is cancelled leaves no connection", async (t) => {
      let socket;
      const url = await startImpostor(t, (_, given) => {
        socket = given;
      });
      const client = puppet.connect(t, url);
      await until("the hello", () => socket);
      const cancel = client.call("cancel", client.connected.id);
      await Promise.all([cancel, failsWith(client.connected, /^cancelled/)]);
      await until("the close", () => socket.readyState === socket.CLOSED);
    });

    test("it takes fragments and answers pings, but refuses a body that is too large", async (t) => {
      const url = await startImpostor(t, ({ opcode }, socket) => {
        if (opcode === Op.echo) socket.send(encode(frame(Op.echo, 1)).fill(0xff, 0, 4));
        if (opcode !== Op.hello) return;
        socket.send(welcome(1).subarray(0, 5), { fin: false });
        socket.ping("there?");
        socket.on("pong", (text) => `${text}` === "there?" && socket.send(welcome(1).subarray(5)));
      });
      const client = puppet.connect(t, url);
      await client.connected;
      await failsWith(client.request(Op.echo), /a body of 4294967295 bytes would pass/);
    });

    test("a bad address or option is refused before it connects", async (t) => {
      for (const [url, options, expected] of [
        ["127.0.0.1:1", {}, /^argument: "127.0.0.1:1" is not tcp:/],
        ["tcp://127.0.0.1", {}, /is not tcp:/],
        ["https://127.0.0.1:1", {}, /is not tcp:/],
        ["ws://127.0.0.1:1", { silenceMs: 0 }, /silence must be from 1 to 2147483647 ms, not 0/],
        ["ws://127.0.0.1:1", { maxRequests: -1 }, /maxrequests must be from 1/],
      ]) {
        await failsWith(puppet.connect(t, url, options).connected, expected);
      }
    });
  });
}

export function defineTrust(name, puppet) {
  describe(`${name}, with TLS`, { ...SUITE, concurrency: 1 }, () => {
    for (const scheme of ["tls", "wss"]) {
      test(`over ${scheme}, it trusts just the authority or the server that it is given`, async (t) => {
        const { relay, url } = await startServer(t, scheme);
        const connect = (presented, trusted) => {
          relay.present(presented);
          return puppet.connect(t, url, trusted && { trusted: hex(trusted.cert) }).connected;
        };
        const { valid, throughIntermediate, faulty } = privately;
        await failsWith(connect(valid), /its certificate is not trusted by this system$/);
        await failsWith(connect(good, privateAuthority), /not trusted by trustedcertificates/);
        await connect(valid, privateAuthority);
        await connect(valid, { cert: authority.cert + privateAuthority.cert });
        await connect(throughIntermediate, privateAuthority);
        for (const [fault, certificate] of Object.entries(faulty)) {
          await assert.rejects(connect(certificate, privateAuthority), /its certificate/, fault);
        }
        const { "signed by itself": own, "for another host": other, expired } = faulty;
        await connect(own, own);
        await connect(good, good);
        await failsWith(connect(valid, own), /not trusted by trustedcertificates$/);
        await failsWith(connect(other, other), /its certificate is not for 127.0.0.1$/);
        await failsWith(connect(expired, expired), /its certificate has expired$/);
        await failsWith(connect(good, { cert: "ca.pem" }), /must be the text of pem certificates/);
      });
    }

    test("TLS works while the game keeps every thread of the pool busy", async (t) => {
      const { client } = await startGame(t, puppet, "wss");
      await client.call("hog");
      for (const visits of [1, 2, 3]) assert.equal(await client.visits(), visits);
      await client.call("unhog");
    });

    test("a certificate is for its names, and a star stands for one label", async () => {
      const padding = range(30).map((i) => `DNS:padding-${i}.example`);
      const names = [...padding, "DNS:Game.example", "DNS:*.eu.example", "DNS:*.test", "IP:::1"];
      const { raw } = new X509Certificate(
        naming([...names, "DNS:10.0.0.1", "email:a.example"]).cert,
      );
      const right = ["game.example", "game.example.", "a.eu.example", "::1"];
      const wrong = ["eu.example", "a.b.eu.example", "a.test", "a.game.example", "10.0.0.1"];
      const hosts = [...right, ...wrong, "a.example", "server"];
      assert.equal(await puppet.call("names", raw.toString("hex"), ...hosts), right.join(" "));
    });
  });
}

export function defineBodies(name, puppet) {
  const call = async (...args) => (await puppet.call(...args)).toLowerCase();

  test(`${name}, each type has its bytes, and can't be read from fewer or more`, async () => {
    for (const [type, value, bytes] of VALUES) {
      assert.equal(await call("write", type, type === "text" ? hex(value) : value), bytes);
      assert.equal(await call("copy", type, bytes), bytes);
      await failsWith(call("copy", type, bytes.slice(0, -2)), /^body: can't read/);
      await failsWith(call("copy", type, `${bytes}00`), /^body: 1 bytes are left/);
    }
  });

  test(`${name}, what the server's reader refuses is neither read nor written`, async () => {
    for (const [type, bytes] of UNREADABLE) await failsWith(call("copy", type, bytes), /^body: /);
    for (const [type, value] of [
      ["f32", "Infinity"],
      ["f64", "NaN"],
      ["text", "6100"],
      ["text", hex("é".repeat(32_768))],
      ["bytes", (16 << 20) + 1],
    ]) {
      await failsWith(call("write", type, value), /^body: /);
    }
  });
}
