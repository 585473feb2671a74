// The trade's two offers, and their confirmations.
import { Refusal } from "../../generated/arena/tickyard/goods_pb";
import type { Side, TradeView } from "../../generated/arena/tickyard/trade_pb";
import { itemsOf, listOf, picksOf } from "../social/goods";
import type { Visit } from "../visit";
import { Button, ItemPicker, Outcome, Sheet, useAction } from "./parts";

function Offer({ title, side }: { title: string; side: Side }) {
  return (
    <section class="offer" aria-label={title}>
      <h2>{title}</h2>
      <p>{listOf(side.goods) || "Nothing"}</p>
      <small class={side.hasConfirmed ? "raised" : ""}>
        {side.hasConfirmed ? "Confirmed" : "Not confirmed"}
      </small>
    </section>
  );
}

function hitchOf(mine: Side, theirs: Side): string {
  if (mine.hitch === Refusal.NO_ROOM_FOR_GOODS) return "Nothing was swapped: your bag has no room.";
  if (theirs.hitch === Refusal.NO_ROOM_FOR_GOODS)
    return "Nothing was swapped: their bag has no room.";
  if (mine.hitch) return "Nothing was swapped: you could not give what you offered.";
  return theirs.hitch ? "Nothing was swapped: they could not give what they offered." : "";
}

export function TradeSheet({ visit, view }: { visit: Visit; view: TradeView }) {
  const action = useAction();
  const { requests, isTakenBack, hasJustChanged } = visit.trade;
  const { trade, revision, mine, theirs } = view;
  if (!mine || !theirs) return null;
  const offer = (items: string[]) =>
    action.run(() => requests.offer({ trade, picks: picksOf(items) }));
  const takenBack = isTakenBack ? "An offer has changed, so the confirmations are taken back." : "";
  return (
    <Sheet label="Trade">
      <h2 class="title">
        Trade with <bdi>{theirs.name}</bdi>
      </h2>
      <div class="body stack">
        <div class="pairs">
          <Offer title="You give" side={mine} />
          <Offer title="You get" side={theirs} />
        </div>
        <ItemPicker
          label="Offer from your bag"
          bag={visit.world.sheet?.bag ?? []}
          picked={itemsOf(mine.goods)}
          onChange={offer}
        />
      </div>
      <Outcome failure={hitchOf(mine, theirs) || action.failure || takenBack} />
      <div class="actions">
        <Button
          class="main"
          disabled={mine.hasConfirmed || hasJustChanged || action.isBusy}
          onClick={() => action.run(() => requests.confirm({ trade, revision }))}
        >
          Confirm
        </Button>
        <Button onClick={() => action.run(() => requests.cancel({ trade }))}>Cancel</Button>
      </div>
    </Sheet>
  );
}
