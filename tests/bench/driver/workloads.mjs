// The table of workloads: their sizes, their subjects, and what Tickyard must reach.
import { fileURLToPath } from "node:url";
import { bankOnNodes, erlangNodes, natsFloor, onNodes } from "./cluster.mjs";
import {
  actorSubjects,
  arena,
  bank,
  hosted,
  messagingSubjects,
  postgresql,
  program,
  serverSubjects,
  stored,
  timerSubjects,
  tlsSubjects,
  watched,
} from "./subjects.mjs";

/** @typedef {import("./types.mjs").Workload} Workload */

const IDLE_LUA = fileURLToPath(new URL("../lua/idle.lua", import.meta.url));

/** The most that each setting is under --tiny. `ms` is how long a subject repeats its rounds. */
export const TINY = {
  ms: 20,
  timers: 2000,
  span_ms: 200,
  rings: 20,
  members: 100,
  laps: 20,
  senders: 20,
  each: 100,
  actors: 2500,
  connections: 8,
  units: 200,
  seconds: 1,
  awake: 100,
  asleep: 100,
  buffs: 0,
  warm_ms: 20,
  spells: 1,
  writers: 20,
  accounts: 500,
  clients: 4,
  rows: 100,
  step: 20,
  players: 20,
  spell_ms: 1000,
  ai_hertz: 1,
  lease_ms: 2000,
  entries: 2000,
};

const MILLION = 1_000_000;
const TIMERS = { timers: MILLION, span_ms: 60_000 };
const PAIRS = { cores: 1, rings: 1000, members: 2, laps: 100, placement: "together", ms: 300 };
const BUFFS = { after: "game", units: 100_000, seconds: 2, subject: "buffs" };
const THRONG = { after: "game", players: 1000, warm_ms: 3000, seconds: 10, clock: "virtual" };
const CAMPS = {
  after: "game",
  awake: 10_000,
  asleep: 90_000,
  buffs: 0,
  drive: "managed",
  clock: "virtual",
  warm_ms: 3000,
  seconds: 2,
};
const BANK = { accounts: 100_000, hot: 0, connections: 64, depth: 40, warm_ms: 1000, ms: 3000 };
const DRIVES = ["managed", "self", "event", "hybrid"];
const ECHO_PEERS = { libuv: "net_libuv", floor: "net_floor" };
const ACTOR_PEERS = ["erlang", "caf"];

/**
 * One workload at a size, and at ten times that. The cost of each operation should stay as it is.
 * @param {string} name
 * @param {string} about
 * @param {[string, number]} size the setting that grows
 * @param {import("./types.mjs").Settings} settings
 * @param {import("./types.mjs").Subject} tickyard
 * @returns {Workload[]}
 */
function tenfold(name, about, [key, size], settings, tickyard) {
  const base = `scale.${name}`;
  return [1, 10].map((times) => ({
    name: times === 1 ? base : `${base}.10x`,
    about: `${about} ${(times * size).toLocaleString("en")} ${key}`,
    unit: "ns",
    settings: { ...settings, [key]: times * size },
    subjects: { tickyard },
    target: times === 1 ? undefined : { atMost: 1.5, against: ["tickyard"], workload: base },
  }));
}

/**
 * A workload on a leaderboard of 1M entries, with some of its fields changed.
 * @param {string} name
 * @param {string} about
 * @param {string} unit
 * @param {Partial<Workload>} changes
 * @returns {Workload}
 */
function ranked(name, about, unit, changes) {
  const subjects = { tickyard: stored(program("leaderboard", name)) };
  const settings = { entries: MILLION, ms: 2000 };
  return { name: `leaderboard.${name}`, about, unit, settings, subjects, ...changes };
}

/**
 * One that may cost twice what it does among 100k entries, and that one.
 * @param {string} name
 * @param {string} about
 * @returns {Workload[]}
 */
function rankedSizes(name, about) {
  const small = `leaderboard.${name}.100k`;
  return [
    ranked(name, about, "ns", {
      target: { atMost: 2, against: ["tickyard"], workload: small },
      runs: { tickyard: 3 },
    }),
    ranked(name, "The same among 100k", "ns", {
      name: small,
      settings: { entries: MILLION / 10, ms: 2000 },
      runs: { tickyard: 3 },
    }),
  ];
}

/**
 * A timer workload at 1M timers, and at the other sizes.
 * @param {string} workload
 * @param {string} about
 * @param {number} faster
 * @returns {Workload[]}
 */
function timerSizes(workload, about, faster) {
  const name = `timers.${workload}`;
  /** @type {(suffix: string, timers: number, ms: number) => Workload} */
  const sized = (suffix, timers, ms) => ({
    name: `${name}.${suffix}`,
    about: `The same with ${suffix} timers`,
    unit: "ns",
    settings: { ...TIMERS, timers, ms },
    subjects: timerSubjects(workload),
    runs: { libuv: 1, libevent: 1 },
  });
  return [
    { ...sized("1M", MILLION, 400), name, about, target: { faster, against: ["libev"] } },
    sized("1k", 1000, 100),
    sized("100k", 100_000, 150),
    {
      ...sized("10M", 10 * MILLION, 400),
      target: { atMost: 1.5, against: ["tickyard"], workload: name },
      runs: { libev: 0, libuv: 0, libevent: 0 },
    },
  ];
}

/**
 * A world of monsters, with some of its settings changed.
 * @param {string} name
 * @param {string} about
 * @param {import("./types.mjs").Settings} changes
 * @returns {Workload}
 */
function camps(name, about, changes) {
  const subjects = { tickyard: hosted("monsters") };
  return { name: `world.${name}`, about, unit: "%", settings: { ...CAMPS, ...changes }, subjects };
}

/** @type {Workload[]} */
export const WORKLOADS = [
  ...timerSizes("fire", "Start 1M timers due within a minute, then expire them all", 7),
  ...timerSizes("cancel", "Cancel 1M timers in random order", 1.5),
  ...timerSizes("rearm", "Push 1M timers later, in random order", 1.5),
  {
    name: "timers.stall",
    about: "The worst tick over the mean firing tick, with 1M timers due within 4 s",
    unit: "ratio",
    settings: { ...TIMERS, span_ms: 4000 },
    subjects: timerSubjects("stall"),
    target: { atMost: 10 },
    runs: { libev: 1, libuv: 0, libevent: 0 },
  },
  {
    name: "timers.bytes",
    about: "Memory for each of 1M timers, with the handle that its owner keeps",
    unit: "B",
    settings: TIMERS,
    subjects: timerSubjects("bytes"),
    target: { atMost: 72 },
    runs: { libev: 1, libuv: 1, libevent: 1 },
  },
  {
    name: "timers.lateness",
    about: "p99 past the due tick, with 1M live actor timers on the real clock",
    unit: "us",
    settings: { ...TIMERS, ms: 1500 },
    subjects: { tickyard: hosted("lateness"), floor: program("timerfd", "lateness") },
    target: { atMost: 3, against: ["floor"] },
  },
  {
    name: "actors.pingpong",
    about: "A message between one pair of actors",
    unit: "ns",
    settings: { ...PAIRS, rings: 1, laps: 50_000 },
    subjects: messagingSubjects("rings"),
    target: { faster: 18, against: ACTOR_PEERS },
  },
  {
    name: "actors.pairs",
    about: "A message, with 1,000 pairs at once",
    unit: "ns",
    settings: PAIRS,
    subjects: messagingSubjects("rings"),
    target: { faster: 18, against: ACTOR_PEERS },
  },
  {
    name: "actors.pairs.2cores",
    about: "The same with each pair on one of two cores",
    unit: "ns",
    settings: { ...PAIRS, cores: 2 },
    subjects: { tickyard: hosted("rings"), floor: program("actors_floor", "rings") },
    target: { faster: 1.7, against: ["tickyard"], workload: "actors.pairs" },
  },
  {
    name: "actors.split",
    about: "The same with each pair split over two cores; the peers have two threads",
    unit: "ns",
    settings: { ...PAIRS, cores: 2, placement: "split" },
    subjects: messagingSubjects("rings", ["+sbt", "db"]),
    target: { faster: 10, against: ACTOR_PEERS },
  },
  {
    name: "actors.ring",
    about: "A hop of one token round 100k actors",
    unit: "ns",
    settings: { ...PAIRS, rings: 1, members: 100_000, laps: 2 },
    subjects: messagingSubjects("rings", ["+hms", "1"]),
    target: { faster: 10, against: ACTOR_PEERS },
  },
  {
    name: "actors.fanin",
    about: "A message, when 1,000 actors each send 500 to one sink",
    unit: "ns",
    settings: { cores: 1, senders: 1000, each: 500, ms: 300 },
    subjects: messagingSubjects("fanin"),
    target: { faster: 7, against: ACTOR_PEERS },
  },
  {
    name: "actors.call",
    about: "An awaited request and its reply",
    unit: "ns",
    settings: { cores: 1, laps: 50_000, ms: 300 },
    subjects: { tickyard: hosted("call") },
    target: { atMost: 6, against: ["tickyard"], workload: "actors.pingpong" },
  },
  {
    name: "actors.spawn",
    about: "Spawn 1M actors, until all have started and are idle",
    unit: "ns",
    settings: { cores: 1, actors: MILLION, measure: "time" },
    subjects: actorSubjects("spawn"),
    target: { faster: 10, against: ACTOR_PEERS },
    isRehearsed: true,
  },
  {
    name: "actors.reload",
    about: "A reload that migrates 1M actors from 32 bytes of state to 64",
    unit: "ns",
    settings: { cores: 1, actors: MILLION, measure: "time" },
    subjects: { tickyard: program("reload", "reload") },
  },
  {
    name: "actors.reload.step",
    about: "The longest step of a core while that reload goes on",
    unit: "us",
    settings: { cores: 1, actors: MILLION, measure: "step" },
    subjects: { tickyard: program("reload", "reload") },
  },
  {
    name: "actors.bytes",
    about: "Memory for each of 1M idle actors",
    unit: "B",
    settings: { cores: 1, actors: MILLION, measure: "bytes" },
    subjects: actorSubjects("spawn"),
    target: { atMost: 256 },
    runs: { erlang: 1, caf: 1 },
  },
  {
    name: "net.echo",
    about: "Server CPU for a 64-byte echo, with one in flight on each of 100 connections",
    unit: "ns",
    settings: { connections: 100, depth: 1, ms: 500 },
    subjects: serverSubjects("echo", "echo", ECHO_PEERS),
    target: { atMost: 1.15, against: ["floor"] },
  },
  {
    name: "net.pipelined",
    about: "The same with 16 in flight on each",
    unit: "ns",
    settings: { connections: 100, depth: 16, ms: 500 },
    subjects: serverSubjects("echo", "echo", ECHO_PEERS),
    target: { atMost: 1.3, against: ["floor"] },
  },
  {
    name: "net.typed",
    about: "The same with each body decoded and encoded, as a message of five fields",
    unit: "ns",
    settings: { connections: 100, depth: 16, ms: 500 },
    subjects: serverSubjects("echo", "bench_typed.so", {}),
    target: { atMost: 1.5, against: ["tickyard"], workload: "net.pipelined" },
  },
  {
    name: "net.broadcast",
    about: "Server CPU for a message delivered, in bursts of 20 to 1,000 clients",
    unit: "ns",
    settings: { connections: 1000, ms: 700 },
    subjects: serverSubjects("broadcast", "bench_crier.so", { floor: "broadcast_floor" }),
    target: { faster: 5, against: ["floor"] },
  },
  {
    name: "net.bytes",
    about: "Process memory for each of 10,000 idle clients, with its actor",
    unit: "B",
    settings: { connections: 10_000 },
    subjects: serverSubjects("idle", "echo", { libuv: "net_libuv" }),
    target: { atMost: 1024 },
    runs: { tickyard: 1, "tickyard-epoll": 1, libuv: 1 },
  },
  {
    name: "net.tls",
    about: "Server CPU for net.echo under TLS; the floor is bare OpenSSL",
    unit: "ns",
    settings: { connections: 100, depth: 1, ms: 500 },
    subjects: tlsSubjects("echo", { floor: "tls_floor" }),
    target: { atMost: 1.15, against: ["floor"] },
  },
  {
    name: "net.tls.bytes",
    about: "Process memory for each of 10,000 idle TLS clients, with its actor",
    unit: "B",
    settings: { connections: 10_000 },
    subjects: tlsSubjects("idle", { floor: "tls_floor" }),
    target: { atMost: 24 * 1024 },
    runs: { tickyard: 1, "tickyard-epoll": 1, floor: 1 },
  },
  {
    name: "net.tls.wave",
    about: "The core's longest step, while 10,000 TLS handshakes come at once",
    unit: "ms",
    settings: { connections: 10_000 },
    subjects: tlsSubjects("wave", {}),
    target: { atMost: 10 },
  },
  {
    name: "world.buff_tick",
    about: "CPU for a tick, of 100k units with 10 buffs each; the floor is as many actor timers",
    unit: "ns",
    settings: { ...BUFFS, measure: "time" },
    subjects: { tickyard: hosted("buffs"), floor: hosted("buffs", { subject: "floor" }) },
    target: { atMost: 3, against: ["floor"] },
  },
  {
    name: "world.buff_bytes",
    about: "Memory for each of those buffs, with its share of a timer",
    unit: "B",
    settings: { ...BUFFS, measure: "bytes" },
    subjects: { tickyard: hosted("buffs") },
    target: { atMost: 160 },
    runs: { tickyard: 1 },
  },
  ...DRIVES.map((drive) =>
    camps(`ai.${drive}`, `Share of a core for 100k monsters, 10k of them awake, under ${drive}`, {
      drive,
    }),
  ),
  {
    ...camps("sleepers", "The managed world with ten times the sleepers", { asleep: 900_000 }),
    target: { atMost: 1.1, against: ["tickyard"], workload: "world.ai.managed" },
  },
  {
    ...camps("awake", "The managed world with ten times the awake", { awake: 100_000 }),
    target: { atMost: 12, against: ["tickyard"], workload: "world.ai.managed" },
  },
  {
    ...camps("lookout", "The managed world with one more player, who sees 2,000", {
      lookout: 2000,
    }),
    target: { atMost: 1.1, against: ["tickyard"], workload: "world.ai.managed" },
  },
  {
    name: "world.crowd",
    about: "Share of a core for 1,000 players who walk within 10 by 10, and see 20",
    unit: "%",
    settings: THRONG,
    subjects: { tickyard: hosted("throng") },
    target: { atMost: 20 },
  },
  {
    name: "world.crowd.10x",
    about: "The same with 10,000",
    unit: "%",
    settings: { ...THRONG, players: 10_000 },
    subjects: { tickyard: hosted("throng") },
    target: { atMost: 13, against: ["tickyard"], workload: "world.crowd" },
  },
  {
    name: "world.path",
    about: "An order to walk across a baked level; the floor is bare Detour",
    unit: "ns",
    settings: { ms: 500 },
    subjects: { tickyard: program("path", "path"), floor: program("path_floor", "path") },
    target: { atMost: 1.3, against: ["floor"] },
  },
  {
    ...camps("idle", "Wake-ups of a core with 1M sleeping monsters", {
      awake: 0,
      asleep: MILLION,
      warm_ms: 500,
      clock: "real",
    }),
    unit: "1/s",
    target: { atMost: 1 },
    runs: { tickyard: 1 },
  },
  ...DRIVES.map((drive) => ({
    ...camps(
      `capacity.${drive}`,
      `That world under ${drive}, with 10 ticking buffs on every monster`,
      { drive, buffs: 10, clock: "real" },
    ),
    runs: { tickyard: 1 },
  })),
  {
    name: "store.write",
    about: "An acknowledged write, from 1,000 actors; the floor is one SQLite transaction each",
    unit: "ns",
    settings: { writers: 1000, ms: 1500 },
    subjects: { tickyard: stored(hosted("store")), floor: stored(program("store_floor", "write")) },
    target: { faster: 20, against: ["floor"] },
  },
  {
    name: "store.transfer",
    about: "A durable transfer among 100k accounts, with 40 in flight on each of 64 connections",
    unit: "ns",
    settings: { ...BANK, clients: 128 },
    subjects: { tickyard: bank, postgresql },
    target: { faster: 10, against: ["postgresql"] },
  },
  {
    name: "store.transfer.hot",
    about: "The same with one side always among 10 accounts",
    unit: "ns",
    settings: { ...BANK, hot: 10 },
    subjects: { tickyard: bank },
    target: { atMost: 2, against: ["tickyard"], workload: "store.transfer" },
  },
  {
    name: "store.read",
    about: "An awaited call that changes nothing, to a persistent actor with 5 fields",
    unit: "ns",
    settings: { laps: 50_000, ms: 300 },
    subjects: { tickyard: stored(hosted("read")) },
    target: { atMost: 2, against: ["tickyard"], workload: "actors.call" },
  },
  {
    name: "store.stop",
    about: "A shutdown, for each of 200k changed actors of 1 KiB; batched inserts those rows",
    unit: "ns",
    settings: { actors: 200_000 },
    subjects: {
      tickyard: stored(program("store_stop", "stop")),
      batched: stored(program("store_batched", "stop")),
    },
    target: { atMost: 3, against: ["batched"] },
  },
  ...rankedSizes("update", "A durable new score for a random one of 1M entries, 1,000 at a time"),
  ...rankedSizes("rank", "An awaited call for the rank of a random one of 1M entries"),
  ranked("load", "The first answer of a board of 1M entries after a restart", "ms", {
    runs: { tickyard: 1 },
  }),
  ranked("pause", "The worst step of the core meanwhile", "ms", {
    target: { atMost: 10 },
    runs: { tickyard: 1 },
  }),
  ranked("bytes", "Memory for each of those entries", "B", { runs: { tickyard: 1 } }),
  {
    name: "lua.call",
    about: "An awaited call and its reply between Lua actors, each a message with one field",
    unit: "ns",
    settings: { laps: 50_000, rounds: 10 },
    subjects: { tickyard: program("lua", "call") },
    target: { atMost: 8, against: ["tickyard"], workload: "actors.call" },
  },
  {
    name: "lua.bytes",
    about: "Memory for each of 1M idle Lua actors with one field",
    unit: "B",
    settings: { actors: MILLION },
    subjects: { tickyard: program("lua", "bytes") },
    target: { atMost: 512 },
  },
  {
    name: "lua.pause",
    about: "The worst step of a busy core through 3 collections, with 256 MB or more alive in Lua",
    unit: "ms",
    settings: { actors: 800_000, laps: 20_000 },
    subjects: { tickyard: program("lua", "pause") },
    target: { atMost: 10 },
  },
  {
    name: "lua.reload",
    about: "The worst step while 1M Lua actors switch to new code",
    unit: "ms",
    settings: { actors: MILLION, laps: 20_000 },
    subjects: { tickyard: program("lua", "reload") },
    target: { atMost: 10 },
  },
  {
    name: "lua.beside",
    about: "actors.pingpong in C, on a core that has loaded Lua",
    unit: "ns",
    settings: { ...PAIRS, rings: 1, laps: 50_000 },
    subjects: { tickyard: hosted("rings", { after: IDLE_LUA }) },
    target: { atMost: 1.05, against: ["tickyard"], workload: "actors.pingpong" },
  },
  {
    name: "cluster.pairs",
    about: "CPU of all processes for a message, with 1,000 pairs split over two nodes",
    unit: "ns",
    settings: { ...PAIRS, placement: "split", measure: "cpu", ms: 1500 },
    subjects: { tickyard: onNodes("rings"), erlang: erlangNodes },
    target: { faster: 3, against: ["erlang"] },
  },
  {
    name: "cluster.call",
    about: "An awaited call to another node, one at a time; the floor is bare libnats",
    unit: "ns",
    settings: { laps: 1000, ms: 1000 },
    subjects: { tickyard: onNodes("call"), floor: natsFloor("own"), libnats: natsFloor("library") },
    target: { atMost: 1.3, against: ["floor"] },
  },
  {
    name: "cluster.transfer",
    about: "store.transfer on two nodes and PostgreSQL",
    unit: "ns",
    settings: { ...BANK, clients: 128, lease_ms: 6000 },
    subjects: { tickyard: bankOnNodes, postgresql },
    target: { faster: 2, against: ["postgresql"] },
  },
  {
    name: "game.players",
    about: "A second of a core, over the arena's players that it serves with a p99 within 100 ms",
    unit: "us",
    settings: { step: 250, players: 10_000, spell_ms: 3500, ai_hertz: 10 },
    subjects: { tickyard: arena },
    runs: { tickyard: 3 },
  },
  ...tenfold("actors", "A message, among", ["rings", 5000], PAIRS, hosted("rings")),
  ...tenfold(
    "spawn",
    "A spawn, of",
    ["actors", 100_000],
    { cores: 1, measure: "time" },
    hosted("spawn"),
  ).map((workload) => ({ ...workload, isRehearsed: true })),
  ...tenfold(
    "timers",
    "A timer started and fired, of",
    ["timers", MILLION / 10],
    { ...TIMERS, ms: 300 },
    timerSubjects("fire").tickyard,
  ),
  ...tenfold(
    "clients",
    "An echo, among",
    ["connections", 1000],
    { depth: 1, ms: 700 },
    serverSubjects("echo", "echo", {}).tickyard,
  ),
  ...tenfold(
    "rows",
    "A table's row read and found, of",
    ["rows", 20_000],
    { after: "game" },
    hosted("tables"),
  ),
  ...Object.entries({ actors: "actors", timers: "timers/upcoming" }).map(([name, view]) => ({
    name: `console.${name}`,
    about: `A message's cost with the page open on 1M ${name}, over that with it closed`,
    unit: "%",
    settings: { actors: MILLION, view, ms: 1000, spells: 21 },
    subjects: { tickyard: watched },
    target: { atMost: 103 },
    runs: { tickyard: 1 },
  })),
];
