// Parses a view's frames, which docs/replication.md lays out. All of this throws a BodyError.
import { BodyError, Reader } from "../body";
import { Buff, Cast, Cooldown, type Now } from "./countdown";
import { type Motion, NO_MOTION, ORIGIN, type Point } from "./track";

const Flag = { fresh: 1, asks: 2, ends: 4 };
const Part = {
  end: 0,
  gone: 1,
  identity: 2,
  motion: 3,
  health: 4,
  mind: 5,
  target: 6,
  buffs: 7,
  cast: 8,
  cooldowns: 9,
  stat: 10,
  field: 11,
  blow: 12,
  skill: 13,
  teleport: 14,
};

const [VARINT_MAX, TEXT_MAX, BUFFS_MAX, COOLDOWNS_MAX] = [10, 255, 32, 64];
/** Far more than a server sends. They bound what a parse takes in memory. */
const [FRAME_BYTES_MAX, RECORDS_MAX] = [1 << 20, 1 << 16];

/** A name that is not UTF-8 is no reason to lose the view. */
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export interface Head {
  isFresh: boolean;
  asks: boolean;
  ends: boolean;
  stream: number;
  sequence: number;
  time: number;
  /** These two are only in a fresh frame. */
  zone: bigint;
  ownHandle: number;
}

/** The parts that replace the last of their kind. */
export interface Parts {
  monster: string;
  motion: Motion;
  teleportedAt: number;
  health: { hp: number; maxHp: number; shield: number };
  state: string;
  phase: string;
  target: bigint;
  buffs: readonly Buff[];
  cast: Cast | undefined;
  cooldowns: readonly Cooldown[];
}

export const BLANK: Parts = {
  monster: "",
  motion: NO_MOTION,
  teleportedAt: 0,
  health: { hp: 0, maxHp: 0, shield: 0 },
  state: "",
  phase: "",
  target: 0n,
  buffs: Object.freeze([]),
  cast: undefined,
  cooldowns: Object.freeze([]),
};

export interface Field {
  message: number;
  number: number;
  bytes: Uint8Array;
}

/** `other` is a handle. */
export type News = { other: number; name: string } & (
  | { kind: "blow"; hpChange: number; absorbed: number }
  | { kind: "skill"; isInterrupted: boolean }
);

export interface UnitRecord {
  handle: number;
  isGone: boolean;
  id: bigint;
  parts: Partial<Parts>;
  stats: [string, number][];
  fields: Field[];
  news: News[];
}

class ViewReader extends Reader {
  number(): number {
    return this.#varint(this.u8(), 1);
  }

  /** The sign is taken apart, since a large number would lose its lowest bit. */
  signed(): number {
    const first = this.u8();
    const half = this.#varint(first & ~1, 0.5);
    return first & 1 ? -half - 1 : half;
  }

  thousandths(): number {
    return this.signed() / 1000;
  }

  point(): Point {
    return { x: this.thousandths(), y: this.thousandths(), height: this.thousandths() };
  }

  end(): number {
    const time = this.signed();
    return time === -1 ? Number.POSITIVE_INFINITY : time;
  }

  name(): string {
    const size = this.number();
    if (size > TEXT_MAX) throw new BodyError(`a name has ${size} bytes`);
    return decoder.decode(this.bytes(size));
  }

  list<Item>(max: number, read: () => Item): Item[] {
    const items = [];
    while (this.left > 0) if (items.push(read()) > max) throw new BodyError("a list is too long");
    return items;
  }

  #varint(first: number, scale: number): number {
    let value = 0;
    for (let size = 0, byte = first; size < VARINT_MAX; size++, byte = this.u8()) {
      value += (byte & 0x7f) * scale * 128 ** size;
      if (byte < 0x80) return value;
    }
    throw new BodyError("a number is too long");
  }
}

/** Gives the head, and a function that parses the rest. */
export function readFrame(body: Uint8Array): [Head, (now: Now) => UnitRecord[]] {
  if (body.length > FRAME_BYTES_MAX) throw new BodyError(`a frame has ${body.length} bytes`);
  const frame = new ViewReader(body);
  const flags = frame.u8();
  const isFresh = (flags & Flag.fresh) !== 0;
  const head = {
    isFresh,
    asks: (flags & Flag.asks) !== 0,
    ends: (flags & Flag.ends) !== 0,
    stream: frame.number() >>> 0,
    sequence: frame.number() >>> 0,
    time: frame.signed(),
    zone: isFresh ? frame.u64() : 0n,
    ownHandle: isFresh ? frame.number() : 0,
  };
  return [head, (now) => frame.list(RECORDS_MAX, () => readRecord(frame, now))];
}

function readRecord(frame: ViewReader, now: Now): UnitRecord {
  const handle = frame.number();
  if (handle === 0) throw new BodyError("a record has no handle");
  const record = { handle, isGone: false, id: 0n, parts: {}, stats: [], fields: [], news: [] };
  for (let kind = frame.number(); kind !== Part.end; kind = frame.number()) {
    readPart(record, kind, new ViewReader(frame.bytes(frame.number())), now);
  }
  return record;
}

function readMotion(part: ViewReader): Motion {
  const [began, from] = [part.signed(), part.point()];
  if (part.left === 0) return { began, from, duration: 0, change: ORIGIN };
  const [duration, change] = [part.number(), part.point()];
  return { began, from, duration: Math.max(duration, 1), change };
}

function readCast(part: ViewReader, now: Now): Cast {
  const [name, began, ends, target] = [part.name(), part.signed(), part.end(), part.u64()];
  return new Cast(now, name, began, ends, target, { x: part.thousandths(), y: part.thousandths() });
}

function readPart(record: UnitRecord, kind: number, part: ViewReader, now: Now): void {
  const { parts } = record;
  switch (kind) {
    case Part.gone:
      record.isGone = true;
      break;
    case Part.identity:
      record.id = part.u64();
      parts.monster = part.name();
      break;
    case Part.motion:
      parts.motion = readMotion(part);
      break;
    case Part.teleport:
      parts.teleportedAt = part.signed();
      break;
    case Part.health:
      parts.health = { hp: part.number(), maxHp: part.number(), shield: part.number() };
      break;
    case Part.mind:
      [parts.state, parts.phase] = [part.name(), part.name()];
      break;
    case Part.target:
      parts.target = part.u64();
      break;
    case Part.buffs:
      parts.buffs = part.list(
        BUFFS_MAX,
        () => new Buff(now, part.name(), part.number(), part.end()),
      );
      break;
    case Part.cast:
      parts.cast = part.left > 0 ? readCast(part, now) : undefined;
      break;
    case Part.cooldowns:
      parts.cooldowns = part.list(
        COOLDOWNS_MAX,
        () => new Cooldown(now, part.name(), part.signed(), part.end()),
      );
      break;
    case Part.stat:
      record.stats.push([part.name(), part.thousandths()]);
      break;
    case Part.field: {
      const [message, number] = [part.number(), part.number()];
      record.fields.push({ message, number, bytes: part.bytes(part.left).slice() });
      break;
    }
    case Part.blow: {
      const [other, hpChange, absorbed] = [part.number(), part.signed(), part.number()];
      record.news.push({ kind: "blow", other, hpChange, absorbed, name: part.name() });
      break;
    }
    case Part.skill: {
      const [name, other] = [part.name(), part.number()];
      record.news.push({ kind: "skill", name, other, isInterrupted: part.number() === 1 });
      break;
    }
  }
}
