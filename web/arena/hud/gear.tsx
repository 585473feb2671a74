// What the player wears, and its bag.
import type { Commands } from "../commands";
import type { CardState } from "./card";
import { slotName } from "./describe";
import { Icon } from "./icons";

export function Gear({ commands, card }: { commands: Commands; card: CardState }) {
  const { worn = [], bag = [] } = commands.world.sheet ?? {};
  return (
    <section id="gear" class="panel">
      <h2>Worn</h2>
      <ul aria-label="Worn">
        {worn.map(({ name }, slot) => (
          <li key={slot}>
            {name ? (
              <button type="button" {...card.opener({ kind: "item", name })}>
                <Icon name={slotName(slot)} />
                <span>{name}</span>
              </button>
            ) : (
              <Icon name={slotName(slot)} />
            )}
          </li>
        ))}
      </ul>
      <h2>Bag</h2>
      <ul aria-label="Bag">
        {bag.map(({ name, slot }, place) => (
          <li key={place}>
            {name && (
              <button
                type="button"
                {...card.opener({ kind: "item", name, place })}
                onDblClick={() => commands.wear(place, name)}
              >
                <Icon name={slotName(slot)} />
                <span>{name}</span>
              </button>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
