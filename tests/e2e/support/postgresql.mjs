// A private PostgreSQL server, in a folder of its own. It ends with this process, at the latest.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { until } from "./wait.mjs";

const [NOBODY, USER, PORT_TRIES] = [65534, "tickyard", 5];

// PostgreSQL refuses to run as root.
const isRoot = process.getuid() === 0;
const AS_OWNER = [
  ...(isRoot ? [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : []),
  "--pdeathsig=QUIT",
];

// All that makes a commit durable stays on.
const SETTINGS = {
  shared_buffers: "32MB",
  wal_level: "minimal",
  max_wal_senders: 0,
  wal_init_zero: "off",
  jit: "off",
};

/** The folder of PostgreSQL's programs, if it has one. Debian keeps each release's off the PATH. */
export function findPostgresql() {
  const debian = "/usr/lib/postgresql";
  const releases = fs.existsSync(debian) ? fs.readdirSync(debian) : [];
  return releases
    .sort((left, right) => Number(right) - Number(left))
    .map((release) => join(debian, release, "bin"))
    .concat(process.env.PATH?.split(delimiter) ?? [])
    .find((folder) => ["postgres", "psql"].every((name) => fs.existsSync(join(folder, name))));
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

function makeFolder(parent) {
  const isReachable = spawnSync("setpriv", [...AS_OWNER, "test", "-x", parent]).status === 0;
  const made = fs.mkdtempSync(join(isReachable ? parent : "/var/tmp", "tickyard-postgresql-"));
  if (isRoot) fs.chownSync(made, NOBODY, NOBODY);
  return made;
}

export class Postgresql {
  password = randomBytes(12).toString("hex");
  port = 0;
  /** All that the server has written. */
  log = "";
  #programs = findPostgresql();
  #databases = 0;
  #options;
  #folder;
  #server;
  // It is abstract, since a socket's path must be short, which the folder's need not be.
  #socket = `@tickyard-${randomBytes(8).toString("hex")}`;

  /**
   * `host` is the address to bind, which the caller owns. `through` is a launcher that ends by
   * executing its arguments, such as `ip netns exec NAME`, for the server and for `sql`.
   * The files go under `parent`, unless the server's user can't reach that. With `tls`, a `chain`
   * and its `key` as text, it takes only TLS over TCP.
   */
  static async start({
    host = "127.0.0.1",
    through = [],
    settings = {},
    parent = tmpdir(),
    tls,
  } = {}) {
    const self = new Postgresql();
    assert.ok(self.#programs, "PostgreSQL is not installed; Debian's package is postgresql");
    self.host = host;
    self.#options = { through, settings };
    self.#folder = makeFolder(parent);
    process.on("exit", self.#clearAway);
    const password = join(self.#folder, "password");
    fs.writeFileSync(password, self.password);
    const access = ["-U", USER, "--auth=scram-sha-256", `--pwfile=${password}`];
    await self.run("initdb", ["-D", "data", "--no-locale", "--no-sync", ...access]);
    const kinds = ["local all all", `${tls ? "hostssl" : "host"} all all all`];
    self.#write("pg_hba.conf", kinds.map((kind) => `${kind} scram-sha-256\n`).join(""));
    if (tls) {
      self.#write("server.crt", tls.chain);
      self.#write("server.key", tls.key);
      self.#options.settings = { ssl: "on", ...settings };
    }
    // Another process may take the port between the choice and the server's start.
    for (let tries = 0; tries < PORT_TRIES; tries++) {
      self.port = await freePort();
      if (await self.#launch()) return self;
    }
    assert.fail(`PostgreSQL has not started:\n${self.log}`);
  }

  urlOf(database, { host = this.host, port = this.port, password = this.password } = {}) {
    return `postgresql://${USER}:${password}@${host}:${port}/${database}`;
  }

  socketUrlOf(database) {
    return this.urlOf(database, { host: encodeURIComponent(this.#socket) });
  }

  /** Makes an empty database, and returns its URL. */
  async database() {
    const name = `world_${++this.#databases}`;
    await this.sql(this.urlOf("postgres"), `CREATE DATABASE ${name}`);
    return this.urlOf(name);
  }

  /** Returns the rows, a line for each, with | between the columns. */
  async sql(url, text) {
    return (await this.run("psql", ["-XqAt", "-v", "ON_ERROR_STOP=1", url], text)).trim();
  }

  /** Runs one of PostgreSQL's programs, and returns its output. */
  async run(program, args, input = "") {
    const running = promisify(execFile)(...this.#command(program, args));
    running.child.stdin.on("error", () => {}).end(input);
    return (await running).stdout;
  }

  /** Ends the server, and keeps its files. With `crash` it writes no checkpoint. */
  async halt({ crash = false } = {}) {
    const server = this.#server;
    if (!server || server.exitCode !== null || server.signalCode !== null) return;
    server.ref();
    server.kill(crash ? "SIGQUIT" : "SIGINT");
    await once(server, "exit");
  }

  /** Starts it again on the same port, with these settings changed from now on. */
  async resume(settings = {}) {
    this.#options.settings = { ...this.#options.settings, ...settings };
    assert.ok(await this.#launch(), `PostgreSQL has not started again:\n${this.log}`);
  }

  async restart({ crash = false, settings = {} } = {}) {
    await this.halt({ crash });
    await this.resume(settings);
  }

  /** Ends it for good, and removes its files. */
  async stop() {
    await this.halt({ crash: true });
    process.off("exit", this.#clearAway);
    this.#clearAway();
  }

  #write(name, text) {
    const path = join(this.#folder, "data", name);
    fs.writeFileSync(path, text, { mode: 0o600 });
    if (isRoot) fs.chownSync(path, NOBODY, NOBODY);
  }

  #clearAway = () => {
    this.#server?.kill("SIGQUIT");
    fs.rmSync(this.#folder, { recursive: true, force: true, maxRetries: 10 });
  };

  // Nothing in the caller's environment may point a client at another server.
  #command(program, args) {
    const whole = [...this.#options.through, "setpriv", ...AS_OWNER, join(this.#programs, program)];
    const options = { cwd: this.#folder, env: { PATH: process.env.PATH }, maxBuffer: 2 ** 30 };
    return [whole[0], [...whole.slice(1), ...args], options];
  }

  async #launch() {
    const own = {
      listen_addresses: this.host,
      port: this.port,
      unix_socket_directories: this.#socket,
    };
    const settings = Object.entries({ ...SETTINGS, ...own, ...this.#options.settings });
    const flags = settings.flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    const [program, args, options] = this.#command("postgres", ["-D", "data", ...flags]);
    const server = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    const from = this.log.length;
    this.#server = server;
    server.stderr.setEncoding("utf8").on("data", (text) => {
      this.log += text;
    });
    server.stderr.unref();
    server.unref();
    const isReady = () => this.log.includes("is ready to accept connections", from);
    await until(
      () => `PostgreSQL to start:\n${this.log}`,
      () => isReady() || server.exitCode !== null,
    );
    return isReady();
  }
}
