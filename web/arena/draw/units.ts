// Draws a unit, and over it, its name, hp, state and buffs.
import { colourOf } from "../looks";
import { distance, type Unit, type World } from "../world";
import type { Brush } from "./brush";
import { figureOf } from "./figures";

const FLINCH_MS = 140;
const FADE_MS = 900;
const BAR = 1.7;
const SHIELDS = ["ward", "grace"];
const CALM_STATES = ["", "idle", "wander", "patrol"];

export function drawUnit(brush: Brush, unit: Unit, world: World, now: number): void {
  const { draw, scale = 1 } = figureOf(unit);
  const { pen } = brush;
  if (unit.hp === 0) {
    pen.globalAlpha = Math.max(1 - (now - unit.diedAt) / FADE_MS, unit.state ? 0 : 0.45);
    pen.rotate(-unit.facing * Math.min((now - unit.diedAt) / 150, Math.PI / 2));
  } else {
    brush.oval("#0003", 0, 0, 0.75 * scale, 0.28 * scale);
    if (unit === world.own) brush.ring("#f5c451", 0.1, 0, 0.95, 0.42);
    if (unit === world.target) brush.ring("#ff5d5d", 0.12, 0, 1.15 * scale, 0.52 * scale);
  }
  const isWalking = unit.speed > 0 && distance(unit.shown, unit.to) > 0.15;
  const flinch = now - unit.hurtAt < FLINCH_MS ? 0.86 : 1;
  pen.scale((unit.facing * scale) / flinch, scale * flinch);
  draw(brush, isWalking ? Math.sin(now / 70) : 0, unit.name);
  const shield = unit.buffs.find(({ name }) => SHIELDS.includes(name));
  if (shield) brush.oval(`${colourOf(shield.name)}30`, 0, -0.85, 1.15);
  if (shield) brush.ring(`${colourOf(shield.name)}a0`, 0.06, -0.85, 1.15);
}

export function drawLabel(brush: Brush, unit: Unit, world: World): void {
  if (unit.hp === 0) return;
  const top = -figureOf(unit).height - 0.4;
  const isCalm = CALM_STATES.includes(unit.state);
  brush.box("#000a", -BAR / 2 - 0.04, top - 0.04, BAR + 0.08, 0.24);
  brush.box(unit.state ? "#e8564f" : "#63d67e", -BAR / 2, top, (BAR * unit.hp) / unit.maxHp, 0.16);
  const colour = unit === world.own ? "#f5c451" : isCalm ? "#fff" : "#ffb4a8";
  brush.text(colour, isCalm ? unit.name : `${unit.name} · ${unit.state}`, top - 0.18, 0.4);
  const passing = unit.buffs.filter(({ endsAt }) => endsAt < Infinity);
  for (const [index, { name }] of passing.entries()) {
    brush.oval("#000a", BAR / 2 + 0.26 + 0.34 * index, top + 0.08, 0.17);
    brush.oval(colourOf(name), BAR / 2 + 0.26 + 0.34 * index, top + 0.08, 0.12);
  }
}
