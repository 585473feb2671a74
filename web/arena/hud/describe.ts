// What skills and items do, in words made from the server's numbers.
import { type Item, Slot } from "../../generated/arena/character_pb";
import type { Skill } from "../../generated/arena/combat_pb";
import type { World } from "../world";

export const round = (value: number) => Math.round(10 * value) / 10;
export const slotName = (slot: number) => Slot[slot]?.toLowerCase() ?? "";

const seconds = (ms: number) => `${round(ms / 1000)} s`;

export function describeItem({ damage, maxHp, speed }: Item): string {
  const bonuses = Object.entries({ damage, hp: maxHp, speed })
    .filter(([, value]) => value > 0)
    .map(([name, value]) => `+${round(value)} ${name}`);
  return bonuses.join(", ") || "Adds nothing";
}

/** A sentence for each thing that it does. */
export function describeSkill(skill: Skill, world: World): string[] {
  const { range, radius, power, castMs, cooldownMs } = skill;
  const whom =
    radius > 0 ? `all monsters within ${round(radius)}` : `a monster within ${round(range)}`;
  const damage = Math.floor(power * (world.own?.stat("damage") ?? 0));
  const sentences = [
    (range > 0 || radius > 0) && `Hits ${whom}${power > 0 ? ` for ${damage} damage` : ""}.`,
    skill.interrupts && "Interrupts a cast.",
    ...skill.buffs.map((buff) => {
      const hint = world.hints.get(buff);
      return hint && buff === skill.name ? hint : `Gives ${buff}${hint ? `: ${hint}` : "."}`;
    }),
    castMs > 0 && `Takes ${seconds(castMs)} to cast, standing still.`,
    `Ready again after ${seconds(cooldownMs)}.`,
  ];
  return sentences.filter((each) => each !== false);
}
