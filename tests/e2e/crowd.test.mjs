// 10,000 clients at once, on each back end and transport.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { test } from "node:test";
import { ANY_PORTS, Command, fixture } from "./support/command.mjs";
import { Server } from "./support/server.mjs";

const CLIENTS = 10_000;
const FILES_NEEDED = CLIENTS + 200;

const files = Number(execFileSync("sh", ["-c", "ulimit -Hn"]));

function obstacleTo(backend) {
  if (files < FILES_NEEDED) return `a process may open only ${files} files`;
  const isRefused = backend === "io_uring" && spawnSync(fixture("probe_io_uring")).status === 1;
  return isRefused && "this machine refuses io_uring";
}

for (const backend of ["io_uring", "epoll"]) {
  test(`10,000 clients are served on ${backend}`, { skip: obstacleTo(backend) }, async (t) => {
    const flags = ["--module", "echo", "--cores", 2, "--backend", backend];
    const server = await Server.start(t, ["run", ...ANY_PORTS, ...flags]);
    for (const transport of ["tcp", "websocket"]) {
      const bots = new Command(t, [
        ...["bots", "--connect", `127.0.0.1:${server.port}`, "--transport", transport],
        ...["--clients", CLIENTS, "--seconds", 30],
      ]);
      // A client has an actor once it has asked for an echo, and a bot fails unless it is answered.
      await server.reaches("actors", CLIENTS);
      assert.deepEqual(await server.metricByCore("clients"), [CLIENTS / 2, CLIENTS / 2]);
      bots.child.kill("SIGINT");
      const { stdout } = await bots.exits(0);
      assert.ok(Number(stdout.match(/\((\d+) echo/)[1]) >= CLIENTS, stdout);
      await server.reaches("clients", 0);
      await server.reaches("actors", 0);
    }
    assert.equal(await server.metric("websockets_opened"), CLIENTS);
  });
}
