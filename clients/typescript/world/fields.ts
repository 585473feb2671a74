// The game's own fields on one unit, and the messages that were last decoded from them.
import type { Field } from "./records";

/** The server's limit is 16 KiB, which one field may pass before another has shrunk. */
const [BYTES_MAX, COUNT_MAX] = [32 * 1024, 256];

export type Decode<Message> = (bytes: Uint8Array) => Message;

const isSame = (a: Uint8Array, b: Uint8Array) =>
  a.length === b.length && a.every((byte, at) => byte === b[at]);

export class Fields {
  readonly #all: Field[] = [];
  readonly #decoded = new Map<number, { decode: Decode<unknown>; value: unknown }>();
  #bytes = 0;

  read<Message>(message: number, decode: Decode<Message>): Message {
    const kept = this.#decoded.get(message);
    if (kept?.decode === decode) return kept.value as Message;
    const own = this.#all.filter((field) => field.message === message);
    const whole = new Uint8Array(own.reduce((size, { bytes }) => size + bytes.length, 0));
    let at = 0;
    for (const { bytes } of own) {
      whole.set(bytes, at);
      at += bytes.length;
    }
    const value = decode(whole);
    this.#decoded.set(message, { decode, value });
    return value;
  }

  /** Adds each message that it changes to `changed`. False if one was left out for lack of room. */
  take(fields: Field[], isWhole: boolean, changed: Set<number>): boolean {
    const isAmong = (old: Field) => fields.some((each) => isFor(each, old));
    const lacking = isWhole ? this.#all.filter((old) => !isAmong(old)) : [];
    for (const old of lacking) this.#set({ ...old, bytes: new Uint8Array() }, changed);
    return fields.every((field) => this.#set(field, changed));
  }

  #set(field: Field, changed: Set<number>): boolean {
    const old = this.#all.find((each) => isFor(each, field));
    if (old ? isSame(old.bytes, field.bytes) : field.bytes.length === 0) return true;
    const bytes = this.#bytes + field.bytes.length - (old?.bytes.length ?? 0);
    if (bytes > BYTES_MAX || (!old && this.#all.length === COUNT_MAX)) return false;
    this.#bytes = bytes;
    if (old) this.#all.splice(this.#all.indexOf(old), 1);
    if (field.bytes.length > 0) this.#all.push(field);
    this.#decoded.delete(field.message);
    changed.add(field.message);
    return true;
  }
}

function isFor(a: Field, b: Field): boolean {
  return a.message === b.message && a.number === b.number;
}
