// Estimates a zone's clock from the times of its frames. A frame can only be late, so the one that
// shows the most lead over our own clock is believed, and jitter and bursts do no harm.

/** The belief fades by this share of the time, so that it follows drift and a slower route. */
const FADING = 0.02;
/** A silence says nothing of the clocks, and the frame that ends it may be a stale one. */
const FADING_MS_MAX = 1_000;
/** The estimate eases toward the belief, by running this much faster or slower at most. */
const SLEW = 0.1;
const EASING_MS = 1_000;
/** Further behind than this, as after the device has slept, it steps forward. */
const LAG_MS_MAX = 1_000;
/** It starts, or steps, by the last of the frames that come together. */
const BURST_MS = 10;

export class ZoneClock {
  now: number;
  /** The moment that positions are given for. */
  drawn = Number.NEGATIVE_INFINITY;
  #believedLead: number;
  #lead: number;
  #sampledAt: number;
  #advancedAt: number;
  #steppedAt: number;

  constructor(zoneTime: number, localTime: number) {
    this.now = zoneTime;
    this.#believedLead = this.#lead = zoneTime - localTime;
    this.#sampledAt = this.#advancedAt = this.#steppedAt = localTime;
  }

  /** Takes the time of a frame that came at the last advance. */
  sample(zoneTime: number): void {
    const faded = FADING * Math.min(this.#advancedAt - this.#sampledAt, FADING_MS_MAX);
    this.#believedLead = Math.max(this.#believedLead - faded, zoneTime - this.#advancedAt);
    this.#sampledAt = this.#advancedAt;
    if (this.#believedLead - this.#lead > LAG_MS_MAX) this.#steppedAt = this.#advancedAt;
    if (this.#advancedAt - this.#steppedAt < BURST_MS)
      this.#lead = Math.max(this.#lead, this.#believedLead);
  }

  advance(localTime: number, delayMs: number): void {
    const elapsed = localTime - this.#advancedAt;
    const eased = (this.#believedLead - this.#lead) * Math.min(elapsed / EASING_MS, 1);
    this.#lead += Math.max(-SLEW * elapsed, Math.min(eased, SLEW * elapsed));
    this.#advancedAt = localTime;
    this.now = localTime + this.#lead;
    this.drawn = Math.max(this.drawn, this.now - delayMs);
  }
}
