// Takes the loot and the portal that the player stands on. It goes on asking for as long as the
// player stands there, so a drop, a full bag or a refusal only delays that.
import type { Client } from "../../clients/typescript/index";
import { CharacterClient } from "../generated/arena/character_tickyard";
import { CombatClient } from "../generated/arena/combat_tickyard";
import { Refusal } from "../generated/arena/rules_pb";
import { flash } from "./notice";
import { explain, statusOf } from "./words";
import { distance, type Point, type World } from "./world";

const UNDERFOOT = 1.8;
const RETRY_MS = 500;
/** The page's picture was a moment behind, which the next try makes up for. */
const PASSING = [Refusal.TOO_FAR, Refusal.NOT_THERE, Refusal.TRAVELLING, Refusal.TOO_FAST];

export class Footing {
  readonly #character: CharacterClient;
  readonly #combat: CombatClient;
  #nextTry = 0;
  #wasStuck = false;

  constructor(
    readonly client: Client,
    readonly world: World,
  ) {
    this.#character = new CharacterClient(client);
    this.#combat = new CombatClient(client);
  }

  takeWhatIsUnderfoot(now: number): void {
    const { own, loot, portals, sheet } = this.world;
    if (!own?.hp || now < this.#nextTry || this.client.state.name !== "connected") return;
    const isUnderfoot = (at: Point) => distance(own.position, at) <= UNDERFOOT;
    const [prize, portal] = [loot.find(isUnderfoot), portals.find(isUnderfoot)];
    const isBagFull = sheet?.bag.every(({ name }) => name) ?? false;
    const isStuck = prize !== undefined && isBagFull;
    if (isStuck && !this.#wasStuck) flash("Your bag is full. Discard an item to take this.");
    this.#wasStuck = isStuck;
    if (prize && !isBagFull) void this.#ask(this.#character.pickUp({ loot: prize.id }), 0);
    else if (portal) void this.#ask(this.#combat.travel({ portal: portal.id }), RETRY_MS);
  }

  async #ask(request: Promise<void>, pauseMs: number): Promise<void> {
    this.#nextTry = Infinity;
    try {
      await request;
      this.#nextTry = performance.now() + pauseMs;
    } catch (error) {
      if (!PASSING.includes(statusOf(error) ?? 0)) flash(explain(error));
      this.#nextTry = performance.now() + RETRY_MS;
    }
  }
}
