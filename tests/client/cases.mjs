// What the library must do wherever it runs. Each script goes to the client's side as text, so it
// sees only its argument, and returns what JSON can hold.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ANY_PORTS, fixture, folderWith } from "../e2e/support/command.mjs";
import { Op, Parting, Status } from "../e2e/support/protocol.mjs";
import { Server } from "../e2e/support/server.mjs";
import { range, until } from "../e2e/support/wait.mjs";
import { LIBRARY_URL } from "./library.mjs";
import { Relay } from "./relay.mjs";

/** Runs on the client's side, and makes the scripts' argument. */
async function prepare({ libraryUrl, url, Op, options }, WebSocket) {
  const library = await import(libraryUrl);
  const client = new library.Client(url, { ...options, ...(WebSocket && { WebSocket }) });
  const states = [];
  client.onState((state) => states.push(state.name));
  return {
    ...library,
    Op,
    client,
    states,
    u32: (number) => new library.Writer().u32(number),
    /** How often the client's own actor has been asked this. */
    visits: async () => {
      const reply = new library.Reader(await client.request(Op.guestCount));
      reply.u32();
      return reply.u32();
    },
    becomes: (name) =>
      new Promise((resolve) => {
        if (client.state.name === name) resolve(client.state);
        client.onState((state) => state.name === name && resolve(state));
      }),
    failureOf: async (deed) => {
      try {
        await deed();
        return "no failure";
      } catch (error) {
        return `${error.name}: ${error.message}`;
      }
    },
  };
}

/** `open(t, server, prepare, given)` resolves to a function that runs a script with that kit. */
export function defineCases(open) {
  async function start(t, { limits = {}, options = {}, before } = {}) {
    const modules = ["echo", fixture("inn.so"), fixture("porch.so")];
    const cwd = folderWith(t, { "game.json": JSON.stringify({ cores: 2, modules, limits }) });
    const server = await Server.start(t, ["run", "game.json", ...ANY_PORTS], { cwd });
    const relay = await Relay.start(t, server.port);
    before?.(relay);
    const given = { libraryUrl: LIBRARY_URL, url: `ws://127.0.0.1:${relay.port}`, Op, options };
    return { server, relay, run: await open(t, server, prepare, given) };
  }

  const causeOfClose = async ({ becomes }) => (await becomes("closed")).cause;
  const visit = ({ visits }) => visits();

  test("the server's reader agrees with the library's writer, and the reverse", async (t) => {
    const { run } = await start(t);
    const spelled = await run(async ({ client, Op, Reader, Writer }) => {
      const body = new Writer().u8(255).u16(513).u32(4_000_000_001).u64(0xffff_ffff_ffff_fffen);
      body.i32(-2).i64(-0x8000_0000_0000_0000n).f32(-1.5).f64(1e300).text("é€😀");
      return new Reader(await client.request(Op.spell, body)).text();
    });
    const integers = "255 513 4000000001 18446744073709551614 -2 -9223372036854775808";
    assert.equal(spelled, `${integers} -1.5 1e+300 é€😀`);
  });

  test("a request fails with its status or its timeout, and the client goes on", async (t) => {
    const { run } = await start(t);
    const results = await run(async ({ client, Op, u32, failureOf, StatusError, visits }) => [
      await client
        .request(Op.guestFail, u32(1234))
        .catch((e) => e instanceof StatusError && e.status),
      await failureOf(() => client.request(9999)),
      await failureOf(() => client.request(Op.remind, u32(200), { timeoutMs: 10 })),
      (await client.request(Op.remind, u32(250))).length,
      await failureOf(() => client.send(Op.goodbye)),
      await failureOf(() => client.send(Op.echo, "text")),
      await visits(),
    ]);
    assert.deepEqual(results, [
      1234,
      "StatusError: opcode 9999 was answered with status unknownOpcode",
      "TimeoutError: opcode 101 got no reply within 10 ms",
      0,
      "RangeError: an opcode must be from 0 to 65535, apart from 2 to 5, not 5",
      "TypeError: a body must be a Uint8Array or a Writer",
      1,
    ]);
  });

  test("nothing is lost or repeated, though connections keep being cut mid-frame", async (t) => {
    const before = (relay) => {
      relay.allowance = () => 3000 + ((relay.connections * 7919) % 9001);
    };
    const { run, server } = await start(t, { before });
    const { counts, pushes, states } = await run(async (kit) => {
      const { client, Op, Reader, u32, visits } = kit;
      const [counts, pushes] = [[], []];
      client.onPush(Op.pushed, (body) => pushes.push(new Reader(body).u32()));
      for (let round = 0; round < 100; round++) {
        const asked = Array.from({ length: 10 }, () => {
          client.send(Op.guestCount);
          client.send(Op.guestBurst, u32(3));
          return visits();
        });
        counts.push(...(await Promise.all(asked)));
      }
      return { counts, pushes, states: kit.states };
    });
    // The actor counts each send and each request, so one lost or repeated shifts all that follow.
    assert.deepEqual(
      counts,
      range(1000).map((i) => 2 * i + 2),
    );
    assert.deepEqual(
      pushes,
      range(3000).map((i) => i % 3),
    );
    assert.deepEqual(
      states,
      states.map((_, i) => (i % 2 ? "resuming" : "connected")),
    );
    assert.ok((await server.metric("clients_resumed")) >= 10);
    assert.equal(await server.metric("actors_spawned"), 2); // the guest and the lobby
  });

  test("it keeps trying while the network is down, and queues within its limits", async (t) => {
    const { run, relay } = await start(t, {
      options: { maxRequests: 2, maxQueuedBytes: 1000 },
    });
    await run(visit);
    relay.isDown = true;
    relay.cut();
    const failures = await run(async (kit) => {
      const { client, Op, becomes, failureOf, visits } = kit;
      await becomes("resuming");
      kit.open = Promise.all([visits(), visits()]);
      return [
        await failureOf(visits),
        await failureOf(() => client.send(Op.echo, new Uint8Array(980))),
      ];
    });
    assert.match(failures[0], /^FullError: 2 requests are open, which is maxRequests$/);
    assert.match(
      failures[1],
      /^FullError: 992 bytes on top of \d+ would pass maxQueuedBytes, 1000$/,
    );
    await until("two more tries", () => relay.connections >= 3);
    relay.isDown = false;
    assert.deepEqual(await run((kit) => kit.open), [2, 3]);
  });

  test("acknowledgements make room in its queue before any timer is due", async (t) => {
    const options = { maxQueuedBytes: 100_000, acknowledgeMs: 60_000, keepAliveMs: 60_000 };
    const { run } = await start(t, { options });
    const sizes = await run(async ({ client, Op }) => {
      let total = 0;
      for (let i = 0; i < 100; i++)
        total += (await client.request(Op.echo, new Uint8Array(10_000))).length;
      return total;
    });
    assert.equal(sizes, 1_000_000);
  });

  test("a quiet client outlasts the idle timeout", async (t) => {
    const { run, server } = await start(t, { limits: { idle_timeout_ms: 900 } });
    await run(visit);
    await server.reaches("frames_received", (frames) => frames >= 2 + 4);
    assert.deepEqual(await run((kit) => kit.states), ["connected"]);
  });

  test("a silent connection is given up, and can't end the client if it comes back", async (t) => {
    const { run, relay, server } = await start(t, { options: { keepAliveMs: 50, silenceMs: 700 } });
    await run(visit);
    relay.isDown = true;
    relay.freeze();
    const state = await run((kit) => {
      kit.open = kit.visits();
      return kit.becomes("resuming");
    });
    assert.deepEqual(state, { name: "resuming", detail: "no answer came within 700 ms" });
    const before = await server.metric("messages");
    relay.thaw();
    await server.reaches("messages", (messages) => messages > before);
    relay.isDown = false;
    assert.equal(await run((kit) => kit.open), 2);
    assert.equal(await run(visit), 3);
  });

  test("close says goodbye after what was sent, and fails what is open", async (t) => {
    const { run, server } = await start(t);
    const results = await run(async ({ client, Op, u32, failureOf }) => {
      await client.connected();
      const open = failureOf(() => client.request(Op.remind, u32(60_000)));
      client.send(Op.lobbyCount);
      client.close();
      client.close();
      const later = [() => client.send(Op.echo), () => client.connected()].map(failureOf);
      return Promise.all([open, ...later]);
    });
    assert.deepEqual(results, Array(3).fill("ClosedError: the client was closed"));
    await server.reaches("clients", 0);
    assert.equal(await server.metric("clients_away"), 0);
    assert.equal((await (await server.connect()).call(Op.lobbyCount)).readUInt32BE(4), 2);
  });

  test("a kick closes it with the game's status, and it does not come back", async (t) => {
    const { run, relay } = await start(t);
    const failure = await run(({ client, Op, u32, failureOf }) =>
      failureOf(() => client.request(Op.kick, u32(1234))),
    );
    assert.equal(failure, "ClosedError: the server said goodbye: kicked, with status 1234");
    const cause = await run(causeOfClose);
    assert.deepEqual(cause, { kind: "goodbye", parting: Parting.kicked, status: 1234 });
    assert.equal(relay.connections, 1);
  });

  test("a server that stops says so", async (t) => {
    const { run, server } = await start(t);
    await run(visit);
    await server.stop();
    const cause = await run(causeOfClose);
    assert.deepEqual(cause, { kind: "goodbye", parting: Parting.shutdown, status: Status.ok });
  });

  test("a refused resume closes it with the status", async (t) => {
    // The cut comes within a reply that is too large for the server to keep.
    const before = (relay) => {
      relay.allowance = () => 15_000;
    };
    const { run } = await start(t, { limits: { resume_bytes: 100 }, before });
    await run(({ client, Op, failureOf }) =>
      failureOf(() => client.request(Op.echo, new Uint8Array(10_000))),
    );
    const cause = await run(causeOfClose);
    assert.deepEqual(cause, { kind: "resumeRefused", status: Status.limit });
  });

  test("it gives up when the grace period ends", async (t) => {
    const { run, relay } = await start(t, { limits: { resume_timeout_ms: 300 } });
    await run(visit);
    relay.isDown = true;
    relay.cut();
    assert.equal((await run(causeOfClose)).kind, "unreachable");
    assert.deepEqual(await run((kit) => kit.states), ["connected", "resuming", "closed"]);
  });

  test("a first connection that fails is not tried again", async (t) => {
    const before = (relay) => {
      relay.isDown = true;
    };
    const { run } = await start(t, { before });
    const failure = await run(({ client, failureOf }) => failureOf(() => client.connected()));
    assert.match(failure, /^ClosedError: can't reach the server: \w/);
    assert.deepEqual(await run((kit) => kit.states), ["closed"]);
  });
}
