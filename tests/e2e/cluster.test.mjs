// Real nodes on loopback, with the example bank under load.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { after, before, describe, test } from "node:test";
import { Nodes } from "./cluster/nodes.mjs";
import { BankOp, Teller } from "./cluster/teller.mjs";
import { Traffic } from "./cluster/traffic.mjs";
import { atEndOf, isSanitized } from "./support/command.mjs";
import { startNats } from "./support/nats.mjs";
import { Postgresql } from "./support/postgresql.mjs";
import { Status } from "./support/protocol.mjs";
import { until } from "./support/wait.mjs";

const SHORT_LEASE_MS = isSanitized ? 3000 : 1200;

// Between accounts that the load leaves alone.
const OTHERS_ORDER = [1000, 1001, 1];

let shared;
before(async () => {
  shared = await Postgresql.start();
});
after(() => shared.stop());

/** Runs `story` on two nodes under load, and then audits the bank and stops them. */
async function underLoad(t, { lease, postgresql = shared }, story) {
  const [store, nats] = await Promise.all([postgresql.database(), startNats(t)]);
  const nodes = new Nodes(t, { store, nats: nats.url, lease });
  const [first, second] = [nodes.add(), nodes.add({ cores: 2 })];
  const traffic = new Traffic(t, () => nodes.running, randomInt);
  try {
    await nodes.settle();
    traffic.start();
    await traffic.flows();
    await story({ nodes, first, second, nats, traffic });
    traffic.useSparePairs();
    await nodes.settle();
    await traffic.audit();
    traffic.start();
    await traffic.flows();
    await traffic.audit();
    await nodes.stopAll();
  } catch (error) {
    console.error(nodes.logs());
    throw error;
  }
  return traffic;
}

/** Orders a transfer now and then, until the lease is over and one is refused. None may succeed. */
async function refusesTransfers(node) {
  const teller = await Teller.connect(node.port, { as: Teller });
  const statuses = new Set();
  await until(`${node.name} to refuse a transfer`, () => {
    teller.request(BankOp.transfer, OTHERS_ORDER).then(({ status }) => statuses.add(status));
    return statuses.has(Status.unavailable);
  });
  teller.socket.destroy();
  assert.ok(!statuses.has(Status.ok));
}

describe("a cluster", { concurrency: 3 }, () => {
  test("fails requests while PostgreSQL is away, and recovers", async (t) => {
    const postgresql = await Postgresql.start();
    atEndOf(t, () => postgresql.stop());
    await underLoad(t, { lease: SHORT_LEASE_MS, postgresql }, async ({ nodes }) => {
      await postgresql.halt({ crash: true });
      await Promise.all(nodes.running.map(refusesTransfers));
      for (const node of nodes.running) await node.logs(/can't renew the lease.*is suspended/s);
      await postgresql.resume();
    });
  });

  test("moves gold across nodes, and fails no request as a third joins", async (t) => {
    const { failures } = await underLoad(t, {}, async ({ nodes, first, second, traffic }) => {
      nodes.add();
      await nodes.settle();
      await traffic.flows();
      for (const node of [first, second]) assert.ok((await node.metric("actors_moved")) > 0);
    });
    assert.deepEqual(failures, {});
  });

  test("fails no request of other nodes' clients as one gets SIGTERM", async (t) => {
    const { failures } = await underLoad(t, {}, async ({ nodes, second, traffic }) => {
      // Its own clients have no session, so they could not be moved.
      nodes.running = nodes.without(second);
      await traffic.audit();
      traffic.start();
      await traffic.flows();
      await nodes.stop(second);
      await traffic.flows();
    });
    assert.deepEqual(failures, {});
  });

  test("serves a killed node's keys again", (t) =>
    underLoad(t, { lease: SHORT_LEASE_MS }, async ({ nodes, first, second, traffic }) => {
      await nodes.kill(second);
      await traffic.balancesAt(first);
    }));

  test("expels a paused node, which comes back by itself", (t) =>
    underLoad(t, { lease: SHORT_LEASE_MS }, async ({ nodes, first, second, traffic }) => {
      const { starts } = second;
      second.child.kill("SIGSTOP");
      await nodes.settle([first]);
      await traffic.balancesAt(first);
      traffic.useSparePairs();
      second.child.kill("SIGCONT");
      await second.logs(/no longer has its lease/);
      await until("another ready line", () => second.starts > starts);
    }));

  test("fails requests while NATS is away, and recovers", (t) =>
    underLoad(t, { lease: SHORT_LEASE_MS }, async ({ nats, first, traffic }) => {
      await nats.kill();
      await first.logs(/(lost|connect to) NATS/);
      await until("a request to fail", () => Object.keys(traffic.failures).length > 0);
      await nats.start();
    }));
});
