// The nodes of one cluster, which run the example bank.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../support/command.mjs";
import { Server } from "../support/server.mjs";
import { until } from "../support/wait.mjs";

const BUCKETS = 4096;

// Shares are by a hash, and this is six standard deviations below an even one of three.
const LEAST_SHARE = 0.85;

/** A server that may start again by itself, with other ports and another ready line. */
class Node extends Server {
  constructor(t, { name, store, nats, lease, cores = 1, host = "127.0.0.1", through = [] }) {
    const cwd = folderWith(t, { "bank.json": JSON.stringify({ limits: { lease_ms: lease } }) });
    const flags = { module: "bank", node: name, store, nats, cores, "admin-token": "token" };
    Object.assign(flags, { listen: `${host}:0`, admin: `${host}:0` });
    const args = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, value]);
    // A paused one would outlive a test that is killed.
    const launcher = [...through, "setpriv", "--pdeathsig", "KILL"];
    super(t, ["run", "bank.json", ...args], { cwd, through: launcher });
    Object.assign(this, { name, host, folder: cwd, starts: 0 });
    this.child.stdout.on("data", () => {
      const lines = [...this.stdout.matchAll(/^ready game=\S+:(\d+) admin=(\S+) .*\n/gm)];
      if (lines.length === 0) return;
      const [, port, url] = lines.at(-1);
      Object.assign(this, { port: Number(port), url, starts: lines.length });
    });
  }

  token() {
    return readFileSync(join(this.folder, "token"), "utf8").trim();
  }

  /** How many buckets of keys it serves, or NaN while it starts. */
  async share() {
    assert.ok(!this.hasEnded, `${this.name} has ended with ${this.status}:\n${this.stderr}`);
    if (this.starts === 0) return Number.NaN;
    return this.metric("buckets").catch((error) => {
      if (["ECONNREFUSED", "ECONNRESET", "EPIPE"].includes(error.code)) return Number.NaN;
      throw error;
    });
  }

  /** Its test stops it, since the database and NATS must still be there. */
  end() {
    this.child.kill("SIGKILL");
  }
}

export class Nodes {
  /** Those that have not been stopped or killed. */
  running = [];
  #started = [];
  #t;
  #common;

  /** `common` has the URLs of the `store` and of `nats`, and may have a `lease` in milliseconds. */
  constructor(t, common) {
    this.#t = t;
    this.#common = common;
  }

  /** `own` may have `cores`, and a `host` with the launcher that it is reached `through`. */
  add(own) {
    const name = `node-${this.#started.length + 1}`;
    const node = new Node(this.#t, { name, ...this.#common, ...own });
    this.#started.push(node);
    this.running.push(node);
    return node;
  }

  without(node) {
    return this.running.filter((other) => other !== node);
  }

  kill(node) {
    this.running = this.without(node);
    node.child.kill("SIGKILL");
    return node.exits("SIGKILL");
  }

  stop(node) {
    this.running = this.without(node);
    return node.stop();
  }

  async stopAll() {
    for (const node of this.running) await this.stop(node);
  }

  /** Waits until these nodes serve every key between them, and each has its share. */
  async settle(nodes = this.running) {
    let shares;
    await until(
      () => `${nodes.map(({ name }) => name)} to share the keys, and not ${shares}`,
      async () => {
        shares = await Promise.all(nodes.map((node) => node.share()));
        const isFair = shares.every((share) => share >= (LEAST_SHARE * BUCKETS) / nodes.length);
        return isFair && shares.reduce((sum, share) => sum + share) === BUCKETS;
      },
    );
  }

  /** The ends of the latest nodes' logs, to explain a failure. */
  logs() {
    const latest = new Set([...this.#started.slice(-4), ...this.running]);
    const tail = ({ stderr }) => stderr.split("\n").slice(-25).join("\n");
    return [...latest].map((node) => `${node.name}:\n${tail(node)}`).join("\n");
  }
}
