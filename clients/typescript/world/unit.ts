// One unit, as the server has told of it.
import type { ZoneClock } from "./clock";
import type { Buff, Cast, Cooldown } from "./countdown";
import { type Decode, Fields } from "./fields";
import { BLANK, type Parts, type UnitRecord } from "./records";
import { NO_MOTION, type Point, pointOf, Track } from "./track";

const STATS_MAX = 256;

export type Change =
  | "motion"
  | "teleport"
  | "health"
  | "state"
  | "phase"
  | "target"
  | "buffs"
  | "cast"
  | "cooldowns"
  | "stats"
  | "fields"
  | "own";

const PLAIN = [
  "motion",
  "health",
  "state",
  "phase",
  "target",
  "buffs",
  "cast",
  "cooldowns",
] as const;

/** The same object stands for a unit from when it enters until it leaves. */
export interface Unit {
  readonly id: bigint;
  /** False once it has left. It then keeps what it last had. */
  readonly isPresent: boolean;
  readonly isOwn: boolean;
  /** Its row of the table `monsters`, or "". */
  readonly monster: string;
  readonly state: string;
  readonly phase: string;
  readonly hp: number;
  readonly maxHp: number;
  readonly shield: number;
  /** An id, or 0n. That unit may be out of sight. */
  readonly target: bigint;
  readonly buffs: readonly Buff[];
  readonly cast: Cast | undefined;
  /** Where to draw it: smooth, and `delayMs` in the past. */
  readonly position: Point;
  /** Where the server has it by now, for aiming and steering. It is not smooth. */
  readonly latestPosition: Point;
  /** For each second, at the moment of `position`. */
  readonly velocity: Point;
  /** The way that it last walked, in radians from the x axis toward the y axis. */
  readonly facing: number;
  /** Only the own unit has these two. The cooldowns are those that are running. */
  readonly cooldowns: readonly Cooldown[];
  readonly stats: ReadonlyMap<string, number>;
  /** 0 if it has none, as on the server. One that is 0 may be missing from `stats`. */
  stat(name: string): number;
  /** Undefined if it is not running. */
  cooldown(name: string): Cooldown | undefined;
  /** What `tickyard gen` calls. It is decoded again only when one of its fields has changed. */
  fields<Message>(message: number, decode: Decode<Message>): Message;
}

/** What one record has done. */
export interface Outcome {
  changes: Set<Change>;
  messages: Set<number>;
  /** False if something was left out for lack of room. */
  fits: boolean;
}

function isSame(a: unknown, b: unknown): boolean {
  if (a === b || !(a instanceof Object && b instanceof Object)) return a === b;
  const [these, those] = [Object.values(a), Object.values(b)];
  return these.length === those.length && these.every((each, at) => isSame(each, those[at]));
}

export class MirroredUnit implements Unit {
  handle = 0;
  isPresent = false;
  isOwn = false;
  stats = new Map<string, number>();
  #parts: Parts = BLANK;
  #track = new Track(NO_MOTION);
  readonly #fields = new Fields();
  readonly #clock: () => ZoneClock;

  constructor(
    readonly id: bigint,
    clock: () => ZoneClock,
  ) {
    this.#clock = clock;
  }

  get monster(): string {
    return this.#parts.monster;
  }

  get state(): string {
    return this.#parts.state;
  }

  get phase(): string {
    return this.#parts.phase;
  }

  get hp(): number {
    return this.#parts.health.hp;
  }

  get maxHp(): number {
    return this.#parts.health.maxHp;
  }

  get shield(): number {
    return this.#parts.health.shield;
  }

  get target(): bigint {
    return this.#parts.target;
  }

  get buffs(): readonly Buff[] {
    return this.#parts.buffs;
  }

  get cast(): Cast | undefined {
    return this.#parts.cast;
  }

  get cooldowns(): readonly Cooldown[] {
    return this.#parts.cooldowns.filter(({ leftMs }) => leftMs > 0);
  }

  get position(): Point {
    return this.#track.positionAt(this.#clock().drawn);
  }

  get latestPosition(): Point {
    return pointOf(this.#parts.motion, this.#clock().now);
  }

  get velocity(): Point {
    return this.#track.velocityAt(this.#clock().drawn);
  }

  get facing(): number {
    return this.#track.facingAt(this.#clock().drawn);
  }

  stat(name: string): number {
    return this.stats.get(name) ?? 0;
  }

  cooldown(name: string): Cooldown | undefined {
    return this.#parts.cooldowns.find((each) => each.name === name && each.leftMs > 0);
  }

  fields<Message>(message: number, decode: Decode<Message>): Message {
    return this.#fields.read(message, decode);
  }

  /** A record that is whole leaves blank all that it lacks. */
  take(record: UnitRecord, isWhole: boolean, isOwn: boolean): Outcome {
    const was = this.#parts;
    const parts = { ...(isWhole ? BLANK : was), ...record.parts };
    this.#parts = parts;
    const changes = new Set<Change>(PLAIN.filter((kind) => !isSame(was[kind], parts[kind])));
    if (parts.teleportedAt > was.teleportedAt) changes.add("teleport");
    if (was.motion === NO_MOTION) this.#track = new Track(parts.motion);
    else if (changes.has("motion"))
      this.#track.add(parts.motion, changes.has("teleport"), this.#clock().drawn);
    if (isOwn !== this.isOwn) changes.add("own");
    this.isOwn = isOwn;

    const messages = new Set<number>();
    const hasFields = this.#fields.take(record.fields, isWhole, messages);
    if (messages.size > 0) changes.add("fields");
    return { changes, messages, fits: this.#takeStats(record, isWhole, changes) && hasFields };
  }

  #takeStats({ stats }: UnitRecord, isWhole: boolean, changes: Set<Change>): boolean {
    if (!isWhole && stats.length === 0) return true;
    const next = new Map([...(isWhole ? [] : this.stats), ...stats]);
    if (next.size > STATS_MAX) return false;
    const differs = [...next].some(([name, value]) => this.stats.get(name) !== value);
    if (differs || next.size !== this.stats.size) changes.add("stats");
    this.stats = next;
    return true;
  }
}
