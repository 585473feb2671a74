// Draws what glows or passes: portals, loot, skills, and the numbers of blows.
import type { Loot } from "../../generated/arena/character_pb";
import type { Portal } from "../../generated/arena/combat_pb";
import { colourOf } from "../looks";
import { between, distance, type Effect, type World } from "../world";
import type { Brush } from "./brush";

const CAST_MS = 350;
const BLOW_MS = 900;
const MELEE = 3.2;

export function drawPortal(brush: Brush, portal: Portal, now: number): void {
  brush.oval("#a88bff40", 0, 0, 2, 0.9);
  brush.oval("#1d1240", 0, -1.5, 1.15, 1.7);
  for (let ripple = 0; ripple < 3; ripple++) {
    const size = 1 - ((now / 1800 + ripple / 3) % 1);
    brush.ring("#b79cffa0", 0.1, -1.5, 1.15 * size, 1.7 * size);
  }
  brush.ring("#d6c6ff", 0.22, -1.5, 1.15, 1.7);
  brush.text("#e6dcff", `To the ${portal.leadsTo}`, -3.6, 0.5);
}

export function drawLoot(brush: Brush, loot: Loot, now: number): void {
  brush.oval("#ffe06640", 0, 0, 0.7 + 0.1 * Math.sin(now / 250), 0.35);
  brush.shape("#8a5a2b", "M-.4 0v-.4q0 -.22 .2 -.22h.4q.2 0 .2 .22v.4z");
  brush.line("#f5c451", 0.08, "M-.38 -.34h.76M0 -.4v.16");
  brush.text("#ffe066", loot.item, 0.65, 0.36);
}

function drawCast(brush: Brush, effect: Effect & { kind: "cast" }, world: World, age: number) {
  const { from, to, name } = effect;
  const colour = colourOf(name);
  const isThrown = distance(from.shown, to.shown) > MELEE;
  brush.at(isThrown ? between(from.shown, to.shown, age) : to.shown, () => {
    if (isThrown) {
      brush.oval(colour, 0, -0.9, 0.3);
      brush.pen.globalAlpha = 0.35;
      brush.oval(colour, 0, -0.9, 0.55);
      return;
    }
    brush.pen.globalAlpha = 1 - age * age;
    const radius = world.skills.find((skill) => skill.name === name)?.radius || 1.6;
    if (from === to) brush.ring(colour, 0.25, 0, radius * age);
    else brush.line(colour, 0.16, `M-.7 -1.5q${0.9 * age} ${0.2 * age} ${1.4 * age} ${1.3 * age}`);
  });
}

function drawBlow(brush: Brush, effect: Effect & { kind: "blow" }, world: World, age: number) {
  const { from, to, hpChange } = effect;
  const isOwn = from === world.own || to === world.own;
  const harm = to === world.own ? "#ff7373" : isOwn ? "#ffe066" : "#fff";
  const text = hpChange > 0 ? `+${hpChange}` : hpChange < 0 ? `${-hpChange}` : "absorbed";
  const drift = (effect.at % 7) / 5 - 0.7;
  brush.at({ x: to.shown.x + drift * (1 + age), y: to.shown.y - 1 - 1.6 * age }, () => {
    brush.pen.globalAlpha = 1 - age ** 3;
    brush.text(hpChange > 0 ? "#7be495" : harm, text, 0, isOwn && hpChange ? 0.75 : 0.45);
  });
}

export function drawEffects(brush: Brush, world: World, now: number): void {
  for (const effect of world.effects) {
    const age = (now - effect.at) / (effect.kind === "cast" ? CAST_MS : BLOW_MS);
    if (age < 0 || age > 1) continue;
    if (effect.kind === "cast") drawCast(brush, effect, world, age);
    else drawBlow(brush, effect, world, age);
  }
}
