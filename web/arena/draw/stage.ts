// The canvas, with a camera that follows the player.
import type { Portal } from "../../generated/arena/combat_pb";
import { Limit } from "../../generated/arena/rules_pb";
import type { Point, World } from "../world";
import { type Brush, brushFor } from "./brush";
import { drawEffects, drawLoot, drawPortal } from "./effects";
import { drawShadows } from "./shadows";
import { paintTerrain, restoreWalls, TERRAIN_HALF_SIZE, themeOf } from "./terrain";
import { drawLabel, drawUnit } from "./units";

export class Stage {
  readonly #brush: Brush;
  #centre: Point = { x: 0, y: 0 };
  #terrain: { portals: Portal[]; picture: HTMLCanvasElement } | undefined;

  constructor(readonly canvas: HTMLCanvasElement) {
    this.#brush = brushFor(canvas);
  }

  /** CSS pixels for one of the zone's lengths. */
  get #zoom(): number {
    return Math.max(Math.hypot(innerWidth, innerHeight) / 52, 22);
  }

  pointAt({ clientX, clientY }: PointerEvent): Point {
    return {
      x: this.#centre.x + (clientX - innerWidth / 2) / this.#zoom,
      y: this.#centre.y + (clientY - innerHeight / 2) / this.#zoom,
    };
  }

  draw(world: World, now: number): void {
    const brush = this.#brush;
    this.#centre = world.own?.position ?? this.#centre;
    this.#drawGround(world);
    for (const portal of world.portals) brush.at(portal, () => drawPortal(brush, portal, now));
    for (const loot of world.loot) brush.at(loot, () => drawLoot(brush, loot, now));
    const sprites = [...world.scene.sprites.values()]
      .map((sprite) => ({ sprite, at: sprite.unit.position }))
      .sort((a, b) => a.at.y - b.at.y);
    for (const { sprite, at } of sprites) brush.at(at, () => drawUnit(brush, sprite, world, now));
    for (const { sprite, at } of sprites) brush.at(at, () => drawLabel(brush, sprite));
    drawEffects(brush, world, now);
    const fallen = world.own?.hp === 0 && world.scene.sprites.get(world.own.id);
    if (fallen) this.#drawDeath(fallen.diedAt + 1000 * Limit.REVIVAL_SECONDS - now);
  }

  #drawGround({ zone, portals, walls }: World): void {
    const { canvas } = this;
    const { pen } = this.#brush;
    const density = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.round(innerWidth * density), Math.round(innerHeight * density)];
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    pen.resetTransform();
    this.#brush.box(themeOf(zone).beyond, 0, 0, width, height);
    pen.setTransform(this.#zoom * density, 0, 0, this.#zoom * density, width / 2, height / 2);
    pen.translate(-this.#centre.x, -this.#centre.y);
    if (this.#terrain?.portals !== portals) {
      this.#terrain = { portals, picture: paintTerrain(zone, portals, walls) };
    }
    const half = TERRAIN_HALF_SIZE;
    pen.drawImage(this.#terrain.picture, -half, -half, 2 * half, 2 * half);
    drawShadows(this.#brush, walls, this.#centre);
    restoreWalls(this.#brush, walls, this.#terrain.picture);
  }

  #drawDeath(leftMs: number): void {
    const brush = this.#brush;
    brush.at(this.#centre, () => {
      brush.box("#200a", -1000, -1000, 2000, 2000);
      brush.text("#ff8a80", "You have fallen", -3, 1.4);
      brush.text("#fff", `Back in ${Math.max(Math.ceil(leftMs / 1000), 1)}…`, -1.6, 0.7);
    });
  }
}
