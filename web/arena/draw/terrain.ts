// A zone's ground and walls, painted once. The rest is only scenery, made up from the zone's name.
import type { Wall } from "../../generated/arena/combat_pb";
import { Limit } from "../../generated/arena/rules_pb";
import { hashOf } from "../looks";
import type { Point } from "../world";
import { Brush } from "./brush";

/** With the border. */
export const TERRAIN_HALF_SIZE = Limit.ZONE_HALF_SIZE + 4;
const PIXELS_A_LENGTH = 32;

export interface Theme {
  beyond: string;
  ground: string;
  patches: string[];
  road: string;
  specks: string[];
  leaves?: [string, string];
}

const MEADOW: Theme = {
  beyond: "#1c3524",
  ground: "#4c8447",
  patches: ["#55904d", "#457b43", "#5c964f"],
  road: "#a8935f",
  specks: ["#fff4d6", "#f5c451", "#f2a1c0"],
  leaves: ["#27542f", "#356d39"],
};

const THEMES: Record<string, Theme> = {
  forest: {
    beyond: "#0d1f1a",
    ground: "#2b5540",
    patches: ["#315e44", "#254b3a", "#3a5d3a"],
    road: "#6b5c40",
    specks: ["#d9694f", "#c9a24a", "#8fd0c0"],
    leaves: ["#12332a", "#1c4836"],
  },
  crypt: {
    beyond: "#100e18",
    ground: "#38354a",
    patches: ["#3f3c53", "#312e42", "#383f4c"],
    road: "#5a546c",
    specks: ["#b9b4a4", "#716a88"],
  },
};

export const themeOf = (zone: string): Theme => THEMES[zone] ?? MEADOW;

/** The same numbers from 0 to 1 for the same seed. */
function chance(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function paintGround(brush: Brush, theme: Theme, random: () => number): void {
  const size = Limit.ZONE_HALF_SIZE + 1;
  const anywhere = (): Point => ({ x: (2 * random() - 1) * size, y: (2 * random() - 1) * size });
  const anyOf = (colours: string[]) => colours[Math.floor(random() * colours.length)] ?? "";
  brush.box(theme.ground, -size, -size, 2 * size, 2 * size);
  for (let i = 0; i < 420; i++) {
    const [{ x, y }, across] = [anywhere(), 0.8 + 1.8 * random()];
    brush.oval(`${anyOf(theme.patches)}80`, x, y, across, 0.6 * across);
  }
  for (let at = -size; !theme.leaves && at < size; at += 2.5) {
    brush.line("#0003", 0.06, `M${at} ${-size}V${size}M${-size} ${at}H${size}`);
  }
  for (let i = 0; i < 500; i++) {
    const { x, y } = anywhere();
    if (i % 3 === 0) brush.oval(anyOf(theme.specks), x, y, 0.09);
    else if (theme.leaves)
      brush.line("#0002", 0.07, `M${x} ${y}l-.15 -.3m.3 .3v-.4m.15 .4l.15 -.3`);
  }
}

function paintRoads(brush: Brush, theme: Theme, portals: Point[]): void {
  const roads = portals
    .map(({ x, y }) => `M0 0Q${x / 2 + y / 8} ${y / 2 + x / 8} ${x} ${y}`)
    .join("");
  brush.line(`${theme.road}50`, 2.6, roads);
  brush.line(theme.road, 1.8, roads);
  brush.oval(`${theme.road}50`, 0, 0, 4.2, 3.6);
  brush.oval(theme.road, 0, 0, 3.8, 3.2);
  brush.ring("#fff3", 0.12, 0, 3, 2.5);
  brush.shape("#fff2", "M0 -1.7L.5 -.4L2 0L.5 .4L0 1.7L-.5 .4L-2 0L-.5 -.4z");
}

function paintBorder(brush: Brush, { leaves }: Theme, random: () => number): void {
  const edge = Limit.ZONE_HALF_SIZE + 1.8;
  for (let along = -edge; along <= edge; along += 1.59) {
    for (const side of [-edge, edge]) {
      for (const at of [
        { x: along, y: side },
        { x: side, y: along },
      ]) {
        const size = 1.3 + 0.7 * random();
        if (leaves) brush.oval(leaves[0], at.x, at.y, size);
        if (leaves) brush.oval(leaves[1], at.x - 0.2, at.y - 0.3, 0.65 * size);
        else brush.box(size > 1.6 ? "#232031" : "#2a273a", at.x - 0.8, at.y - 0.8, 1.55, 1.55);
      }
    }
  }
}

const THINNEST_WALL = 0.2;
const WALL_FACE = 0.45;

/** Its left, top, width and height. */
export function boxOf({ x0, y0, x1, y1 }: Wall): [number, number, number, number] {
  const size = (from: number, to: number) => Math.max(Math.abs(to - from), THINNEST_WALL);
  return [Math.min(x0, x1), Math.min(y0, y1), size(x0, x1), size(y0, y1)];
}

/** Paints the walls again from the terrain's picture, over whatever has fallen on them. */
export function restoreWalls({ pen }: Brush, walls: Wall[], picture: HTMLCanvasElement): void {
  for (const [x, y, width, height] of walls.map(boxOf)) {
    const [top, whole] = [y - WALL_FACE, height + WALL_FACE];
    const pixels = (length: number) => length * PIXELS_A_LENGTH;
    const corner = [pixels(x + TERRAIN_HALF_SIZE), pixels(top + TERRAIN_HALF_SIZE)] as const;
    pen.drawImage(picture, ...corner, pixels(width), pixels(whole), x, top, width, whole);
  }
}

/** Each layer is painted for all of them, so that two which meet look like one. */
function paintWalls(brush: Brush, walls: Wall[]): void {
  const boxes = walls.map(boxOf);
  for (const [x, y, width, height] of boxes) brush.box("#0004", x + 0.2, y + 0.3, width, height);
  for (const [x, y, width, height] of boxes) brush.box("#4a4560", x, y, width, height);
  for (const [x, y, width, height] of boxes) {
    brush.box("#8d86a8", x, y - WALL_FACE, width, height);
    for (let across = 1; across < width; across++)
      brush.line("#0003", 0.05, `M${x + across} ${y - WALL_FACE}v${height}`);
    for (let down = 1; down < height; down++)
      brush.line("#0003", 0.05, `M${x} ${y + down - WALL_FACE}h${width}`);
  }
}

export function paintTerrain(zone: string, portals: Point[], walls: Wall[]): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = 2 * TERRAIN_HALF_SIZE * PIXELS_A_LENGTH;
  const pen = canvas.getContext("2d");
  if (!pen) return canvas;
  pen.setTransform(PIXELS_A_LENGTH, 0, 0, PIXELS_A_LENGTH, canvas.width / 2, canvas.height / 2);
  const [brush, theme, random] = [new Brush(pen), themeOf(zone), chance(hashOf(zone))];
  paintGround(brush, theme, random);
  paintRoads(brush, theme, portals);
  paintWalls(brush, walls);
  paintBorder(brush, theme, random);
  return canvas;
}
