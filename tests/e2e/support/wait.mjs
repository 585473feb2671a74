// Waiting on conditions. The deadline only turns a hang into a failure that names its cause.
import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 20_000;

/** Polls until `check` gives something truthy, and returns that. `what` may be a function. */
export async function until(what, check) {
  const deadline = performance.now() + PATIENCE_MS;
  for (let pause = 1; ; pause = Math.min(2 * pause, 16)) {
    const result = await check();
    if (result) return result;
    if (performance.now() > deadline) {
      throw new Error(`gave up waiting for ${typeof what === "function" ? what() : what}`);
    }
    await sleep(pause);
  }
}

export function range(count) {
  return Array.from({ length: count }, (_, index) => index);
}
