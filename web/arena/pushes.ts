// Reads the server's pushes into the world.
import { BodyError, type Client, Reader } from "../../clients/typescript/index";
import { BAG_SIZE, News, Push, SLOTS } from "./protocol";
import type { Item, Point, Stats, Thing, Unit, World } from "./world";

export function follow(client: Client, world: World): void {
  const on = (opcode: number, read: (body: Reader, world: World) => void) =>
    client.onPush(opcode, (body) => read(new Reader(body), world));
  on(Push.skills, readSkills);
  on(Push.zone, readZone);
  on(Push.news, readNews);
  on(Push.profile, readProfile);
  on(Push.loot, (body) => {
    world.loot = untilEnd(body, () => readThing(body, body.u32()));
  });
}

function untilEnd<T>(body: Reader, read: () => T): T[] {
  const items = [];
  while (body.left > 0) items.push(read());
  return items;
}

const readPoint = (body: Reader): Point => ({ x: body.f32(), y: body.f32() });

function readThing(body: Reader, id: number): Thing {
  return { id, name: body.text(), ...readPoint(body) };
}

function readStats(body: Reader): Stats {
  return { damage: body.f32(), maxHp: body.f32(), speed: body.f32() };
}

function readSkills(body: Reader, world: World): void {
  world.skills = untilEnd(body, () => ({
    name: body.text(),
    cooldownMs: body.u32(),
    range: body.f32(),
    radius: body.f32(),
  }));
}

function readZone(body: Reader, world: World): void {
  world.ownId = body.u64();
  world.zone = body.text();
  world.portals = untilEnd(body, () => readThing(body, body.u8()));
  world.units.clear();
  world.loot = [];
  world.effects = [];
}

function readProfile(body: Reader, world: World): void {
  const readItem = (): Item => ({ name: body.text(), slot: body.u8(), ...readStats(body) });
  world.profile = {
    kills: body.u32(),
    killsToday: body.u32(),
    ...readStats(body),
    worn: SLOTS.map(readItem),
    bag: Array.from({ length: BAG_SIZE }, readItem),
  };
}

function readNews(body: Reader, world: World): void {
  const now = performance.now();
  while (body.left > 0) {
    const kind = body.u8();
    if (kind === News.unit) readUnit(body, world, now);
    else if (kind === News.gone) world.units.delete(body.u64());
    else if (kind === News.blow) readBlow(body, world, now);
    else if (kind === News.cast) readCast(body, world, now);
    else throw new BodyError(`the news has a record of the unknown kind ${kind}`);
  }
}

function readUnit(body: Reader, world: World, now: number): void {
  const report = {
    id: body.u64(),
    name: body.text(),
    state: body.text(),
    from: readPoint(body),
    to: readPoint(body),
    speed: body.f32(),
    hp: body.u32(),
    maxHp: body.u32(),
    buffs: Array.from({ length: body.u8() }, () => ({
      name: body.text(),
      stacks: body.u16(),
      endsAt: now + (body.u32() || Infinity),
    })),
    since: now,
  };
  const known = world.units.get(report.id);
  const unit: Unit = known ?? {
    ...report,
    shown: report.from,
    facing: 1,
    hurtAt: -1e9,
    diedAt: now,
  };
  if (unit.hp > 0 && report.hp === 0) unit.diedAt = now;
  if (report.hp === 0 && report.id === world.targetId) world.targetId = 0n;
  world.units.set(report.id, Object.assign(unit, report));
}

function readBlow(body: Reader, world: World, at: number): void {
  const [from, to] = [world.units.get(body.u64()), world.units.get(body.u64())];
  const hpChange = body.i32();
  if (!to) return;
  if (hpChange < 0) to.hurtAt = at;
  if (from) world.addEffect({ kind: "blow", at, from, to, hpChange });
}

function readCast(body: Reader, world: World, at: number): void {
  const [from, to] = [world.units.get(body.u64()), world.units.get(body.u64())];
  const name = body.text();
  const skill = from === world.own && world.skills.find((each) => each.name === name);
  if (skill) world.readyAt.set(name, at + skill.cooldownMs);
  if (from && to && from !== to) from.facing = to.shown.x > from.shown.x ? 1 : -1;
  if (from && to) world.addEffect({ kind: "cast", at, from, to, name });
}
