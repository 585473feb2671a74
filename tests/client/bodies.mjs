// Bodies for each library's reader and writer: a type, and its bytes in hex.

export const VALUES = [
  ["u8", 255, "ff"],
  ["u16", 0xfe01, "fe01"],
  ["u32", 0xfe010203, "fe010203"],
  ["u64", 0xfe01020304050607n, "fe01020304050607"],
  ["i32", -(2 ** 31), "80000000"],
  ["i64", -2n, "fffffffffffffffe"],
  ["f32", -1.5, "bfc00000"],
  ["f64", 0.1, "3fb999999999999a"],
  ["text", "", "0000"],
  ["text", "\ufeffé", "0005efbbbfc3a9"],
];

/** With what the TypeScript reader says of each. */
export const UNREADABLE = [
  ["f32", "7f800000", /at byte 0 is Infinity/],
  ["f64", "7ff8000000000000", /at byte 0 is NaN/],
  ["text", "00026100", /holds a zero/],
  ["text", "0002c080", /not UTF-8/],
  ["text", "0003eda080", /not UTF-8/],
];
