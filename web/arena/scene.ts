// What is only for show: each unit's pose, and the blows and skills of the last moments. Times are
// those of performance.now().
import type { Blow, World as Mirror, SkillUse, Unit } from "../../clients/typescript/index";

export interface Sprite {
  unit: Unit;
  facing: 1 | -1;
  /** It fades in as it comes into sight, and out again. */
  opacity: number;
  hurtAt: number;
  diedAt: number;
}

export type Effect = { at: number } & (({ kind: "blow" } & Blow) | ({ kind: "skill" } & SkillUse));

const EFFECTS_MAX = 64;
const FADE_MS = 200;
const LONG_AGO = -1e9;

export class Scene {
  readonly sprites = new Map<bigint, Sprite>();
  effects: Effect[] = [];

  follow(mirror: Mirror): void {
    mirror.onEntered((unit) => {
      const opacity = this.sprites.get(unit.id)?.opacity ?? 0;
      const diedAt = unit.hp > 0 ? Infinity : unit.isOwn ? performance.now() : LONG_AGO;
      this.sprites.set(unit.id, { unit, facing: 1, opacity, hurtAt: LONG_AGO, diedAt });
    });
    mirror.onChanged((unit) => {
      const sprite = this.sprites.get(unit.id);
      if (sprite) sprite.diedAt = unit.hp ? Infinity : Math.min(sprite.diedAt, performance.now());
    });
    // A hidden tab draws nothing, so nothing would ever fade out there.
    mirror.onLeft(({ id }) => document.hidden && this.sprites.delete(id));
    mirror.onBlow((blow) => this.#add({ kind: "blow", at: performance.now(), ...blow }));
    mirror.onSkill((use) => this.#add({ kind: "skill", at: performance.now(), ...use }));
    mirror.onZoneChanged(() => {
      this.sprites.clear();
      this.effects = [];
    });
  }

  advance(elapsedMs: number): void {
    for (const [id, sprite] of this.sprites) {
      const { isPresent, velocity } = sprite.unit;
      if (Math.abs(velocity.x) > 0.5) sprite.facing = velocity.x > 0 ? 1 : -1;
      sprite.opacity = Math.min(sprite.opacity + ((isPresent ? 1 : -1) * elapsedMs) / FADE_MS, 1);
      if (sprite.opacity < 0) this.sprites.delete(id);
    }
  }

  #add(effect: Effect): void {
    if (this.effects.push(effect) > EFFECTS_MAX) this.effects.shift();
    const sprite = this.sprites.get(effect.unit.id);
    if (!sprite) return;
    if (effect.kind === "blow" && effect.hpChange < 0) sprite.hurtAt = effect.at;
    if (effect.kind === "skill" && effect.target && effect.target !== effect.unit)
      sprite.facing = effect.target.position.x > effect.unit.position.x ? 1 : -1;
  }
}
