// The wire format, written apart from the server's own code so that it checks that code.

export const HEADER_SIZE = 12;

export const Op = {
  ping: 1,
  hello: 2,
  resume: 3,
  acknowledge: 4,
  goodbye: 5,
  echo: 100,
  remind: 101,
  reminderDue: 102,
  add: 200,
  get: 201,
  view: 310,
  viewAnswer: 311,
  // fixtures/inn.c
  guestCount: 4000,
  guestBurst: 4001,
  guestFail: 4002,
  guestIgnore: 4003,
  guestHang: 4004,
  lobbyCount: 4010,
  lobbyBurst: 4011,
  lobbyJoin: 4012,
  lobbyLeave: 4013,
  lobbyToil: 4014,
  lobbyHoardFiles: 4015,
  lobbyReleaseFiles: 4016,
  roomCount: 4020,
  roomClose: 4021,
  pushed: 4030,
  // fixtures/porch.c
  logIn: 4100,
  kick: 4101,
  spell: 4102,
  // fixtures/market.c
  trade: 4200,
  audit: 4201,
  hoard: 4202,
  // fixtures/purse.c
  earn: 4300,
  insist: 4301,
  promise: 4302,
  stroll: 4303,
  // fixtures/door.c
  wayIn: 4400,
};

export const Status = {
  ok: 0,
  invalid: 2,
  limit: 4,
  notFound: 6,
  refused: 8,
  unknownOpcode: 9,
  badSize: 10,
  notBound: 11,
  noReply: 12,
  stopped: 13,
  timeout: 14,
  unsupported: 15,
  conflict: 20,
  storeFailed: 21,
  unavailable: 22,
};

export function u32(number) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return bytes;
}

export function u64(number) {
  return Buffer.concat([u32(0), u32(number)]);
}

export function resumeBody(token, attempt, received) {
  return Buffer.concat([token, u32(attempt), u64(received)]);
}

export const Parting = {
  byChoice: 1,
  badInput: 5,
  noLogin: 6,
  kicked: 7,
  replaced: 8,
  shutdown: 9,
  moved: 10,
};

export function goodbye(parting, status = Status.ok) {
  return frame(Op.goodbye, 0, u32((parting << 16) | status));
}

/** A frame as `decode` gives it. */
export function frame(opcode, id, body = "", status = Status.ok) {
  return { opcode, status, id, body: Buffer.from(body) };
}

export function encode({ opcode, status, id, body }) {
  const header = Buffer.alloc(HEADER_SIZE);
  header.writeUInt32BE(body.length, 0);
  header.writeUInt16BE(opcode, 4);
  header.writeUInt16BE(status, 6);
  header.writeUInt32BE(id, 8);
  return Buffer.concat([header, body]);
}

/** Returns a function that takes a stream's chunks, and calls `onFrame` for each whole frame. */
export function decoder(onFrame) {
  let chunks = [];
  let size = 0;
  let needed = HEADER_SIZE;
  return (chunk) => {
    chunks.push(chunk);
    size += chunk.length;
    while (size >= needed) {
      const bytes = chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      chunks = [bytes];
      needed = HEADER_SIZE + bytes.readUInt32BE(0);
      if (size < needed) return;
      const body = bytes.subarray(HEADER_SIZE, needed);
      onFrame(frame(bytes.readUInt16BE(4), bytes.readUInt32BE(8), body, bytes.readUInt16BE(6)));
      chunks = [bytes.subarray(needed)];
      size -= needed;
      needed = HEADER_SIZE;
    }
  };
}
