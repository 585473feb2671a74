// Registers or logs in at the arena, and reads from its pushes what it has kept of a player.

import { worldOf } from "../client/library.mjs";
import { arena, enter } from "../e2e/support/arena.mjs";
import { connectionOf } from "../e2e/support/generated.mjs";
import { until } from "../e2e/support/wait.mjs";

const namesOf = (items) => items.map(({ name }) => name);

/** The player as it first arrives. */
export async function arrivalOf(server, name) {
  const connection = connectionOf(await server.connect());
  const [zones, sheets, world] = [[], [], worldOf(connection)];
  arena.onZone(connection, (zone) => zones.push(zone));
  arena.onSheet(connection, (sheet) => sheets.push(sheet));
  await enter(connection, name);
  const body = await until(`the body of ${name}`, () => world.own);
  const sheet = await until("the sheet", () => sheets[0]);
  return {
    zone: zones[0].name,
    kills: sheet.kills,
    kills_today: sheet.killsToday,
    worn: namesOf(sheet.worn),
    bag: namesOf(sheet.bag),
    hp: body.hp,
    max_hp: body.maxHp,
    buffs: body.buffs.map(({ name, stacks, leftMs }) => ({ name, stacks, leftMs })),
  };
}
