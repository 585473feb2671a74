// The arena on three nodes, played with the TypeScript client while each node restarts in turn.
import assert from "node:assert/strict";
import { test } from "node:test";
import { LIBRARY_URL } from "../client/library.mjs";
import { arena, arenaWith, enter, services, speechIn } from "./support/arena.mjs";
import { ANY_PORTS, atEndOf } from "./support/command.mjs";
import { startNats } from "./support/nats.mjs";
import { requirePackage } from "./support/packages.mjs";
import { Postgresql } from "./support/postgresql.mjs";
import { Server } from "./support/server.mjs";
import { range, until } from "./support/wait.mjs";

const { Client } = await import(LIBRARY_URL);
const WebSocket = requirePackage("ws");

const [NODES, PLAYERS, MONSTERS, REALM, PACE_MS] = [3, 6, 4, 7, 60];

// Weak monsters stand at the entrance.
const CHANGES = {
  "tables/camps.csv": () => `name,zone,x,y,monster,count\nden,meadow,0,0,mouse,${MONSTERS}\n`,
  "tables/monsters.csv": () => "name,hp,damage,speed,wander_radius\nmouse,1,0,0,0\n",
  "tables/drops.csv": () => "monster,percent,items\n",
};

class Player {
  heard = new Set();
  faults = [];
  moves = 0;
  steps = 0;

  constructor(t, name, node) {
    this.name = name;
    this.client = new Client(`ws://127.0.0.1:${node.port}`, { WebSocket });
    this.combat = new arena.CombatClient(this.client);
    atEndOf(t, () => this.leave());
    this.client.onState((state) => {
      if (state.movedTo) this.moves++;
    });
    arena.onSheet(this.client, ({ kills }) => {
      this.kills = kills;
    });
    services.onLine(this.client, ({ text }) => this.heard.add(text));
  }

  get units() {
    return [...this.client.world.units.values()];
  }

  get monsters() {
    return this.units.filter(({ monster }) => monster);
  }

  sees(others) {
    const people = this.units.filter(({ monster }) => !monster);
    const isShown = ({ client, name }) =>
      people.some((unit) => unit.id === client.world.own?.id && arena.heroOf(unit).name === name);
    return people.length === others.length && others.every(isShown);
  }

  /** Walks to and fro. Only the refusal of one who is between bodies is no fault. */
  pace() {
    this.timer = setInterval(async () => {
      try {
        await this.combat.move({ x: this.steps % 2, y: 0 });
        this.steps++;
      } catch (error) {
        if (error.status !== arena.Refusal.TRAVELLING) this.faults.push(error.message);
      }
    }, PACE_MS);
  }

  leave() {
    clearInterval(this.timer);
    this.client.close();
  }
}

async function allPlayTogether(players) {
  const before = players.map(({ steps }) => steps);
  await until(
    () => `all to walk, and see each other: ${players.flatMap(({ faults }) => faults)}`,
    () =>
      players.every(
        (each, index) =>
          each.steps > before[index] + 3 && each.sees(players) && each.monsters.length === MONSTERS,
      ),
  );
}

test("the arena's players play on through a restart of every node", async (t) => {
  const [database, nats] = await Promise.all([Postgresql.start(), startNats(t)]);
  const urls = ["--store", await database.database(), "--nats", nats.url];
  const args = ["run", arenaWith(t, CHANGES), ...ANY_PORTS, "--cores", 1, ...urls];
  const start = (index) => Server.start(t, [...args, "--node", `node-${index}`]);
  const nodes = await Promise.all(range(NODES).map(start));

  const players = range(PLAYERS).map((index) => new Player(t, `p${index}`, nodes[index % NODES]));
  for (const { client, name } of players) await enter(client, name, REALM);
  const [hunter] = players;
  await until("a kill", async () => {
    const prey = hunter.monsters.find(({ hp }) => hp > 0);
    // A new body, as when the player's key moves to a node that has just joined, has no quarry.
    if (prey) await hunter.combat.attack({ monster: prey.id }).catch(() => {});
    return hunter.kills;
  });
  for (const each of players) each.pace();
  await allPlayTogether(players);
  const { kills } = hunter;

  for (const index of range(NODES)) {
    await nodes[index].stop();
    assert.doesNotMatch(nodes[index].stderr, / error /);
    nodes[index] = await start(index);
    await allPlayTogether(players);
  }

  await new services.ChatClient(hunter.client).say(speechIn(REALM, "still here"));
  await until("all to hear", () => players.every(({ heard }) => heard.has("still here")));
  assert.equal(hunter.kills, kills);
  const { score } = await new services.LeaderboardClient(hunter.client).rank({ board: "kills" });
  assert.equal(score, BigInt(kills));
  for (const { faults, moves, client } of players) {
    assert.deepEqual(faults, []);
    assert.ok(moves > 0);
    assert.equal(client.state.name, "connected");
  }
  for (const each of players) each.leave();
  await Promise.all(nodes.map((node) => node.stop()));
  await database.stop();
});
