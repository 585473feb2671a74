// Reloading real files: modules and tables, by ctl, by SIGHUP and by --watch.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { frame, Op, Status } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { range, until } from "./support/wait.mjs";

const [COUNT, LATER, WAIT, RELEASE] = [6200, 6201, 6203, 6205];
const ARENA = new URL("../../modules/examples/arena", import.meta.url).pathname;

const bytesOf = (build) => readFileSync(fixture(`tally_${build}.so`));
const idOf = (build) => createHash("sha256").update(bytesOf(build)).digest("hex").slice(0, 12);
const read = (body) => ({ build: body.readUInt32BE(0), count: body.readUInt32BE(4) });
const count = async (client) => read(await client.call(COUNT));
const ctl = (server, ...args) => ["ctl", ...args, "--admin", server.url];
const tally = async (server) => (await server.api("modules")).modules[0];
/** After a reload, that of the previous build is among them. */
const copiesInUse = (server) => new Set(server.readProc("maps").match(/\S+\/tally\.so$/gm)).size;

async function act(server, route) {
  return server.api(route, { method: "POST", token: await server.token() });
}

/** The server, with `install`, which overwrites its module's file in place. */
async function startTally(t, ...flags) {
  const path = join(folderWith(t, { "tally.so": bytesOf(1) }), "tally.so");
  const server = await Server.start(t, ["run", ...ANY_PORTS, "--module", path, ...flags]);
  const install = (build) => writeFileSync(path, Buffer.isBuffer(build) ? build : bytesOf(build));
  return { server, path, install, client: await server.connect() };
}

async function startArena(t, command, ...flags) {
  const folder = folderWith(t, {});
  for (const name of ["arena.json", "tables"]) {
    cpSync(join(ARENA, name), join(folder, name), { recursive: true });
  }
  const args = [command, join(folder, "arena.json"), ...ANY_PORTS, "--data", ":memory:", ...flags];
  const buffs = join(folder, "tables/buffs.csv");
  const original = readFileSync(buffs, "utf8");
  const addBuffs = (...rows) => writeFileSync(buffs, `${original}${rows.join("\n")}\n`);
  return { server: await Server.start(t, args), addBuffs };
}

async function buffCount(server) {
  const [tables] = (await server.api("actors?type=tables")).actors;
  const { shown } = await server.api(`actors/${tables.id}`);
  return Number.parseInt(shown.find(({ name }) => name === "buffs").value, 10);
}

describe("a module's reload", { concurrency: 2 }, () => {
  test("swaps the code, migrates the state, and retires the old build", async (t) => {
    const { server, client, install } = await startTally(t);
    assert.equal((await tally(server)).build, idOf(1));
    install("grown");
    assert.deepEqual(await count(client), { build: 1, count: 1 });

    const { stdout } = await new Command(t, ctl(server, "reload", "tally")).exits(0);
    assert.equal(stdout, `Reloaded tally, as build ${idOf("grown")}.\n`);
    assert.deepEqual(await count(client), { build: 3, count: 2 });
    const listed = await new Command(t, ctl(server, "modules")).exits(0);
    assert.match(listed.stdout, new RegExp(`^tally +- +${idOf("grown")} +1 `, "m"));
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    assert.ok(
      metrics.includes(`tickyard_loaded_module_info{module="tally",build="${idOf("grown")}"} 1`),
    );
    await act(server, "modules/reload?name=tally");
    await until("the first build to go", () => copiesInUse(server) === 2);
  });

  test("lets a handler that waits finish on the old build", async (t) => {
    const { server, client, install } = await startTally(t);
    client.send([frame(WAIT, 1), frame(COUNT, 2)]);
    await server.shows("actors?type=tally", ({ actors }) => actors[0]?.state === "awaiting");
    install("grown");
    await act(server, "modules/reload?name=tally");
    assert.equal((await tally(server)).older_builds, 1);
    assert.equal(copiesInUse(server), 2);

    await (await server.connect()).call(RELEASE);
    assert.deepEqual(
      (await client.take(2)).map(({ body }) => read(body)),
      [
        { build: 1, count: 1 },
        { build: 3, count: 2 },
      ],
    );
    await until("the old build to go", async () => (await tally(server)).older_builds === 0);
  });

  test("retires a handler, which comes back with a build whose file has gone", async (t) => {
    const { server, client, install } = await startTally(t);
    const later = async () => {
      client.send([frame(LATER, 1)]);
      return (await client.take(1))[0].status;
    };
    install("lacking");
    await act(server, "modules/reload?name=tally");
    assert.equal(await later(), Status.unknownOpcode);
    await act(server, "modules/rollback?name=tally");
    assert.equal(await later(), Status.ok);
    assert.deepEqual(await count(client), { build: 1, count: 1 });
  });

  test("keeps the old build, and says why, if the new one won't do", async (t) => {
    const { server, client, install, path } = await startTally(t);
    const faults = [
      [() => install(bytesOf(2).subarray(0, 5000)), /cut short, or still being written/],
      [() => install(Buffer.alloc(0)), /not a 64-bit shared object/],
      [() => install(readFileSync(fixture("tenant.so"))), /is named "tenant"/],
      [() => install(readFileSync(fixture("plain_library.so"))), /no TYD_MODULE descriptor/],
      [() => rmSync(path), /No such file/],
    ];
    for (const [place, [spoil, cause]] of faults.entries()) {
      spoil();
      const complaint = await complaintOf(t, 1, ctl(server, "reload", "tally"));
      assert.match(complaint, /module "tally" keeps its old code: /);
      assert.match(complaint, cause);
      assert.deepEqual(await count(client), { build: 1, count: place + 1 });
    }
    assert.equal(copiesInUse(server), 1);
    assert.match(await complaintOf(t, 1, ctl(server, "reload", "taly")), /did you mean "tally"/);
    assert.match(await complaintOf(t, 1, ctl(server, "reload", "tables")), /ctl reload-tables/);
    assert.match(await complaintOf(t, 1, ctl(server, "reload-tables")), /without the module game/);
    const { status } = await server.request("modules/reload?name=tally", {
      method: "POST",
      token: undefined,
    });
    assert.equal(status, 401);
  });

  test("loses no message, timer or connection in 100 rounds under load", async (t) => {
    const { server, install } = await startTally(t, "--module", "echo", "--cores", 3);
    const target = ["--connect", `127.0.0.1:${server.port}`];
    const bots = new Command(t, ["bots", ...target, "--clients", 40, "--seconds", 120]);
    const clients = await server.connectMany(6);
    await server.reaches("clients", 47);
    const filesOpen = () => readdirSync(`/proc/${server.child.pid}/fd`).length;
    const filesAtFirst = filesOpen();

    for (const round of range(100)) {
      for (const client of clients) client.send([frame(LATER, 1), frame(COUNT, 2)]);
      const build = 2 - (round % 2);
      install(build);
      await act(server, "modules/reload?name=tally");
      await act(server, "modules/reload?name=echo");
      assert.equal((await tally(server)).build, idOf(build));
    }
    for (const client of clients) {
      const replies = await client.take(200);
      assert.ok(replies.every(({ status }) => status === Status.ok));
      const counts = replies
        .filter(({ opcode }) => opcode === COUNT)
        .map(({ body }) => read(body).count);
      assert.deepEqual(counts, range(101).slice(1));
      await client.call(Op.ping);
    }
    await until(
      "the old builds to go",
      // Each of the two modules keeps its previous build.
      () => copiesInUse(server) === 2 && filesOpen() <= filesAtFirst + 2,
    );
    assert.equal(await server.metric("clients_closed"), 0);
    bots.child.kill("SIGINT");
    assert.match((await bots.exits(0)).stdout, /^errors +0$/m);
  });

  test("follows each rebuild with --watch, and outlasts a bad one", async (t) => {
    const { server, client, install, path } = await startTally(t, "--watch");
    install(readFileSync(fixture("tenant.so")));
    await server.logs(/module "tally" keeps its old code/);
    rmSync(path);
    install(2);
    await server.logs(`module "tally" is reloaded, as build ${idOf(2)}`);
    assert.deepEqual(await count(client), { build: 2, count: 1 });
  });

  test("comes with SIGHUP, for the files that have changed", async (t) => {
    const { server, client, install } = await startTally(t, "--module", "echo");
    install(2);
    server.child.kill("SIGHUP");
    await server.logs(/module "tally" is reloaded/);
    assert.equal((await count(client)).build, 2);
    await server.stop();
    assert.doesNotMatch(server.stderr, /"echo" is reloaded/);
  });
});

test("the SIGHUP of a terminal that closes is a clean stop", async (t) => {
  const log = join(folderWith(t, { log: "" }), "log");
  const through = ["sh", "-c", `exec script -qec "exec $0 $* 2>${log}" /dev/null`];
  const terminal = new Command(t, ["run", ...ANY_PORTS], { through });
  await until("the ready line", () => terminal.stdout.includes("ready"));
  terminal.child.kill("SIGKILL");
  await until("the stop", () => readFileSync(log, "utf8").includes("stopping"));
  assert.doesNotMatch(readFileSync(log, "utf8"), /reloading/);
});

describe("the arena's reload", { concurrency: 2 }, () => {
  test("takes each module and the tables while bots play", async (t) => {
    const { server } = await startArena(t, "demo", "--bots", 60, "--cores", 2);
    await server.reaches("clients", (clients) => clients >= 20);
    const { modules } = await server.api("modules");
    for (const _ of range(3)) {
      for (const { name } of modules) await act(server, `modules/reload?name=${name}`);
      await act(server, `modules/reload?name=${modules.map(({ name }) => name)}`);
      await act(server, "tables/reload");
      const messages = await server.metric("messages");
      await server.reaches("messages", (now) => now > messages + 500);
    }
    // The thread of `http` keeps the code that it began with.
    const hasLetGo = ({ name, older_builds }) => older_builds === (name === "http" ? 1 : 0);
    await server.shows("modules", (now) => now.modules.every(hasLetGo));
    await server.stop();
    assert.doesNotMatch(server.stderr, /a bot failed| error /);
  });

  test("swaps the tables whole, or lists their errors", async (t) => {
    const { server, addBuffs } = await startArena(t, "run");
    const before = await buffCount(server);
    addBuffs("good,100", "bad,soon", "worse,,,,,sometimes");
    const complaint = await complaintOf(t, 1, ctl(server, "reload-tables"));
    assert.match(complaint, /stay as they were\.\n.*buffs\.csv:\d+.*"soon".*\n.*"sometimes".*\n$/);
    assert.equal(await buffCount(server), before);

    addBuffs("good,100");
    const { stdout } = await new Command(t, ctl(server, "reload-tables")).exits(0);
    assert.equal(stdout, "Reloaded the tables.\n");
    assert.equal(await buffCount(server), before + 1);
  });

  test("follows a saved table with --watch", async (t) => {
    const { server, addBuffs } = await startArena(t, "run", "--watch");
    const before = await buffCount(server);
    addBuffs("good,100");
    await server.logs(/the tables are reloaded/);
    assert.equal(await buffCount(server), before + 1);
  });
});
