// The frames that the server is not yet known to have taken, which a resume sends again.
import { BodyError } from "./body";
import { FullError } from "./errors";

export class Outbox {
  readonly frames: Uint8Array<ArrayBuffer>[] = [];
  readonly #maxBytes: number;
  #bytes = 0;
  #taken = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  get isFilling(): boolean {
    return this.#bytes > this.#maxBytes / 4;
  }

  /** `reserve` is how far it may pass the limit. */
  add(frame: Uint8Array<ArrayBuffer>, reserve: number): void {
    if (this.#bytes + frame.length > this.#maxBytes + reserve) {
      throw new FullError(
        `${frame.length} bytes on top of ${this.#bytes} would pass maxQueuedBytes, ${this.#maxBytes}`,
      );
    }
    this.frames.push(frame);
    this.#bytes += frame.length;
  }

  /** `taken` counts from the hello. */
  forgetBefore(taken: number): void {
    const count = taken - this.#taken;
    if (count < 0 || count > this.frames.length) {
      const sent = this.#taken + this.frames.length;
      throw new BodyError(`it has taken ${taken} frames, which is not ${this.#taken} to ${sent}`);
    }
    for (const frame of this.frames.splice(0, count)) this.#bytes -= frame.length;
    this.#taken = taken;
  }
}
