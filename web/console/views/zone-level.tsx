// Draws a level: a flat one's obstacles, or a mesh's floors, shaded by their height.
import type { Level, Outline } from "../api/listings";

const SHADES = 6;

const trace = (outlines: Outline[]) =>
  outlines.map(({ points }) => `M${points.join(" ")}z`).join("");

/** The lowest first, so that a floor is drawn over those under it. */
function byShade(outlines: Outline[]): Outline[][] {
  const low = outlines.reduce((least, { height }) => Math.min(least, height), Infinity);
  const high = outlines.reduce((most, { height }) => Math.max(most, height), low + 1);
  const shadeOf = ({ height }: Outline) =>
    Math.round(((height - low) / (high - low)) * (SHADES - 1));
  return Array.from({ length: SHADES }, (_, shade) =>
    outlines.filter((each) => shadeOf(each) === shade),
  );
}

/** In the zone's own coordinates. */
export function LevelShapes({ level, outlines }: { level: Level; outlines: Outline[] }) {
  if (level.kind === "mesh") {
    return (
      <>
        {byShade(outlines).map((group, shade) => (
          <path
            key={shade}
            class="floor"
            style={{ "--shade": `${16 + shade * 8}%` }}
            d={trace(group)}
          />
        ))}
      </>
    );
  }
  const { x0, y0, x1, y1 } = level;
  return (
    <>
      <path class="bounds" d={`M${x0} ${y0}H${x1}V${y1}H${x0}z`} />
      <path class="see-through" d={trace(outlines.filter((each) => each.is_see_through))} />
      <path class="wall" d={trace(outlines.filter((each) => !each.is_see_through))} />
    </>
  );
}

/** The corners of what is worth showing. A zone with only walls may be far wider than they are. */
export function cornersOf(level: Level, outlines: Outline[]) {
  if (level.kind === "map") {
    return [
      { x: level.x0, y: level.y0 },
      { x: level.x1, y: level.y1 },
    ];
  }
  const along = (axis: number) =>
    outlines.flatMap(({ points }) => points.filter((_, index) => index % 2 === axis));
  const [xs, ys] = [along(0), along(1)];
  if (xs.length === 0) return [];
  return [Math.min, Math.max].map((pick) => ({
    x: xs.reduce((a, b) => pick(a, b)),
    y: ys.reduce((a, b) => pick(a, b)),
  }));
}
