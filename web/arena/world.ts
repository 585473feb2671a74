// What the page knows of the game. Times are those of performance.now().
import type { Loot, Sheet } from "../generated/arena/character_pb";
import type {
  Buff as BuffReport,
  Portal,
  Unit as Report,
  Skill,
  Wall,
} from "../generated/arena/combat_pb";

export interface Point {
  x: number;
  y: number;
}

export interface Buff extends BuffReport {
  endsAt: number;
}

/** As it was last reported: at `since` it was at its x and y, and heading for `to`. */
export interface Unit extends Report {
  since: number;
  to: Point;
  buffs: Buff[];
  /** Where it is drawn, which trails where it is. */
  shown: Point;
  facing: 1 | -1;
  hurtAt: number;
  diedAt: number;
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
  portals: Portal[] = [];
  walls: Wall[] = [];
  loot: Loot[] = [];
  skills: Skill[] = [];
  /** By skill. It is only for show: the server keeps its own. */
  readyAt = new Map<string, number>();
  sheet: Sheet | undefined;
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
      const length = distance(unit, unit.to);
      const walked = (unit.speed * Math.max(now - unit.since, 0)) / 1000;
      const at = between(unit, unit.to, walked < length ? walked / length : 1);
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
