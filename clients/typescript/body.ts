// Reads and writes bodies as <tickyard/body.h> does: big-endian, with every bound checked.

const BODY_MAX = 16 * 1024 * 1024;
const TEXT_MAX = 0xffff;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export class BodyError extends Error {
  override name = "BodyError";
}

/** Each call throws a BodyError past the end, or for a bad value. */
export class Reader {
  readonly #body: Uint8Array;
  readonly #view: DataView;
  #at = 0;

  constructor(body: Uint8Array) {
    this.#body = body;
    this.#view = new DataView(body.buffer, body.byteOffset, body.byteLength);
  }

  get left(): number {
    return this.#body.length - this.#at;
  }

  /** Throws if bytes are left. */
  finish(): void {
    if (this.left > 0) throw new BodyError(`${this.left} bytes are left at byte ${this.#at}`);
  }

  /** A view of the body, not a copy. */
  bytes(size: number): Uint8Array {
    return this.#body.subarray(this.#advance(size), this.#at);
  }

  u8(): number {
    return this.#view.getUint8(this.#advance(1));
  }

  u16(): number {
    return this.#view.getUint16(this.#advance(2));
  }

  u32(): number {
    return this.#view.getUint32(this.#advance(4));
  }

  u64(): bigint {
    return this.#view.getBigUint64(this.#advance(8));
  }

  i32(): number {
    return this.#view.getInt32(this.#advance(4));
  }

  i64(): bigint {
    return this.#view.getBigInt64(this.#advance(8));
  }

  f32(): number {
    return finite(this.#view.getFloat32(this.#advance(4)), this.#at - 4);
  }

  f64(): number {
    return finite(this.#view.getFloat64(this.#advance(8)), this.#at - 8);
  }

  /** A u16 size, and as many bytes of UTF-8 with no zero. */
  text(): string {
    const at = this.#at;
    const bytes = this.bytes(this.u16());
    if (bytes.includes(0)) throw new BodyError(`the text at byte ${at} holds a zero`);
    try {
      return decoder.decode(bytes);
    } catch {
      throw new BodyError(`the text at byte ${at} is not UTF-8`);
    }
  }

  #advance(size: number): number {
    if (!Number.isInteger(size) || size < 0 || size > this.left) {
      throw new BodyError(`can't read ${size} bytes at byte ${this.#at} of ${this.#body.length}`);
    }
    this.#at += size;
    return this.#at - size;
  }
}

/** Each call throws a BodyError, and writes nothing, for a value that a reader would not get back. */
export class Writer {
  #memory = new Uint8Array(64);
  #view = new DataView(this.#memory.buffer);
  #size = 0;

  /** The body so far. */
  written(): Uint8Array {
    return this.#memory.subarray(0, this.#size);
  }

  bytes(bytes: Uint8Array): this {
    return this.#put(bytes.length, (at) => this.#memory.set(bytes, at));
  }

  u8(value: number): this {
    this.#checkWhole("u8", value, 0, 0xff);
    return this.#put(1, (at) => this.#view.setUint8(at, value));
  }

  u16(value: number): this {
    this.#checkWhole("u16", value, 0, 0xffff);
    return this.#put(2, (at) => this.#view.setUint16(at, value));
  }

  u32(value: number): this {
    this.#checkWhole("u32", value, 0, 0xffff_ffff);
    return this.#put(4, (at) => this.#view.setUint32(at, value));
  }

  u64(value: bigint | number): this {
    this.#checkWhole("u64", value, 0, 2n ** 64n - 1n);
    return this.#put(8, (at) => this.#view.setBigUint64(at, BigInt(value)));
  }

  i32(value: number): this {
    this.#checkWhole("i32", value, -(2 ** 31), 2 ** 31 - 1);
    return this.#put(4, (at) => this.#view.setInt32(at, value));
  }

  i64(value: bigint | number): this {
    this.#checkWhole("i64", value, -(2n ** 63n), 2n ** 63n - 1n);
    return this.#put(8, (at) => this.#view.setBigInt64(at, BigInt(value)));
  }

  f32(value: number): this {
    finite(Math.fround(value), this.#size);
    return this.#put(4, (at) => this.#view.setFloat32(at, value));
  }

  f64(value: number): this {
    finite(value, this.#size);
    return this.#put(8, (at) => this.#view.setFloat64(at, value));
  }

  /** Half a surrogate pair becomes U+FFFD. */
  text(text: string): this {
    const bytes = encoder.encode(text);
    if (bytes.length > TEXT_MAX || bytes.includes(0)) {
      throw new BodyError(`the text at byte ${this.#size} holds a zero or over ${TEXT_MAX} bytes`);
    }
    return this.#put(2 + bytes.length, (at) => {
      this.#view.setUint16(at, bytes.length);
      this.#memory.set(bytes, at + 2);
    });
  }

  #checkWhole(type: string, value: bigint | number, min: bigint | number, max: bigint | number) {
    const isWhole = typeof value === "bigint" || Number.isSafeInteger(value);
    if (!isWhole || value < min || value > max) {
      throw new BodyError(`${value} does not fit the ${type} at byte ${this.#size}`);
    }
  }

  #put(size: number, write: (at: number) => void): this {
    const end = this.#size + size;
    if (end > BODY_MAX) throw new BodyError(`a body may have ${BODY_MAX} bytes, not ${end}`);
    if (end > this.#memory.length) {
      const larger = new Uint8Array(Math.min(2 * end, BODY_MAX));
      larger.set(this.#memory);
      this.#memory = larger;
      this.#view = new DataView(larger.buffer);
    }
    write(this.#size);
    this.#size = end;
    return this;
  }
}

function finite(value: number, at: number): number {
  if (!Number.isFinite(value)) throw new BodyError(`the number at byte ${at} is ${value}`);
  return value;
}
