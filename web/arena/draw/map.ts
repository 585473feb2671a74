// The small map of the whole zone.
import { Limit } from "../../generated/arena/rules_pb";
import type { World } from "../world";
import { brushFor } from "./brush";
import { drawShadows } from "./shadows";
import { boxOf, themeOf } from "./terrain";

export function drawMap(canvas: HTMLCanvasElement, world: World): void {
  const map = brushFor(canvas);
  const centre = world.own?.position ?? { x: 0, y: 0 };
  const [middle, half] = [canvas.width / 2, Limit.ZONE_HALF_SIZE + 2];
  map.pen.setTransform(middle / half, 0, 0, middle / half, middle, middle);
  map.box(themeOf(world.zone).beyond, -half, -half, 2 * half, 2 * half);
  drawShadows(map, world.walls, centre);
  for (const wall of world.walls) map.box("#8d86a8", ...boxOf(wall));
  for (const { x, y } of world.portals) map.oval("#b79cff", x, y, 1.8);
  for (const { unit } of world.scene.sprites.values()) {
    const { x, y } = unit.position;
    if (unit.hp > 0) map.oval(unit.monster ? "#e8564f" : "#cfe3ff", x, y, 0.8);
  }
  map.oval("#f5c451", centre.x, centre.y, 1.5);
}
