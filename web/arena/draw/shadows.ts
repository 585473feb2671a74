// Darkens what the walls hide from the player, since the server tells of no unit that is there.
import type { Wall } from "../../generated/arena/combat_pb";
import { between, distance, type Point } from "../world";
import type { Brush } from "./brush";
import { boxOf } from "./terrain";

/** Beyond the edge of any screen. */
const REACH = 400;

/** All are one shape, so that it is no darker where two overlap. */
export function drawShadows(brush: Brush, walls: Wall[], eye: Point): void {
  const away = (from: Point) => between(eye, from, REACH / Math.max(distance(eye, from), 0.01));
  const behind = (a: Point, b: Point) => {
    const faces = (b.x - a.x) * (eye.y - a.y) - (b.y - a.y) * (eye.x - a.x) <= 0;
    if (faces) return "";
    const corners = [a, b, away(b), away(between(away(a), away(b), 0.5)), away(a)];
    return `M${corners.map(({ x, y }) => `${x} ${y}`).join("L")}z`;
  };
  const sides = walls.map(boxOf).flatMap(([x, y, width, height]) => {
    const [a, b] = [
      { x, y },
      { x: x + width, y },
    ];
    const [c, d] = [
      { x: x + width, y: y + height },
      { x, y: y + height },
    ];
    return [behind(a, b), behind(b, c), behind(c, d), behind(d, a)];
  });
  brush.shape("#07051280", sides.join(""));
}
