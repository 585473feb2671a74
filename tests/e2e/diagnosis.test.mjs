// What a server says when game code hangs, crashes or holds up a stop.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, fixture, folderWith, isSanitized } from "./support/command.mjs";
import { frame, Op } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { range, until } from "./support/wait.mjs";

const [SAY, SPIN, RELEASE, SCRIBBLE, SCRIBBLE_IN_WORK, RECURSE, RECURSE_AWAITING, ABORT, SAVE] =
  range(9).map((offset) => 5000 + offset);
const [LEAP, LOSE_MESSAGE] = [5009, 5010];

async function serve(t, config = {}, through = []) {
  const folder = folderWith(t, {});
  const gate = join(folder, "gate");
  const modules = ["echo", { name: fixture("trouble.so"), settings: { gate } }];
  writeFileSync(join(folder, "game.json"), JSON.stringify({ cores: 2, modules, ...config }));
  const args = ["run", join(folder, "game.json"), ...ANY_PORTS];
  const server = await Server.start(t, args, { through: ["prlimit", "--core=0", ...through] });
  return Object.assign(server, { gate });
}

const during = (opcode) => `opcode ${opcode} of gremlin \\d+, in module "trouble"`;

test("a lost message that its sender can't hear of is logged, and is a warning", async (t) => {
  const server = await serve(t);
  await (await server.connect()).call(LOSE_MESSAGE);
  await server.logs(/opcode 5000 from gremlin \d+ did not reach/);
  const { warnings } = await server.api("status");
  const lost = warnings.filter(({ kind }) => kind === "undelivered");
  assert.equal(lost.length, 1);
  assert.match(lost[0].message, / 1 message was lost, and the sender has no on_undelivered/);
});

describe("a handler that loops for ever", () => {
  test("is named in the log and the console, while other cores serve", async (t) => {
    const server = await serve(t, { limits: { handler_timeout_ms: 200 } });
    const [looper, other] = [await server.connect(), await server.connect()];
    looper.send(frame(SPIN, 1));
    const [, actor] = await server.logs(
      /core 0 is stuck: opcode 5001 of gremlin (\d+), in module "trouble"/,
    );
    await server.logs(/#\d+ loop_for_ever\S*\+0x\w+ \(\S+trouble\.so\+0x\w+\)/);

    const [{ stuck }, { stuck: healthy }] = (await server.api("cores")).cores;
    const { duration_ms, ...who } = stuck;
    assert.deepEqual(who, {
      module: "trouble",
      actor_type: "gremlin",
      actor,
      hook: null,
      opcode: SPIN,
    });
    assert.ok(duration_ms >= 200);
    assert.equal(healthy, null);

    await other.call(RELEASE);
    await looper.take(1);
    await server.logs(/core 0 is running again/);
    assert.equal((await server.api("cores")).cores[0].stuck, null);
  });

  test("is named by the shutdown that it holds up", async (t) => {
    const limits = { handler_timeout_ms: 50, shutdown_timeout_ms: 100 };
    const server = await serve(t, { limits });
    (await server.connect()).send(frame(SPIN, 1));
    await server.logs(/is stuck: opcode 5001/);
    server.child.kill("SIGTERM");
    await server.exits(1);
    assert.match(
      server.stderr,
      new RegExp(`core 0 was still draining mailboxes, during ${during(SPIN)}`),
    );
  });
});

// A sanitizer takes these signals for its own findings.
describe("a crash", { skip: isSanitized, concurrency: 4 }, () => {
  async function reportOf(t, opcode, signal, config) {
    const server = await serve(t, config);
    const client = await server.connect();
    await client.call(Op.echo);
    await client.call(SAY);
    client.send(frame(opcode, 1));
    await server.exits(signal);
    return server.stderr;
  }

  test("names the handler, the messages before it and the stack, after the log so far", async (t) => {
    const lines = [
      "last words",
      `crashed with SIGSEGV at 0x\\w+, during ${during(SCRIBBLE)}`,
      `before that: ${during(SAY)}`,
      'before that: opcode 100 of echo \\d+, in module "echo"',
      "#0 write_astray\\+0x",
    ];
    assert.match(await reportOf(t, SCRIBBLE, "SIGSEGV"), new RegExp(lines.join(".*\n.*")));
  });

  test("from abort is reported too", async (t) => {
    const report = await reportOf(t, ABORT, "SIGABRT");
    assert.match(report, new RegExp(`crashed with SIGABRT, during ${during(ABORT)}`));
    assert.match(report, /#\d+ give_up/);
  });

  test("on a worker names the work", async (t) => {
    const report = await reportOf(t, SCRIBBLE_IN_WORK, "SIGSEGV");
    assert.match(report, /during the work "scribble", in module "trouble"\n.*#0 write_astray/);
  });

  test("from an overflow of a core's stack is reported", async (t) => {
    assert.match(
      await reportOf(t, RECURSE, "SIGSEGV"),
      new RegExp(`${during(RECURSE)}.*#9 descend`, "s"),
    );
  });

  test("from an overflow of a borrowed stack names its limit", async (t) => {
    const report = await reportOf(t, RECURSE_AWAITING, "SIGSEGV");
    assert.match(report, new RegExp(`${during(RECURSE_AWAITING)}\n.*overflowed.*stack_bytes`));
  });

  test("from one frame that is wider than the guard is caught too", async (t) => {
    assert.match(await reportOf(t, LEAP, "SIGSEGV"), /overflowed.*stack_bytes/);
  });

  test("keeps to the log's format", async (t) => {
    const lines = (await reportOf(t, SCRIBBLE, "SIGSEGV", { log_format: "json" }))
      .trim()
      .split("\n");
    assert.ok(
      lines.map((line) => JSON.parse(line)).some(({ message }) => /^crashed/.test(message)),
    );
  });
});

test("on SIGTERM no client is let in, every stop hook's slow work finishes, and the exit is 0", async (t) => {
  const server = await serve(t);
  const clients = await server.connectMany(20);
  for (const client of clients) await client.call(SAVE);
  server.child.kill("SIGTERM");
  await server.logs(/trouble: saving/);
  await assert.rejects(server.dial(), { code: "ECONNREFUSED" });
  await server.reaches("awaits", clients.length);

  writeFileSync(server.gate, "");
  await server.exits(0);
  assert.equal(server.stderr.match(/trouble: saved/g).length, clients.length);
});

test("a stop hook that outlasts shutdown is named, and the exit is 1", async (t) => {
  const server = await serve(t, { cores: 1, limits: { shutdown_timeout_ms: 2000 } });
  await (await server.connect()).call(SAVE);
  server.child.kill("SIGTERM");
  await server.exits(1);
  assert.match(
    server.stderr,
    /straggler: on_stop of gremlin \d+, in module "trouble", awaits the work "save"/,
  );
});

describe("the log", () => {
  const hostile = Buffer.concat([Buffer.from('"\\\n\x1b\u009b龍'), Buffer.from([0xff, 0xc3])]);

  test("as JSON keeps any text inside its field", async (t) => {
    const server = await serve(t, { log_format: "json", log_level: "warning" });
    await (await server.connect()).call(SAY, hostile);
    const [line] = await server.logs(/.*"trouble".*(?=\n)/);
    const { time, actor, ...rest } = JSON.parse(line);
    const message = '"\\\n\x1b\u009b龍\ufffd\ufffd';
    assert.deepEqual(rest, { level: "warning", core: 0, module: "trouble", message });
    assert.match(actor, /^\d+$/);
    assert.ok(Math.abs(Date.parse(time) - Date.now()) < 600_000, time);
  });

  test("as text keeps it on its line", async (t) => {
    const server = await serve(t);
    await (await server.connect()).call(SAY, hostile);
    const [, text] = await server.logs(/Z warning \[core 0\] trouble: (.*)\n/);
    assert.equal(text, '"\\\\x0a\\x1b\\x9b龍\\xff\\xc3');
  });

  test("never holds up a core, though nobody reads it", async (t) => {
    const server = await serve(t);
    const client = await server.connect();
    server.child.stderr.pause();
    await until("lines to be dropped", async () => {
      client.send(range(1000).map((id) => frame(SAY, id + 1, "x".repeat(300))));
      await client.take(1000);
      return (await server.metric("log_lines_dropped")) > 5000;
    });
    server.child.stderr.resume();
    await server.logs(/\d+ log lines were dropped/);
  });
});

describe("systemd", { concurrency: 2 }, () => {
  const heardBy = (t, microseconds) => [
    fixture("hear_notices"),
    join(folderWith(t, {}), "socket"),
    "env",
    `WATCHDOG_USEC=${microseconds}`,
  ];

  test("gets signs of life again and again", async (t) => {
    const server = await serve(t, {}, heardBy(t, 40_000));
    await server.logs(/(notice WATCHDOG=1\n.*){3}/s);
    await server.stop();
  });

  // The period is an hour here, so only a SIGHUP makes the server think of giving one.
  test("hears of the start and the stop, and nothing while a core is stuck", async (t) => {
    const server = await serve(t, { limits: { handler_timeout_ms: 100 } }, heardBy(t, 3.6e9));
    const [looper, other] = [await server.connect(), await server.connect()];
    server.child.kill("SIGHUP");
    await server.logs(/on SIGHUP/);
    looper.send(frame(SPIN, 1));
    await server.logs(/core 0 is stuck/);
    server.child.kill("SIGHUP");
    await server.logs(/on SIGHUP.*on SIGHUP/s);
    await other.call(RELEASE);
    await server.stop();
    assert.deepEqual(server.stderr.match(/(?<=notice )\w+/g), [
      "READY",
      "WATCHDOG",
      "STOPPING",
      "EXTEND_TIMEOUT_USEC",
    ]);
  });
});
