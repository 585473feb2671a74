// Draws a zone's units over its level, on a grid that is fitted to them.
import { useMemo } from "preact/hooks";
import type { MapUnit, Point, ZoneLevel } from "../api/listings";
import { formatCount, plural } from "../format";
import { linkTo } from "../route";
import { cornersOf, LevelShapes } from "./zone-level";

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
function fit(points: Point[]) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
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

interface PictureProps {
  units: MapUnit[];
  ground: ZoneLevel | null;
  chosen: MapUnit | undefined;
  path: Point[];
}

export function ZonePicture({ units, ground, chosen, path }: PictureProps) {
  const scenery = useMemo(
    () =>
      ground?.level && {
        corners: cornersOf(ground.level, ground.outlines),
        shapes: <LevelShapes level={ground.level} outlines={ground.outlines} />,
      },
    [ground],
  );
  const points = [...units, ...path, ...(scenery?.corners ?? [])];
  if (points.length === 0) return <p class="empty">There is nobody to draw.</p>;
  const { cell, cells, left, bottom } = fit(points);
  const scale = SIZE / (cell * cells);
  const lines = Array.from({ length: cells - 1 }, (_, line) => (line + 1) * cell);
  // A Tiled map is the same way up as in its editor.
  const isYDown = ground?.level?.kind === "map";
  const toX = (x: number) => (x - left) * scale;
  const toY = (y: number) => (isYDown ? (y - bottom) * scale : SIZE - (y - bottom) * scale);
  return (
    <svg class="map" viewBox={`0 0 ${SIZE} ${SIZE}`} aria-label={plural(units.length, "unit")}>
      <path
        class="grid"
        d={lines.map((at) => `M${at * scale} 0v${SIZE}M0 ${at * scale}h${SIZE}`).join("")}
      />
      <g
        class="level"
        transform={`translate(${toX(0)} ${toY(0)}) scale(${scale} ${isYDown ? scale : -scale})`}
      >
        {scenery?.shapes}
      </g>
      {lines.map((offset) => (
        <g key={offset}>
          <text x={offset * scale + 4} y={SIZE - 6}>
            {formatCount(left + offset)}
          </text>
          <text x={6} y={toY(bottom + offset) - 4}>
            {formatCount(bottom + offset)}
          </text>
        </g>
      ))}
      {path.length > 0 && (
        <polyline class="way" points={path.map(({ x, y }) => `${toX(x)},${toY(y)}`).join(" ")} />
      )}
      {chosen && <circle class="chosen" cx={toX(chosen.x)} cy={toY(chosen.y)} r={15} />}
      {/* Players come first in the list, and belong on top. */}
      {[...units].reverse().map((unit) => (
        <Mark key={unit.id} unit={unit} x={toX(unit.x)} y={toY(unit.y)} />
      ))}
    </svg>
  );
}
