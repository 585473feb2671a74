// The panels round the stage.
import type { Visit } from "../visit";
import { Card, useCard } from "./card";
import { ChatPanel } from "./chat";
import { Gear } from "./gear";
import { Place } from "./place";
import { Skills } from "./skills";
import { Boss, Hero } from "./units";

/** A click on a button leaves the focus where it was, so that Space and Enter go on working. */
function keepFocus(event: MouseEvent): void {
  if ((event.target as Element).closest("button")) event.preventDefault();
}

export function Hud({ visit }: { visit: Visit }) {
  const { world, commands } = visit;
  const card = useCard();
  return (
    <main id="hud" onMouseDown={keepFocus}>
      <Hero world={world} card={card} />
      <Boss world={world} />
      <Place world={world} realm={visit.realm} />
      <Gear commands={commands} card={card} />
      <ChatPanel visit={visit} />
      <Skills commands={commands} card={card} />
      <Card commands={commands} card={card} />
    </main>
  );
}
