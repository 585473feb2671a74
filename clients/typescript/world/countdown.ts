// What runs out by the zone's clock: buffs, casts and cooldowns.

/** Gives the zone's time. */
export type Now = () => number;

export class Buff {
  readonly #now: Now;

  constructor(
    now: Now,
    readonly name: string,
    readonly stacks: number,
    /** On the zone's clock, or Infinity. */
    readonly ends: number,
  ) {
    this.#now = now;
  }

  /** Infinity if it has no end. */
  get leftMs(): number {
    return Math.max(this.ends - this.#now(), 0);
  }
}

export class Cooldown {
  readonly #now: Now;

  constructor(
    now: Now,
    readonly name: string,
    /** These two are on the zone's clock. */
    readonly began: number,
    readonly ends: number,
  ) {
    this.#now = now;
  }

  get leftMs(): number {
    return Math.max(this.ends - Math.max(this.#now(), this.began), 0);
  }

  /** From 0 to 1. */
  get progress(): number {
    const elapsed = Math.max(this.#now() - this.began, 0);
    return this.leftMs > 0 ? elapsed / (this.ends - this.began) : 1;
  }
}

export class Cast extends Cooldown {
  constructor(
    now: Now,
    name: string,
    began: number,
    ends: number,
    /** An id, or 0n. */
    readonly target: bigint,
    /** Where it is aimed. */
    readonly at: { readonly x: number; readonly y: number },
  ) {
    super(now, name, began, ends);
  }
}
