// Gets a player in at the door, and in again when the server has lost its session.
import { type Cause, Parting } from "../../clients/typescript/index";
import { CharacterClient } from "../generated/arena/character_tickyard";
import { Limit, Refusal } from "../generated/arena/rules_pb";
import { AccountsClient } from "../generated/arena/tickyard/accounts_tickyard";
import { Chat } from "./chat";
import type { Stage } from "./draw/stage";
import { Visit } from "./visit";
import { explain, explainEnd, statusOf } from "./words";

/** After its node has died, a player is taken until the others have noticed. */
const [REJOINS, REJOIN_MS] = [15, 1000];

/** `?realm=7` asks for a realm, so that friends can meet. */
function wishedRealm(): number {
  const wish = Number(new URLSearchParams(location.search).get("realm"));
  return Number.isInteger(wish) && wish >= 1 && wish <= Limit.REALMS ? wish : 1;
}

function isAccident(cause: Cause): boolean {
  if (cause.kind !== "goodbye") return ["resumeRefused", "unreachable"].includes(cause.kind);
  return cause.parting === Parting.lost || cause.parting === Parting.silent;
}

export class Entry {
  /** None at the door. One that has ended stays on show while the next is tried for. */
  visit: Visit | undefined;
  name = "";
  /** Why the player is at the door. */
  note = "";
  isBusy = false;
  readonly #chat = new Chat();

  constructor(readonly stage: Stage) {}

  join(name: string): void {
    if (this.isBusy) return;
    this.name = name;
    void this.#join(wishedRealm(), 0);
  }

  async #join(realm: number, retries: number): Promise<void> {
    this.isBusy = true;
    const visit = new Visit(this.stage, this.#chat);
    try {
      await new AccountsClient(visit.client).logInAsGuest();
      const reply = await new CharacterClient(visit.client).enter({ realm });
      this.visit = visit;
      const cause = await visit.play(reply.realm);
      if (isAccident(cause)) void this.#join(reply.realm, REJOINS);
      else this.#showDoor(explainEnd(cause));
    } catch (error) {
      visit.client.close();
      const isRefused = (statusOf(error) ?? 0) >= Refusal.NO_ROOM;
      if (!isRefused && retries > 0) setTimeout(() => this.#join(realm, retries - 1), REJOIN_MS);
      else this.#showDoor(explain(error, { [Refusal.NO_ROOM]: "The arena is full." }));
    }
  }

  #showDoor(note: string): void {
    this.visit = undefined;
    this.note = note;
    this.isBusy = false;
  }
}
