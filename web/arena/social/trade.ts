// The trade that the player is in, if any.
import type { Client } from "../../../clients/typescript/index";
import { Ending, type TradeView } from "../../generated/arena/tickyard/trade_pb";
import {
  onTradeEnded,
  onTradeInvitation,
  onTradeView,
  TradeClient,
} from "../../generated/arena/tickyard/trade_tickyard";
import { flash } from "../notice";
import type { ChatLog } from "./chat-log";
import { listOf } from "./goods";
import type { Invitations } from "./invitations";
import type { People, Person } from "./people";

const ENDINGS = {
  [Ending.SWAPPED]: "The trade is done.",
  [Ending.CANCELLED]: "The trade is off.",
  [Ending.PARTNER_LEFT]: "The trade is off: the other player has left.",
  [Ending.TIMED_OUT]: "The trade is off: it took too long.",
  [Ending.INTERRUPTED]: "The trade was interrupted. Your bag shows whether it was made.",
};

/** So that nobody confirms an offer that was changed just as the finger came down. */
const TIME_TO_LOOK_MS = 1000;

export class Trade {
  view: TradeView | undefined;
  /** A change has taken back a confirmation, and nobody has confirmed since. */
  isTakenBack = false;
  readonly requests: TradeClient;
  #theirsChangedAt = -Infinity;
  /** The invitation that the player has given. */
  #asked = 0n;

  constructor(
    client: Client,
    readonly people: People,
    invitations: Invitations,
    log: ChatLog,
  ) {
    this.requests = new TradeClient(client);
    onTradeInvitation(client, ({ trade, from: account, fromName: name, seconds }) => {
      const accept = () => this.requests.accept({ trade });
      const decline = () => this.requests.cancel({ trade });
      const from = { account, name };
      invitations.add(
        { key: `trade ${trade}`, from, purpose: "to trade", accept, decline },
        seconds,
      );
    });
    onTradeView(client, (view) => this.#take(view));
    onTradeEnded(client, ({ trade, ending }) => {
      invitations.remove(`trade ${trade}`);
      if (trade === this.view?.trade) this.view = undefined;
      else if (trade !== this.#asked) return;
      flash(ENDINGS[ending]);
      log.tell(ENDINGS[ending]);
    });
  }

  get hasJustChanged(): boolean {
    return performance.now() - this.#theirsChangedAt < TIME_TO_LOOK_MS;
  }

  async invite({ account }: Person): Promise<void> {
    this.#asked = 0n;
    this.#asked = (await this.requests.invite({ account })).trade;
  }

  #take(view: TradeView): void {
    const was = this.view?.trade === view.trade ? this.view : undefined;
    const isConfirmed = (of?: TradeView) =>
      Boolean(of?.mine?.hasConfirmed || of?.theirs?.hasConfirmed);
    const theirs = (of?: TradeView) => listOf(of?.theirs?.goods ?? []);
    if (!was && view.theirs) this.people.follow(view.theirs);
    if (theirs(view) !== theirs(was)) this.#theirsChangedAt = performance.now();
    this.isTakenBack = !!was && !isConfirmed(view) && (isConfirmed(was) || this.isTakenBack);
    this.view = view;
  }
}
