// The player's mailbox, and the letter that it is writing.
import type { Client } from "../../../clients/typescript/index";
import { Refusal as Goods } from "../../generated/arena/tickyard/goods_pb";
import { type MailNews, Refusal } from "../../generated/arena/tickyard/mail_pb";
import { MailClient, onMailNews } from "../../generated/arena/tickyard/mail_tickyard";
import { isolated, statusOf } from "../words";
import type { ChatLog } from "./chat-log";
import { picksOf } from "./goods";
import type { People } from "./people";

export interface Draft {
  /** It stays the same from one try to the next, so that the letter goes once. */
  id: bigint;
  to: string;
  subject: string;
  text: string;
  items: string[];
}

export function blankDraft(): Draft {
  const [id = 1n] = crypto.getRandomValues(new BigUint64Array(1));
  return { id, to: "", subject: "", text: "", items: [] };
}

export class Mail {
  /** A new one at each change to the mailbox. */
  news: MailNews | undefined;
  readonly requests: MailClient;

  constructor(
    client: Client,
    readonly people: People,
    log: ChatLog,
  ) {
    this.requests = new MailClient(client);
    onMailNews(client, (news) => {
      this.news = news;
      if (!news.arrived || people.blocked.has(news.arrived.from)) return;
      const name = isolated(news.arrived.fromName || "the arena");
      log.tell(
        news.arrived.isReturned
          ? `Your letter to ${name} has come back.`
          : `A letter has come from ${name}.`,
      );
    });
  }

  /** A draft that has gone is made blank. */
  async send(draft: Draft): Promise<void> {
    const { id, subject, text, items } = draft;
    const recipient = await this.people.named(draft.to.trim());
    try {
      await this.requests.send({
        id,
        to: recipient.account,
        subject: subject.trim(),
        text,
        picks: picksOf(items),
      });
    } catch (error) {
      if (statusOf(error) === Refusal.DRAFT_ID_USED) draft.id = blankDraft().id;
      if (statusOf(error) === Goods.TOO_FEW_GOODS) draft.items = [];
      throw error;
    }
    this.people.follow(recipient);
    Object.assign(draft, blankDraft());
  }
}
