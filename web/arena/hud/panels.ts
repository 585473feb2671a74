// The panels round the stage: the hero, buffs, gear and skills.
import { type Item, type Sheet, Slot } from "../../generated/arena/character_pb";
import type { Skill } from "../../generated/arena/combat_pb";
import type { Commands } from "../commands";
import { colourOf } from "../looks";
import type { Buff, Unit } from "../world";
import { byId, make, setText } from "./elements";
import { icon } from "./icons";

const part = (id: string) => byId(id, HTMLElement);
const round = (value: number) => Math.round(10 * value) / 10;
const slotName = (slot: number) => Slot[slot]?.toLowerCase() ?? "";

function describe({ damage, maxHp, speed }: Item): string {
  return Object.entries({ damage, hp: maxHp, speed })
    .filter(([, value]) => value > 0)
    .map(([name, value]) => `+${round(value)} ${name}`)
    .join(", ");
}

function labelOf({ name, stacks, endsAt }: Buff, now: number): string {
  const seconds = Math.max(Math.ceil((endsAt - now) / 1000), 0);
  const left = seconds > 90 ? ` ${Math.ceil(seconds / 60)}m` : ` ${seconds}s`;
  return `${name}${stacks > 1 ? ` ×${stacks}` : ""}${endsAt === Infinity ? "" : left}`;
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

  update(now: number): void {
    const { own, sheet, skills, zone } = this.commands.world;
    setText(part("zone"), zone);
    if (own) this.#showHero(own, now);
    if (sheet && sheet !== this.#sheet) this.#showSheet(sheet);
    if (skills !== this.#skills) this.#showSkills(skills);
    this.#showCooldowns(skills, now);
  }

  #showHero(own: Unit, now: number): void {
    setText(part("hero-name"), own.name);
    setText(part("hp"), `${own.hp} / ${own.maxHp}`);
    part("hp-fill").style.width = `${(100 * own.hp) / own.maxHp}%`;
    const labels = own.buffs.map((buff) => labelOf(buff, now)).join();
    if (labels === this.#buffs) return;
    this.#buffs = labels;
    const chips = own.buffs.map((buff) => {
      const chip = make("li", {}, labelOf(buff, now));
      chip.style.color = colourOf(buff.name);
      return chip;
    });
    part("buffs").replaceChildren(...chips);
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

  #showCooldowns(skills: Skill[], now: number): void {
    part("skills")
      .querySelectorAll("button")
      .forEach((face, index) => {
        const skill = skills[index];
        if (!skill) return;
        const left = Math.max((this.commands.world.readyAt.get(skill.name) ?? 0) - now, 0);
        face.style.setProperty("--cooling", `${left / skill.cooldownMs}turn`);
        face.dataset.wait = left > 0 && skill.cooldownMs > 1000 ? `${Math.ceil(left / 1000)}` : "";
      });
  }
}
