// What the page knows of the game: the client's mirror of the units, and the arena's own pushes.
// Times are those of performance.now().
import type { Client, World as Mirror, Unit } from "../../clients/typescript/index";
import type { Loot, Sheet } from "../generated/arena/character_pb";
import { onGround, onSheet } from "../generated/arena/character_tickyard";
import type { Portal, Skill, Wall } from "../generated/arena/combat_pb";
import { heroOf, onSkills, onZone } from "../generated/arena/combat_tickyard";
import { Scene } from "./scene";

export interface Point {
  x: number;
  y: number;
}

export class World {
  zone = "meadow";
  targetId = 0n;
  portals: Portal[] = [];
  walls: Wall[] = [];
  loot: Loot[] = [];
  skills: Skill[] = [];
  /** What each buff does. */
  hints = new Map<string, string>();
  sheet: Sheet | undefined;
  readonly scene = new Scene();
  #mirror: Mirror | undefined;

  get own(): Unit | undefined {
    return this.#mirror?.own;
  }

  get target(): Unit | undefined {
    const unit = this.#mirror?.units.get(this.targetId);
    return unit?.hp ? unit : undefined;
  }

  /** The living ones, the nearest first. */
  monstersNear(to: Point, within = Infinity): Unit[] {
    return [...(this.#mirror?.units.values() ?? [])]
      .filter((unit) => unit.monster && unit.hp > 0 && distance(unit.position, to) <= within)
      .sort((a, b) => distance(a.position, to) - distance(b.position, to));
  }

  /** The names of those in sight. */
  otherPlayers(): string[] {
    const units = [...(this.#mirror?.units.values() ?? [])];
    return units.filter((unit) => !unit.monster && !unit.isOwn).map(nameOf);
  }

  follow(client: Client): void {
    this.#mirror = client.world;
    this.scene.follow(client.world);
    client.world.onChanged(({ id, hp }) => {
      if (id === this.targetId && hp === 0) this.targetId = 0n;
    });
    onZone(client, ({ name, portals, walls }) => {
      Object.assign(this, { zone: name, portals, walls, loot: [] });
    });
    onSkills(client, ({ skills, hints }) => {
      this.hints = new Map(hints.map(({ buff, text }) => [buff, text]));
      this.skills = skills;
    });
    onSheet(client, (sheet) => {
      this.sheet = sheet;
    });
    onGround(client, ({ loot }) => {
      this.loot = loot;
    });
  }
}

export function nameOf(unit: Unit): string {
  return unit.monster || heroOf(unit).name;
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function between(a: Point, b: Point, share: number): Point {
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}
