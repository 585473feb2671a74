// The card that says what a skill, a buff or an item does. An item is worn or destroyed from here,
// so no slip of a finger in the bag can cost one.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Commands } from "../commands";
import { describeItem, describeSkill, slotName } from "./describe";

export interface Subject {
  kind: "skill" | "buff" | "item";
  name: string;
  /** Of an item in the bag. */
  place?: number;
}

export type CardState = ReturnType<typeof useCard>;

/** A mouse shows a card while it hovers. One that is opened stays until a press elsewhere. */
export function useCard() {
  const [opened, open] = useState<Subject>();
  const [hovered, hover] = useState<Subject>();
  useEffect(() => {
    const end = new AbortController();
    const press = ({ target }: Event) => (target as Element).closest("#card") || open(undefined);
    addEventListener("pointerdown", press, end);
    addEventListener("keydown", ({ key }) => key === "Escape" && open(undefined), end);
    // What is hovered over may vanish, and then never hears the mouse leave.
    addEventListener("pointerover", () => hover(undefined), { capture: true, signal: end.signal });
    return () => end.abort();
  }, []);
  const hoverer = (subject: Subject) => ({
    onPointerOver: ({ pointerType }: PointerEvent) => pointerType === "mouse" && hover(subject),
  });
  const opener = (subject: Subject) => ({ ...hoverer(subject), onClick: () => open(subject) });
  return { subject: opened ?? hovered, isOpen: opened !== undefined, open, hoverer, opener };
}

interface Props {
  commands: Commands;
  card: CardState;
}

function Frame({ card, children }: { card: CardState; children: ComponentChildren }) {
  const kind = `panel ${card.subject?.kind} ${card.isOpen ? "open" : ""}`;
  return (
    <section id="card" class={kind} aria-label="Details">
      <h2>{card.subject?.name}</h2>
      {children}
    </section>
  );
}

function ItemCard({ commands, card, name, place = -1 }: Props & Subject) {
  const [isDoomed, setDoomed] = useState(false);
  const { bag = [], worn = [] } = commands.world.sheet ?? {};
  const isInBag = bag[place]?.name === name;
  const item = isInBag ? bag[place] : worn.find((each) => each.name === name);
  if (!item) return null;
  const rival = isInBag ? worn[item.slot] : undefined;
  const destroy = () => {
    commands.discard(place, name);
    card.open(undefined);
  };
  // Destroy is in a row of its own, where no button was, so that no second tap lands on it.
  const actions = isDoomed ? (
    <>
      <button type="button" class="danger" onClick={destroy}>
        Destroy for good
      </button>
      <button type="button" onClick={() => setDoomed(false)}>
        Keep
      </button>
    </>
  ) : (
    <>
      <button
        type="button"
        class="main"
        disabled={!isInBag}
        onClick={() => commands.wear(place, name)}
      >
        {isInBag ? "Wear" : "Worn"}
      </button>
      <button type="button" disabled={!isInBag} onClick={() => setDoomed(true)}>
        Discard
      </button>
    </>
  );
  return (
    <Frame card={card}>
      <p>{`${describeItem(item)}, as your ${slotName(item.slot)}.`}</p>
      {rival?.name && <p class="dim">{`You wear ${rival.name}: ${describeItem(rival)}.`}</p>}
      {card.isOpen && place >= 0 && (
        <div class={`actions ${isDoomed ? "stack" : ""}`}>{actions}</div>
      )}
    </Frame>
  );
}

export function Card({ commands, card }: Props) {
  const { subject } = card;
  const { world } = commands;
  if (!subject) return null;
  if (subject.kind === "item") {
    const key = `${subject.place} ${subject.name} ${card.isOpen}`;
    return <ItemCard key={key} commands={commands} card={card} {...subject} />;
  }
  const skill = subject.kind === "skill" && world.skills.find(({ name }) => name === subject.name);
  const hint = world.hints.get(subject.name) ?? "Nothing more is known of it.";
  return (
    <Frame card={card}>
      <p>{skill ? describeSkill(skill, world).join(" ") : hint}</p>
    </Frame>
  );
}
