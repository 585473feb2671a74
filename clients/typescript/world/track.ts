// A unit's last few motions, and where they put it at a moment. A motion that comes late, or after
// one that was never sent, starts off its course by an error that then shrinks to nothing.

export interface Point {
  readonly x: number;
  readonly y: number;
  readonly height: number;
}

export interface Motion {
  readonly began: number;
  readonly from: Point;
  /** 0 at rest. */
  readonly duration: number;
  readonly change: Point;
}

interface Leg {
  motion: Motion;
  takesOver: number;
  error: Point;
  blendMs: number;
  facing: number;
}

export const ORIGIN: Point = Object.freeze({ x: 0, y: 0, height: 0 });
export const NO_MOTION: Motion = { began: 0, from: ORIGIN, duration: 0, change: ORIGIN };

const LEGS_MAX = 32;
/** An error goes at the unit's own speed. One that would take too long is a jump. */
const [BLEND_MS_MIN, BLEND_MS_MAX] = [100, 1_000];

const clamp = (share: number) => Math.max(0, Math.min(share, 1));
const lengthOf = ({ x, y, height }: Point) => Math.hypot(x, y, height);

function plus(point: Point, other: Point, times: number): Point {
  const { x, y, height } = point;
  return { x: x + other.x * times, y: y + other.y * times, height: height + other.height * times };
}

export function pointOf({ began, from, duration, change }: Motion, time: number): Point {
  return duration > 0 ? plus(from, change, clamp((time - began) / duration)) : from;
}

export class Track {
  #legs: [Leg, ...Leg[]];
  /** Of its last walk, for each millisecond. */
  #speed = 0;

  constructor(motion: Motion) {
    const takesOver = Number.NEGATIVE_INFINITY;
    this.#legs = [{ motion, takesOver, error: ORIGIN, blendMs: 0, facing: facingOf(motion, 0) }];
    this.#noteSpeed(motion);
  }

  /** Nothing that has been drawn, up to the moment `drawn`, is changed by it. */
  add(motion: Motion, isTeleport: boolean, drawn: number): void {
    this.#legs.splice(0, this.#legs.indexOf(this.#legAt(drawn)));
    if (this.#legs.length === LEGS_MAX) this.#legs.pop();
    const last = this.#legAt(Number.POSITIVE_INFINITY);
    const takesOver = Math.max(motion.began, drawn, last.takesOver);
    const error = plus(this.positionAt(takesOver), pointOf(motion, takesOver), -1);
    const speed = Math.max(this.#speed, this.#noteSpeed(motion));
    const needed = Math.max(speed > 0 ? lengthOf(error) / speed : 0, BLEND_MS_MIN);
    const blendMs = isTeleport || needed > BLEND_MS_MAX ? 0 : needed;
    this.#legs.push({ motion, takesOver, error, blendMs, facing: facingOf(motion, last.facing) });
  }

  positionAt(time: number): Point {
    const { motion, takesOver, error, blendMs } = this.#legAt(time);
    const share = blendMs > 0 ? 1 - clamp((time - takesOver) / blendMs) : 0;
    return share > 0 ? plus(pointOf(motion, time), error, share) : pointOf(motion, time);
  }

  velocityAt(time: number): Point {
    const { began, duration, change } = this.#legAt(time).motion;
    return time >= began && time < began + duration
      ? plus(ORIGIN, change, 1000 / duration)
      : ORIGIN;
  }

  facingAt(time: number): number {
    return this.#legAt(time).facing;
  }

  #legAt(time: number): Leg {
    return this.#legs.reduce((found, leg) => (leg.takesOver <= time ? leg : found));
  }

  #noteSpeed({ duration, change }: Motion): number {
    if (duration > 0) this.#speed = lengthOf(change) / duration;
    return this.#speed;
  }
}

function facingOf({ change: { x, y } }: Motion, former: number): number {
  return x || y ? Math.atan2(y, x) : former;
}
