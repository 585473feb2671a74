// Logs in to the arena, and reads from its pushes what it has kept of a player.
import assert from "node:assert/strict";
import { frame, Status } from "../e2e/support/protocol.mjs";
import { range, until } from "../e2e/support/wait.mjs";

const [LOG_IN, ZONE, NEWS, PROFILE] = [2000, 1101, 1102, 2100];
const UNIT = 1;
const OTHER_RECORD_SIZES = { 2: 8, 3: 20 }; // with no monsters, nothing is cast

class Reader {
  constructor(bytes) {
    this.rest = bytes;
  }

  take(size) {
    const taken = this.rest.subarray(0, size);
    this.rest = this.rest.subarray(size);
    return taken;
  }

  number = (size) => this.take(size).readUIntBE(0, size);
  text = () => String(this.take(this.number(2)));
}

function profileIn(body) {
  const reader = new Reader(body);
  const [kills, kills_today] = [reader.number(4), reader.number(4), reader.take(12)];
  const items = range(9).map(() => [reader.text(), reader.take(13)][0]);
  return { kills, kills_today, worn: items.slice(0, 3), bag: items.slice(3) };
}

function* unitsIn(body) {
  for (const reader = new Reader(body); reader.rest.length > 0; ) {
    const kind = reader.number(1);
    if (kind !== UNIT) {
      reader.take(OTHER_RECORD_SIZES[kind]);
      continue;
    }
    const [, name] = [reader.take(8), reader.text(), reader.text(), reader.take(20)];
    const [hp, max_hp] = [reader.number(4), reader.number(4)];
    const buffs = range(reader.number(1)).map(() => ({
      name: reader.text(),
      stacks: reader.number(2),
      leftMs: reader.number(4) || Infinity,
    }));
    yield { name, hp, max_hp, buffs };
  }
}

/** The player as it first arrives. */
export async function arrivalOf(server, name) {
  const client = await server.connect();
  const pushes = (wanted) => client.inbox.filter(({ opcode }) => opcode === wanted);
  client.send(frame(LOG_IN, 1, `\0${String.fromCharCode(name.length)}${name}\0\x01`));
  assert.equal((await until("the login", () => pushes(LOG_IN)[0])).status, Status.ok);
  const { hp, max_hp, buffs } = await until(`the body of ${name}`, () =>
    pushes(NEWS)
      .flatMap(({ body }) => [...unitsIn(body)])
      .find((unit) => unit.name === name),
  );
  const profile = await until("the profile", () => pushes(PROFILE)[0]);
  const zone = new Reader(pushes(ZONE)[0].body.subarray(8)).text();
  return { zone, ...profileIn(profile.body), hp, max_hp, buffs };
}
