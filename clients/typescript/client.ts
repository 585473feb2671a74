// What a game uses: requests, sends and pushes, which carry on across dropped connections.
import { Writer } from "./body";
import { ClosedError, FullError } from "./errors";
import { encode, type Frame, isForSession, Op } from "./frame";
import { Listeners } from "./listeners";
import { checkRange, type Options, type RequestOptions, settle } from "./options";
import { Requests } from "./requests";
import { Session } from "./session";
import type { State } from "./state";
import { Follower } from "./world/follower";
import type { World } from "./world/world";

export type Body = Uint8Array | Writer;

const NO_BODY = new Uint8Array();
/** Beyond `maxQueuedBytes`, so that a game which fills the queue does not stall its view. */
const ANSWERS_RESERVE = 1024;

export class Client {
  readonly #timeoutMs: number;
  readonly #requests: Requests;
  readonly #session: Session;
  readonly #pushListeners = new Map<number, Listeners<Uint8Array>>();
  readonly #stateListeners = new Listeners<State>();
  readonly #follower = new Follower((body) => this.#answerView(body));

  /** Starts to connect, by ws:// or wss://, or in Node tcp:// or tls://. Sends are queued. */
  constructor(url: string, options: Options = {}) {
    const settings = settle(url, options);
    this.#timeoutMs = settings.timeoutMs;
    this.#requests = new Requests(settings.maxRequests);
    this.#session = new Session(url, settings, {
      frame: (frame) => this.#takeFrame(frame),
      state: (state) => this.#takeState(state),
    });
  }

  get state(): State {
    return this.#session.state;
  }

  /** The mirror of what its unit sees, which is empty unless the server has bound it to one. */
  get world(): World {
    return this.#follower.mirror;
  }

  /** Where it connects. A move to another node changes the host and port. */
  get url(): string {
    return this.#session.url;
  }

  /** An estimate of the server's wall clock, in milliseconds as from `Date.now`. */
  get serverTime(): number {
    return this.#session.clock.now;
  }

  /** A running average, which each acknowledgement renews. It is 0 until it is connected. */
  get roundTripMs(): number {
    return this.#session.clock.roundTripMs;
  }

  /** How long a test of the connection has met silence, or 0. At `silenceMs` it counts as a drop. */
  get unansweredMs(): number {
    return this.#session.unansweredMs;
  }

  /** Resolves once it is connected, or rejects with a ClosedError. */
  connected(): Promise<void> {
    return new Promise((resolve, reject) => {
      const look = (state: State) => {
        if (state.name === "connected") resolve();
        else if (state.name === "closed") reject(new ClosedError(state.cause));
        else return;
        stop();
      };
      const stop = this.onState(look);
      look(this.state);
    });
  }

  /** The reply's body, or a StatusError, TimeoutError, FullError, ClosedError or abort. */
  async request(
    opcode: number,
    body: Body = NO_BODY,
    { timeoutMs = this.#timeoutMs, signal }: RequestOptions = {},
  ): Promise<Uint8Array> {
    checkRange("timeoutMs", timeoutMs);
    signal?.throwIfAborted();
    const id = this.#requests.freeId();
    this.#session.send(encode(checkOpcode(opcode), id, bytesOf(body)));
    return this.#requests.replyTo(id, opcode, timeoutMs, signal);
  }

  /** Times one round trip, in milliseconds. It fails as a request does. */
  async ping(options?: RequestOptions): Promise<number> {
    const start = performance.now();
    await this.request(Op.ping, NO_BODY, options);
    return performance.now() - start;
  }

  /** Wants no reply. Throws a FullError or a ClosedError. */
  send(opcode: number, body: Body = NO_BODY): void {
    this.#session.send(encode(checkOpcode(opcode), 0, bytesOf(body)));
  }

  /** Returns a function that stops the listening. A push with no listener is dropped. */
  onPush(opcode: number, listener: (body: Uint8Array) => void): () => void {
    const listeners = this.#pushListeners.get(checkOpcode(opcode)) ?? new Listeners();
    this.#pushListeners.set(opcode, listeners);
    return listeners.add(listener);
  }

  /** Hears of each later change. Returns a function that stops the listening. */
  onState(listener: (state: State) => void): () => void {
    return this.#stateListeners.add(listener);
  }

  /** Says goodbye if it is connected, and fails the open requests. */
  close(): void {
    this.#session.close();
  }

  #takeFrame(frame: Frame): void {
    if (frame.request) this.#requests.answer(frame);
    else if (frame.opcode === Op.view) this.#follower.take(frame.body);
    else this.#pushListeners.get(frame.opcode)?.tell(frame.body);
  }

  /** If even the reserve is full, the server will ask again. */
  #answerView(body: Uint8Array): void {
    try {
      this.#session.send(encode(Op.viewAnswer, 0, body), ANSWERS_RESERVE);
    } catch (error) {
      if (!(error instanceof FullError)) throw error;
    }
  }

  #takeState(state: State): void {
    if (state.name === "closed") this.#requests.failAll(new ClosedError(state.cause));
    if (state.name === "closed") this.#follower.close();
    if (state.name === "connected") this.#follower.answerLast();
    this.#stateListeners.tell(state);
  }
}

function checkOpcode(opcode: number): number {
  if (opcode === (opcode & 0xffff) && !isForSession(opcode)) return opcode;
  throw new RangeError(`an opcode must be from 0 to 65535, apart from 2 to 5, not ${opcode}`);
}

function bytesOf(body: Body): Uint8Array {
  if (body instanceof Writer) return body.written();
  if (body instanceof Uint8Array) return body;
  throw new TypeError("a body must be a Uint8Array or a Writer");
}
