// What the console's routes show of a game, what its actions do, and whom it lets in.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { connect } from "node:net";
import { describe, test } from "node:test";
import { Clinic, startClinic } from "./support/clinic.mjs";
import { ANY_PORTS, Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { openapi, pathOf } from "./support/openapi.mjs";
import { frame, Op } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { range, until } from "./support/wait.mjs";

const SPIN = 5001;
const RELEASE = 5002;

async function assertRefused(server, route, options, status, error) {
  const response = await server.request(route, options);
  assert.deepEqual([response.status, response.body.error], [status, error], route);
}

describe("the console", { concurrency: 2 }, () => {
  test("serves every route that is described", async (t) => {
    const { server, doctor } = await startClinic(t);
    const [zone] = (await server.api("zones")).zones;
    await (await server.connect()).call(Op.ping);
    const [client] = (await server.api("clients")).clients;
    await server.shows("history", ({ samples }) => samples.length > 0);
    const reads = Object.entries(openapi.paths).filter(
      ([path, { get }]) => get && path.startsWith("/api/"),
    );
    assert.equal(reads.length, 23);
    // The clinic has no persistent actor; saved.test.mjs asks for one.
    for (const [path] of reads.filter(([each]) => !each.endsWith("/saved/state"))) {
      const { id } = path.includes("zones") ? zone : path.includes("clients") ? client : doctor;
      const route = path.slice("/api/v1/".length).replace("{id}", id);
      assert.equal(pathOf(route), path);
      await server.api(route.endsWith("/find") ? `${route}?q=doctor` : route);
    }
  });

  test("names many ids at once, and refuses what is meant for another run", async (t) => {
    const { server, doctor } = await startClinic(t);
    const names = await server.api(`names?actors=${doctor.id},7,${"9".repeat(19)}&clients=7`);
    assert.deepEqual([names.actors.map(({ name }) => name), names.clients], [["doctor"], []]);
    for (const ids of ["x", "1,,2", "0", "9".repeat(20), range(201).fill(1).join()])
      await assertRefused(server, `names?actors=${ids}`, {}, 400, "bad_parameter");

    const [run, post] = [names.started_unix_ms, { method: "POST" }];
    for (const action of [`actors/${doctor.id}/stop?`, "log-level?level=debug&"])
      await assertRefused(server, `${action}run=${run - 1}`, post, 409, "other_run");
    await assertRefused(server, `actors/${doctor.id}?run=${run + 1}`, {}, 409, "other_run");
    await assertRefused(server, `actors/${doctor.id}/stop?run=now`, post, 400, "bad_parameter");
    assert.equal((await server.api(`actors/${doctor.id}?run=${run}`)).actor.state, "awaiting");
    await server.api(`actors/${doctor.id}/stop?run=${run}`, post);
  });

  test("shows who has filled a mailbox, what its actor awaits, and its state", async (t) => {
    const { server, doctor } = await startClinic(t);
    const { actor, mail, wait, timers, shown } = await server.api(`actors/${doctor.id}`);
    const [patient] = (await server.api("actors?type=patient")).actors;
    assert.deepEqual(
      [actor.name, actor.state, actor.core, patient.core],
      ["doctor", "awaiting", 0, 1],
    );
    assert.deepEqual(
      mail.map((group) => [
        group.sender,
        group.sender_type,
        group.sender_name,
        group.opcode,
        group.count,
      ]),
      [[patient.id, "patient", "Zoë", Clinic.nag, 30]],
    );
    assert.deepEqual([wait.kind, wait.opcode], ["sleep", Clinic.doze]);
    assert.deepEqual(
      timers.map((timer) => [timer.label, timer.every_ns]),
      [["ward round", 1800e9]],
    );
    assert.deepEqual(shown, [
      { module: "clinic", section: "Notes", name: "mood", value: '<b>"tired"</b>\x1b[2J?' },
    ]);
  });

  test("sorts, filters and bounds the list of actors", async (t) => {
    const { server, doctor } = await startClinic(t);
    const types = async (query) =>
      (await server.api(`actors?${query}`)).actors.map((one) => one.type);
    const all = await types("sort=type");
    assert.deepEqual(all, [...all].sort());
    assert.ok(all.length >= 5);
    for (const query of [
      "limit=1",
      "sort=age&limit=1",
      "min_depth=30",
      "q=DOC",
      `q=${doctor.id}`,
      "type=doctor&core=0",
    ]) {
      assert.deepEqual(await types(query), ["doctor"], query);
    }
    for (const query of [
      "limit=0",
      "min_depth=31",
      "type=doctor&core=1",
      "min_age_ms=3600000",
      "min_busy_ms=3600000",
    ]) {
      assert.deepEqual(await types(query), [], query);
    }
    assert.deepEqual(await types(`q=${encodeURIComponent("Zoë")}`), ["patient"]);
    assert.equal((await server.api("actors?limit=1")).total, all.length);
    for (const query of ["sort=size", "core=2", "min_depth=-1", `q=${"x".repeat(100)}`]) {
      await assertRefused(server, `actors?${query}`, {}, 400, "bad_parameter");
    }
  });

  test("places a timer on its wheel, and finds it by its label", async (t) => {
    const { server, doctor } = await startClinic(t);
    const { cores, timers } = await server.api("timers/upcoming?q=ROUND");
    assert.deepEqual(
      timers.map((timer) => [timer.actor, timer.opcode]),
      [[doctor.id, Clinic.round]],
    );
    assert.deepEqual(cores[0].due, { second: 0, minute: 0, hour: 1, day: 1, later: 0, paused: 0 });
    const level = cores[0].levels.find(({ slots }) => slots.length > 0);
    assert.ok(Math.abs(level.slots.indexOf(1) - timers[0].due_in_ns / level.slot_ns) <= 1);
    assert.equal((await server.api("timers/upcoming?q=nothing")).total, 0);
  });

  test("runs no inspection hook on an actor whose stop hook is waiting", async (t) => {
    const MOVE_IN = 6100;
    const config = JSON.stringify({ modules: [fixture("tenant.so")] });
    const folder = folderWith(t, { "game.json": config });
    const server = await Server.start(t, ["run", `${folder}/game.json`, ...ANY_PORTS]);
    const client = await server.connect();
    await client.call(MOVE_IN);
    const [{ id }] = (await server.api("actors?type=tenant")).actors;
    assert.equal((await server.api(`actors/${id}`)).shown.length, 1);
    client.socket.end();
    const { shown } = await server.shows(`actors/${id}`, (page) => page.wait && page);
    await (await server.connect()).call(MOVE_IN);
    assert.deepEqual(shown, []);
  });

  test("maps a zone, and shows its unit", async (t) => {
    const { server, doctor } = await startClinic(t);
    const [zone] = (await server.api("zones")).zones;
    const [{ id, ...unit }] = (await server.api(`zones/${zone.id}`)).units;
    assert.deepEqual([zone.name, zone.half_size], ["ward", 1000]);
    assert.deepEqual(unit, { x: -1.5, y: 2, kind: "player", is_awake: true, state: "alive" });
    const { shown } = await server.api(`actors/${id}`);
    assert.equal(shown.find((line) => line.name === "hp").value, "70 of 70");
    const lines = (await server.api(`actors/${zone.id}`)).shown.map(
      (line) => `${line.name} ${line.value}`,
    );
    assert.deepEqual(lines, ["half_size 1000", "players 1", "monsters 0", "awake 0"]);
    await assertRefused(server, `zones/${doctor.id}`, {}, 404, "not_found");
  });

  test("names the handler that made a step slow, with its time and errors", async (t) => {
    const { server, client } = await startClinic(t);
    await client.ask(Clinic.dawdle);
    const blamed = (step) => step.handlers[0]?.opcode === Clinic.dawdle;
    const step = await server.shows("slow-steps", ({ steps }) => steps.find(blamed));
    assert.ok(step.handlers[0].time_ns >= 60e6 && step.duration_ns >= step.handlers[0].time_ns);
    const handler = (await server.api("opcodes")).opcodes.find(
      (one) => one.opcode === Clinic.dawdle,
    );
    assert.deepEqual([handler.calls, handler.errors, handler.time_ns >= 60e6], [1, 1, true]);
    const kinds = (await server.api("status")).warnings.map((warning) => warning.kind);
    assert.ok(kinds.includes("slow_steps") && kinds.includes("handler_errors"), kinds.join());
  });

  test("adds up a module's own metrics", async (t) => {
    const { server, client } = await startClinic(t);
    for (const weight of [10, 11, 200]) await client.call(Clinic.weigh, [weight]);
    const { metrics } = (await server.api("modules")).modules.find((one) => one.name === "clinic");
    assert.deepEqual(
      metrics.map(({ name, value }) => [name, value]),
      [
        ["admissions", 1],
        ["beds", -2],
        ["weight", 221],
      ],
    );
    assert.deepEqual(metrics[2].buckets, [
      { max: 10, count: 1 },
      { max: 100, count: 1 },
      { max: null, count: 1 },
    ]);
  });

  test("keeps a history, which can be read a part at a time", async (t) => {
    const { server } = await startClinic(t);
    const samples = await server.shows(
      "history",
      (body) => body.samples.length >= 2 && body.samples,
    );
    const first = await server.api("history?limit=1");
    assert.deepEqual([first.samples, first.has_more], [[samples[0]], true]);
    assert.deepEqual(
      (await server.api(`history?since_ms=${samples[0].uptime_ms}`)).samples[0],
      samples[1],
    );
    await server.shows("history", (body) => body.samples.at(-1).cores[0].mailbox_depth === 30);
  });

  test("answers with one core stuck, and 20 idle connections", async (t) => {
    const { server } = await startClinic(t);
    const clients = await server.connectMany(4);
    const coreOf = async (client) => {
      const address = `127.0.0.1:${client.socket.localPort}`;
      return (await server.api("clients")).clients.find((one) => one.address === address).core;
    };
    const cores = await Promise.all(clients.map(coreOf));
    const [spinner, rescuer] = [1, 0].map((core) => clients[cores.indexOf(core)]);
    const [patient] = (await server.api("actors?type=patient")).actors;
    spinner.send(frame(SPIN, 1));
    const warning = await server.shows("status", ({ warnings }) =>
      warnings.find((one) => one.kind === "stuck"),
    );
    assert.match(warning.message, /^Core 1 is stuck: opcode 5001 of gremlin in module trouble /);

    const idle = range(20).map(() =>
      connect(new URL(server.url).port, "127.0.0.1").on("error", () => {}),
    );
    await Promise.all(idle.map((socket) => once(socket, "connect")));
    for (const route of ["actors", "timers/upcoming", "clients", "zones", "slow-steps"]) {
      assert.deepEqual((await server.api(route)).unavailable, [1], route);
    }
    assert.equal((await server.api("actors")).actors[0].type, "doctor");
    await assertRefused(server, `actors/${patient.id}`, {}, 503, "core_unavailable");
    const statusOf = async (path) => (await fetch(server.url + path)).status;
    assert.deepEqual(
      await Promise.all(["/healthz", "/readyz", "/metrics"].map(statusOf)),
      [200, 503, 200],
    );
    for (const socket of idle) socket.destroy();

    await rescuer.call(RELEASE);
    await server.shows("actors", ({ unavailable }) => unavailable.length === 0);
    assert.equal(await statusOf("/readyz"), 200);
  });

  test("takes each action only with the token, and logs it", async (t) => {
    const { server, client, doctor } = await startClinic(t);
    const token = await server.token();
    const [timer] = (await server.api("timers/upcoming")).timers;
    const [{ id: clientId }] = (await server.api("clients")).clients;
    const actions = {
      [`timers/${timer.id}/cancel`]: `Cancelled timer ${timer.id} of doctor ${doctor.id}.`,
      [`actors/${doctor.id}/stop`]: `Stopped doctor ${doctor.id}.`,
      [`clients/${clientId}/disconnect`]: `Disconnected client ${clientId}.`,
      "log-level?level=error": "Set the log level to error.",
    };
    for (const route of Object.keys(actions)) {
      for (const wrong of [undefined, "", token.slice(0, -1), `${token}0`, "x".repeat(300)]) {
        await assertRefused(server, route, { method: "POST", token: wrong }, 401, "bad_token");
      }
      await assertRefused(server, route, { token }, 405, "bad_method");
    }
    assert.doesNotMatch(server.stderr, /console, from/);

    for (const [route, message] of Object.entries(actions)) {
      assert.deepEqual(await server.api(route, { method: "POST", token }), { message });
      await server.logs(`console, from 127.0.0.1: ${message}`);
      if (route.startsWith("timers"))
        assert.deepEqual((await server.api(`actors/${doctor.id}`)).timers, []);
    }
    await client.closed();
    await server.shows("actors?type=doctor", ({ total }) => total === 0);
    assert.equal((await server.api("status")).log_level, "error");
    for (const route of [...Object.keys(actions).slice(0, 3), `actors/${2n ** 64n - 1n}/stop`]) {
      await assertRefused(server, route, { method: "POST", token }, 404, "not_found");
    }
    await assertRefused(
      server,
      "log-level?level=loud",
      { method: "POST", token },
      400,
      "bad_parameter",
    );
  });

  test("shows nothing but figures without the token", async (t) => {
    const server = await Server.start(t, ["run", ...ANY_PORTS]);
    const details =
      "actors actors/1 timers timers/upcoming modules clients zones zones/1 slow-steps";
    for (const route of [...details.split(" "), "status?check_token=1"]) {
      await assertRefused(server, route, { token: undefined }, 401, "bad_token");
    }
    for (const route of ["status", "cores", "history", "opcodes"]) {
      await server.api(route, { token: undefined });
    }
    assert.equal((await fetch(`${server.url}/metrics`)).status, 200);
  });

  test("prints its token to no file that others can read", async (t) => {
    for (const [folderMode, mask, isShown] of [
      [0o755, "022", false],
      [0o755, "077", true],
      [0o700, "022", true],
    ]) {
      const cwd = folderWith(t, { ".keep": "" });
      chmodSync(cwd, folderMode);
      const through = ["sh", "-c", `umask ${mask}; exec "$@" > out`, "sh"];
      const command = new Command(t, ["run", ...ANY_PORTS], { through, cwd });
      await command.logs(/token is in/);
      const line = await until("the ready line", () => readFileSync(`${cwd}/out`, "utf8"));
      assert.equal(line.includes("#token="), isShown, line);
      const link = new URL(line.match(/link=(.*)/)[1]);
      if (!isShown) assert.match(readFileSync(link, "utf8"), /url=http:.*#token=\w{64}"/);
      command.child.kill("SIGTERM");
      await command.exits(0);
    }
  });

  test("makes a token that only its owner can read, and removes it at the stop", async (t) => {
    const through = ["env", `XDG_RUNTIME_DIR=${folderWith(t, {})}`];
    const server = await Server.start(t, ["run", ...ANY_PORTS], { through });
    const [, path] = await server.logs(/the console's token is in (.*)\n/);
    assert.equal(statSync(path).mode & 0o777, 0o600);
    assert.match(await server.token(), /^[0-9a-f]{64}$/);
    await server.stop();
    assert.ok(!existsSync(path));
  });

  test("keeps a named token from run to run, unless others can read it", async (t) => {
    const path = `${folderWith(t, { weak: "short\n" })}/token`;
    const args = ["run", ...ANY_PORTS, "--admin-token", path];
    await (await Server.start(t, args)).stop();
    const token = readFileSync(path, "utf8").trim();
    const second = await Server.start(t, args);
    await second.api("log-level?level=info", { method: "POST", token });

    chmodSync(path, 0o640);
    assert.match(await complaintOf(t, 2, args), /others can use .* chmod 600 /);
    const weak = path.replace(/token$/, "weak");
    chmodSync(weak, 0o600);
    assert.match(
      await complaintOf(t, 2, [...args, "--admin-token", weak]),
      /16 to 255 ASCII characters/,
    );
  });

  test("beyond loopback, needs a token, which then guards reading too", async (t) => {
    const args = ["run", "--listen", "127.0.0.1:0", "--admin", "0.0.0.0:0"];
    assert.match(await complaintOf(t, 2, args), /not loopback.*--admin-token FILE/);
    const server = await Server.start(t, [...args, "--admin-token", `${folderWith(t, {})}/token`]);
    server.url = server.url.replace("0.0.0.0", "127.0.0.1");
    await assertRefused(server, "status", { token: undefined }, 401, "bad_token");
    const status = await server.api("status", { token: await server.token() });
    assert.equal(status.token_guards, "everything");
    const statusOf = async (path) => (await fetch(server.url + path)).status;
    assert.deepEqual(
      await Promise.all(["/metrics", "/", "/healthz"].map(statusOf)),
      [401, 200, 200],
    );
  });
});
