// Keeps guests coming and going. Residents stay throughout, and show how the server treats them.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { range, until } from "../support/wait.mjs";
import { Flooder, Hoarder, Player, random, Sleeper } from "./guests.mjs";

export const TURN_MS = 250;

// So few that the store stops growing, and that a guest is sometimes thrown out by a namesake.
const NAMES = 400;

export class Crowd {
  visits = 0;
  #visitors = [];

  constructor(port) {
    this.port = port;
  }

  async settle(count) {
    const join = (i) => Player.join(this.port, `resident ${i}`, { isWeb: i % 2 === 1 });
    this.residents = await Promise.all(range(count).map(join));
    await until("the residents to log in", () => this.residents.every((each) => each.isPlaying));
  }

  async #admit() {
    const Kind = [Flooder, Hoarder, Sleeper][random(16)] ?? Player;
    const options = Kind === Player ? { resumes: random(4) === 0, isWeb: random(4) === 0 } : {};
    this.visits++;
    try {
      const guest = await Kind.join(this.port, `guest ${random(NAMES)}`, options);
      const stay = Kind === Flooder ? 1000 : random(15_000);
      this.#visitors.push({ guest, leavesAt: performance.now() + stay });
    } catch (error) {
      // A full server may close a connection before this side has seen it open.
      if (error.code !== "ECONNRESET") throw error;
    }
  }

  #seeOff(isDue) {
    const staying = [];
    for (const visitor of this.#visitors) {
      if (isDue(visitor)) visitor.guest.leave();
      else staying.push(visitor);
    }
    this.#visitors = staying;
  }

  /** Plays with this many visitors. Returns the residents' waits for answers, in order, in ms. */
  async play(seconds, visitors, eachTurn = () => {}) {
    for (const end = performance.now() + 1000 * seconds; performance.now() < end; ) {
      const pause = sleep(TURN_MS);
      this.#seeOff(({ guest, leavesAt }) => guest.client.isClosed || leavesAt < performance.now());
      await Promise.all(range(visitors - this.#visitors.length).map(() => this.#admit()));
      for (const { guest } of this.#visitors) guest.act();
      for (const resident of this.residents) {
        assert.ok(!resident.client.isClosed, "a resident has lost its connection");
        resident.act();
      }
      await eachTurn();
      await pause;
    }
    this.#seeOff(() => true);
    const waits = this.residents.flatMap((each) => [...each.waits.splice(0), each.waiting]);
    return waits.sort((a, b) => a - b);
  }

  leave() {
    this.#seeOff(() => true);
    for (const resident of this.residents ?? []) resident.leave();
  }
}
