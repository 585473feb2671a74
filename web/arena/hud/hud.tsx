// The panels round the stage, and what opens over them.
import { useEffect, useState } from "preact/hooks";
import { Desk } from "../menu/desk";
import { Menu, MenuButton } from "../menu/menu";
import { TradeSheet } from "../menu/trade";
import type { Visit } from "../visit";
import { Card, useCard } from "./card";
import { ChatPanel } from "./chat";
import { Gear } from "./gear";
import { InvitationPrompt } from "./invitation";
import { PartyChips } from "./party";
import { Place } from "./place";
import { Skills } from "./skills";
import { Boss, Hero } from "./units";

/** A click on a button leaves the focus where it was, so that Space and Enter go on working. */
function keepFocus(event: MouseEvent): void {
  if ((event.target as Element).closest("button")) event.preventDefault();
}

function useDesk(): Desk {
  const [desk] = useState(() => new Desk());
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      if (event.key === "Escape") {
        desk.open(undefined);
        desk.chatBox.current?.blur();
      } else if (event.key === "Enter" && event.target === document.body) {
        event.preventDefault();
        desk.chatBox.current?.focus();
      }
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  return desk;
}

export function Hud({ visit }: { visit: Visit }) {
  const { world, commands, trade } = visit;
  const card = useCard();
  const desk = useDesk();
  if (trade.view) desk.open(undefined);
  return (
    <>
      <main id="hud" onMouseDown={keepFocus}>
        <div id="hero">
          <Hero world={world} card={card} />
          <PartyChips visit={visit} desk={desk} />
        </div>
        <Boss world={world} />
        <div id="corner">
          <MenuButton visit={visit} desk={desk} />
          <Place world={world} realm={visit.realm} />
        </div>
        <Gear commands={commands} card={card} />
        <ChatPanel visit={visit} desk={desk} />
        <Skills commands={commands} card={card} />
        <Card commands={commands} card={card} />
      </main>
      <Menu visit={visit} desk={desk} />
      {trade.view && <TradeSheet key={String(trade.view.trade)} visit={visit} view={trade.view} />}
      <InvitationPrompt invitations={visit.invitations} />
    </>
  );
}
