// Draws a unit, and over it, its name, hp, state, buffs and cast.
import { colourOf } from "../looks";
import type { Sprite } from "../scene";
import { nameOf, type World } from "../world";
import type { Brush } from "./brush";
import { figureOf } from "./figures";

const FLINCH_MS = 140;
const FADE_MS = 900;
const BAR = 1.7;
const SHIELDS = ["ward", "grace"];
const CALM_STATES = ["", "idle", "wander", "patrol"];

export function drawUnit(brush: Brush, sprite: Sprite, world: World, now: number): void {
  const { unit, facing, diedAt, hurtAt } = sprite;
  const { draw, scale = 1 } = figureOf(unit);
  const { pen } = brush;
  pen.globalAlpha = sprite.opacity;
  if (unit.hp === 0) {
    pen.globalAlpha *= Math.max(1 - (now - diedAt) / FADE_MS, unit.monster ? 0 : 0.45);
    pen.rotate(-facing * Math.min((now - diedAt) / 150, Math.PI / 2));
  } else {
    brush.oval("#0003", 0, 0, 0.75 * scale, 0.28 * scale);
    if (unit.isOwn) brush.ring("#f5c451", 0.1, 0, 0.95, 0.42);
    if (unit === world.target) brush.ring("#ff5d5d", 0.12, 0, 1.15 * scale, 0.52 * scale);
  }
  const isWalking = unit.velocity.x !== 0 || unit.velocity.y !== 0;
  const flinch = now - hurtAt < FLINCH_MS ? 0.86 : 1;
  pen.scale((facing * scale) / flinch, scale * flinch);
  draw(brush, isWalking ? Math.sin(now / 70) : 0, nameOf(unit));
  const shield = unit.buffs.find(({ name }) => SHIELDS.includes(name));
  if (shield) brush.oval(`${colourOf(shield.name)}30`, 0, -0.85, 1.15);
  if (shield) brush.ring(`${colourOf(shield.name)}a0`, 0.06, -0.85, 1.15);
}

function drawBar(brush: Brush, colour: string, top: number, share: number): void {
  brush.box("#000a", -BAR / 2 - 0.04, top - 0.04, BAR + 0.08, 0.24);
  brush.box(colour, -BAR / 2, top, BAR * share, 0.16);
}

export function drawLabel(brush: Brush, { unit, opacity }: Sprite): void {
  if (unit.hp === 0) return;
  brush.pen.globalAlpha = opacity;
  const top = -figureOf(unit).height - 0.4;
  const isCalm = CALM_STATES.includes(unit.state);
  drawBar(brush, unit.monster ? "#e8564f" : "#63d67e", top, unit.hp / unit.maxHp);
  const colour = unit.isOwn ? "#f5c451" : isCalm ? "#fff" : "#ffb4a8";
  brush.text(colour, isCalm ? nameOf(unit) : `${nameOf(unit)} · ${unit.state}`, top - 0.18, 0.4);
  const passing = unit.buffs.filter(({ leftMs }) => leftMs < Infinity);
  for (const [index, { name }] of passing.entries()) {
    brush.oval("#000a", BAR / 2 + 0.26 + 0.34 * index, top + 0.08, 0.17);
    brush.oval(colourOf(name), BAR / 2 + 0.26 + 0.34 * index, top + 0.08, 0.12);
  }
  if (!unit.cast) return;
  drawBar(brush, colourOf(unit.cast.name), 0.6, unit.cast.progress);
  brush.text(colourOf(unit.cast.name), unit.cast.name, 1.2, 0.4);
}
