// The panels of the player's hero, with its buffs, and of a boss that is near.
import type { Buff, Unit } from "../../../clients/typescript/index";
import { colourOf } from "../looks";
import { nameOf, type World } from "../world";
import type { CardState } from "./card";
import { round } from "./describe";

const BOSS_RANGE = 18;

function Bar({ kind, share, label }: { kind: string; share: number; label: string }) {
  return (
    <div class={`bar ${kind}`}>
      <div style={{ width: `${100 * share}%` }} />
      <span>{label}</span>
    </div>
  );
}

function Health({ unit: { hp, maxHp, shield } }: { unit: Unit }) {
  const label = `${hp} / ${maxHp}${shield > 0 ? ` + ${shield}` : ""}`;
  return <Bar kind="health" share={hp / maxHp} label={label} />;
}

/** `base` is what it would be with no buffs. */
function Stat({ name, value, base = value }: { name: string; value: number; base?: number }) {
  const change = round(value) - round(base);
  const [kind, mark] = change > 0 ? ["raised", "▲"] : change < 0 ? ["lowered", "▼"] : ["", ""];
  return <span class={kind}>{`${name} ${round(value)}${mark}`}</span>;
}

function labelOf({ name, stacks, leftMs }: Buff): string {
  const seconds = Math.ceil(leftMs / 1000);
  const left = seconds > 90 ? ` ${Math.ceil(seconds / 60)}m` : ` ${seconds}s`;
  return `${name}${stacks > 1 ? ` ×${stacks}` : ""}${leftMs === Infinity ? "" : left}`;
}

export function Hero({ world: { own, sheet }, card }: { world: World; card: CardState }) {
  if (!own) return null;
  return (
    <section aria-label="You">
      <div class="panel">
        <header>
          <bdi>{nameOf(own)}</bdi>
        </header>
        <Health unit={own} />
        <p>
          <Stat name="Damage" value={own.stat("damage")} base={sheet?.damage} />
          {" · "}
          <Stat name="Speed" value={own.stat("speed")} base={sheet?.speed} />
        </p>
        <p>{sheet && `${sheet.killsToday} slain today · ${sheet.kills} in all`}</p>
      </div>
      <ul class="chips" aria-label="Buffs">
        {own.buffs.map((buff) => (
          <li key={buff.name} style={{ color: colourOf(buff.name) }}>
            <button type="button" {...card.opener({ kind: "buff", name: buff.name })}>
              {labelOf(buff)}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Boss({ world }: { world: World }) {
  const near = world.own ? world.monstersNear(world.own.position, BOSS_RANGE) : [];
  const boss = near.find(({ phase }) => phase !== "");
  if (!boss) return null;
  return (
    <section id="boss" class="panel" aria-label="Boss">
      <header>
        <strong>{boss.monster}</strong>
        <span>{boss.phase}</span>
      </header>
      <Health unit={boss} />
      <Bar kind="cast" share={boss.cast?.progress ?? 0} label={boss.cast?.name ?? ""} />
    </section>
  );
}
