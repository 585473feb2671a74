// The arena's clients: those who play, those who flood, and those who never read.
import { worldOf } from "../../client/library.mjs";
import { arena, logIn, services, speechIn } from "../support/arena.mjs";
import { Client } from "../support/client.mjs";
import { connectionOf } from "../support/generated.mjs";
import { encode, frame, Op } from "../support/protocol.mjs";
import { range } from "../support/wait.mjs";
import { WebSocketClient } from "../support/websocket.mjs";

const SKILLS = 7;
const UNHEEDED = 2 ** 32 - 1; // the id of a request whose reply nobody waits for

export const random = (bound) => Math.floor(Math.random() * bound);
const pick = (items) => items[random(items.length)];

// By name. Each login by password would add a token to its account, and so to the store.
const tokens = new Map();

async function enter(connection, name) {
  const token = tokens.get(name);
  if (token) await new services.AccountsClient(connection).logInWithToken({ token });
  else tokens.set(name, (await logIn(connection, name)).token);
  return new arena.CharacterClient(connection).enter({ realm: 1 });
}

/** Plays with one request open at a time, and notes how long each answer takes. */
export class Player {
  waits = [];
  isPlaying = false;
  #open;
  #world;
  #errand;
  #loot;
  #portal;
  #character;
  #combat;
  #chat;
  #realm;

  static async join(port, name, { resumes = false, isWeb = false } = {}) {
    const guest = new this();
    const client = await Client.connect(port, {
      as: isWeb ? WebSocketClient : Client,
    });
    guest.client = client;
    guest.#logIn(connectionOf(client), name, resumes);
    return guest;
  }

  /** How long its open request has waited, in ms. */
  get waiting() {
    return this.#open ? performance.now() - this.#open : 0;
  }

  #logIn(connection, name, resumes) {
    this.#world = worldOf(connection);
    this.#character = new arena.CharacterClient(connection);
    this.#combat = new arena.CombatClient(connection);
    this.#chat = new services.ChatClient(connection);
    arena.onGround(connection, ({ loot: [first] }) => {
      if (first) this.#loot = [first, () => this.#character.pickUp({ loot: first.id })];
    });
    arena.onZone(connection, ({ portals: [first] }) => {
      this.#portal = [first, () => this.#combat.travel({ portal: first.id })];
    });
    if (resumes) this.client.send(frame(Op.hello, UNHEEDED, [0, 1]));
    this.#await(
      enter(connection, name).then(({ realm }) => {
        this.#realm = realm;
        this.isPlaying = true;
      }),
    );
  }

  /** A refusal is an answer like any other. */
  async #await(reply) {
    this.#open = performance.now();
    await reply.catch(() => {});
    this.waits.push(this.waiting);
    this.#open = undefined;
  }

  /** Walks to a place, and tries a request there for as long as the walk might take. */
  #runErrand([{ x, y }, request]) {
    this.#errand = { request, until: performance.now() + 8000 };
    return this.#combat.move({ x, y });
  }

  #choose() {
    const choice = random(100);
    const monster = pick([...this.#world.units.values()].filter((unit) => unit.monster))?.id ?? 0n;
    if (this.#errand?.until > performance.now()) return this.#errand.request();
    if (choice < 3 && this.#portal) return this.#runErrand(this.#portal);
    if (choice < 8 && this.#loot) return this.#runErrand(this.#loot);
    if (choice < 12) return this.#combat.move({ x: random(41) - 20, y: random(41) - 20 });
    if (choice < 30) return this.#combat.attack({ monster });
    if (choice < 36) return this.#chat.say(speechIn(this.#realm, "well met"));
    if (choice >= 50) return this.#combat.cast({ skill: random(SKILLS), monster });
    return this.#character[pick(["wear", "discard"])]({ place: random(arena.Limit.BAG_SIZE) });
  }

  act() {
    if (this.#open || !this.isPlaying) return;
    this.#await(this.#choose());
  }

  leave() {
    const { socket } = this.client;
    if (random(2) && !socket.destroyed) socket.resetAndDestroy();
    else socket.destroy();
  }
}

export const VOLLEY = 500;

// They want no replies, so that making them costs the test next to nothing.
const frames = [];
const recorder = { send: (opcode, body) => frames.push(encode(frame(opcode, 0, body))) };
for (const _ of range(VOLLEY / 2)) {
  new services.ChatClient(recorder).sendSay(speechIn(1, "hi"));
  new arena.CombatClient(recorder).sendMove({ x: 1, y: 1 });
}
const volley = Buffer.concat(frames);

export class Flooder extends Player {
  act() {
    this.flood(2);
  }

  flood(volleys) {
    if (this.isPlaying) for (const _ of range(volleys)) this.client.write(volley);
  }
}

const longPing = encode(frame(Op.ping, UNHEEDED, Buffer.alloc(60_000)));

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
