// What the player asks of its body and its bag. The server decides, and a refusal is flashed.
import type { Client, Unit } from "../../clients/typescript/index";
import { CharacterClient } from "../generated/arena/character_tickyard";
import { CombatClient } from "../generated/arena/combat_tickyard";
import { Limit, Refusal } from "../generated/arena/rules_pb";
import { flash } from "./notice";
import { Orders } from "./orders";
import { explain, statusOf } from "./words";
import type { Point, World } from "./world";

/** A walk and an attack each end the other. */
const COURSE = "course";
/** From asking for a cast to seeing it begin. */
const CAST_LAG_MS = 400;

export class Commands {
  readonly #character: CharacterClient;
  readonly #combat: CombatClient;
  readonly #orders: Orders;
  #castAskedAt = -Infinity;

  constructor(
    client: Client,
    readonly world: World,
  ) {
    this.#character = new CharacterClient(client);
    this.#combat = new CombatClient(client);
    this.#orders = new Orders(client);
  }

  /** A step would end the cast, so a finger or a key that is only being held waits. */
  get isCasting(): boolean {
    return Boolean(this.world.own?.cast) || performance.now() - this.#castAskedAt < CAST_LAG_MS;
  }

  walk({ x, y }: Point): void {
    const edge = Limit.ZONE_HALF_SIZE;
    const inside = (value: number) => Math.max(-edge, Math.min(value, edge));
    const move = () => this.#combat.move({ x: inside(x), y: inside(y) });
    this.#give(COURSE, move, [Refusal.DEAD, Refusal.TRAVELLING]);
  }

  attack(unit?: Unit): void {
    const monster = this.#aim(unit);
    this.#give(COURSE, () => this.#combat.attack({ monster }));
  }

  /** Uses a skill once, without leaving its course. */
  cast(index: number, unit?: Unit): void {
    const skill = this.world.skills[index];
    if (!skill) return;
    const monster = skill.range > 0 ? this.#aim(unit) : 0n;
    if (skill.castMs > 0) this.#castAskedAt = performance.now();
    this.#give(`skill ${index}`, () => this.#combat.cast({ skill: index, monster }));
  }

  /** What a skill's button or key does. The first skill is the one that an attack repeats. */
  use(index: number): void {
    if (index === 0) this.attack();
    else this.cast(index);
  }

  /** These two name the item, so that a repeat can't act on what has taken its place. */
  wear(place: number, item: string): void {
    this.#give(`bag ${place}`, () => this.#character.wear({ place, item }), [Refusal.NOT_THERE]);
  }

  discard(place: number, item: string): void {
    this.#give(`bag ${place}`, () => this.#character.discard({ place, item }), [Refusal.NOT_THERE]);
  }

  #aim(unit: Unit | undefined): bigint {
    const { own, target } = this.world;
    const monster = unit ?? target ?? (own && this.world.monstersNear(own.position)[0]);
    this.world.targetId = monster?.id ?? 0n;
    return this.world.targetId;
  }

  /** `evident` are the refusals that the player can see the reason for. */
  #give(kind: string, request: () => Promise<void>, evident: number[] = []): void {
    const complain = (error: unknown) => {
      if (!evident.includes(statusOf(error) ?? 0)) flash(explain(error));
    };
    this.#orders.give(kind, () => request().catch(complain));
  }
}
