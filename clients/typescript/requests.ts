// The requests that await their replies.
import { FullError, StatusError, TimeoutError } from "./errors";
import type { Frame } from "./frame";
import { Status } from "./status";

const ID_MAX = 0xffff_ffff;

interface Open {
  resolve(body: Uint8Array): void;
  reject(reason: unknown): void;
  stopWaiting(): void;
}

export class Requests {
  readonly #open = new Map<number, Open>();
  readonly #max: number;
  #lastId = 0;

  constructor(max: number) {
    this.#max = max;
  }

  freeId(): number {
    if (this.#open.size >= this.#max) {
      throw new FullError(`${this.#open.size} requests are open, which is maxRequests`);
    }
    do this.#lastId = (this.#lastId % ID_MAX) + 1;
    while (this.#open.has(this.#lastId));
    return this.#lastId;
  }

  replyTo(
    id: number,
    opcode: number,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      const expire = () => this.#take(id)?.reject(new TimeoutError(opcode, timeoutMs));
      const abort = () => this.#take(id)?.reject(signal?.reason);
      const timer = setTimeout(expire, timeoutMs);
      signal?.addEventListener("abort", abort);
      const stopWaiting = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
      };
      this.#open.set(id, { resolve, reject, stopWaiting });
    });
  }

  /** A reply that comes after its timeout or its abort is dropped. */
  answer({ request, opcode, status, body }: Frame): void {
    const open = this.#take(request);
    if (status === Status.ok) open?.resolve(body);
    else open?.reject(new StatusError(opcode, status));
  }

  failAll(error: Error): void {
    for (const id of this.#open.keys()) this.#take(id)?.reject(error);
  }

  #take(id: number): Open | undefined {
    const open = this.#open.get(id);
    open?.stopWaiting();
    this.#open.delete(id);
    return open;
  }
}
