// A core's timing wheel, unrolled: a strip for each level, with a bar for each slot.
import { useState } from "preact/hooks";
import type { Wheel, WheelLevel } from "../api/listings";
import { sum } from "../figures";
import { formatNanos, plural } from "../format";
import { Card } from "../parts/basics";

const SLOTS = 512;
const HEIGHT = 40;

/** These are drawn even when empty, so that the page does not jump as timers come and go. */
const LEVELS_ALWAYS_DRAWN = 3;

/** Heights go by the square root, so that one timer still shows beside a thousand. */
function outline(slots: number[]): string {
  const most = Math.max(...slots);
  const bar = (count: number, slot: number) =>
    `M${slot + 0.5} ${HEIGHT}v-${Math.max(3, HEIGHT * Math.sqrt(count / most)).toFixed(1)}`;
  return slots.map((count, slot) => (count > 0 ? bar(count, slot) : "")).join("");
}

function Level({ level: { slot_ns, slots }, index }: { level: WheelLevel; index: number }) {
  const [pointed, setPointed] = useState<number | null>(null);
  const timers = plural(sum(slots, Number), "timer");
  const point = (event: PointerEvent) => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    const slot = Math.floor(((event.clientX - left) / width) * SLOTS);
    setPointed(Math.max(0, Math.min(slot, SLOTS - 1)));
  };
  return (
    <li>
      <p>
        <span>
          <strong>Level {index}</strong> slots of {formatNanos(slot_ns)}
        </span>
        <span>
          {pointed === null
            ? timers
            : `${plural(slots[pointed] ?? 0, "timer")} in the slot at +${formatNanos(pointed * slot_ns)}`}
        </span>
      </p>
      <svg
        viewBox={`0 0 ${SLOTS} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Level ${index}: ${timers}`}
        onPointerMove={point}
        onPointerLeave={() => setPointed(null)}
      >
        <path d={outline(slots)} style={{ stroke: `var(--series-${index % 8})` }} />
      </svg>
      <p class="scale">
        <span>now</span>
        <span>{formatNanos((slot_ns * SLOTS) / 2)}</span>
        <span>{formatNanos(slot_ns * SLOTS)}</span>
      </p>
    </li>
  );
}

export function WheelCard({ wheel: { index: core, levels } }: { wheel: Wheel }) {
  const timers = plural(
    sum(levels, ({ slots }) => sum(slots, Number)),
    "timer",
  );
  const drawn = [...levels.entries()].filter(
    ([index, { slots }]) => index < LEVELS_ALWAYS_DRAWN || slots.length > 0,
  );
  const rest = drawn.length < levels.length ? "; the other levels are empty" : "";
  return (
    <Card title={`Wheel of core ${core}`} note={timers + rest}>
      <ol class="wheel">
        {drawn.map(([index, level]) => (
          <Level key={index} level={level} index={index} />
        ))}
      </ol>
    </Card>
  );
}
