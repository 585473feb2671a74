// Node's TCP and TLS in the shape of a WebSocket, with one frame in each message.
import { HEADER_SIZE } from "./frame";
import type { Socket } from "./link";

/** The largest that any server sends. */
const BODY_MAX = 16 * 1024 * 1024;

/** What is needed of Node's `net.Socket`, whose types a page's project does not have. */
interface Stream {
  on(event: string, listener: (value: never) => void): void;
  setNoDelay(): void;
  write(bytes: Uint8Array): void;
  end(): void;
  destroy(): void;
}

/** A peer that has our goodbye closes at once. This is for one that does not. */
const LINGER_MS = 1_000;

export function isStreamUrl(url: string): boolean {
  return /^(tcp|tls):/i.test(url);
}

export class StreamSocket implements Socket {
  binaryType = "arraybuffer";
  readonly #listeners = new Map<string, (event: never) => void>();
  #stream: Stream | undefined;
  #isGivenUp = false;
  /** Fills with a header, and is then replaced by room for the whole frame. */
  #frame = new Uint8Array(HEADER_SIZE);
  #filled = 0;

  constructor(url: string) {
    this.#connect(new URL(url)).catch((error) => this.#tell("error", error));
  }

  addEventListener(type: string, listener: (event: never) => void): void {
    this.#listeners.set(type, listener);
  }

  send(bytes: Uint8Array): void {
    this.#stream?.write(bytes);
  }

  close(): void {
    this.#isGivenUp = true;
    const stream = this.#stream;
    if (!stream) return;
    const linger = setTimeout(() => stream.destroy(), LINGER_MS);
    stream.on("close", () => clearTimeout(linger));
    stream.end();
  }

  terminate(): void {
    this.#isGivenUp = true;
    this.#stream?.destroy();
    this.#stream = undefined;
  }

  async #connect({ protocol, hostname, port }: URL): Promise<void> {
    const hasTls = protocol === "tls:";
    // A name that is computed is left alone by a page's bundler.
    const name = ["node", hasTls ? "tls" : "net"].join(":");
    const { connect } = await import(/* webpackIgnore: true */ /* @vite-ignore */ name);
    if (this.#isGivenUp) return;
    const host = hostname.replace(/^\[|]$/g, "");
    const isAddress = /^[\d.]+$|:/.test(host);
    const stream: Stream = connect({ host, port, servername: isAddress ? undefined : host });
    this.#stream = stream;
    stream.setNoDelay();
    stream.on(hasTls ? "secureConnect" : "connect", () => this.#tell("open", {}));
    stream.on("data", (chunk: Uint8Array) => this.#take(chunk));
    stream.on("error", (error: Error) => this.#tell("error", error));
    stream.on("close", () => this.#tell("error", new Error("the connection closed")));
  }

  #take(chunk: Uint8Array): void {
    for (let at = 0; at < chunk.length && !this.#isGivenUp; ) {
      const piece = chunk.subarray(at, at + this.#frame.length - this.#filled);
      this.#frame.set(piece, this.#filled);
      this.#filled += piece.length;
      at += piece.length;
      if (this.#filled === this.#frame.length) this.#advance();
    }
  }

  // A header that declares too much goes on alone, and the session finds it to be short.
  #advance(): void {
    const full = this.#frame;
    const bodySize = new DataView(full.buffer).getUint32(0);
    if (full.length < HEADER_SIZE + bodySize && bodySize <= BODY_MAX) {
      this.#frame = new Uint8Array(HEADER_SIZE + bodySize);
      this.#frame.set(full);
      return;
    }
    this.#frame = new Uint8Array(HEADER_SIZE);
    this.#filled = 0;
    this.#tell("message", { data: full.buffer });
  }

  #tell(type: string, event: object): void {
    this.#listeners.get(type)?.(event as never);
  }
}
