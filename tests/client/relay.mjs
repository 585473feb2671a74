// Stands between a client and its server on loopback, and fails as a network does.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { createSecureContext, TLSSocket } from "node:tls";

export class Relay {
  /** New connections are closed at once. */
  isDown = false;
  /** Gives each new connection the bytes that it may carry, both ways together, before it is cut. */
  allowance = () => Number.POSITIVE_INFINITY;
  /** How long all that it carries is held, each way. Set it before any connection. */
  delayMs = 0;
  /** What the server is sent first on each connection, such as a proxy's header. */
  preface = "";
  connections = 0;
  #sockets = new Set();
  #tls;

  static async start(t, serverPort) {
    const relay = new Relay();
    const listener = createServer({ noDelay: true }, (near) => relay.#join(near, relay.serverPort));
    await once(listener.listen(0, "127.0.0.1"), "listening");
    t.after(() => {
      listener.close();
      relay.cut();
    });
    return Object.assign(relay, { port: listener.address().port, serverPort });
  }

  /** From now on it speaks TLS to clients, with this certificate. */
  present({ cert, key }) {
    this.#tls = { isServer: true, secureContext: createSecureContext({ cert, key }) };
  }

  cut() {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** The present connections carry nothing, not even their ends, until they thaw. */
  freeze() {
    for (const socket of this.#sockets) socket.held ??= [];
  }

  thaw() {
    for (const socket of this.#sockets) {
      const { held = [] } = socket;
      socket.held = undefined;
      for (const deed of held) deed();
    }
  }

  #join(accepted, port) {
    this.connections++;
    if (this.isDown) return accepted.destroy();
    const near = this.#tls ? new TLSSocket(accepted, this.#tls) : accepted;
    const far = connect({ host: "127.0.0.1", port, noDelay: true });
    if (this.preface) far.write(this.preface);
    let left = this.allowance();
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      const whenThawed = (deed) => (to.held ? to.held.push(deed) : deed());
      const later = (deed) =>
        this.delayMs ? setTimeout(whenThawed, this.delayMs, deed) : whenThawed(deed);
      const carry = (chunk) => {
        if (left <= 0) return;
        to.write(chunk.subarray(0, Math.min(left, chunk.length)));
        left -= chunk.length;
        if (left <= 0) to.end(() => from.destroy());
      };
      this.#sockets.add(from);
      from.on("error", () => {});
      from.on("data", (chunk) => later(() => carry(chunk)));
      from.on("close", () => {
        this.#sockets.delete(from);
        later(() => to.end());
      });
    }
  }
}
