// The lines of chat, which last from one visit to the next, and the sending of the player's own.
import type { Client } from "../../clients/typescript/index";
import { ChatClient, onLine } from "../generated/arena/tickyard/chat_tickyard";
import { explain } from "./words";

const LINES_KEPT = 200;

export interface Line {
  id: number;
  /** "" for news. */
  name: string;
  text: string;
  /** For the player's own, until the server has taken it. */
  unsent?: { failure: string };
}

export class Chat {
  /** A new array at each change. */
  lines: Line[] = [];
  #lastId = 0;

  follow(client: Client): void {
    onLine(client, ({ fromName, text }) => this.#add({ name: fromName, text }));
  }

  /** During a drop the line waits in the log. Resolves to false if it fails, and stays there. */
  async say(client: Client, text: string): Promise<boolean> {
    const line = this.#add({ name: "", text, unsent: { failure: "" } });
    const fail = (failure: string) => {
      this.#add({ ...line, unsent: { failure } });
      return false;
    };
    try {
      await new ChatClient(client).say({ text: text.replace(/\p{Cc}/gu, " ") });
      return true;
    } catch (error) {
      return fail(explain(error));
    } finally {
      this.lines = this.lines.filter((each) => each !== line);
    }
  }

  #add(parts: Omit<Line, "id">): Line {
    const line = { ...parts, id: ++this.#lastId };
    this.lines = [...this.lines, line].slice(-LINES_KEPT);
    return line;
  }
}
