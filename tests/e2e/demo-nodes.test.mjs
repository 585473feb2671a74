// The demo as a cluster, on a PostgreSQL and a NATS of its own.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, complaintOf } from "./support/command.mjs";
import { until } from "./support/wait.mjs";

const DEMO = ["demo", ...ANY_PORTS];

/** From their ready lines, in the order of their starts. */
function nodesOf(demo) {
  const lines = demo.stdout.matchAll(/^ready game=(\S+) admin=(\S+) .* pid=(\d+)\n/gm);
  return [...lines].map(([, game, admin, pid]) => ({ game, admin, pid: Number(pid) }));
}

async function metricOf({ admin }, name) {
  const text = await (await fetch(`${admin}/metrics`)).text();
  const rows = text.matchAll(new RegExp(`^tickyard_${name}(?:\\{.*\\})? (\\d+)$`, "gm"));
  return [...rows].reduce((sum, [, value]) => sum + Number(value), 0);
}

function childrenOf(pid) {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g);
}

describe("demo --nodes", { concurrency: true }, () => {
  test("has bots that move as a node stops, restarts it, and clears up if killed", async (t) => {
    const demo = new Command(t, [...DEMO, "--nodes", 2, "--bots", 10]);
    const [, folder] = await demo.logs(/PostgreSQL and NATS in (.*)\n/);
    await demo.logs(/node-2 has pid \d+; play at http:\S+ and watch at \S+\n/);
    const [first, second] = nodesOf(demo);
    for (const node of [first, second])
      await until("five bots on each", async () => (await metricOf(node, "clients")) === 5);

    process.kill(first.pid, "SIGTERM");
    await until("a bot to follow its move", () => metricOf(second, "clients_resumed_total"));
    const again = await until("the first to be back", () => nodesOf(demo)[2]);
    assert.equal(again.game, first.game);

    const pids = childrenOf(childrenOf(demo.child.pid)[0]);
    assert.equal(pids.length, 4);
    demo.child.kill("SIGKILL");
    await demo.exits("SIGKILL"); // its output closes once all have ended
    assert.deepEqual([folder, ...pids.map((pid) => `/proc/${pid}`)].filter(existsSync), []);
  });

  test("refuses what its nodes could not share", async (t) => {
    const complaint = await complaintOf(t, 2, [...DEMO, "--nodes", 17, "--data", ":memory:"]);
    assert.match(complaint, /from 1 to 16\n.*leave out --data/);
  });
});
