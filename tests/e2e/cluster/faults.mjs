// What can happen to a cluster. Each fault strikes, and returns how to `heal` it. One that takes a
// node out gives that `victim` too, and lasts until the others have its keys.
import { until } from "../support/wait.mjs";

// Commits and renewals are longer than this, and bare acknowledgements are shorter.
const SHORT_PACKET_BYTES = 200;

async function partition(senders, receivers, options) {
  await Promise.all(receivers.map((receiver) => receiver.loseFrom(senders, options)));
  return () => Promise.all(receivers.map((receiver) => receiver.loseNothing()));
}

/** `ends` gives the senders and the receivers, from the victim's host and all the hosts. */
function cutOff(ends) {
  return async ({ victim, home, hosts }) => ({
    victim,
    heal: await partition(...ends(home, hosts)),
  });
}

/** Each is given the cluster's parts, a `victim` and its `home`, and `draw`. */
export const FAULTS = {
  async "kill -9"({ nodes, victim, home, draw }) {
    await nodes.kill(victim);
    return { victim, heal: () => nodes.add({ ...home, cores: 1 + draw(2) }) };
  },

  "SIGSTOP past the lease"({ victim }) {
    victim.child.kill("SIGSTOP");
    return { victim, heal: () => victim.child.kill("SIGCONT") };
  },

  // Only the fence stops this commit. The database would end a session that confirmed nothing.
  async "SIGSTOP, with a commit that arrives after the lease"({ victim, home, hosts, postgresql }) {
    const mend = await partition([home], [hosts.database], { longerThan: SHORT_PACKET_BYTES });
    await until("a packet to be lost", () => home.isSendingTo(postgresql.port));
    victim.child.kill("SIGSTOP");
    const heal = async () => {
      await mend();
      await until("the lost packets to arrive", () => !home.isSendingTo(postgresql.port));
      victim.child.kill("SIGCONT");
    };
    return { victim, heal };
  },

  "a partition from a node to PostgreSQL": cutOff((home, { database }) => [[home], [database]]),
  "a partition from PostgreSQL to a node": cutOff((home, { database }) => [[database], [home]]),
  "a partition from a node to NATS": cutOff((home, { nats }) => [[home], nats]),
  "a partition from NATS to a node": cutOff((home, { nats }) => [nats, [home]]),

  async "a partition from two NATS servers to the third"({ hosts, draw }) {
    const deaf = hosts.nats[draw(hosts.nats.length)];
    const others = hosts.nats.filter((other) => other !== deaf);
    return { heal: await partition(others, [deaf]) };
  },

  async "a killed NATS server"({ nats, draw }) {
    const server = nats.servers[draw(nats.servers.length)];
    await server.kill();
    return { heal: () => server.start() };
  },

  async "a restart of PostgreSQL"({ postgresql, draw }) {
    await postgresql.halt({ crash: draw(2) === 0 });
    return { heal: () => postgresql.resume() };
  },
};
