// TLS clients whose records a test can see, hold back and change.
import { once } from "node:events";
import { Duplex } from "node:stream";
import { connect } from "node:tls";
import { Client } from "../support/client.mjs";
import { trusting } from "../support/tls.mjs";
import { until } from "../support/wait.mjs";

/** Keeps each byte that comes, and makes nothing of it. */
export class RawClient extends Client {
  heard = Buffer.alloc(0);

  reader() {
    return (chunk) => {
      this.heard = Buffer.concat([this.heard, chunk]);
    };
  }
}

/** A TLS client over `raw`. What it writes gathers in `held`, until `isFlowing` is set. */
export function tapped(raw, version, Kind = Client) {
  const tap = { raw, held: [], isFlowing: false };
  const inner = new Duplex({
    read() {},
    write(chunk, _, done) {
      if (tap.isFlowing) raw.socket.write(chunk);
      else tap.held.push(chunk);
      done();
    },
  });
  raw.socket.on("data", (chunk) => inner.push(chunk));
  raw.socket.on("close", () => inner.push(null));
  tap.client = new Kind(connect({ host: "127.0.0.1", socket: inner, ...trusting(version) }));
  /** Waits until something is held, and takes it all. */
  tap.take = async () => {
    await until("a record", () => tap.held.length > 0);
    return Buffer.concat(tap.held.splice(0));
  };
  return tap;
}

/** The same, past its handshake and a ping. It holds what it writes from then on. */
export async function established(server, version) {
  const tap = tapped(await server.dial({ as: RawClient, tls: false }), version);
  tap.raw.write(await tap.take());
  tap.isFlowing = true;
  await once(tap.client.socket, "secureConnect");
  await tap.client.call(1);
  tap.isFlowing = false;
  return tap;
}
