// One stream of frames each way, over as many connections as it takes: see docs/wire.md.
import { movedUrl } from "./address";
import { BodyError, Reader, Writer } from "./body";
import { ServerClock } from "./clock";
import { ClosedError } from "./errors";
import { decode, encode, type Frame, HEADER_SIZE, isForSession, Op } from "./frame";
import { Link } from "./link";
import type { Settings } from "./options";
import { Outbox } from "./outbox";
import { type Cause, Parting, type State } from "./state";
import { Status } from "./status";

const VERSION = 3;
const TOKEN_SIZE = 24;
/** The session's replies are told by their opcodes, so ids only mark the one that is timed. */
const [UNTIMED, TIMED] = [1, 2];
/** An eighth of what the server keeps by default. */
const ACKNOWLEDGE_BYTES = 32 * 1024;
const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 2_000;
const LOST_LINKS_MAX = 64;
const DAY_MS = 86_400_000;

export interface SessionEvents {
  frame(frame: Frame): void;
  state(state: State): void;
}

/** What the hello's reply grants. */
interface Terms {
  /** Whether the session's replies end with the server's clock. */
  hasClock: boolean;
  canMove: boolean;
  graceMs: number;
  keepAliveMs: number;
  token: Uint8Array;
}

export class Session {
  state: State = { name: "connecting" };
  url: string;
  readonly clock = new ServerClock();
  readonly #settings: Settings;
  readonly #events: SessionEvents;
  readonly #outbox: Outbox;
  #link: Link;
  #lostLinks: Link[] = [];
  #terms: Terms | undefined;
  #received = 0;
  /** Numbers the resumes, so that the server can refuse one that a later one has overtaken. */
  #attempts = 0;
  #unacknowledgedBytes = 0;
  #openAcknowledgements = 0;
  #acknowledgedAt = 0;
  /** When the timed question was asked, while there is one. */
  #timedFrom: number | undefined;
  #retries = 0;
  #lastFailure = "";
  /** For the next acknowledgement, or while resuming, the next try. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #graceTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(url: string, settings: Settings, events: SessionEvents) {
    this.url = url;
    this.#settings = settings;
    this.#events = events;
    this.#outbox = new Outbox(settings.maxQueuedBytes);
    this.#link = this.#dial();
  }

  get unansweredMs(): number {
    return this.state.name === "connected" ? this.#link.unansweredMs : 0;
  }

  /** Throws a ClosedError or a FullError. */
  send(frame: Uint8Array<ArrayBuffer>, reserve = 0): void {
    if (this.state.name === "closed") throw new ClosedError(this.state.cause);
    this.#outbox.add(frame, reserve);
    if (this.state.name !== "connected") return;
    this.#link.send(frame);
    this.#acknowledgeIfDue();
  }

  close(): void {
    if (this.state.name === "connected") this.#link.send(encode(Op.goodbye, 0, new Uint8Array()));
    this.#end({ kind: "closed" });
  }

  #dial(): Link {
    return new Link(new this.#settings.WebSocket(this.url), this.#settings.silenceMs, {
      opened: () => this.#introduce(),
      message: (data) => this.#takeMessage(data),
      lost: (detail) => this.#retry(detail),
    });
  }

  #ask(opcode: number, body: Writer): void {
    const id = this.#timedFrom === undefined ? TIMED : UNTIMED;
    this.#timedFrom ??= performance.now();
    this.#link.send(encode(opcode, id, body.written()));
    this.#link.expectAnswer();
  }

  #introduce(): void {
    const token = this.#terms?.token;
    this.#timedFrom = undefined;
    if (!token) this.#ask(Op.hello, new Writer().u16(VERSION));
    else
      this.#ask(
        Op.resume,
        new Writer()
          .bytes(token)
          .u32(++this.#attempts)
          .u64(this.#received),
      );
  }

  #takeMessage(data: unknown): void {
    try {
      if (typeof data === "string") throw new BodyError("it sent a text message");
      const frame = decode(new Uint8Array(data as ArrayBuffer));
      if (isForSession(frame.opcode)) this.#takeOwnFrame(frame);
      else this.#takeGameFrame(frame);
    } catch (error) {
      if (!(error instanceof BodyError)) throw error;
      this.#end({ kind: "badInput", detail: error.message });
    }
    if (this.state.name === "connected") this.#acknowledgeIfDue();
  }

  #takeGameFrame(frame: Frame): void {
    if (this.state.name !== "connected") throw new BodyError(`opcode ${frame.opcode} came first`);
    this.#received++;
    this.#unacknowledgedBytes += HEADER_SIZE + frame.body.length;
    this.#events.frame(frame);
  }

  #takeOwnFrame({ opcode, status, request, body }: Frame): void {
    const reader = new Reader(body);
    const greeting = this.#terms ? Op.resume : Op.hello;
    if (opcode === Op.goodbye) {
      this.#takeGoodbye(reader);
    } else if (opcode !== (this.state.name === "connected" ? Op.acknowledge : greeting)) {
      throw new BodyError(`opcode ${opcode} answers nothing that was asked`);
    } else if (opcode === Op.acknowledge) {
      if (status !== Status.ok) throw new BodyError(`an acknowledgement got status ${status}`);
      this.#outbox.forgetBefore(Number(reader.u64()));
      this.#readClock(request, reader);
      this.#openAcknowledgements--;
    } else if (status !== Status.ok) {
      this.#end({ kind: this.#terms ? "resumeRefused" : "helloRefused", status });
    } else {
      if (this.#terms) this.#outbox.forgetBefore(Number(reader.u64()));
      else this.#terms = this.#readTerms(reader);
      this.#readClock(request, reader);
      this.#begin(this.#terms);
    }
  }

  #takeGoodbye(reader: Reader): void {
    const [parting, status] = [reader.u16(), reader.u16()];
    if (parting !== Parting.moved || !this.#terms?.canMove) {
      this.#end({ kind: "goodbye", parting, status });
      return;
    }
    const token = reader.bytes(TOKEN_SIZE).slice();
    const address = reader.text();
    this.url = movedUrl(this.url, address);
    this.#terms.token = token;
    this.#link.abandon();
    this.#retry(`it was moved to ${address}`, this.url);
  }

  #readTerms(reader: Reader): Terms {
    const version = reader.u16();
    if (version < 1 || version > VERSION) {
      throw new BodyError(`it speaks version ${version}, not 1 to ${VERSION}`);
    }
    return {
      hasClock: version >= 2,
      canMove: version >= 3,
      graceMs: Math.min(reader.u32(), DAY_MS),
      keepAliveMs: Math.min(reader.u32() / 3, this.#settings.keepAliveMs),
      token: reader.bytes(TOKEN_SIZE).slice(),
    };
  }

  #readClock(request: number, reader: Reader): void {
    const wall = this.#terms?.hasClock ? reader.i64() : undefined;
    if (request !== TIMED || this.#timedFrom === undefined) return;
    this.clock.sample(this.#timedFrom, wall);
    this.#timedFrom = undefined;
  }

  #begin({ keepAliveMs }: Terms): void {
    this.#tidy();
    this.#retries = this.#unacknowledgedBytes = this.#openAcknowledgements = 0;
    this.#acknowledgedAt = performance.now();
    for (const frame of this.#outbox.frames) this.#link.send(frame);
    const interval = Math.min(keepAliveMs, this.#settings.acknowledgeMs) / 2;
    this.#timer = setInterval(() => this.#acknowledgeIfDue(), interval);
    this.#enter({ name: "connected" });
  }

  // An acknowledgement is also the keep-alive, since its reply shows that the connection works.
  // Traffic checks for one too, because a hidden tab's timers may run only once a minute.
  #acknowledgeIfDue(): void {
    const { acknowledgeMs } = this.#settings;
    const waited = performance.now() - this.#acknowledgedAt;
    const hasNews = this.#unacknowledgedBytes > 0 || this.#outbox.frames.length > 0;
    const isDue =
      waited >= (this.#terms?.keepAliveMs ?? 0) ||
      (hasNews && waited >= acknowledgeMs) ||
      this.#unacknowledgedBytes >= ACKNOWLEDGE_BYTES ||
      (this.#outbox.isFilling && this.#openAcknowledgements === 0);
    if (!isDue) return;
    this.#ask(Op.acknowledge, new Writer().u64(this.#received));
    this.#openAcknowledgements++;
    this.#unacknowledgedBytes = 0;
    this.#acknowledgedAt = performance.now();
  }

  #retry(detail: string, movedTo?: string): void {
    this.#lastFailure = detail;
    const giveUp = () => this.#end({ kind: "unreachable", detail: this.#lastFailure });
    if (!this.#terms) {
      giveUp();
      return;
    }
    if (this.#lostLinks.push(this.#link) > LOST_LINKS_MAX) this.#lostLinks.shift()?.close();
    clearInterval(this.#timer);
    // Only a first move is followed at once, in case nodes send it round in a circle.
    const isAtOnce = movedTo !== undefined && this.#retries === 0;
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.#retries++, LAST_RETRY_MS);
    const redial = () => {
      this.#link = this.#dial();
    };
    // The spread keeps a crowd that dropped together from coming back together.
    this.#timer = setTimeout(redial, isAtOnce ? 0 : (delay * (1 + Math.random())) / 2);
    const wasResuming = this.state.name === "resuming";
    if (!wasResuming) this.#graceTimer = setTimeout(giveUp, this.#terms.graceMs);
    if (movedTo) this.#enter({ name: "resuming", detail, movedTo });
    else if (!wasResuming) this.#enter({ name: "resuming", detail });
  }

  #tidy(): void {
    clearTimeout(this.#timer);
    clearTimeout(this.#graceTimer);
    for (const link of this.#lostLinks.splice(0)) link.close();
  }

  #end(cause: Cause): void {
    if (this.state.name === "closed") return;
    this.#tidy();
    this.#link.close();
    this.#enter({ name: "closed", cause });
  }

  #enter(state: State): void {
    this.state = state;
    this.#events.state(state);
  }
}
