// The arena's clients: those who play, those who flood, and those who never read.
import { Client } from "../support/client.mjs";
import { encode, frame, Op, Status } from "../support/protocol.mjs";
import { range } from "../support/wait.mjs";
import { WebSocketClient } from "../support/websocket.mjs";

const [MOVE, ATTACK, CAST, TRAVEL, PUSH_ZONE, PUSH_NEWS] = [1000, 1001, 1002, 1003, 1101, 1102];
const [LOG_IN, PICK_UP, WEAR, DISCARD, PUSH_LOOT, SAY] = [2000, 2001, 2002, 2003, 2101, 3000];
const [NEWS_UNIT, NEWS_GONE, NEWS_BLOW] = [1, 2, 3];
const [SKILLS, BAG_SIZE] = [7, 6];

export const random = (bound) => Math.floor(Math.random() * bound);
const pick = (items) => items[random(items.length)];
const text = (words) => Buffer.concat([Buffer.of(0, words.length), Buffer.from(words)]);
const afterText = (body, at) => at + 2 + body.readUInt16BE(at);

function point(x, y) {
  const bytes = Buffer.alloc(8);
  bytes.writeFloatBE(x);
  bytes.writeFloatBE(y, 4);
  return bytes;
}

/** The id of the first monster in some news, if only blows and departures come before it. */
function monsterIn(news) {
  let at = 0;
  while (news[at] === NEWS_GONE || news[at] === NEWS_BLOW) at += news[at] === NEWS_GONE ? 9 : 21;
  if (news[at] !== NEWS_UNIT) return undefined;
  const hasState = news.readUInt16BE(afterText(news, at + 9)) > 0;
  return hasState ? Buffer.from(news.subarray(at + 1, at + 9)) : undefined;
}

/** Plays with one request open at a time, and notes how long each answer takes. */
export class Player {
  waits = [];
  isPlaying = false;
  #open;
  #monster = Buffer.alloc(8);
  #errand;
  #loot;
  #portal;

  static async join(port, name, { resumes = false, isWeb = false } = {}) {
    const guest = new this();
    const client = await Client.connect(port, {
      as: isWeb ? WebSocketClient : Client,
    });
    client.inbox = { push: (received) => guest.#take(received) };
    guest.client = client;
    if (resumes) client.send(frame(Op.hello, 2, [0, 1]));
    guest.#ask(LOG_IN, Buffer.concat([text(name), Buffer.of(0, 1)]));
    return guest;
  }

  /** How long its open request has waited, in ms. */
  get waiting() {
    return this.#open ? performance.now() - this.#open : 0;
  }

  #ask(opcode, body) {
    this.#open = performance.now();
    this.client.send(frame(opcode, 1, body));
  }

  #take({ opcode, status, id, body }) {
    if (id === 1) {
      this.waits.push(this.waiting);
      this.#open = undefined;
      if (opcode === LOG_IN) this.isPlaying = status === Status.ok;
    } else if (opcode === PUSH_NEWS) {
      this.#monster = monsterIn(body) ?? this.#monster;
    } else if (opcode === PUSH_LOOT && body.length > 0) {
      const place = afterText(body, 4);
      this.#loot = [body.subarray(place, place + 8), PICK_UP, body.subarray(0, 4)];
    } else if (opcode === PUSH_ZONE) {
      const last = afterText(body, 8);
      const place = afterText(body, last + 1);
      this.#portal = [body.subarray(place, place + 8), TRAVEL, body.subarray(last, last + 1)];
    }
  }

  /** Walks to a place, and tries a request there for as long as the walk might take. */
  #runErrand([place, opcode, body]) {
    this.#errand = { opcode, body, until: performance.now() + 8000 };
    this.#ask(MOVE, place);
  }

  act() {
    if (this.#open || !this.isPlaying) return;
    const errand = this.#errand;
    const choice = random(100);
    if (errand?.until > performance.now()) this.#ask(errand.opcode, errand.body);
    else if (choice < 3 && this.#portal) this.#runErrand(this.#portal);
    else if (choice < 8 && this.#loot) this.#runErrand(this.#loot);
    else if (choice < 12) this.#ask(MOVE, point(random(41) - 20, random(41) - 20));
    else if (choice < 30) this.#ask(ATTACK, this.#monster);
    else if (choice < 36) this.#ask(SAY, text("well met"));
    else if (choice < 50) this.#ask(pick([WEAR, DISCARD]), [random(BAG_SIZE)]);
    else this.#ask(CAST, Buffer.concat([Buffer.of(random(SKILLS)), this.#monster]));
  }

  leave() {
    const { socket } = this.client;
    if (random(2) && !socket.destroyed) socket.resetAndDestroy();
    else socket.destroy();
  }
}

export const VOLLEY = 500;

// They want no replies, so that making them costs the test next to nothing.
const volley = Buffer.concat(
  range(VOLLEY).map((i) => encode(i % 2 ? frame(MOVE, 0, point(1, 1)) : frame(SAY, 0, text("hi")))),
);

export class Flooder extends Player {
  act() {
    this.flood(2);
  }

  flood(volleys) {
    if (this.isPlaying) for (const _ of range(volleys)) this.client.write(volley);
  }
}

const longPing = encode(frame(Op.ping, 3, Buffer.alloc(60_000)));

/** Asks for long answers, and reads none. */
export class Hoarder extends Player {
  act() {
    if (!this.isPlaying) return;
    this.client.socket.pause();
    for (const _ of range(8)) this.client.write(longPing);
  }
}

/** Logs in, and then neither reads nor speaks. */
export class Sleeper extends Player {
  act() {
    if (this.isPlaying) this.client.socket.pause();
  }
}
