// The invitations, to a party or a trade, that wait for the player's answer.
import type { People, Person } from "./people";

export interface Invitation {
  /** A later one with the same key replaces it. */
  key: string;
  from: Person;
  /** Such as "to a party". */
  purpose: string;
  accept(): Promise<void>;
  decline(): Promise<void>;
}

export class Invitations {
  readonly #open = new Map<string, { invitation: Invitation; lapse: number }>();

  constructor(readonly people: People) {}

  get oldest(): Invitation | undefined {
    const all = [...this.#open.values()].map(({ invitation }) => invitation);
    return all.find(({ from }) => !this.people.blocked.has(from.account));
  }

  add(invitation: Invitation, seconds: number): void {
    this.remove(invitation.key);
    const lapse = setTimeout(() => this.remove(invitation.key), 1000 * seconds);
    this.#open.set(invitation.key, { invitation, lapse });
  }

  remove(key: string): void {
    clearTimeout(this.#open.get(key)?.lapse);
    this.#open.delete(key);
  }
}
