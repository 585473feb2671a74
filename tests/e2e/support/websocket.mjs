// A game client whose WebSocket frames are made by hand, so that they can be wrong.
import { randomBytes } from "node:crypto";
import { Client } from "./client.mjs";
import { decoder, encode } from "./protocol.mjs";
import { until } from "./wait.mjs";

export const Kind = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

/** `headers` replace the usual ones, and undefined leaves one out. */
export function upgrade(headers = {}, line = "GET / HTTP/1.1") {
  const all = {
    Host: "game.example",
    Upgrade: "websocket",
    Connection: "Upgrade",
    "Sec-WebSocket-Version": 13,
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    ...headers,
  };
  const given = Object.entries(all).filter(([, value]) => value !== undefined);
  return Buffer.from([line, ...given.map((pair) => pair.join(": ")), "", ""].join("\r\n"));
}

/** One WebSocket frame. `size` is what it claims. */
export function wrap(kind, content, { isFinal = true, isMasked = true, rsv = 0, size } = {}) {
  const payload = Buffer.from(content);
  const claimed = BigInt(size ?? payload.length);
  const width = claimed < 126 ? 0 : claimed <= 0xffff ? 2 : 8;
  const longSize = Buffer.alloc(8);
  longSize.writeBigUInt64BE(claimed);
  const mask = randomBytes(isMasked ? 4 : 0);
  return Buffer.concat([
    Buffer.of((isFinal << 7) | (rsv << 4) | kind),
    Buffer.of((isMasked << 7) | { 0: Number(claimed), 2: 126, 8: 127 }[width]),
    longSize.subarray(8 - width),
    mask,
    isMasked ? payload.map((byte, i) => byte ^ mask[i % 4]) : payload,
  ]);
}

export function closing(code, reason = "") {
  return wrap(Kind.close, Buffer.concat([Buffer.of(code >> 8, code), Buffer.from(reason)]));
}

/** The first whole frame of `bytes`, or nothing. */
function unwrap(bytes) {
  const start = { 126: 4, 127: 10 }[bytes[1]] ?? 2;
  if (bytes.length < start) return undefined;
  const size = start === 2 ? bytes[1] : bytes.readUIntBE(start === 4 ? 2 : 4, start === 4 ? 2 : 6);
  if (bytes.length < start + size) return undefined;
  return { first: bytes[0], payload: bytes.subarray(start, start + size), end: start + size };
}

/** Has sent nothing yet, not even its upgrade. */
export class HttpClient extends Client {
  /** The response's head, once it has come. */
  head;
  /** What follows it and is not yet unwrapped, which is the body unless it has upgraded. */
  rest = Buffer.alloc(0);
  pongs = [];
  /** The code of each close frame. */
  closes = [];

  reader() {
    const decode = decoder((received) => this.inbox.push(received));
    return (chunk) => {
      this.rest = Buffer.concat([this.rest, chunk]);
      const headEnd = this.head ? -1 : this.rest.indexOf("\r\n\r\n");
      if (headEnd >= 0) {
        this.head = this.rest.toString("latin1", 0, headEnd);
        this.rest = this.rest.subarray(headEnd + 4);
      }
      if (!this.head?.startsWith("HTTP/1.1 101 ")) return;
      for (let next = unwrap(this.rest); next; next = unwrap(this.rest)) {
        this.rest = this.rest.subarray(next.end);
        const kind = next.first ^ 0x80;
        if (kind === Kind.binary) decode(next.payload);
        else if (kind === Kind.pong) this.pongs.push(String(next.payload));
        else if (kind === Kind.close) this.closes.push(next.payload.readUInt16BE());
        else throw new Error(`the server sent a WebSocket frame that starts with ${next.first}`);
      }
    };
  }

  encode(frame) {
    return wrap(Kind.binary, encode(frame));
  }

  async status() {
    return Number((await until("an HTTP response", () => this.head)).split(" ")[1]);
  }
}

/** Sends its upgrade at once, and does not wait for the answer. */
export class WebSocketClient extends HttpClient {
  constructor(socket) {
    super(socket);
    socket.write(upgrade());
  }
}

export const TRANSPORTS = { TCP: Client, WebSocket: WebSocketClient };
