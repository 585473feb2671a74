// The command line: help, usage errors, modules that can't load, and the process's behaviour.
import assert from "node:assert/strict";
import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, Command, complaintOf, fixture, folderWith } from "./support/command.mjs";
import { frame, Op } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { until } from "./support/wait.mjs";

const RUN = ["run", ...ANY_PORTS];

async function outputOf(t, args) {
  const { stdout, stderr } = await new Command(t, args).exits(0);
  assert.equal(stderr, "");
  return stdout;
}

/** A launcher that runs a line of shell first. */
function after(line) {
  return ["sh", "-c", `${line}; exec "$@"`, "sh"];
}

describe("help", { concurrency: 4 }, () => {
  test("--help lists the commands, and so does no command at all, as an error", async (t) => {
    const help = await outputOf(t, ["--help"]);
    assert.match(help, /^Usage: tickyard .*\n {2}run .*\n {2}demo .*\n {2}bots /s);
    assert.equal(await complaintOf(t, 2, []), help);
  });

  const serverFlags = [
    "module",
    "listen",
    "tls-cert",
    "tls-key",
    "also-listen",
    "origin",
    "proxy-protocol",
    "admin",
    "admin-token",
    "cores",
    "backend",
    "data",
    "store",
    "nats",
    "nats-credentials",
    "nats-tls-ca",
    "nats-tls-cert",
    "nats-tls-key",
    "node",
    "advertise",
    "watch",
    "log-level",
    "log-format",
  ];
  for (const [name, flags] of Object.entries({
    run: serverFlags,
    demo: [...serverFlags, "bots", "nodes"],
    bots: "connect tls-ca script transport clients seconds rate schema imports admin admin-token".split(
      " ",
    ),
  })) {
    test(`${name} --help lists its flags`, async (t) => {
      const help = await outputOf(t, [name, "--help"]);
      assert.deepEqual(help.match(/(?<=^ {2}--)\S+/gm), [...flags, "help"]);
      assert.equal(await outputOf(t, ["help", name]), help);
    });
  }

  test("--version prints the version", async (t) => {
    assert.match(await outputOf(t, ["--version"]), /^tickyard \d+\.\d+\.\d+\n$/);
  });

  test("output that can't be written is a failure", async (t) => {
    const complaint = await complaintOf(t, 1, ["--version"], { through: after("exec >/dev/full") });
    assert.match(complaint, /can't write to standard output/);
  });
});

describe("bad usage exits 2", { concurrency: 4 }, () => {
  for (const [args, expected] of [
    [["rnu"], /unknown command "rnu"; did you mean "run"\?/],
    [
      ["xyzzy"],
      /unknown command "xyzzy"; the choices are run, demo, new, gen, check, test, sim, talk/,
    ],
    [["--verison"], /did you mean "--version"\?/],
    [["run", "--core=2"], /run has no flag "--core"; did you mean "--cores"\?/],
    [["run", "--bots", "2"], /run has no flag "--bots"/],
    [["run", "--cores"], /--cores needs a value/],
    [["run", "--module", "--cores", "2"], /--module needs a value/],
    [["run", "--cores", "0"], /--cores: found 0; expected a whole number from 1 to 256/],
    [["run", "--cores", "-1"], /--cores: found -1;/],
    [["run", "--cores", "2x"], /--cores: found "2x";/],
    [["run", "--cores=0x2"], /--cores: found "0x2";/],
    [["run", "--backend", "iouring"], /--backend: .*did you mean "io_uring"\?/],
    [["run", "--log-level", "warn"], /--log-level: .*did you mean "warning"\?/],
    [["run", "--listen", "7100"], /--listen: "7100" is not HOST:PORT/],
    [["run", "--admin", "127.0.0.1:70000"], /--admin: the port .* must be from 0 to 65535/],
    [["run", "--data="], /--data: it is empty/],
    [["run", "--module="], /a module's name is empty/],
    [["run", "a.json", "b.json"], /"b.json" is an argument too many/],
    [["run", ""], /the configuration's path is empty/],
    [["run", "--", "--odd.json"], /^--odd.json: can't read the file/],
    [["run", "--cores", "0", "--backend", "x"], /--cores: .*\n.*--backend: /],
    [["demo", "--bots", "1.5"], /--bots: found 1.5; expected a whole number/],
    [["bots", "--connect", "127.0.0.1:0"], /--connect: give the port/],
    [["bots", "--connect", "[::1]:0"], /--connect: give the port/],
    [["bots", "--connect", "127.0.0.1:0", "--rate", "0"], /--rate: found 0;/],
    [
      ["bots", "--connect", "127.0.0.1:0", "--transport", "udp"],
      /"udp"; expected tcp or websocket/,
    ],
    [["bots", "--connect", "127.0.0.1:0", "--clients", "0"], /--clients: found 0;/],
    [["bots", "--connect", "127.0.0.1:0", "--seconds", "nan"], /--seconds: found "nan";/],
  ]) {
    test(args.join(" "), async (t) => assert.match(await complaintOf(t, 2, args), expected));
  }

  test("control characters in an argument are shown, not obeyed", async (t) => {
    const complaint = await complaintOf(t, 2, ["é\x1b[2J\n\u009b"]);
    assert.ok(complaint.includes(String.raw`"é\x1b[2J\x0a\xc2\x9b"`), complaint);
  });
});

describe("a module that can't load exits 2", { concurrency: 4 }, () => {
  const complaintAbout = (t, ...modules) =>
    complaintOf(t, 2, [...RUN, ...modules.flatMap((module) => ["--module", module])]);

  test("a missing file, and an unknown name, both at once", async (t) => {
    const complaint = await complaintAbout(t, "/no/such/module.so", "ecko");
    assert.match(complaint, /\/no\/such\/module\.so.*\n.*ecko/);
  });

  test("a file that is not a shared object", async (t) => {
    const folder = folderWith(t, { "notes.so": "These are notes, not code.\n".repeat(10) });
    assert.match(
      await complaintAbout(t, join(folder, "notes.so")),
      /notes\.so: it is not a 64-bit shared object/,
    );
  });

  test("a shared object that is not a module", async (t) => {
    const complaint = await complaintAbout(t, fixture("plain_library.so"));
    assert.match(complaint, /not a Tickyard module.*plain_library\.so/);
  });

  test("a module built for another release", async (t) => {
    for (const name of ["future.so", "past.so"]) {
      const complaint = await complaintAbout(t, fixture(name));
      assert.match(complaint, /built for another release than Tickyard \d.*; rebuild it/);
      assert.ok(complaint.includes(name));
    }
  });

  test("modules whose opcodes overlap, naming both", async (t) => {
    const complaint = await complaintAbout(t, fixture("combat.so"), fixture("character.so"));
    for (const part of ["combat", "1000-2002", "character", "2000-2999"]) {
      assert.ok(complaint.includes(part), `no ${part} in ${complaint}`);
    }
  });

  test("the same module twice", async (t) => {
    assert.match(await complaintAbout(t, "echo", "echo"), /echo.*already/);
  });
});

describe("run", { concurrency: 4 }, () => {
  test("takes --flag=value, and prints nothing but the ready line", async (t) => {
    const flags = ["--module=echo", "--cores=3", "--backend=epoll", "--log-level=error"];
    const server = await Server.start(t, [...RUN, ...flags, "--data=saves"]);
    assert.equal(String(await (await server.connect()).call(Op.echo, "hi")), "hi");
    await server.stop();
    const { port, url, stdout, stderr } = server;
    assert.equal(
      stdout,
      `ready game=127.0.0.1:${port} admin=${url} backend=epoll cores=3 link=${url}/#token=${await server.token()}\n`,
    );
    assert.equal(stderr, "");
  });

  test("exits 1 if the console's port is in use", async (t) => {
    const address = new URL((await Server.start(t, RUN)).url).host;
    const complaint = await complaintOf(t, 1, [...RUN, "--admin", address]);
    assert.match(complaint, new RegExp(`${address}.*in use`));
  });

  test("exits 1, which is tried again, for a name that does not resolve", async (t) => {
    // With an empty label, it is refused before any name server is asked.
    for (const flag of ["--listen", "--admin"]) {
      assert.match(await complaintOf(t, 1, [...RUN, flag, "no..where:0"]), /can't find the host/);
      await complaintOf(t, 2, [...RUN, flag, "no..where:0", "--cores", "0"]);
    }
  });

  test("raises the soft file limit to the hard one", async (t) => {
    const server = await Server.start(t, RUN, { through: ["prlimit", "--nofile=200:900"] });
    assert.match(server.readProc("limits"), /Max open files +900 +900/);
  });

  test("stops on SIGINT even if it was started with that ignored", async (t) => {
    const server = await Server.start(t, RUN, { through: after("trap '' INT") });
    await server.stop("SIGINT");
  });

  test("lives through SIGPIPE, and through the loss of its log's reader", async (t) => {
    const server = await Server.start(t, RUN);
    server.child.stderr.destroy();
    server.child.kill("SIGPIPE");
    await server.connect();
    await server.stop();
  });

  test("gives no socket the number of a closed standard stream", async (t) => {
    const server = await Server.start(t, RUN, { through: after("exec <&- 2>&-") });
    await server.connect();
    for (const stream of [0, 2]) {
      assert.equal(readlinkSync(`/proc/${server.child.pid}/fd/${stream}`), "/dev/null");
    }
  });

  async function startHung(t, limits) {
    const config = JSON.stringify({ limits, modules: [fixture("inn.so")] });
    const cwd = folderWith(t, { "game.json": config });
    const server = await Server.start(t, [...RUN, "game.json"], { cwd });
    (await server.connect()).send(frame(Op.guestHang, 0));
    await server.logs(/hanging/);
    return server;
  }

  test("exits 1 when a handler outlasts the shutdown timeout", async (t) => {
    const server = await startHung(t, { shutdown_timeout_ms: 100 });
    server.child.kill("SIGTERM");
    await server.exits(1);
    assert.match(server.stderr, /error shutdown ran out of time: core 0 .*opcode 4004 of guest/);
  });

  test("exits 1 at once on a second signal", async (t) => {
    const server = await startHung(t, { shutdown_timeout_ms: "never" });
    server.child.kill("SIGTERM");
    await server.logs(/stopping/);
    // Signals that follow the first closely count as the same request.
    await until("a further signal to end it", () => !server.child.kill("SIGINT"));
    await server.exits(1);
  });
});
