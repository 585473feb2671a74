// What the player has open, and is in the middle of. It lasts from one visit to the next.
import type { Hearer } from "../social/chat";
import { blankDraft } from "../social/mail";
import type { Person } from "../social/people";

export type Tab = "People" | "Mail" | "Ranks" | "Account";

export interface Page {
  tab: Tab;
  person?: Person;
  isWriting?: boolean;
}

export class Desk {
  /** Of the menu, while that is open. */
  page: Page | undefined;
  /** Whom the chat's box speaks to. */
  hearer: Hearer = "realm";
  readonly chatBox: { current: HTMLInputElement | null } = { current: null };
  readonly draft = blankDraft();

  open(page: Page | undefined): void {
    this.page = page;
  }

  show(person: Person): void {
    this.page = { tab: "People", person };
  }

  whisperTo(person: Person): void {
    this.page = undefined;
    this.hearer = person;
    this.chatBox.current?.focus();
  }

  writeTo({ name }: Person): void {
    this.draft.to = name;
    this.page = { tab: "Mail", isWriting: true };
  }
}
