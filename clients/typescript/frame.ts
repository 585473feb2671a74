// The wire format: a 12-byte big-endian header, then the body.
import { Reader } from "./body";

export const HEADER_SIZE = 12;

export const Op = {
  ping: 1,
  hello: 2,
  resume: 3,
  acknowledge: 4,
  goodbye: 5,
  view: 310,
  viewAnswer: 311,
} as const;

export interface Frame {
  opcode: number;
  status: number;
  /** 0 wants no reply, and marks a push. */
  request: number;
  body: Uint8Array;
}

/** These belong to one connection. A resume neither counts nor repeats them. */
export function isForSession(opcode: number): boolean {
  return opcode >= Op.hello && opcode <= Op.goodbye;
}

export function encode(opcode: number, request: number, body: Uint8Array): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(HEADER_SIZE + body.length);
  const header = new DataView(bytes.buffer);
  header.setUint32(0, body.length);
  header.setUint16(4, opcode);
  header.setUint32(8, request);
  bytes.set(body, HEADER_SIZE);
  return bytes;
}

/** The server sends one frame in each message. Throws a BodyError if that is not what this is. */
export function decode(message: Uint8Array): Frame {
  const reader = new Reader(message);
  const [size, opcode, status, request] = [reader.u32(), reader.u16(), reader.u16(), reader.u32()];
  const body = reader.bytes(size);
  reader.finish();
  return { opcode, status, request, body };
}
