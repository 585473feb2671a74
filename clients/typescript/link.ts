// One WebSocket, watched for silence. A client has a new one after each drop.

/** What the library needs of a WebSocket. Browsers, Node 22 and npm's `ws` all have it. */
export interface Socket {
  binaryType: string;
  send(data: Uint8Array<ArrayBuffer>): void;
  close(): void;
  /** Drops the connection with no close frame. Browsers have no such thing. */
  terminate?(): void;
  addEventListener(type: "open", listener: () => void): void;
  addEventListener(type: "error", listener: (event: object) => void): void;
  addEventListener(type: "close", listener: (event: { code: number }) => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

export type SocketClass = new (url: string) => Socket;

export interface LinkEvents {
  opened(): void;
  message(data: unknown): void;
  /** The last event. */
  lost(detail: string): void;
}

export class Link {
  readonly #socket: Socket;
  readonly #silenceMs: number;
  #events: LinkEvents | undefined;
  #hasOpened = false;
  #silence: ReturnType<typeof setTimeout> | undefined;
  #expectedSince = 0;

  constructor(socket: Socket, silenceMs: number, events: LinkEvents) {
    this.#socket = socket;
    this.#silenceMs = silenceMs;
    this.#events = events;
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      this.#hasOpened = true;
      this.#events?.opened();
    });
    socket.addEventListener("message", ({ data }) => {
      this.#stopExpecting();
      this.#events?.message(data);
    });
    socket.addEventListener("error", (event) => {
      this.#lose(("message" in event && String(event.message)) || "the connection failed");
    });
    socket.addEventListener("close", ({ code }) => {
      this.#lose(`the connection closed with code ${code}`);
    });
    this.expectAnswer();
  }

  get unansweredMs(): number {
    return this.#silence === undefined ? 0 : performance.now() - this.#expectedSince;
  }

  send(bytes: Uint8Array<ArrayBuffer>): void {
    this.#socket.send(bytes);
  }

  /** The link is lost unless something, of any kind, comes in time. */
  expectAnswer(): void {
    if (this.#silence !== undefined) return;
    this.#expectedSince = performance.now();
    this.#silence = setTimeout(
      () => this.#lose(`no answer came within ${this.#silenceMs} ms`),
      this.#silenceMs,
    );
  }

  /** If this reaches the server, it ends the client that is on this connection. */
  close(): void {
    this.#deafen();
    this.#socket.close();
  }

  /** A connection that seems dead may only be slow, so it gets no close frame until it is replaced. */
  abandon(): void {
    this.#deafen();
    if (this.#socket.terminate) this.#socket.terminate();
    else if (!this.#hasOpened) this.#socket.close();
  }

  #stopExpecting(): void {
    clearTimeout(this.#silence);
    this.#silence = undefined;
  }

  #deafen(): void {
    this.#events = undefined;
    this.#stopExpecting();
  }

  #lose(detail: string): void {
    const events = this.#events;
    if (!events) return;
    this.abandon();
    events.lost(detail);
  }
}
