// Speaking and hearing: in the realm, the world or the party, or with one person.
import type { Client } from "../../../clients/typescript/index";
import { Audience, type Line, Refusal } from "../../generated/arena/tickyard/chat_pb";
import { ChatClient, onLine } from "../../generated/arena/tickyard/chat_tickyard";
import { explain, isolated } from "../words";
import type { ChatLog } from "./chat-log";
import type { People, Person } from "./people";

export type Hearer = "realm" | "world" | "party" | Person;

const KINDS = {
  [Audience.CHANNEL]: "realm",
  [Audience.WORLD]: "world",
  [Audience.PARTY]: "party",
  [Audience.PRIVATE]: "private",
} as const;

const PARTY_WORDS = { [Refusal.NOT_IN_CHANNEL]: "You are not in a party." };

function addressOf(hearer: Hearer, realm: number) {
  if (hearer === "realm") return { audience: Audience.CHANNEL, to: `realm/${realm}` };
  if (hearer === "world") return { audience: Audience.WORLD };
  if (hearer === "party") return { audience: Audience.PARTY };
  return { audience: Audience.PRIVATE, to: hearer.account };
}

export class Chat {
  /** Who has last written in private, and so can be answered. */
  correspondent: Person | undefined;
  readonly #chat: ChatClient;

  constructor(
    client: Client,
    readonly people: People,
    readonly log: ChatLog,
  ) {
    this.#chat = new ChatClient(client);
    onLine(client, (line) => this.#hear(line));
  }

  /** During a drop the line waits in the log. If it fails it stays there, and this gives false. */
  async say(hearer: Hearer, realm: number, text: string): Promise<boolean> {
    const line = this.log.add({ kind: "news", text, unsent: { failure: "" } });
    try {
      await this.#chat.say({ ...addressOf(hearer, realm), text: text.replace(/\p{Cc}/gu, " ") });
      if (typeof hearer === "object") this.people.follow(hearer);
      return true;
    } catch (error) {
      this.log.add({
        ...line,
        unsent: { failure: explain(error, hearer === "party" ? PARTY_WORDS : {}) },
      });
      return false;
    } finally {
      this.log.remove((each) => each === line);
    }
  }

  #hear({ audience, to, text, from, fromName }: Line): void {
    if (!from) {
      this.log.tell(text);
      return;
    }
    const speaker = this.people.meet({ account: from, name: fromName });
    const kind = KINDS[audience];
    const isOwn = this.people.isSelf(speaker);
    if (kind === "private" && !isOwn) this.correspondent = speaker;
    const whom = isOwn ? isolated(this.people.withId(to).name) : "you";
    const label = { realm: "", world: "World", party: "Party", private: `To ${whom}` }[kind];
    this.log.add({ kind, label, speaker, text });
  }
}
