// Takes the server's pushes into the world.
import type { Client } from "../../clients/typescript/index";
import { onGround, onSheet } from "../generated/arena/character_tickyard";
import type { Blow, Cast, Unit as Report, Zone } from "../generated/arena/combat_pb";
import { onNews, onSkills, onZone } from "../generated/arena/combat_tickyard";
import type { Unit, World } from "./world";

export function follow(client: Client, world: World): void {
  onZone(client, (zone) => arrive(world, zone));
  onSkills(client, ({ skills }) => {
    world.skills = skills;
  });
  onSheet(client, (sheet) => {
    world.sheet = sheet;
  });
  onGround(client, ({ loot }) => {
    world.loot = loot;
  });
  onNews(client, ({ units, blows, casts }) => {
    const now = performance.now();
    for (const unit of units) seeUnit(world, unit, now);
    for (const cast of casts) seeCast(world, cast, now);
    for (const blow of blows) seeBlow(world, blow, now);
  });
}

function arrive(world: World, { name, body, portals }: Zone): void {
  world.ownId = body;
  world.zone = name;
  world.portals = portals;
  world.units.clear();
  world.loot = [];
  world.effects = [];
}

function seeUnit(world: World, report: Report, now: number): void {
  const { id, hp, x, y } = report;
  if (report.isGone) {
    world.units.delete(id);
    return;
  }
  const latest = {
    ...report,
    to: { x: report.toX, y: report.toY },
    buffs: report.buffs.map((buff) => ({ ...buff, endsAt: now + (buff.leftMs || Infinity) })),
    since: now,
  };
  const unit: Unit = world.units.get(id) ?? {
    ...latest,
    shown: { x, y },
    facing: 1,
    hurtAt: -1e9,
    diedAt: now,
  };
  if (unit.hp > 0 && hp === 0) unit.diedAt = now;
  if (hp === 0 && id === world.targetId) world.targetId = 0n;
  world.units.set(id, Object.assign(unit, latest));
}

function seeBlow(world: World, { source, target, hpChange }: Blow, at: number): void {
  const [from, to] = [world.units.get(source), world.units.get(target)];
  if (!to) return;
  if (hpChange < 0) to.hurtAt = at;
  if (from) world.addEffect({ kind: "blow", at, from, to, hpChange });
}

function seeCast(world: World, { caster, target, name }: Cast, at: number): void {
  const [from, to] = [world.units.get(caster), world.units.get(target)];
  const skill = from === world.own && world.skills.find((each) => each.name === name);
  if (skill) world.readyAt.set(name, at + skill.cooldownMs);
  if (from && to && from !== to) from.facing = to.shown.x > from.shown.x ? 1 : -1;
  if (from && to) world.addEffect({ kind: "cast", at, from, to, name });
}
