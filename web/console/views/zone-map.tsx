// Draws a zone's units, on a grid that is fitted to them.
import type { MapUnit } from "../api/listings";
import { formatCount, plural } from "../format";
import { linkTo } from "../route";

const SIZE = 600;

const STATE_COLOURS = new Map([
  ["idle", "--series-2"],
  ["wander", "--series-5"],
  ["chase", "--series-1"],
  ["attack", "--series-6"],
  ["return", "--series-4"],
  ["dead", "--faint"],
]);

/** The name of a CSS property. States that a game has added share one. */
export function unitColour({ kind, state }: MapUnit): string {
  if (kind === "player") return state === "dead" ? "--faint" : "--series-0";
  return STATE_COLOURS.get(state) ?? "--series-3";
}

export const isAsleep = (unit: MapUnit) => unit.kind === "monster" && !unit.is_awake;

export function describeUnit(unit: MapUnit): string {
  if (unit.kind === "player") return unit.state === "dead" ? "player, dead" : "player";
  return isAsleep(unit) ? `${unit.state}, asleep` : unit.state;
}

/** A square of whole cells, so that the frame stays still while units move inside it. */
function fit(units: MapUnit[]) {
  const [xs, ys] = [units.map((unit) => unit.x), units.map((unit) => unit.y)];
  const extent = (values: number[]) => Math.max(...values) - Math.min(...values);
  const span = Math.max(extent(xs), extent(ys), 8);
  const decade = 10 ** Math.floor(Math.log10(span / 12));
  const cell = decade * ([1, 2, 5].find((step) => step * decade * 16 >= span) ?? 10);
  const cover = (values: number[]) => {
    const first = Math.floor(Math.min(...values) / cell - 0.25);
    return { first, count: Math.ceil(Math.max(...values) / cell + 0.25) - first };
  };
  const [across, up] = [cover(xs), cover(ys)];
  const cells = Math.max(across.count, up.count);
  const start = ({ first, count }: typeof up) => (first - Math.floor((cells - count) / 2)) * cell;
  return { cell, cells, left: start(across), bottom: start(up) };
}

function Mark({ unit, x, y }: { unit: MapUnit; x: number; y: number }) {
  // The table beside the map is the keyboard's way to a unit, so these are not thousands of stops.
  return (
    <a
      href={linkTo(`actors/${unit.id}`)}
      tabindex={-1}
      style={{ color: `var(${unitColour(unit)})` }}
    >
      <title>{`${unit.id}: ${describeUnit(unit)}`}</title>
      {unit.kind === "player" ? (
        <path class="player" d={`M${x} ${y - 10}l10 10l-10 10l-10 -10z`} />
      ) : (
        <circle
          class={isAsleep(unit) ? "asleep" : "awake"}
          cx={x}
          cy={y}
          r={isAsleep(unit) ? 4 : 6}
        />
      )}
    </a>
  );
}

export function ZonePicture({ units }: { units: MapUnit[] }) {
  if (units.length === 0) return <p class="empty">There is nobody to draw.</p>;
  const { cell, cells, left, bottom } = fit(units);
  const scale = SIZE / (cell * cells);
  const lines = Array.from({ length: cells - 1 }, (_, line) => (line + 1) * cell);
  return (
    <svg class="map" viewBox={`0 0 ${SIZE} ${SIZE}`} aria-label={plural(units.length, "unit")}>
      {lines.map((offset) => (
        <g key={offset}>
          <path class="grid" d={`M${offset * scale} 0v${SIZE}M0 ${offset * scale}h${SIZE}`} />
          <text x={offset * scale + 4} y={SIZE - 6}>
            {formatCount(left + offset)}
          </text>
          <text x={6} y={SIZE - offset * scale - 4}>
            {formatCount(bottom + offset)}
          </text>
        </g>
      ))}
      {/* Players come first in the list, and belong on top. */}
      {[...units].reverse().map((unit) => (
        <Mark
          key={unit.id}
          unit={unit}
          x={(unit.x - left) * scale}
          y={SIZE - (unit.y - bottom) * scale}
        />
      ))}
    </svg>
  );
}
