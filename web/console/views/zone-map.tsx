// Draws a zone's units over its level, on a grid that holds still while they move.
import { useMemo } from "preact/hooks";
import type { MapUnit, Point, ZoneLevel } from "../api/listings";
import { knownAs } from "../api/names";
import { formatCount, plural } from "../format";
import { actorTitle } from "../parts/links";
import { linkTo } from "../route";
import { useFrame } from "./zone-frame";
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

/** How far a tap may miss a unit, in the screen's pixels. */
const REACH_PX = 24;

/** A finger is wider than a mark, and marks are too close for each to have room for one. */
function openNearest({ currentTarget, target, clientX, clientY }: MouseEvent) {
  if ((target as Element).closest("a")) return;
  let [nearest, least]: [Element | null, number] = [null, REACH_PX];
  for (const mark of (currentTarget as Element).querySelectorAll("a")) {
    const { x, y, width, height } = mark.getBoundingClientRect();
    const distance = Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
    if (distance <= least) [nearest, least] = [mark, distance];
  }
  nearest?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
}

function Mark({ unit, x, y }: { unit: MapUnit; x: number; y: number }) {
  // The table beside the map is the keyboard's way to a unit, so these are not thousands of stops.
  return (
    <a
      href={linkTo(`actors/${unit.id}`)}
      tabindex={-1}
      style={{ color: `var(${unitColour(unit)})` }}
    >
      <title>{`${actorTitle(knownAs("actors", unit.id) ?? { id: unit.id, type: unit.kind })}: ${describeUnit(unit)}`}</title>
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
  /** All of them, so that the frame is the same whichever are `shown`. */
  units: MapUnit[];
  shown: MapUnit[];
  halfSize: number;
  ground: ZoneLevel | null;
  chosen: MapUnit | undefined;
  path: Point[];
}

export function ZonePicture({ units, shown, halfSize, ground, chosen, path }: PictureProps) {
  const scenery = useMemo(
    () =>
      ground?.level && {
        corners: cornersOf(ground.level, ground.outlines),
        shapes: <LevelShapes level={ground.level} outlines={ground.outlines} />,
      },
    [ground],
  );
  const { frame, isInside, fitAgain } = useFrame(
    [...units, ...path],
    scenery?.corners ?? [],
    halfSize,
  );
  if (!frame) return <p class="empty">There is nobody to draw.</p>;
  const { cell, cells, left, bottom } = frame;
  const inside = shown.filter(isInside);
  const outside = shown.length - inside.length;
  const scale = SIZE / (cell * cells);
  const lines = Array.from({ length: cells - 1 }, (_, line) => (line + 1) * cell);
  // A Tiled map is the same way up as in its editor.
  const isYDown = ground?.level?.kind === "map";
  const toX = (x: number) => (x - left) * scale;
  const toY = (y: number) => (isYDown ? (y - bottom) * scale : SIZE - (y - bottom) * scale);
  return (
    <>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the keyboard has the table of units. */}
      <svg
        class="map"
        viewBox={`0 0 ${SIZE} ${SIZE}`}
        aria-label={plural(shown.length, "unit")}
        onClick={openNearest}
      >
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
          <g key={offset} class="numbers">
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
        {inside.reverse().map((unit) => (
          <Mark key={unit.id} unit={unit} x={toX(unit.x)} y={toY(unit.y)} />
        ))}
      </svg>
      <p class="map-foot">
        <button type="button" class="button" onClick={fitAgain}>
          Fit the map
        </button>
        {outside > 0 && `${plural(outside, "unit")} off the map`}
      </p>
    </>
  );
}
