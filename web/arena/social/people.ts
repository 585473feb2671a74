// Other players: their names, who is online among those that this one deals with, and whom it blocks.
import type { Client } from "../../../clients/typescript/index";
import { AccountsClient } from "../../generated/arena/tickyard/accounts_tickyard";
import { ChatClient } from "../../generated/arena/tickyard/chat_tickyard";
import { onSightings, PresenceClient } from "../../generated/arena/tickyard/presence_tickyard";
import { isolated, Mistake } from "../words";
import type { Account } from "./account";

export interface Person {
  account: string;
  name: string;
}

const SEARCH_MAX = 100;
const NAMES_KEPT = 2000;

export class People {
  /** Whether each is online. The server keeps the list from one login to the next. */
  readonly followed = new Map<string, boolean>();
  blocked = new Set<string>();
  readonly #names = new Map<string, string>();
  readonly #accounts: AccountsClient;
  readonly #chat: ChatClient;
  readonly #presence: PresenceClient;

  constructor(
    client: Client,
    readonly self: Account,
  ) {
    this.#accounts = new AccountsClient(client);
    this.#chat = new ChatClient(client);
    this.#presence = new PresenceClient(client);
    onSightings(client, ({ sightings, isWhole }) => {
      if (isWhole) this.followed.clear();
      for (const { account, isOnline } of sightings) this.followed.set(account, isOnline);
    });
  }

  isSelf({ account }: Person): boolean {
    return account === this.self.id;
  }

  withId(account: string): Person {
    return { account, name: this.#names.get(account) ?? "Someone" };
  }

  /** Notes its name. */
  meet({ account, name }: Person): Person {
    this.#names.delete(account);
    this.#names.set(account, name);
    if (this.#names.size > NAMES_KEPT) this.#names.delete(this.#names.keys().next().value ?? "");
    return { account, name };
  }

  async named(name: string): Promise<Person> {
    const [found] = (await this.#accounts.find({ names: [name] })).profiles;
    if (!found) throw new Mistake(`No player is called ${isolated(name)}.`);
    if (this.isSelf(found)) throw new Mistake("That is you.");
    return this.meet(found);
  }

  async loadBlocked(): Promise<void> {
    this.blocked = new Set((await this.#chat.getPreferences()).blocked);
  }

  /** Of those whom it follows or blocks. */
  async loadNames(): Promise<void> {
    const all = new Set([...this.followed.keys(), ...this.blocked]);
    const unnamed = [...all].filter((account) => !this.#names.has(account));
    while (unnamed.length > 0) {
      const { profiles } = await this.#accounts.find({ accounts: unnamed.splice(0, SEARCH_MAX) });
      for (const profile of profiles) this.meet(profile);
    }
  }

  async isOnline({ account }: Person): Promise<boolean> {
    const { sightings } = await this.#presence.who({ accounts: [account] });
    return sightings.some(({ isOnline }) => isOnline);
  }

  /** The player has not asked for this, so is not told if it fails. The next dealing tries again. */
  follow(...people: Person[]): void {
    const accounts = people
      .map((each) => this.meet(each))
      .filter((each) => !this.isSelf(each) && !this.followed.has(each.account))
      .map(({ account }) => account);
    if (accounts.length > 0) this.#presence.follow({ accounts }).catch(() => {});
  }

  unfollow({ account }: Person): Promise<void> {
    return this.#presence.unfollow({ accounts: [account] });
  }

  async block({ account }: Person): Promise<void> {
    await this.#chat.block({ account });
    this.blocked.add(account);
  }

  async unblock({ account }: Person): Promise<void> {
    await this.#chat.unblock({ account });
    this.blocked.delete(account);
  }
}
