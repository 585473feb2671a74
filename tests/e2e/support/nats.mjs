// Private NATS servers, which last as long as one test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { atEndOf, folderWith } from "./command.mjs";
import { range, until } from "./wait.mjs";

const PATH = `${process.env.PATH}:/usr/sbin`;
const ANY_PORT = -1;

export class NatsServer {
  log = "";
  port = ANY_PORT;
  routePort = ANY_PORT;
  #options;
  #file;
  #child;

  constructor(t, options) {
    this.#options = options;
    this.host = options.host ?? "127.0.0.1";
    this.#file = join(folderWith(t, {}), "nats.conf");
    atEndOf(t, () => this.kill());
  }

  get pid() {
    return this.#child.pid;
  }

  /** With its credentials. */
  get url() {
    const { user, password, token, tls } = this.#options;
    const credentials = (user ? [user, password] : token ? [token] : []).map(encodeURIComponent);
    const at = credentials.length > 0 ? `${credentials.join(":")}@` : "";
    return `${tls ? "tls" : "nats"}://${at}${this.host}:${this.port}`;
  }

  #configuration() {
    const { user, password, token, permissions, tls, clientAuthority, routes, config } =
      this.#options;
    return {
      host: this.host,
      port: this.port,
      authorization: user ? { users: [{ user, password, permissions }] } : token && { token },
      tls: tls && {
        cert_file: tls.keys.tls_cert,
        key_file: tls.keys.tls_key,
        ca_file: clientAuthority,
        verify: Boolean(clientAuthority),
      },
      cluster: routes && {
        name: "test",
        host: this.host,
        port: this.routePort,
        routes: routes(this),
      },
      ...config,
    };
  }

  /** Starts it, on the ports that it had before, if any. `changes` are to its options. */
  async start(changes = {}) {
    Object.assign(this.#options, changes);
    writeFileSync(this.#file, JSON.stringify(this.#configuration(), null, 1));
    const [program, ...rest] = [...(this.#options.through ?? []), "nats-server", "-c", this.#file];
    // It must not outlive a test that is killed.
    this.#child = spawn("setpriv", ["--pdeathsig", "KILL", program, ...rest], {
      env: { ...process.env, PATH },
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.log = "";
    this.#child.stderr.setEncoding("utf8").on("data", (text) => {
      this.log += text;
    });
    this.port = await this.#portFor("client");
    if (this.#options.routes) this.routePort = await this.#portFor("route");
    return this;
  }

  async #portFor(kind) {
    const pattern = new RegExp(`Listening for ${kind} connections on .*:(\\d+)\n`);
    const [, port] = await until(
      () => `nats-server to listen:\n${this.log}`,
      () => this.log.match(pattern),
    );
    return Number(port);
  }

  /** Such as SIGSTOP and SIGCONT. */
  signal(name) {
    this.#child.kill(name);
  }

  async #end(signal) {
    if (!this.#child || this.#child.exitCode !== null || this.#child.signalCode !== null) return;
    this.signal(signal);
    await once(this.#child, "exit");
  }

  kill() {
    return this.#end("SIGKILL");
  }

  stop() {
    return this.#end("SIGTERM");
  }

  async restart(changes) {
    await this.kill();
    return this.start(changes);
  }
}

/**
 * Options: `host`, an address of the test's own; `through`, a launcher such as `ip netns exec`;
 * `user`, `password` and `permissions`, or `token`; `tls`, a pair from tls.mjs, and
 * `clientAuthority`, a path; and `config`, for any other key of the server's.
 */
export function startNats(t, options = {}) {
  return new NatsServer(t, { ...options }).start();
}

/** Servers that route to each other. `options` may be a function of each one's index. */
export async function startRoutedNats(t, options = {}, count = 3) {
  const servers = [];
  const routes = (own) =>
    servers
      .filter((other) => other !== own)
      .map(({ host, routePort }) => `nats://${host}:${routePort}`);
  for (const index of range(count)) {
    const own = typeof options === "function" ? options(index) : options;
    servers.push(await startNats(t, { ...own, routes }));
  }
  await until("the routes", () =>
    servers.every(({ log }) => log.split("Route connection created").length >= count),
  );
  return { servers, url: servers.map(({ url }) => url).join(",") };
}
