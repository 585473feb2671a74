// What the page knows of the game. Times are those of performance.now().

export interface Point {
  x: number;
  y: number;
}

export interface Buff {
  name: string;
  stacks: number;
  endsAt: number;
}

export interface Unit {
  id: bigint;
  name: string;
  /** A monster's. A player has none. */
  state: string;
  /** At `since` it was at `from`, and heading for `to`. */
  from: Point;
  to: Point;
  speed: number;
  since: number;
  hp: number;
  maxHp: number;
  buffs: Buff[];
  /** Where it is drawn, which trails where it is. */
  shown: Point;
  facing: 1 | -1;
  hurtAt: number;
  diedAt: number;
}

export interface Stats {
  damage: number;
  maxHp: number;
  speed: number;
}

export interface Item extends Stats {
  /** Empty for an empty place. */
  name: string;
  slot: number;
}

export interface Skill {
  name: string;
  cooldownMs: number;
  range: number;
  radius: number;
}

/** Loot, or a portal, whose name is that of the zone that it leads to. */
export interface Thing extends Point {
  id: number;
  name: string;
}

export interface Profile extends Stats {
  kills: number;
  killsToday: number;
  worn: Item[];
  bag: Item[];
}

export type Effect = { at: number; from: Unit; to: Unit } & (
  | { kind: "blow"; hpChange: number }
  | { kind: "cast"; name: string }
);

const EFFECTS_MAX = 64;
const TRAIL_MS = 80;
const LEAP = 8;

export class World {
  zone = "meadow";
  ownId = 0n;
  targetId = 0n;
  units = new Map<bigint, Unit>();
  portals: Thing[] = [];
  loot: Thing[] = [];
  skills: Skill[] = [];
  /** By skill. It is only for show: the server keeps its own. */
  readyAt = new Map<string, number>();
  profile: Profile | undefined;
  effects: Effect[] = [];

  get own(): Unit | undefined {
    return this.units.get(this.ownId);
  }

  get target(): Unit | undefined {
    const unit = this.units.get(this.targetId);
    return unit?.hp ? unit : undefined;
  }

  nearestMonster(to: Point, within = Infinity): Unit | undefined {
    return [...this.units.values()]
      .filter((unit) => unit.state && unit.hp > 0 && distance(unit.shown, to) <= within)
      .sort((a, b) => distance(a.shown, to) - distance(b.shown, to))[0];
  }

  addEffect(effect: Effect): void {
    if (this.effects.push(effect) > EFFECTS_MAX) this.effects.shift();
  }

  /** Eases each unit toward where it must be by now, which hides the jitter of the network. */
  advance(now: number, elapsedMs: number): void {
    for (const unit of this.units.values()) {
      const length = distance(unit.from, unit.to);
      const walked = (unit.speed * Math.max(now - unit.since, 0)) / 1000;
      const at = between(unit.from, unit.to, walked < length ? walked / length : 1);
      if (Math.abs(at.x - unit.shown.x) > 0.02) unit.facing = at.x > unit.shown.x ? 1 : -1;
      const hasLeapt = distance(unit.shown, at) > LEAP;
      unit.shown = between(unit.shown, at, hasLeapt ? 1 : 1 - Math.exp(-elapsedMs / TRAIL_MS));
    }
  }
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function between(a: Point, b: Point, share: number): Point {
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}
