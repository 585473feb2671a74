// Writes a view's frames, apart from the server's own code, as steps for replay.mjs.

export const ZONE = 77;

const join = (...pieces) => Buffer.concat(pieces.flat(2));
const u64 = (id) => Buffer.from(id.toString(16).padStart(16, 0), "hex");
const thousandths = (values) => values.map((value) => signed(Math.round(1000 * value)));
const text = (name) => join(number(Buffer.byteLength(name)), Buffer.from(name));

export function number(value) {
  const bytes = [];
  for (let left = BigInt(value); bytes.length === 0 || left > 0; left >>= 7n)
    bytes.push(Number(left & 0x7fn) | (left > 0x7f ? 0x80 : 0));
  return Buffer.from(bytes);
}

const signed = (value) => number(value < 0 ? -2n * BigInt(value) - 1n : 2n * BigInt(value));

export function part(kind, ...pieces) {
  const content = join(...pieces);
  return join(number(kind), number(content.length), content);
}

export const gone = () => part(1);
export const identity = (id, monster = "") => part(2, u64(id), text(monster));
export const rest = (began, at) => part(3, signed(began), thousandths(at));
export const walk = (began, from, duration, change) =>
  part(3, signed(began), thousandths(from), number(duration), thousandths(change));
export const health = (hp, maxHp = 100, shield = 0) => part(4, [hp, maxHp, shield].map(number));
export const mind = (state, phase) => part(5, text(state), text(phase));
export const target = (id) => part(6, u64(id));
export const buffs = (...all) =>
  part(7, ...all.map(([name, stacks, ends]) => [text(name), number(stacks), signed(ends)]));
export const cast = (name, began, ends, id = 0) =>
  part(8, text(name), signed(began), signed(ends), u64(id), thousandths([1, 2]));
export const cooldowns = (...all) =>
  part(9, ...all.map(([name, began, ends]) => [text(name), signed(began), signed(ends)]));
export const stat = (name, value) => part(10, text(name), thousandths([value]));
export const field = (which, bytes, message = 3000) =>
  part(11, number(message), number(which), Buffer.from(bytes));
export const blow = (source, change, absorbed = 0, buff = "") =>
  part(12, number(source), signed(change), number(absorbed), text(buff));
export const skill = (name, handle, outcome = 0) =>
  part(13, text(name), number(handle), number(outcome));
export const teleport = (time) => part(14, signed(time));

export const record = (handle, ...parts) => join(number(handle), parts, number(0));

/** With a `zone` it is fresh. */
export function frame({ sequence, stream = 9, time = 0, zone, own = 1, asks, ends }, ...records) {
  const flags = (zone ? 1 : 0) | (asks ? 2 : 0) | (ends ? 4 : 0);
  const head = [Buffer.of(flags), number(stream), number(sequence), signed(time)];
  return `frame=${join(head, zone ? [u64(zone), number(own)] : [], records).toString("hex")}`;
}

export const answer = (sequence, taken, stream = 9) =>
  `answer ${[stream, sequence].map((each) => each.toString(16).padStart(8, 0)).join("")}0${taken}`;
