// What the player asks for. The server decides, and a refusal is shown as a notice.
import { type Client, StatusError, type Unit } from "../../clients/typescript/index";
import { CharacterClient } from "../generated/arena/character_tickyard";
import { CombatClient } from "../generated/arena/combat_tickyard";
import { Limit, Refusal } from "../generated/arena/rules_pb";
import { SocialClient } from "../generated/arena/social_tickyard";
import { flashNotice } from "./hud/notice";
import { distance, type Point, type World } from "./world";

const REFUSALS: Record<number, string> = {
  [Refusal.NO_ROOM]: "Your bag is full",
  [Refusal.TOO_FAST]: "Not so fast",
  [Refusal.TOO_FAR]: "Too far away",
  [Refusal.NOT_THERE]: "Nothing is there",
  [Refusal.NOT_READY]: "Not ready yet",
  [Refusal.NO_LINE]: "A wall is in the way",
  [Refusal.STUNNED]: "You are stunned",
};

const TOUCHING = 1.8;

export class Commands {
  /** What the player stands on, and so has asked for already. */
  #touched = new Set<string>();
  readonly #character: CharacterClient;
  readonly #combat: CombatClient;
  readonly #social: SocialClient;

  constructor(
    readonly client: Client,
    readonly world: World,
  ) {
    this.#character = new CharacterClient(client);
    this.#combat = new CombatClient(client);
    this.#social = new SocialClient(client);
  }

  walk({ x, y }: Point): void {
    const edge = Limit.ZONE_HALF_SIZE;
    const inside = (value: number) => Math.max(-edge, Math.min(value, edge));
    this.#ask(() => this.#combat.move({ x: inside(x), y: inside(y) }));
  }

  attack(monster: Unit | undefined = this.#aim()): void {
    this.world.targetId = monster?.id ?? 0n;
    this.#ask(() => this.#combat.attack({ monster: this.world.targetId }));
  }

  /** The first skill is the one that an attack repeats. */
  cast(index: number): void {
    const skill = this.world.skills[index];
    if (index === 0) this.attack();
    if (index === 0 || !skill) return;
    if (skill.range > 0) this.world.targetId = this.#aim()?.id ?? 0n;
    this.#ask(() => this.#combat.cast({ skill: index, monster: this.world.targetId }));
  }

  wear(place: number): void {
    this.#ask(() => this.#character.wear({ place }));
  }

  discard(place: number): void {
    this.#ask(() => this.#character.discard({ place }));
  }

  /** False if the line is too long. */
  say(line: string): boolean {
    const fits = new TextEncoder().encode(line).length <= Limit.LINE_BYTES;
    if (fits) this.#ask(() => this.#social.say({ line: line.replace(/\p{Cc}/gu, " ") }));
    else flashNotice("That line is too long");
    return fits;
  }

  /** Takes the loot and the portals that the player has just stepped on. */
  takeWhatIsTouched(): void {
    const { own, loot, portals } = this.world;
    const touched = new Set<string>();
    const touch = (key: string, at: Point, request: () => Promise<void>) => {
      if (!own?.hp || distance(own.position, at) > TOUCHING) return;
      if (!this.#touched.has(key)) this.#ask(request);
      touched.add(key);
    };
    for (const each of loot)
      touch(`loot ${each.id}`, each, () => this.#character.pickUp({ loot: each.id }));
    for (const each of portals)
      touch(`portal ${each.id}`, each, () => this.#combat.travel({ portal: each.id }));
    this.#touched = touched;
  }

  #aim(): Unit | undefined {
    const { own, target } = this.world;
    return target ?? (own && this.world.monstersNear(own.position)[0]);
  }

  /** Nothing is queued while the connection is down: by the resume it would be stale. */
  #ask(request: () => Promise<void>): void {
    if (this.client.state.name !== "connected") return;
    request().catch((error) => {
      const text = error instanceof StatusError && REFUSALS[error.status];
      if (text) flashNotice(text);
    });
  }
}
