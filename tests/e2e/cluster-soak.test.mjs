// Three nodes, three NATS servers and PostgreSQL, each on its own host, through one fault after
// another. TICKYARD_FAULTS says how many, and TICKYARD_SEED chooses other faults and requests.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { FAULTS } from "./cluster/faults.mjs";
import { enterOwnNetwork, makeHosts } from "./cluster/hosts.mjs";
import { Nodes } from "./cluster/nodes.mjs";
import { Traffic } from "./cluster/traffic.mjs";
import { atEndOf } from "./support/command.mjs";
import { startRoutedNats } from "./support/nats.mjs";
import { Postgresql } from "./support/postgresql.mjs";

const COUNT = Number(process.env.TICKYARD_FAULTS ?? 200);
const SEED = Number(process.env.TICKYARD_SEED ?? 0);
const LEASE_MS = 1000;

// A shorter run may have no commit on its way at the right moment.
const FAULTS_TO_REACH_THE_FENCE = 100;

/** A function that gives a number below its argument. */
function drawsFrom(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

async function startCluster(t) {
  const [database, ...others] = await makeHosts(t, 7);
  const hosts = { database, nats: others.slice(0, 3), nodes: others.slice(3) };
  const postgresql = await Postgresql.start(database);
  atEndOf(t, () => postgresql.stop());
  const nats = await startRoutedNats(t, (index) => hosts.nats[index]);
  const nodes = new Nodes(t, {
    store: await postgresql.database(),
    nats: nats.url,
    lease: LEASE_MS,
  });
  for (const [index, home] of hosts.nodes.entries()) nodes.add({ ...home, cores: 1 + (index % 2) });
  await nodes.settle();
  return { hosts, postgresql, nats, nodes };
}

/** Returns how long the victim's keys were not served, if it had one. */
async function goThrough(fault, cluster, traffic, draw) {
  const { nodes, hosts } = cluster;
  traffic.start();
  await traffic.flows(50 + draw(100));
  const home = hosts.nodes[draw(hosts.nodes.length)];
  const chosen = nodes.running.find(({ host }) => host === home.host);
  const struckAt = performance.now();
  const { victim, heal } = await fault({ ...cluster, victim: chosen, home, draw });
  let outage;
  if (victim) {
    const others = nodes.without(victim);
    await nodes.settle(others);
    await traffic.balancesAt(others[0]);
    outage = performance.now() - struckAt;
  }
  traffic.useSparePairs();
  // This only picks the moment: nothing has to happen within it.
  await sleep(victim ? 100 + draw(100) : draw(2 * LEASE_MS));
  traffic.restHalf();
  await heal();
  await nodes.settle();
  await traffic.audit();
  return outage;
}

function describeOutages(outages) {
  const sorted = outages.filter(Boolean).sort((left, right) => left - right);
  if (sorted.length === 0) return "";
  const [median, most] = [sorted[sorted.length >> 1], sorted.at(-1)].map(Math.round);
  return `: keys served again after ${median} ms at the median, and ${most} at most`;
}

enterOwnNetwork();

test(`${COUNT} faults lose no gold and no acknowledged move, and repeat none`, async (t) => {
  const cluster = await startCluster(t);
  const { nodes, postgresql } = cluster;
  const traffic = new Traffic(t, () => nodes.running, drawsFrom(SEED + 1));
  const draw = drawsFrom(SEED);
  const outages = Object.fromEntries(Object.keys(FAULTS).map((name) => [name, []]));
  for (let number = 1, deck = []; number <= COUNT; number++) {
    if (deck.length === 0) deck = Object.keys(FAULTS);
    const [name] = deck.splice(draw(deck.length), 1);
    console.log(`fault ${number}: ${name}`);
    try {
      outages[name].push(await goThrough(FAULTS[name], cluster, traffic, draw));
    } catch (error) {
      console.error(`${nodes.logs()}\nPostgreSQL:\n${postgresql.log.slice(-3000)}`);
      throw error;
    }
  }
  // The last audit reads from the store what the others may have read from memory.
  for (const node of nodes.running) await nodes.kill(node);
  for (const home of cluster.hosts.nodes) nodes.add(home);
  await nodes.settle();
  await traffic.audit();
  await nodes.stopAll();

  const fenced = postgresql.log.match(/ERROR: +fenced/g)?.length ?? 0;
  const { moves, failures, unsure } = traffic;
  t.diagnostic(`seed ${SEED}, and a lease of ${LEASE_MS} ms`);
  for (const [name, each] of Object.entries(outages))
    t.diagnostic(`${each.length} × ${name}${describeOutages(each)}`);
  t.diagnostic(`${moves} moves acknowledged; requests that failed: ${JSON.stringify(failures)}`);
  t.diagnostic(`of the unsure moves, ${unsure.kept} were kept and ${unsure.dropped} dropped`);
  t.diagnostic(`the fence stopped ${fenced} commits`);
  assert.ok(COUNT < FAULTS_TO_REACH_THE_FENCE || fenced > 0, "no commit has reached the fence");
});
