// Clients that take too little or send too much, and a process that runs out of files.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isSanitized } from "../support/command.mjs";
import { frame, Op, u32 } from "../support/protocol.mjs";
import { cores, serve } from "../support/variant.mjs";
import { range, until } from "../support/wait.mjs";
import { TRANSPORTS } from "../support/websocket.mjs";

const MIB = 1 << 20;

function residentBytes(server) {
  return Number(server.readProc("status").match(/VmRSS:\s+(\d+) kB/)[1]) * 1024;
}

/** Asks for large echoes and reads none, until the server closes the connection. */
async function askWithoutReading(server) {
  const client = await server.connect();
  client.socket.pause();
  const request = client.encode(frame(Op.echo, 1, Buffer.alloc(60_000)));
  const keepAsking = async () => {
    for (let sent = 0; sent < 128 * MIB; sent += request.length) {
      if (!(await client.write(request))) return;
    }
  };
  keepAsking();
  await client.closed();
}

function definePressure(transport) {
  test("a client that never reads is closed, memory stays flat, others are unharmed", async (t) => {
    const server = await serve(t, { transport });
    const bystander = await server.connect();
    await askWithoutReading(server);
    const before = residentBytes(server);
    const rounds = 16;
    for (const _ of range(rounds)) {
      await Promise.all([askWithoutReading(server), bystander.call(Op.echo, "still here")]);
    }
    await server.reaches("limit_output_bytes", 1 + rounds);
    await server.reaches("clients", 1);

    // Each core may keep what it first needed. A sanitizer keeps all freed memory for a while.
    const growth = residentBytes(server) - before;
    if (!isSanitized) assert.ok(growth < (4 + 6 * cores) * MIB, `grew by ${growth / MIB} MiB`);
  });

  for (const [sender, opcode] of [
    ["its own actor", Op.guestBurst],
    ["a service", Op.lobbyBurst],
  ]) {
    test(`a healthy client gets all 5,000 pushes that ${sender} makes in one step`, async (t) => {
      const pushes = range(5000).map((i) => frame(Op.pushed, 0, u32(i)));
      for (const client of await (await serve(t, { transport })).connectMany(4)) {
        client.send(frame(opcode, 7, u32(pushes.length)));
        assert.deepEqual(await client.take(pushes.length + 1), [...pushes, frame(opcode, 7)]);
      }
    });
  }

  test("a client that floods is paused, while others are served", async (t) => {
    const server = await serve(t, { transport });
    const [flooder, ...others] = await server.connectMany(5);
    // More than the lobby can get through before any wait here gives up.
    const toil = flooder.encode(frame(Op.lobbyToil, 0, Buffer.alloc(244)));
    const flood = Buffer.alloc(64 * MIB, toil);
    flooder.write(flood);
    await server.reaches("limit_input_bytes", (pauses) => pauses > 0);

    for (const other of others) {
      await other.call(Op.echo, "past the flood");
      await other.call(Op.lobbyCount);
    }
    const received = await server.metric("bytes_received");
    const handled = (await server.metric("messages")) * toil.length;
    assert.ok(handled < flood.length, "the others were served only after the flood");
    assert.ok(received - handled < 4 * MIB, `read ${received} bytes, but handled ${handled}`);
    assert.equal(await server.metric("undelivered_full"), 0);
    assert.ok(!flooder.isClosed);
  });

  test("with no files left the server does not spin, and accepts once some are free", async (t) => {
    const server = await serve(t, { transport, through: ["prlimit", "--nofile=512"] });
    const hoarder = await server.connect();
    const stepsBefore = await server.metric("steps");
    const start = performance.now();

    // The console needs files too, so it is left alone until they are released.
    await hoarder.call(Op.lobbyHoardFiles);
    const waiting = await Promise.all(range(8).map(() => server.dial()));
    for (const client of waiting) client.send(frame(Op.ping, 1));
    await sleep(300); // a spin can only be seen over time
    await hoarder.call(Op.lobbyReleaseFiles);

    for (const client of waiting) assert.deepEqual(await client.take(1), [frame(Op.ping, 1)]);
    await server.connect();
    assert.ok((await server.metric("accept_pauses")) > 0);
    const steps = (await server.metric("steps")) - stepsBefore;
    const elapsedMs = performance.now() - start;
    assert.ok(steps < cores * elapsedMs, `${steps} steps in ${elapsedMs} ms`);
  });

  test("clients beyond the file limit are refused, and the console still answers", async (t) => {
    const server = await serve(t, { transport, through: ["prlimit", "--nofile=256"] });
    const clients = await Promise.all(range(256).map(() => server.dial()));
    for (const client of clients) client.send(frame(Op.ping, 1));
    await until("each client to be answered or refused", () =>
      clients.every((client) => client.isClosed || client.inbox.length > 0),
    );
    const refused = clients.filter((client) => client.isClosed).length;
    assert.ok(refused > 0 && refused < clients.length, `${refused} were refused`);
    await server.reaches("limit_clients", refused);
    await server.reaches("clients", clients.length - refused);
  });
}

for (const [name, transport] of Object.entries(TRANSPORTS)) {
  describe(`pressure over ${name}`, { concurrency: 4 }, () => definePressure(transport));
}
