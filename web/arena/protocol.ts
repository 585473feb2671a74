// The numbers of modules/examples/arena/protocol.h.

export const Op = {
  move: 1000,
  attack: 1001,
  cast: 1002,
  travel: 1003,
  logIn: 2000,
  pickUp: 2001,
  wear: 2002,
  discard: 2003,
  say: 3000,
} as const;

export const Push = {
  skills: 1100,
  zone: 1101,
  news: 1102,
  profile: 2100,
  loot: 2101,
  chat: 3100,
} as const;

export const News = { unit: 1, gone: 2, blow: 3, cast: 4 } as const;

export const Refused = {
  name: 1000,
  noRoom: 1001,
  tooFast: 1002,
  tooFar: 1003,
  notThere: 1004,
  notReady: 1005,
  dead: 1006,
  stunned: 1007,
  travelling: 1008,
} as const;

export const REALMS = 400;
export const ZONE_HALF_SIZE = 30;
export const REVIVAL_MS = 5000;
export const CHAT_LINE_MAX = 160;
export const BAG_SIZE = 6;
export const SLOTS = ["weapon", "armour", "boots"] as const;
