// The library's reader and writer, and its numbers against the headers'.
import assert from "node:assert/strict";
import { test } from "node:test";
import { read } from "../package/pages.mjs";
import { UNREADABLE, VALUES } from "./bodies.mjs";
import { LIBRARY_URL } from "./library.mjs";

const { BodyError, Parting, Reader, Status, Writer } = await import(LIBRARY_URL);

/** Its bytes lie within a larger buffer, which a read must not stray into. */
function readerOf(hex) {
  return new Reader(Buffer.from(`aa${hex}aaaaaaaaaaaaaaaa`, "hex").subarray(1, -8));
}

test("each type has its bytes, and can't be read from fewer", () => {
  for (const [type, value, hex] of VALUES) {
    assert.equal(Buffer.from(new Writer()[type](value).written()).toString("hex"), hex);
    const reader = readerOf(hex);
    assert.throws(() => reader.finish(), /bytes are left at byte 0/);
    assert.equal(reader[type](), value);
    reader.finish();
    assert.throws(() => readerOf(hex.slice(0, -2))[type](), BodyError);
  }
});

test("a reader refuses what the server's refuses", () => {
  for (const [type, hex, expected] of UNREADABLE) {
    assert.throws(() => readerOf(hex)[type](), expected);
  }
  for (const size of [-1, 0.5, 2]) assert.throws(() => readerOf("00").bytes(size), BodyError);
});

test("a writer refuses what would not be read back, and writes none of it", () => {
  const writer = new Writer().u8(1);
  for (const [type, ...values] of [
    ["u8", -1, 256, 0.5, Number.NaN, "1", undefined],
    ["u16", 65_536],
    ["u32", 2 ** 32],
    ["u64", -1n, 2n ** 64n, 2 ** 53],
    ["i32", 2 ** 31, -(2 ** 31) - 1],
    ["i64", 2n ** 63n],
    ["f32", 1e39],
    ["f64", Number.NaN],
    ["text", "a\0", "é".repeat(32_768)],
    ["bytes", new Uint8Array(16 << 20)],
  ]) {
    for (const value of values) assert.throws(() => writer[type](value), BodyError, type);
  }
  assert.deepEqual([...writer.written()], [1]);
});

test("a writer grows, and keeps what it has", () => {
  const writer = new Writer();
  for (let i = 0; i < 1000; i++) writer.u32(i).text("x".repeat(i));
  const reader = new Reader(writer.written());
  for (let i = 0; i < 1000; i++) assert.deepEqual([reader.u32(), reader.text().length], [i, i]);
  reader.finish();
});

test("statuses and partings have the headers' names and numbers", () => {
  const camel = (name) => name.toLowerCase().replace(/_(.)/g, (_, first) => first.toUpperCase());
  const numbersIn = (header, pattern) => {
    const matches = [...read(`core/include/tickyard/${header}`).matchAll(pattern)];
    return Object.fromEntries(matches.map(([, name, number]) => [camel(name), Number(number)]));
  };
  assert.deepEqual(Status, numbersIn("status.h", /TYD_(\w+) = (\d+),/g));
  assert.deepEqual(Parting, numbersIn("client.h", /TYD_PARTED_(\w+) = (\d+),/g));
});
