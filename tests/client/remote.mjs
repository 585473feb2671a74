// Pulls the strings of a puppet: a client library in any language, behind lines of text.
//
//   To it:    CALL VERB CLIENT ARGUMENT...   puppet.mjs has the verbs. Bodies are in hex.
//   From it:  ok CALL RESULT
//             failed CALL KIND STATUS MESSAGE
//             push CLIENT OPCODE BODY
//             state CLIENT NAME DETAIL
//             moved CLIENT URL
//             thrown CLIENT MESSAGE
//             event CLIENT LINE                  of its world, as watcher.mjs has them
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Op } from "../e2e/support/protocol.mjs";
import { until } from "../e2e/support/wait.mjs";

export class Puppet {
  /** Takes the lines that begin with any other word. */
  onOther = (line) => this.fail(new Error(`the puppet said: ${line}`));
  #calls = new Map();
  #clients = new Map();
  #lastId = 0;
  #failure;

  /** `write` takes one line, and `stop` ends the puppet. */
  constructor(write, stop) {
    Object.assign(this, { write, stop });
  }

  /** A program that takes lines on its standard input, and exits at their end. */
  static spawn([program, ...args], environment) {
    const env = { ...process.env, ...environment };
    const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "inherit"] });
    const write = (line) => child.stdin.write(`${line}\n`);
    const puppet = new Puppet(write, () => child.kill("SIGKILL"));
    createInterface(child.stdout).on("line", (line) => puppet.hear(line));
    for (const each of [child, child.stdin]) each.on("error", (error) => puppet.fail(error));
    child.on("close", (status) => puppet.fail(new Error(`${program} exited with ${status}`)));
    return puppet;
  }

  /** Resolves to the result. The promise has the call's `id`, and an `onResult` that is told at once. */
  call(verb, ...args) {
    const id = String(++this.#lastId);
    const result = new Promise((resolve, reject) => this.#calls.set(id, { resolve, reject }));
    if (this.#failure) this.fail(this.#failure);
    else this.write([id, verb, ...args].join(" "));
    const onResult = (listener) => Object.assign(this.#calls.get(id) ?? {}, { listener });
    return Object.assign(result, { id, onResult });
  }

  /** Starts to connect a client, which lasts as long as the test. */
  connect(t, url, options = {}) {
    const id = String(++this.#lastId);
    const client = new RemoteClient((verb, ...args) => this.call(verb, id, ...args));
    this.#clients.set(id, client);
    client.connected = client.call("connect", url, ...Object.entries(options).flat());
    t.after(() => client.call("close").catch(() => {}));
    return client;
  }

  hear(line) {
    const [word, id, ...rest] = line.split(" ");
    if (word === "ok") this.#calls.get(id)?.listener?.();
    if (word === "ok") this.#take(id).resolve(rest.join(" "));
    else if (word === "failed") this.#take(id).reject(errorOf(...rest));
    else if (["push", "state", "moved", "thrown", "event"].includes(word))
      this.#clients.get(id).hear(word, ...rest);
    else this.onOther(line);
  }

  fail(error) {
    this.#failure ??= error;
    for (const id of this.#calls.keys()) this.#take(id)?.reject(this.#failure);
  }

  #take(id) {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    return call ?? { resolve() {}, reject() {} };
  }
}

/** Names in messages differ only in case from one language to the next. */
function errorOf(kind, status, ...words) {
  const error = new Error(`${kind}: ${words.join(" ")}`.toLowerCase());
  return Object.assign(error, { status: Number(status) });
}

class RemoteClient {
  states = [];
  /** Why it last dropped. */
  detail;
  /** The bodies of the pushes that it listens to. */
  pushes = [];
  /** The URLs that it was sent to. */
  moves = [];
  /** What its handlers threw. */
  thrown = [];
  /** Those of its world, once it watches that. */
  events = [];
  /** Its states, pushes and replies, in the order in which the game heard of them. */
  news = [];

  constructor(call) {
    this.call = call;
  }

  hear(word, name, ...rest) {
    if (word === "thrown") return this.thrown.push([name, ...rest].join(" "));
    if (word === "event") return this.events.push([name, ...rest].join(" "));
    if (word === "moved") return this.moves.push(name);
    this.news.push(word === "push" ? word : name);
    if (word === "push") this.pushes.push(Buffer.from(rest[0], "hex"));
    else this.states.push(name);
    if (name === "resuming") this.detail = rest.join(" ");
  }

  /** `mode` is "cancelled" for one that starts so. The promise has a `cancel`. */
  request(opcode, body = [], { timeoutMs = "", mode = "" } = {}) {
    const call = this.call("request", opcode, Buffer.from(body).toString("hex"), timeoutMs, mode);
    call.onResult(() => this.news.push("reply"));
    const reply = call.then((hex) => Buffer.from(hex, "hex"));
    return Object.assign(reply, { cancel: () => this.call("cancel", call.id) });
  }

  send(opcode, body = []) {
    return this.call("send", opcode, Buffer.from(body).toString("hex"));
  }

  /** How often the client's own actor has been asked this. */
  async visits() {
    return (await this.request(Op.guestCount)).readUInt32BE(4);
  }

  async clock() {
    const [serverTime, roundTripMs] = (await this.call("clock")).split(" ").map(Number);
    return { serverTime, roundTripMs };
  }

  becomes(name) {
    return until(
      () => `${name} after ${this.states}`,
      () => this.states.at(-1) === name,
    );
  }

  /** Waits for the close. */
  async cause() {
    await this.becomes("closed");
    const [kind, parting, status] = (await this.call("cause")).split(" ");
    return { kind: kind.toLowerCase(), parting: Number(parting), status: Number(status) };
  }
}
