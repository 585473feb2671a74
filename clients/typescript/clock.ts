// Estimates the server's wall clock. The server read it between a question and its answer, so each
// answer bounds its lead over our own clock. The estimate is the middle of what all answers allow,
// and so a slow one does no harm.

export class ServerClock {
  /** A running average, or 0 before the first answer. */
  roundTripMs = 0;
  #lead: { least: number; most: number } | undefined;

  /** The device's clock, until the server has given its own. */
  get now(): number {
    return this.#lead ? performance.now() + (this.#lead.least + this.#lead.most) / 2 : Date.now();
  }

  /** Takes an answer that has just come. */
  sample(askedAt: number, wallNanoseconds: bigint | undefined): void {
    const now = performance.now();
    const trip = now - askedAt;
    this.roundTripMs += (trip - this.roundTripMs) / (this.roundTripMs ? 4 : 1);
    if (wallNanoseconds === undefined) return;

    const wall = Number(wallNanoseconds) / 1e6;
    const latest = { least: wall - now, most: wall - askedAt };
    const known = this.#lead ?? latest;
    const least = Math.max(known.least, latest.least);
    const most = Math.min(known.most, latest.most);
    // If they disagree, a clock has been set or has drifted, or the device has slept.
    this.#lead = least <= most ? { least, most } : latest;
  }
}
