// The lines that the chat shows, which last from one visit to the next.
import type { Person } from "./people";

const LINES_KEPT = 200;

export interface Line {
  id: number;
  /** Whom it was for, as a class of the style sheet, and as a label. */
  kind: "realm" | "world" | "party" | "private" | "news";
  label?: string;
  speaker?: Person;
  text: string;
  /** For the player's own, until the server has taken it. */
  unsent?: { failure: string };
}

export class ChatLog {
  /** A new array at each change. */
  lines: Line[] = [];
  #lastId = 0;

  add(parts: Omit<Line, "id">): Line {
    const line = { ...parts, id: ++this.#lastId };
    this.lines = [...this.lines, line].slice(-LINES_KEPT);
    return line;
  }

  tell(news: string): void {
    this.add({ kind: "news", text: news });
  }

  remove(isUnwanted: (line: Line) => boolean): void {
    this.lines = this.lines.filter((line) => !isUnwanted(line));
  }
}
