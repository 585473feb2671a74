// The command that runs each subject, with the settings that suit it best.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findPostgresql } from "../../e2e/support/postgresql.mjs";

/** @typedef {import("./types.mjs").Settings} Settings */
/** @typedef {import("./types.mjs").Subject} Subject */

/** @param {Settings} settings */
export function toArguments(settings) {
  return Object.entries(settings).map(([name, value]) => `${name}=${value}`);
}

/**
 * One of the programs in this folder's CMakeLists.txt.
 * @param {string} name
 * @param {string} workload
 * @returns {Subject}
 */
export function program(name, workload) {
  return (build, settings) => ({
    command: [join(build, "bench", `bench_${name}`), workload, ...toArguments(settings)],
    cores: Number(settings.cores ?? 1),
  });
}

/**
 * One of the modules in modules/, in a real runtime.
 * @param {string} name
 * @param {Settings} [own] settings of this subject alone
 * @returns {Subject}
 */
export function hosted(name, own = {}) {
  return (build, settings) => {
    const module = join(build, "bench", `bench_${name}.so`);
    return program("host", module)(build, { cores: 1, ...settings, ...own });
  };
}

/**
 * Gives a subject a folder for its store, on the build's disk, and a second CPU.
 * @param {Subject} subject
 * @returns {Subject}
 */
export function stored(subject) {
  return (build, settings) => ({
    ...subject(build, { ...settings, data: join(build, "bench", "data") }),
    cores: 2,
  });
}

/**
 * One busy core, and a second CPU for its console.
 * @type {Subject}
 */
export function watched(build, settings) {
  const module = join(build, "bench", "bench_crowd.so");
  return { ...program("watcher", module)(build, settings), cores: 2 };
}

/**
 * @param {string} workload
 * @returns {Record<string, Subject>}
 */
export function timerSubjects(workload) {
  const names = ["tickyard", "libev", "libuv", "libevent"];
  return Object.fromEntries(names.map((name) => [name, program(`timers_${name}`, workload)]));
}

/**
 * @param {string} workload
 * @param {string[]} flags for the virtual machine
 * @returns {Subject}
 */
export function erlang(workload, flags) {
  return (build, settings) => ({
    command: [
      ...["erl", "-noinput", "-env", "ERL_CRASH_DUMP_SECONDS", "0", "-pa", join(build, "bench")],
      ...["+S", String(settings.cores), "+P", "2000000", ...flags],
      ...["-run", "bench_erlang", "main", workload, ...toArguments(settings)],
    ],
    cores: Number(settings.cores),
  });
}

/**
 * @param {string} workload
 * @param {string[]} [erlangFlags]
 * @returns {Record<string, Subject>}
 */
export function actorSubjects(workload, erlangFlags = []) {
  return {
    tickyard: hosted(workload),
    erlang: erlang(workload, erlangFlags),
    caf: program("actors_caf", workload),
  };
}

/**
 * As actorSubjects, with the floor.
 * @type {typeof actorSubjects}
 */
export function messagingSubjects(workload, erlangFlags) {
  return { ...actorSubjects(workload, erlangFlags), floor: program("actors_floor", workload) };
}

/**
 * @param {string} module
 * @param {string} asked
 * @param {string} backend what that should come to
 * @returns {Subject}
 */
function tickyardServer(module, asked, backend) {
  return (build) => ({
    command: [
      ...[join(build, "bin", "tickyard"), "run", "--cores", "1"],
      ...["--module", module.endsWith(".so") ? join(build, "bench", module) : module],
      ...["--backend", asked, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"],
    ],
    backend,
  });
}

/**
 * Each server under the load of the program `bench_WORKLOAD_client`.
 * @param {string} workload
 * @param {string} module what `tickyard run` loads: an installed one, or a file built here
 * @param {Record<string, string>} peers the program of each
 * @returns {Record<string, Subject>}
 */
export function serverSubjects(workload, module, peers) {
  const client = program(`${workload}_client`, workload);
  /** @type {(server: Subject) => Subject} */
  const loaded = (server) => (build, settings) => ({
    ...server(build, {}),
    client: client(build, { transport: "tcp", ...settings }).command,
  });
  return {
    tickyard: loaded(tickyardServer(module, "auto", "io_uring")),
    "tickyard-epoll": loaded(tickyardServer(module, "epoll", "epoll")),
    ...Object.fromEntries(
      Object.entries(peers).map(([name, own]) => [name, loaded(program(own, workload))]),
    ),
  };
}

/**
 * As serverSubjects with the echo module, under TLS with a new ECDSA certificate.
 * @param {string} workload
 * @param {Record<string, string>} peers
 * @returns {Record<string, Subject>}
 */
export function tlsSubjects(workload, peers) {
  /** @type {(name: string, subject: Subject) => Subject} */
  const secured = (name, subject) => (build, settings) => {
    const pair = join(build, "bench", "pair.pem");
    const config = join(build, "bench", "tls.json");
    const job = subject(build, { ...settings, transport: "tls" });
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench";
    const args = [...request.split(" "), "-keyout", pair, "-out", pair];
    return {
      ...job,
      prepare: () => {
        execFileSync("openssl", args, { stdio: "pipe" });
        // One thread plays every client, and may be slow to come to the last.
        const limits = { frame_timeout_ms: "never", idle_timeout_ms: "never" };
        writeFileSync(config, JSON.stringify({ tls_cert: "pair.pem", limits }));
      },
      command: [...job.command, name in peers ? `pair=${pair}` : config],
    };
  };
  const plain = Object.entries(serverSubjects(workload, "echo", peers));
  return Object.fromEntries(plain.map(([name, subject]) => [name, secured(name, subject)]));
}

/**
 * The arena on one core, with an empty store on the build's disk, under the demo's bots.
 * @type {Subject}
 */
export function arena(build, settings) {
  const data = join(build, "bench", "data");
  return {
    prepare: () => rmSync(data, { recursive: true, force: true }),
    command: [
      ...[
        join(build, "bin", "tickyard"),
        "run",
        join(build, "lib/tickyard/modules/arena/arena.json"),
      ],
      ...["--cores", "1", "--data", data, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"],
    ],
    backend: "io_uring",
    client: program("arena_client", "players")(build, settings).command,
  };
}

/**
 * The shipped bank on one core, with an empty store on the build's disk, and a second CPU that its
 * store shares with the client.
 * @type {Subject}
 */
export function bank(build, settings) {
  const data = join(build, "bench", "data");
  const server = tickyardServer("bank", "auto", "io_uring")(build, {});
  const own = { ...settings, ledger: join(data, "ledger") };
  return {
    ...server,
    prepare: () => rmSync(data, { recursive: true, force: true }),
    command: [...server.command, "--data", data],
    cores: 2,
    client: program("bank_client", "transfer")(build, own).command,
    audit: program("bank_client", "audit")(build, own).command,
  };
}

/**
 * A server and its clients, on the same two CPUs as the bank and its client.
 * @type {Subject}
 */
export function postgresql(build, settings) {
  const script = fileURLToPath(new URL("../store/postgresql.mjs", import.meta.url));
  const own = { ...settings, data: join(build, "bench", "data") };
  return {
    command: [process.execPath, script, "transfer", ...toArguments(own)],
    cores: 2,
    lack: findPostgresql()
      ? undefined
      : "PostgreSQL is not installed; Debian's package is postgresql",
  };
}
