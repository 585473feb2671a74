// What a game sees of the mirror. docs/replication.md is its manual.
import type { Change, Unit } from "./unit";

/** A unit has been hurt or healed. */
export interface Blow {
  readonly unit: Unit;
  /** Undefined if it has none, or that is out of sight. */
  readonly source: Unit | undefined;
  /** Above 0 for healing. */
  readonly hpChange: number;
  /** What shields took. */
  readonly absorbed: number;
  /** The buff that did it, or "". */
  readonly buff: string;
}

/** A unit's skill has landed, or was interrupted. */
export interface SkillUse {
  readonly unit: Unit;
  readonly name: string;
  /** Undefined if it has none, or that is out of sight. */
  readonly target: Unit | undefined;
  readonly isInterrupted: boolean;
}

/** Each `on` returns a function that stops the listening. */
export interface World {
  /** The zone's id, or 0n while the client sees nothing. */
  readonly zone: bigint;
  readonly own: Unit | undefined;
  /** By id, with the own unit. */
  readonly units: ReadonlyMap<bigint, Unit>;
  /** How far in the past positions are, from 0 to 5,000. It starts at 100. */
  delayMs: number;
  /** The listener is also told, in a moment, of the units that are there already. */
  onEntered(listener: (unit: Unit) => void): () => void;
  onLeft(listener: (unit: Unit) => void): () => void;
  onChanged(listener: (unit: Unit, changes: ReadonlySet<Change>) => void): () => void;
  onBlow(listener: (blow: Blow) => void): () => void;
  onSkill(listener: (use: SkillUse) => void): () => void;
  onZoneChanged(listener: (zone: bigint) => void): () => void;
  /** What `tickyard gen` calls. It hears of a unit that enters with such fields too. */
  onFieldsChanged(message: number, listener: (unit: Unit) => void): () => void;
}
