// Sends a player's commands in order, a few at a time. While the server does not answer, the rest
// wait here, where a later one replaces an earlier one of its kind. So after a drop the server gets
// all that still matters, and no flood that it would refuse.
import type { Client } from "../../clients/typescript/index";

const UNANSWERED_MAX = 3;

export class Orders {
  readonly #waiting = new Map<string, () => Promise<void>>();
  #unanswered = 0;

  constructor(readonly client: Client) {
    client.onState(() => this.#sendWhatFits());
  }

  /** `send` handles its own failure. */
  give(kind: string, send: () => Promise<void>): void {
    this.#waiting.delete(kind);
    this.#waiting.set(kind, send);
    this.#sendWhatFits();
  }

  #sendWhatFits(): void {
    for (const [kind, send] of this.#waiting) {
      if (this.#unanswered >= UNANSWERED_MAX || this.client.state.name !== "connected") return;
      this.#waiting.delete(kind);
      this.#unanswered++;
      void send().finally(() => {
        this.#unanswered--;
        this.#sendWhatFits();
      });
    }
  }
}
