// A game client on a real socket.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { connect as connectTls } from "node:tls";
import { decoder, encode, frame, Status } from "./protocol.mjs";
import { until } from "./wait.mjs";

export class Client {
  /** Frames that have arrived and are not yet taken. */
  inbox = [];
  isClosed = false;
  #lastId = 0;

  /** With options for `tls`, its handshake has only begun, behind any `preface`. */
  static async connect(port, { host = "127.0.0.1", as: Kind = Client, ...options } = {}) {
    const { localAddress, tls, preface = "" } = options;
    const socket = connect({ host, port, localAddress, noDelay: true });
    if (tls) {
      await once(socket, "connect");
      if (preface) await new Promise((resolve) => socket.write(preface, resolve));
      const secure = connectTls({ host, socket, ...tls });
      secure.resetAndDestroy = () => socket.resetAndDestroy();
      return new Kind(secure);
    }
    const client = new Kind(socket);
    await once(socket, "connect");
    return client;
  }

  constructor(socket) {
    this.socket = socket;
    socket.on("data", this.reader());
    // A reset is one of the ways that a server closes, and "close" follows it.
    socket.on("error", () => {});
    socket.on("close", () => {
      this.isClosed = true;
    });
  }

  /** A function that takes the socket's chunks. */
  reader() {
    return decoder((received) => this.inbox.push(received));
  }

  /** A frame's bytes on this transport. */
  encode(frame) {
    return encode(frame);
  }

  /** Resolves once the system has taken the bytes, to whether it did. */
  write(bytes) {
    return new Promise((resolve) => this.socket.write(bytes, (error) => resolve(!error)));
  }

  /** Sends frames in one write. */
  send(frames) {
    return this.write(Buffer.concat([frames].flat().map(this.encode)));
  }

  async take(count) {
    const progress = () => `${count} frames, with ${this.inbox.length} here`;
    await until(progress, () => this.inbox.length >= count || this.isClosed);
    assert.ok(this.inbox.length >= count, `closed while waiting for ${progress()}`);
    return this.inbox.splice(0, count);
  }

  /** Sends a request, and returns the next frame, which must be its reply. */
  async ask(opcode, body) {
    const id = ++this.#lastId;
    this.send(frame(opcode, id, body));
    const [reply] = await this.take(1);
    assert.deepEqual({ opcode: reply.opcode, id: reply.id }, { opcode, id });
    return reply;
  }

  async statusOf(opcode, body) {
    return (await this.ask(opcode, body)).status;
  }

  /** As `ask`, for a request that must succeed. Returns the reply's body. */
  async call(opcode, body) {
    const reply = await this.ask(opcode, body);
    assert.equal(reply.status, Status.ok, `opcode ${opcode} got status ${reply.status}`);
    return reply.body;
  }

  closed() {
    return until("the server to close the connection", () => this.isClosed);
  }
}
