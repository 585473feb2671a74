// The arena under a changing crowd, with reloads and an open console, and then under overload.
// TICKYARD_SECONDS says for how long in all.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Crowd, TURN_MS } from "./soak/crowd.mjs";
import { Flooder, Player, VOLLEY } from "./soak/guests.mjs";
import { CHEAP_ACCOUNTS } from "./support/arena.mjs";
import { ANY_PORTS, fixture, folderWith } from "./support/command.mjs";
import { Server } from "./support/server.mjs";
import { PATIENCE_MS, range, until } from "./support/wait.mjs";

const SECONDS = Number(process.env.TICKYARD_SECONDS);
const [LAPS, LAP_SECONDS, SURGE_SECONDS] = [10, 0.078 * SECONDS, 0.025 * SECONDS];
const [SEATS, SPARE_SEATS, RESIDENTS, VISITORS, FLOODERS] = [100, 32, 6, 34, 8];

// The tolerances. The first laps fill the pools and caches, and open the zones.
const WARM_LAPS = 4;
// From the middle laps' median to the last ones'. What is resident also holds malloc's free blocks,
// which come and go by the megabyte in each thread's arena.
const ALLOCATED_DRIFT_KIB = 256;
const RESIDENT_DRIFT = 0.1;
const SURGE_KIB = 32 * 1024; // over the steady level
const SECOND_SURGE_KIB = 512; // allocated, over what the first left behind
const LONGEST_WAIT_MS = 5000; // of a resident, at any time
const USUAL_WAIT_MS = 100; // the median after an overload, unless that is under thrice the old one

const PAGES = ["status", "cores", "actors", "timers", "timers/upcoming", "opcodes"];
PAGES.push("modules", "clients", "zones", "slow-steps");
const RELOADS = ["combat", "social", "character,combat,social", "caster", "ogre"]
  .map((names) => `modules/reload?name=${names}`)
  .concat("tables/reload");

const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];
const residentKib = (server) => Number(server.readProc("status").match(/VmRSS:\s+(\d+)/)[1]);
const openFiles = (server) => readdirSync(`/proc/${server.child.pid}/fd`).length;

/** The console hangs up on a client that is silent for 1 s, which a starved test can be. */
async function withRetries(ask) {
  for (let tries = 1; ; tries++) {
    try {
      return await ask();
    } catch (error) {
      if (tries === 3 || !["ECONNRESET", "EPIPE"].includes(error.code)) throw error;
      console.log(`the console hung up: ${error.message}`);
    }
  }
}

function scrape(server) {
  return withRetries(async () => {
    const [response] = await once(get(`${server.url}/metrics`, { agent: false }), "response");
    return text(response);
  });
}

async function startArena(t) {
  const tables = new URL("../../modules/examples/arena/tables", import.meta.url).pathname;
  const config = {
    modules: [
      CHEAP_ACCOUNTS,
      ...["presence", "chat", "party", "trade", "mail", "leaderboard"],
      { name: "game", settings: { tables } },
      "caster",
      "ogre",
      "character",
      "combat",
      "social",
      fixture("scales.so"),
    ],
    cores: 2,
    data: "data",
    limits: {
      clients: SEATS,
      idle_timeout_ms: 10_000,
      resume_timeout_ms: 2000,
    },
  };
  const folder = folderWith(t, { "arena.json": JSON.stringify(config) });
  // Free blocks in malloc's cache for each thread would count as allocated, and 50 fill slowly.
  const through = ["env", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"];
  const server = await Server.start(t, ["run", `${folder}/arena.json`, ...ANY_PORTS], { through });
  const api = server.api.bind(server);
  server.api = (route, options) => withRetries(() => api(route, options));
  return server;
}

/** Less the runtime's own pools and caches, which are bounded and fill slowly. */
async function allocatedKib({ server, crowd }) {
  const looks = [];
  for (const _ of range(5)) {
    await crowd.play(TURN_MS / 1000, 0);
    const [, bytes] = (await scrape(server)).match(/^tickyard_module_allocated_bytes (\d+)/m);
    looks.push(Number(bytes) - (await server.metric("memory_bytes")));
  }
  return median(looks) >> 10;
}

/** Reads a page twice a second, and reloads something every 5 s, until the result is called. */
async function openConsole(server) {
  const token = await server.token();
  let [isOpen, reloads, since] = [true, 0, 0];
  const browsing = (async () => {
    for (let turn = 1; isOpen; turn++) {
      await sleep(500);
      await server.api(PAGES[turn % PAGES.length]);
      // As the page does, it asks only for the samples that it lacks.
      const { samples } = await server.api(`history?since_ms=${since}`);
      since = samples.at(-1)?.uptime_ms ?? since;
      if (turn % 10 > 0) continue;
      await scrape(server);
      await server.api(RELOADS[reloads++ % RELOADS.length], {
        method: "POST",
        token,
      });
    }
  })();
  browsing.catch(() => {});
  return async () => {
    isOpen = false;
    await browsing;
    return reloads;
  };
}

/** What should be exactly the same whenever only the residents are there. */
async function holdings(server) {
  const { cores } = await server.api("cores");
  const total = (name) => cores.reduce((sum, core) => sum + core[name], 0);
  const { zones } = await server.api("zones");
  const scenery = zones.reduce((sum, zone) => sum + 1 + zone.monsters, 0);
  // A retired build stays mapped, so each reload adds one. The last stays open, for a rollback.
  const { modules } = await server.api("modules");
  const reloaded = modules.filter(({ path, reloads }) => reloads > 0 && !path.endsWith(".lua"));
  const retired = reloaded.reduce((sum, module) => sum + module.reloads, 0);
  const gauges = ["clients", "clients_away", "memberships", "mailbox_parked"];
  return {
    ...Object.fromEntries(gauges.map((name) => [name, total(name)])),
    bodies: zones.reduce((sum, zone) => sum + zone.players, 0),
    // The services keep an account's actors for a while after it has left.
    players: Number((await scrape(server)).match(/^tickyard_module_arena_players (\d+)/m)[1]),
    otherActors: total("actors") - total("persistent_actors") - scenery,
    builds: new Set(server.readProc("maps").match(/\S+tickyard-module-\S+/g)).size - retired,
    files: openFiles(server) - reloaded.length,
  };
}

async function comesToRest({ server, crowd, atRest }) {
  const start = performance.now();
  for (;;) {
    await crowd.play(TURN_MS / 1000, 0);
    try {
      return assert.deepEqual(await holdings(server), atRest);
    } catch (error) {
      if (performance.now() - start > PATIENCE_MS) throw error;
    }
  }
}

function checkWaits(what, waits) {
  const [usual, longest] = [median(waits), waits.at(-1)];
  console.log(`${what}: waits of ${usual.toFixed(1)} ms, and ${longest.toFixed(0)} at most`);
  assert.ok(longest < LONGEST_WAIT_MS, `${what}: a resident waited ${longest} ms`);
  return usual;
}

async function riseOf(server, name, action) {
  const before = await server.metric(name);
  await action();
  return (await server.metric(name)) - before;
}

async function overfill({ server, crowd }, watch) {
  const refused = await riseOf(server, "limit_clients", async () => {
    const waits = await crowd.play(SURGE_SECONDS, 2 * SEATS - RESIDENTS, async () => {
      watch();
      assert.ok((await server.metric("clients")) <= SEATS + SPARE_SEATS);
    });
    checkWaits("twice the seats", waits);
  });
  assert.ok(refused >= SEATS, `only ${refused} connections were refused`);
}

/** Finds how many frames a second the server can take, and then sends twice that. */
async function overflow({ server, crowd }, watch) {
  const join = (i) => Flooder.join(server.port, `flooder ${i}`);
  const flooders = await Promise.all(range(FLOODERS).map(join));
  await until("the flooders to log in", () => flooders.every((each) => each.isPlaying));
  const rateOf = async (seconds, flood) => {
    const start = performance.now();
    const frames = await riseOf(server, "frames_received", async () => {
      checkWaits("a flood", await crowd.play(seconds, 0, flood));
    });
    return (1000 * frames) / (performance.now() - start);
  };
  const capacity = await rateOf(SURGE_SECONDS / 4, () => {
    for (const each of flooders) if (each.client.socket.writableLength === 0) each.flood(400);
  });
  let [last, taken] = [performance.now(), 0];
  const pauses = await riseOf(server, "limit_input_bytes", async () => {
    taken = await rateOf(SURGE_SECONDS, () => {
      const seconds = (performance.now() - last) / 1000;
      last = performance.now();
      for (const each of flooders) each.flood((2 * capacity * seconds) / VOLLEY / FLOODERS);
      watch();
    });
  });
  console.log(`frames a second: ${capacity | 0} at most, and ${taken | 0} of twice that`);
  assert.ok(pauses > 0, "the flooders were never held back");
  assert.ok(taken > capacity / 3, "the server does far less under overload");
  for (const each of flooders) each.leave();
}

async function surge(arena, steady) {
  const { server, crowd } = arena;
  let peak = 0;
  const watch = () => {
    peak = Math.max(peak, residentKib(server));
  };
  for (const overload of [overfill, overflow]) {
    await overload(arena, watch);
    await comesToRest(arena);
  }
  const newcomer = await Player.join(server.port, "newcomer");
  await until("a newcomer to be let in", () => newcomer.isPlaying);
  newcomer.leave();
  const wait = checkWaits("afterwards", await crowd.play(SURGE_SECONDS, VISITORS));
  assert.ok(wait < Math.max(USUAL_WAIT_MS, 3 * steady.wait), "the server has stayed slow");
  await comesToRest(arena);
  console.log(`memory: ${peak} KiB at most, and ${residentKib(server)} afterwards`);
  assert.ok(peak < steady.kib + SURGE_KIB, "the overload took too much memory");
  const allocated = await allocatedKib(arena);
  console.log(`allocated: ${allocated} KiB`);
  return allocated;
}

async function runLaps(arena) {
  const [resident, allocated, waits] = [[], [], []];
  for (const lap of range(LAPS)) {
    waits.push(checkWaits(`lap ${lap + 1}`, await arena.crowd.play(LAP_SECONDS, VISITORS)));
    await comesToRest(arena);
    resident.push(residentKib(arena.server));
    allocated.push(await allocatedKib(arena));
    const [, sqlite] = (await scrape(arena.server)).match(/^tickyard_module_sqlite_bytes (\d+)/m);
    console.log(
      `${resident.at(-1)} KiB resident, ${allocated.at(-1)} allocated, ${sqlite >> 10} of it by SQLite, ${arena.crowd.visits} visits`,
    );
  }
  const driftOf = (levels) => median(levels.slice(-3)) - median(levels.slice(WARM_LAPS, -3));
  return {
    kib: median(resident.slice(-3)),
    drift: { resident: driftOf(resident), allocated: driftOf(allocated) },
    wait: median(waits),
  };
}

async function checkAllWasDone(server) {
  const metrics = await scrape(server);
  for (const deed of ["casts", "kills", "items_worn", "passages", "deaths"]) {
    assert.match(metrics, new RegExp(`^tickyard_module_arena_${deed}_total [1-9]`, "m"));
  }
  assert.match(metrics, /^tickyard_module_chat_lines_total [1-9]/m);
  for (const name of ["output_bytes", "idle_timeout", "resume_timeout"]) {
    assert.ok((await server.metric(`limit_${name}`)) > 0, `${name} was never reached`);
  }
  const errors = metrics.match(/^tickyard_opcode_errors_total.* [1-9].*/gm) ?? [];
  const clues = [...errors, ...(server.stderr.match(/.*(failed|deadline).*/g) ?? [])].slice(0, 40);
  for (const name of ["actors_failed", "store_failures", "request_timeouts", "handler_errors"]) {
    assert.equal(await server.metric(name), 0, `${name}:\n${clues.join("\n")}`);
  }
}

test(`${SECONDS} s of the arena leak nothing, and it sheds twice its capacity`, async (t) => {
  const server = await startArena(t);
  const crowd = new Crowd(server.port);
  t.after(() => crowd.leave());
  const files = openFiles(server) + RESIDENTS;
  await crowd.settle(RESIDENTS);
  await crowd.play(1, 0);
  const arena = {
    server,
    crowd,
    atRest: { ...(await holdings(server)), files },
  };
  console.log(`at rest: ${JSON.stringify(arena.atRest)}`);
  const closeConsole = await openConsole(server);
  try {
    const steady = await runLaps(arena);
    const [first, second] = [await surge(arena, steady), await surge(arena, steady)];
    await checkAllWasDone(server);
    const growth = `memory has grown by ${JSON.stringify(steady.drift)} KiB`;
    assert.ok(steady.drift.allocated < ALLOCATED_DRIFT_KIB, growth);
    assert.ok(steady.drift.resident < RESIDENT_DRIFT * steady.kib, growth);
    assert.ok(second - first < SECOND_SURGE_KIB, "each overload leaves memory behind");
  } finally {
    console.log(`${await closeConsole()} reloads`);
  }
});
