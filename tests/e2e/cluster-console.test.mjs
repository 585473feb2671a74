// The console and ctl of a real cluster. Its tests share three nodes, and so go in order.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ANY_PORTS, Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { crier, SAY } from "./support/crier.mjs";
import { startNats } from "./support/nats.mjs";
import { Postgresql } from "./support/postgresql.mjs";
import { frame, Op, u32 } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { range, until } from "./support/wait.mjs";
import { HttpClient, upgrade } from "./support/websocket.mjs";

const NATS_PASSWORD = "hunter-of-nats";
const QUIET_MS = 500;

/** The last has another build of one module. */
async function startNodes(t, store, nats) {
  const start = (name, build, ...flags) => {
    const own = ["purse", "inn", "gated_porch", build].map((each) => fixture(`${each}.so`));
    const file = { modules: ["echo", "bank", ...own], limits: { lease_ms: 3000 } };
    const cwd = folderWith(t, { "game.json": JSON.stringify(file) });
    const cluster = ["--store", store, "--nats", nats, "--node", name, ...flags];
    return Server.start(t, ["run", "game.json", ...ANY_PORTS, "--cores", 2, ...cluster], { cwd });
  };
  const nodes = [await start("a", "tally_1"), await start("b", "tally_1")];
  nodes.push(await start("c", "tally_2", "--advertise", "c.game.example:7100"));
  for (const node of nodes) {
    const isSettled = (each) => each.state === "active" && each.buckets > 1000 && each.address;
    await node.shows("nodes", (cluster) => cluster.nodes.filter(isSettled).length === 3);
  }
  // Buckets go over a few at a time.
  let last = { shares: "" };
  await nodes[0].shows("nodes", (cluster) => {
    const shares = String(cluster.nodes.map(({ buckets }) => buckets));
    if (shares !== last.shares) last = { shares, since: cluster.uptime_ms };
    return cluster.uptime_ms - last.since > QUIET_MS;
  });
  return nodes;
}

async function logIn(server) {
  const client = await server.connect();
  await client.call(Op.logIn);
  return client;
}

const warningOf = (server, kind) =>
  server.shows("status", ({ warnings }) => warnings.find((each) => each.kind === kind)?.message);

const textOf = async (server, path) => (await fetch(`${server.url}${path}`)).text();

test("a cluster's console", async (t) => {
  const database = await Postgresql.start();
  const nats = await startNats(t, { user: "game", password: NATS_PASSWORD });
  const nodes = await startNodes(t, await database.database(), nats.url).catch(async (error) => {
    await database.stop();
    throw error;
  });
  t.after(() => database.stop());
  const [a, b, c] = nodes;
  const ctl = async (server, ...args) =>
    (await new Command(t, ["ctl", ...args, "--admin", server.url]).exits(0)).stdout;
  const complaint = (server, status, ...args) =>
    complaintOf(t, status, ["ctl", ...args, "--admin", server.url]);

  const ann = await logIn(b);
  for (const index of range(30)) await ann.call(Op.earn, `key ${index}`);
  const { actors: purses } = await a.api("saved");
  const keyOn = (name) => purses.find((each) => each.node_name === name).key;

  await t.test("shows every node, and the builds that differ", async () => {
    const cluster = await a.shows("nodes", (all) => all.nodes[1].clients === 1 && all);
    assert.deepEqual(
      cluster.nodes.map(({ number, name, address, link }) => [number, name, address, link]),
      [
        [1, "a", `127.0.0.1:${a.port}`, "own"],
        [2, "b", `127.0.0.1:${b.port}`, "up"],
        [3, "c", "c.game.example:7100", "up"],
      ],
    );
    const differing = cluster.builds.filter((build) => !build.is_everywhere);
    assert.deepEqual(differing.map((build) => `${build.module} ${build.nodes}`).sort(), [
      "tally 1,2",
      "tally 3",
    ]);
    const table = await ctl(c, "nodes");
    assert.match(table, /^2 +b +active +127\.0\.0\.1:\d+ .* up /m);
    assert.match(table, /^tally +\w+ +no +1, 2$/m);
  });

  await t.test("labels every sample with the node", async () => {
    const samples = (await textOf(b, "/metrics")).match(/^[^#\n].*/gm);
    assert.ok(samples.includes('tickyard_clients_moved_total{node="b",core="1"} 0'));
    for (const sample of samples) assert.match(sample, /^\w+\{node="b"(,.+)?} [-.\d]+$/);
  });

  await t.test("finds a client, a service and a key from every node", async () => {
    const home = (await a.api("nodes")).nodes.find(({ services }) => services?.includes("lobby"));
    const [client] = (await b.api("clients")).clients;
    for (const node of nodes) {
      for (const query of ["q=ann", `q=${client.id}`, "node=b", "node=2"]) {
        const found = await node.shows(`clients?${query}`, ({ clients }) => clients[0]);
        assert.deepEqual([found.id, found.node_name], [client.id, "b"]);
      }
      for (const query of ["q=nobody", "q=9000000000000000000"])
        assert.equal((await node.api(`clients?${query}`)).total, 0);
      const { actor: lobby } = await node.api("actors/find?q=lobby");
      assert.deepEqual([lobby.type, lobby.node], ["lobby", home.number]);
      const { actor, key } = await node.api(`actors/find?type=purse&q=${encodeURI(keyOn("c"))}`);
      assert.deepEqual([key, actor.node_name], [keyOn("c"), "c"]);
      assert.equal((await node.api(`actors/${actor.id}`)).key, key);
      assert.equal((await node.api(`actors/find?q=${encodeURI(key)}`)).actor.id, actor.id);
    }
    assert.match(await ctl(a, "actor", keyOn("b"), "--type", "purse"), /^node name +b$/m);
    assert.match(await complaint(a, 1, "actor", "nobody"), /No actor has that id or name/);
    assert.match(await complaint(a, 1, "actors", "--node", "z"), /No node has that name/);
  });

  await t.test("searches and names what another node has", async () => {
    const [client] = (await a.api("clients?q=an&node=b")).clients;
    assert.equal((await c.api(`clients/${client.id}`)).client.display_name, "ann");
    const own = client.actors.at(-1);
    const { actors } = await a.api(`actors?q=ANN&node=b&sort=match`);
    assert.ok(actors.some(({ id }) => id === own));
    const [named] = (await a.api(`names?actors=${own}&node=b`)).actors;
    assert.deepEqual([named.display_name, named.client], ["ann", client.id]);
    assert.deepEqual((await a.api(`names?actors=${own}`)).elsewhere, [own]);
  });

  await t.test("shows and edits a key of another node as that has it", async () => {
    const key = keyOn("c");
    assert.equal(purses.find((each) => each.key === key).is_loaded, null);
    await ann.call(Op.stroll, key);
    const shown = JSON.parse(await ctl(a, "show", "purse", key));
    assert.deepEqual(shown.state, { gold: "1", steps: 1 });
    const edit = { method: "POST", body: JSON.stringify({ ...shown, state: { gold: 50 } }) };
    const pinned = { ...edit, body: JSON.stringify({ ...shown, state: { pin: 1 } }) };
    assert.match((await a.request("saved/edit", pinned)).body.message, /pin: it is secret/);
    await a.api("saved/edit", edit);
    assert.equal((await ann.call(Op.earn, key))[0], 51);
    await c.logs(/console, from 127\.0\.0\.1 by node 1: Edited purse/);
    assert.equal((await a.request("saved/edit", edit)).body.error, "changed");
  });

  await t.test("acts on what another node has", async () => {
    ann.send(frame(Op.remind, 1000, u32(60_000)));
    const echo = await a.shows("actors?node=b&type=echo", ({ actors }) => actors[0]);
    const timer = await a.shows(`actors/${echo.id}`, ({ timers }) => timers[0]);
    assert.match(await complaint(a, 2, "cancel", timer.id), /node must be given in a cluster/);
    const listed = await a.api(`timers/upcoming?q=${timer.id}&node=b`);
    assert.ok(listed.timers.some(({ id }) => id === timer.id));
    const [run, nodeRun] = [(await a.api("status")).started_unix_ms, listed.started_unix_ms];
    const cancel = `timers/${timer.id}/cancel?node=b&run=${run}&node_run=${nodeRun - 1}`;
    assert.equal((await a.request(cancel, { method: "POST" })).body.error, "other_run");
    await a.api(`timers?node=b&run=${run}&node_run=${nodeRun}`);
    assert.match(await ctl(a, "cancel", timer.id, "--node", timer.node), /^Cancelled timer/);
    assert.match(await ctl(c, "stop", echo.id), /^Stopped echo/);
    const [client] = (await a.api("clients?q=ann")).clients;
    await ctl(a, "disconnect", client.id);
    await ann.closed();
  });

  await t.test("lets in the pages of other nodes, and of no other site", async () => {
    for (const [Origin, status] of [
      ["http://c.game.example:7100", 101],
      ["http://c.game.example:7101", 403],
      ["http://d.game.example:7100", 403],
    ]) {
      const browser = await a.dial({ as: HttpClient });
      browser.write(upgrade({ Origin }));
      assert.equal(await browser.status(), status, Origin);
      browser.socket.destroy();
    }
  });

  const changesOf = (name) =>
    Promise.all(
      nodes.map(async (node) => {
        const { modules } = await node.api("modules");
        return modules.find((each) => each.name === name)?.reloads ?? null;
      }),
    );

  await t.test("reloads and rolls back on every node, or on none", async () => {
    assert.match(await ctl(a, "reload", "tally", "--node", "b"), /^Reloaded tally, as build/);
    assert.deepEqual(await changesOf("tally"), [0, 1, 0]);
    const refusal = await complaint(b, 1, "rollback", "tally");
    assert.match(refusal, /No node is changed, as 2 of 3.*\n.*\(a\): .*\n.*\(b\): It would be acc/);
    assert.match(await ctl(c, "reload", "tally", "--check"), /^Every node would accept it/);
    assert.deepEqual(await changesOf("tally"), [0, 1, 0]);

    const done = await ctl(c, "reload", "tally");
    assert.match(done, /^Done on every node, but their builds differ\.\n(node \d .*: Rel.*\n){3}$/);
    await a.logs(/console, from 127\.0\.0\.1 by node 3: Reloaded tally/);
    const back = await a.api("modules/rollback?name=tally", { method: "POST" });
    assert.deepEqual(
      back.nodes.map(({ node_name, error }) => `${node_name} ${error}`),
      ["a null", "b null", "c null"],
    );
    assert.deepEqual(await changesOf("tally"), [2, 3, 2]);
  });

  await t.test("checks and loads a module on every node, or on none", async () => {
    const path = join(
      folderWith(t, { "crier.lua": crier('tickyard.setting("motto")', "motto = {}") }),
      "crier.lua",
    );
    const check = ["check", "--module", path, "--against", b.url];
    assert.match(await complaintOf(t, 2, check), /3 of 3.*\n(.*"motto".*\n){3}$/);
    await new Command(t, [...check, "--set", "motto=hear ye"]).exits(0);
    assert.deepEqual(await changesOf("crier"), [null, null, null]);
    const done = await ctl(b, "load", path, "--set", "motto=hear ye");
    assert.match(done, /^Done on every node\.\n(node \d .*: Loaded crier.*\n){3}It stays until/);
    for (const node of nodes) {
      const client = await logIn(node);
      await until("the service", async () => String((await client.ask(SAY)).body) === "hear ye");
      client.socket.destroy();
    }

    await ctl(a, "load", fixture("settings.so"), "--node", "c");
    assert.match(await complaint(a, 1, "load", fixture("settings.so")), /1 of 3/);
    assert.deepEqual(await changesOf("settings"), [null, null, 0]);
  });

  await t.test("reloads the tables on every node, or on none", async () => {
    const folders = nodes.map(() => folderWith(t, { "buffs.csv": "name\nhaste\n" }));
    for (const [place, folder] of folders.entries())
      await ctl(a, "load", "game", "--set", `tables=${folder}`, "--node", place + 1);
    writeFileSync(join(folders[1], "buffs.csv"), "name,duration_ms\nhaste,soon\n");
    assert.match(await complaint(a, 1, "reload-tables"), /1 of 3.*buffs\.csv:2: .*"soon"/s);
    assert.doesNotMatch(a.stderr + c.stderr, /the tables are reloaded/);
    const lastOn = async (node) => (await node.api("modules")).last_reloads[0];
    for (const node of nodes) assert.match((await lastOn(node)).fault, /1 of 3.*"soon"/s);
    writeFileSync(join(folders[1], "buffs.csv"), "name\nslow\n");
    await ctl(a, "reload-tables");
    for (const node of nodes) await node.logs(/the tables are reloaded/);
    for (const node of nodes) assert.equal((await lastOn(node)).outcome, "done");
  });

  await t.test("drains a node, which is then not ready", async () => {
    assert.equal(await textOf(c, "/readyz"), "ok\n");
    assert.match(await ctl(c, "drain"), /^Drained node 3 \(c\)\./);
    assert.match(await textOf(c, "/readyz"), /not_ready.*is draining/);
    assert.match(await warningOf(c, "draining"), /hands its keys/);
    await a.shows("nodes", ({ nodes: [, , last] }) => last.state === "draining" && !last.buckets);
    const { actor } = await c.api("actors/find?q=lobby");
    await c.stop();
    await a.shows("nodes", (cluster) => cluster.nodes.length === 2);
    const ofThird = (BigInt(actor.id) & ~(511n << 54n)) | (3n << 54n);
    assert.match((await a.request(`actors/${ofThird}`)).body.message, /node 3, which is not in/);
  });

  const said = [];
  await t.test("says that NATS is away, and ends an inquiry with an error", async () => {
    await nats.kill();
    const { status, body } = await a.request("actors?node=b");
    assert.deepEqual([status, body.error], [503, "node_unavailable"]);
    assert.match(body.message, /node 2 \(b\) can answer that, and it can't be reached/);
    assert.match(await warningOf(a, "link"), /down to node 2 \(b\)/);
    assert.match(await complaint(a, 1, "reload", "echo"), /No node is changed.*can't be reached/s);
    assert.equal((await a.api("modules")).modules[0].reloads, 0);
    assert.match(await warningOf(a, "reload"), /the module echo failed/);
    said.push(await warningOf(a, "nats"));
    assert.match(said.at(-1), new RegExp(`127\\.0\\.0\\.1:${nats.port}`));
  });

  await t.test("says that PostgreSQL is away, and the node suspended", async () => {
    await database.halt();
    await warningOf(a, "suspended");
    said.push(await warningOf(a, "database"));
    assert.match(said.at(-1), /Connection refused/);
    assert.match(await textOf(a, "/readyz"), /not_ready.*is suspended/);
    assert.match(await ctl(a, "nodes"), /^1 +a +suspended /m);
    said.push(await ctl(a, "status", "--json"), await ctl(a, "nodes", "--json"));
    said.push(await textOf(a, "/metrics"));
  });

  await t.test("recovers, and has shown no password", async () => {
    await nats.start();
    await database.resume();
    await until("a node to be ready", async () => (await textOf(b, "/readyz")) === "ok\n");
    await until("an answer", async () => (await a.request("actors?node=b")).status === 200);
    for (const text of [...said, ...nodes.map(({ stdout, stderr }) => stdout + stderr)])
      assert.doesNotMatch(text, new RegExp(`${NATS_PASSWORD}|${database.password}`));
    await b.stop();
    await a.shows("nodes", (cluster) => cluster.nodes.length === 1);
    assert.match(await complaint(a, 1, "drain"), /no other node is active/);
    assert.equal(await textOf(a, "/readyz"), "ok\n");
    await a.stop();
  });
});
