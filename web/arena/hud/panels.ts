// The panels round the stage: the hero, buffs, a boss, gear and skills.
import type { Buff, Unit } from "../../../clients/typescript/index";
import { type Item, type Sheet, Slot } from "../../generated/arena/character_pb";
import type { Skill } from "../../generated/arena/combat_pb";
import type { Commands } from "../commands";
import { colourOf } from "../looks";
import { nameOf } from "../world";
import { byId, make, setText } from "./elements";
import { icon } from "./icons";

const BOSS_RANGE = 18;

const isBoss = (unit: Unit) => unit.phase !== "";
const part = (id: string) => byId(id, HTMLElement);
const round = (value: number) => Math.round(10 * value) / 10;
const slotName = (slot: number) => Slot[slot]?.toLowerCase() ?? "";

function describe({ damage, maxHp, speed }: Item): string {
  return Object.entries({ damage, hp: maxHp, speed })
    .filter(([, value]) => value > 0)
    .map(([name, value]) => `+${round(value)} ${name}`)
    .join(", ");
}

function labelOf({ name, stacks, leftMs }: Buff): string {
  const seconds = Math.ceil(leftMs / 1000);
  const left = seconds > 90 ? ` ${Math.ceil(seconds / 60)}m` : ` ${seconds}s`;
  return `${name}${stacks > 1 ? ` ×${stacks}` : ""}${leftMs === Infinity ? "" : left}`;
}

function showHealth(id: string, { hp, maxHp, shield }: Unit): void {
  setText(part(id), `${hp} / ${maxHp}${shield > 0 ? ` + ${shield}` : ""}`);
  part(`${id}-fill`).style.width = `${(100 * hp) / maxHp}%`;
}

/** A click leaves the focus where it was, so that Space and Enter go on working. */
function button(label: string, act: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const onmousedown = (event: Event) => event.preventDefault();
  return make("button", { ariaLabel: label, title: label, onclick: act, onmousedown }, ...children);
}

export class Panels {
  #sheet: Sheet | undefined;
  #skills: Skill[] | undefined;
  #buffs = "";

  constructor(readonly commands: Commands) {}

  update(): void {
    const { own, sheet, skills, zone } = this.commands.world;
    setText(part("zone"), zone);
    if (own) this.#showHero(own);
    this.#showBoss(own && this.commands.world.monstersNear(own.position, BOSS_RANGE).find(isBoss));
    if (sheet && sheet !== this.#sheet) this.#showSheet(sheet);
    if (skills !== this.#skills) this.#showSkills(skills);
    this.#showCooldowns(skills, own);
  }

  #showHero(own: Unit): void {
    setText(part("hero-name"), nameOf(own));
    showHealth("hp", own);
    const labels = own.buffs.map(labelOf).join();
    if (labels === this.#buffs) return;
    this.#buffs = labels;
    const chips = own.buffs.map((buff) => {
      const chip = make("li", {}, labelOf(buff));
      chip.style.color = colourOf(buff.name);
      return chip;
    });
    part("buffs").replaceChildren(...chips);
  }

  #showBoss(boss: Unit | undefined): void {
    part("boss").hidden = !boss;
    if (!boss) return;
    setText(part("boss-name"), boss.monster);
    setText(part("boss-phase"), boss.phase);
    showHealth("boss-hp", boss);
    setText(part("boss-cast"), boss.cast?.name ?? "");
    part("boss-cast-fill").style.width = `${100 * (boss.cast?.progress ?? 0)}%`;
  }

  #showSheet(sheet: Sheet): void {
    this.#sheet = sheet;
    setText(part("tally"), `${sheet.killsToday} slain today`);
    setText(part("stats"), `Damage ${round(sheet.damage)} · Speed ${round(sheet.speed)}`);
    const worn = sheet.worn.map((item, slot) => {
      const { name } = item;
      const title = name ? `${name}: ${describe(item)}` : `No ${slotName(slot)}`;
      const className = name ? "" : "empty";
      return make("li", { title, className }, icon(slotName(slot)), make("span", {}, name));
    });
    part("worn").replaceChildren(...worn);
    part("bag").replaceChildren(...sheet.bag.map((item, place) => this.#bagPlace(item, place)));
  }

  #bagPlace(item: Item, place: number): HTMLElement {
    if (!item.name) return make("li", { className: "empty" });
    const face = [icon(slotName(item.slot)), make("span", {}, item.name)];
    const discard = button(`Discard ${item.name}`, () => this.commands.discard(place), "×");
    discard.className = "discard";
    return make(
      "li",
      {},
      button(`Wear ${item.name}: ${describe(item)}`, () => this.commands.wear(place), ...face),
      discard,
    );
  }

  #showSkills(skills: Skill[]): void {
    this.#skills = skills;
    const buttons = skills.map(({ name }, index) => {
      const face = [make("kbd", {}, String(index + 1)), icon(name), make("span", {}, name)];
      return button(name, () => this.commands.cast(index), ...face);
    });
    part("skills").replaceChildren(...buttons);
  }

  #showCooldowns(skills: Skill[], own: Unit | undefined): void {
    part("skills")
      .querySelectorAll("button")
      .forEach((face, index) => {
        const skill = skills[index];
        if (!skill) return;
        const cooldown = own?.cooldown(skill.name);
        const left = cooldown?.leftMs ?? 0;
        face.style.setProperty("--cooling", `${1 - (cooldown?.progress ?? 1)}turn`);
        face.dataset.wait = left > 0 && skill.cooldownMs > 1000 ? `${Math.ceil(left / 1000)}` : "";
      });
  }
}
