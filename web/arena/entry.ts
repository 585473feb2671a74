// Gets a player in: at the door, by a kept login, and again when the server has lost its session.
import { type Cause, ClosedError, Parting } from "../../clients/typescript/index";
import { CharacterClient } from "../generated/arena/character_tickyard";
import { Limit, Refusal } from "../generated/arena/rules_pb";
import { Refusal as Accounts } from "../generated/arena/tickyard/accounts_pb";
import type { Stage } from "./draw/stage";
import { forget, type Kept, kept } from "./kept";
import type { Login } from "./social/account";
import { ChatLog } from "./social/chat-log";
import { Visit } from "./visit";
import { explain, explainBan, statusOf } from "./words";

/** After its node has died, a player is taken until the others have noticed. */
const [REJOINS, REJOIN_MS] = [15, 1000];
/** Statuses from here up are answers, which another try would not change. */
const FIRST_REFUSAL = 600;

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
  /** The login that the door offers to continue with. */
  kept = kept();
  /** Why the player is at the door. */
  note = "";
  isBusy = false;

  constructor(readonly stage: Stage) {
    if (this.kept) this.continue();
  }

  enter(login: Login): void {
    if (!this.isBusy) void this.#enter(login, wishedRealm(), 0);
  }

  continue(): void {
    const login = kept();
    if (!login) this.#showDoor("You have logged out.");
    else if (!this.isBusy) void this.#enter(login, wishedRealm(), 0);
  }

  forget(): void {
    if (this.kept) forget(this.kept);
    this.#showDoor("");
  }

  async #enter(login: Login | Kept, realm: number, retries: number): Promise<void> {
    this.isBusy = true;
    this.note = "";
    const visit = new Visit(this.stage, this.visit?.chat.log ?? new ChatLog());
    const { account, client } = visit;
    try {
      await account.logIn(
        "token" in login ? (all) => all.logInWithToken({ token: login.token }) : login,
      );
      const reply = await new CharacterClient(client).enter({ realm });
      this.visit = visit;
      const cause = await visit.play(reply.realm);
      if (isAccident(cause)) void this.#enter(account.login, reply.realm, REJOINS);
      else this.#turnAway(visit, account.login, new ClosedError(cause));
    } catch (error) {
      client.close();
      const latest = account.id ? account.login : login;
      if (retries === 0 || (statusOf(error) ?? 0) >= FIRST_REFUSAL)
        this.#turnAway(visit, latest, error);
      else setTimeout(() => this.#enter(latest, realm, retries - 1), REJOIN_MS);
    }
  }

  #turnAway({ account: { ban } }: Visit, login: Login | Kept, error: unknown): void {
    const status = statusOf(error);
    const isSpent = status === Accounts.BAD_TOKEN || status === Accounts.LOGGED_OUT;
    if (isSpent && "token" in login) forget(login);
    this.#showDoor(
      ban ? explainBan(ban) : explain(error, { [Refusal.NO_ROOM]: "The arena is full." }),
    );
  }

  #showDoor(note: string): void {
    this.visit = undefined;
    this.kept = kept();
    this.note = note;
    this.isBusy = false;
  }
}
