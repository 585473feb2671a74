// A running server. When its test ends it is stopped, and fails the test unless it exits cleanly.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { Client } from "./client.mjs";
import { Command } from "./command.mjs";
import { checkResponse } from "./openapi.mjs";
import { Op } from "./protocol.mjs";
import { PATIENCE_MS, range, until } from "./wait.mjs";

const READY =
  /^ready game=(?:127\.0\.0\.1|0\.0\.0\.0|\[[:.\w]+]):(\d+) admin=(http:\S+) backend=(\w+) cores=(\d+) link=(\S+)(?: tls=on)?(?: also=(\S+))?(?: node=\d+)?\n$/;

export class Server extends Command {
  /** The kind of client that `dial` makes, unless its options say otherwise. */
  transport = Client;
  /** And its options for TLS, if it speaks that. */
  tls;
  #clients = [];
  #isJudged = false;

  static async start(t, args, options) {
    const server = new Server(t, args, options);
    await until(
      () => `the ready line:\n${server.stderr}`,
      () => server.stdout.includes("\n") || server.hasEnded,
    );
    const ready = server.stdout.match(READY);
    assert.ok(ready, `no ready line in "${server.stdout}":\n${server.stderr}`);
    const [, port, url, backend, cores, link, also] = ready;
    server.otherPorts = also?.match(/\d+(?=,|$)/g).map(Number) ?? [];
    return Object.assign(server, { port: Number(port), url, link, backend, cores: Number(cores) });
  }

  exits(expected) {
    this.#isJudged = true;
    return super.exits(expected);
  }

  async stop(signal = "SIGTERM") {
    this.child.kill(signal);
    await this.exits(0);
  }

  async end() {
    for (const client of this.#clients) client.socket.destroy();
    try {
      if (!this.#isJudged) await this.stop();
    } catch (error) {
      // If the test has failed already, this error is dropped, though it may hold the cause.
      console.error(error.message);
      throw error;
    } finally {
      super.end();
    }
  }

  /** A client that the system has connected, which the server may not have accepted yet. */
  async dial({ port = this.port, ...options } = {}) {
    const client = await Client.connect(port, { as: this.transport, tls: this.tls, ...options });
    this.#clients.push(client);
    return client;
  }

  /** A client that the server has answered. */
  async connect(options) {
    const client = await this.dial(options);
    await client.call(Op.ping);
    return client;
  }

  connectMany(count) {
    return Promise.all(range(count).map(() => this.connect()));
  }

  /** The token, from the link, or else from the file that the log names. */
  async token() {
    if (this.link.includes("=")) return this.link.split("=")[1];
    const [, path] = await this.logs(/the console's token is in (.*)\n/);
    return readFileSync(path, "utf8").trim();
  }

  /** Asks a route under /api/v1/. Whatever the status, the body must be as it is described. */
  async request(route, given = {}) {
    const { method = "GET", token, body: sent } = { token: await this.token(), ...given };
    const headers = token === undefined ? {} : { Authorization: `Bearer ${token}` };
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const options = { method, headers, agent: false, signal };
    const ask = () => once(request(`${this.url}/api/v1/${route}`, options).end(sent), "response");
    // If this process stalls for a second between connecting and asking, the console hangs up.
    const [response] = await ask().catch((error) => {
      if (method === "GET" && error.code === "ECONNRESET") return ask();
      throw error;
    });
    const body = await json(response);
    checkResponse(method, route, response.statusCode, body);
    return { status: response.statusCode, body };
  }

  async api(route, options) {
    const { status, body } = await this.request(route, options);
    assert.equal(status, 200, `${route}: ${body.message}`);
    return body;
  }

  /** Waits until `pick` finds something in a route's response, and returns that. */
  shows(route, pick) {
    let last;
    return until(
      () => `${pick} in ${JSON.stringify(last)}`,
      async () => {
        last = await this.api(route);
        return pick(last);
      },
    );
  }

  async metricByCore(name) {
    const values = (await this.api("cores")).cores.map((core) => core[name]);
    assert.ok(values.every(Number.isInteger), `there is no metric ${name}`);
    return values;
  }

  async metric(name) {
    return (await this.metricByCore(name)).reduce((sum, value) => sum + value);
  }

  /** Waits until a metric's total is `wanted`, or passes it if that is a function. */
  async reaches(name, wanted) {
    let value;
    await until(
      () => `${name} to go from ${value} to ${wanted}`,
      async () => {
        value = await this.metric(name);
        return typeof wanted === "function" ? wanted(value) : value === wanted;
      },
    );
    return value;
  }
}
