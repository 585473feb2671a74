// Draws what glows or passes: portals, loot, skills, and the numbers of blows.
import type { Loot } from "../../generated/arena/character_pb";
import type { Portal } from "../../generated/arena/combat_pb";
import { colourOf } from "../looks";
import type { Effect } from "../scene";
import { between, distance, type World } from "../world";
import type { Brush } from "./brush";

const SKILL_MS = 350;
const TEXT_MS = 900;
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

function drawSkill(brush: Brush, effect: Effect & { kind: "skill" }, world: World, age: number) {
  const { unit: from, target: to = from, name } = effect;
  const colour = colourOf(name);
  const isThrown = distance(from.position, to.position) > MELEE;
  brush.at(isThrown ? between(from.position, to.position, age) : to.position, () => {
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

function drawBlow(brush: Brush, effect: Effect & { kind: "blow" }, age: number) {
  const { source, unit: to, hpChange } = effect;
  const isOwn = source?.isOwn || to.isOwn;
  const harm = to.isOwn ? "#ff7373" : isOwn ? "#ffe066" : "#fff";
  const text = hpChange > 0 ? `+${hpChange}` : hpChange < 0 ? `${-hpChange}` : "absorbed";
  const drift = (effect.at % 7) / 5 - 0.7;
  brush.at({ x: to.position.x + drift * (1 + age), y: to.position.y - 1 - 1.6 * age }, () => {
    brush.pen.globalAlpha = 1 - age ** 3;
    brush.text(hpChange > 0 ? "#7be495" : harm, text, 0, isOwn && hpChange ? 0.75 : 0.45);
  });
}

function drawInterruption(brush: Brush, { unit }: Effect, age: number) {
  brush.at(unit.position, () => {
    brush.pen.globalAlpha = 1 - age ** 3;
    brush.text("#ff8a80", "interrupted", 1.2, 0.4);
  });
}

export function drawEffects(brush: Brush, world: World, now: number): void {
  for (const effect of world.scene.effects) {
    const isText = effect.kind === "blow" || effect.isInterrupted;
    const age = (now - effect.at) / (isText ? TEXT_MS : SKILL_MS);
    if (age < 0 || age > 1) continue;
    if (effect.kind === "blow") drawBlow(brush, effect, age);
    else if (effect.isInterrupted) drawInterruption(brush, effect, age);
    else drawSkill(brush, effect, world, age);
  }
}
