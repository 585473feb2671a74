// Saved messages from one build of a module to the next, through restarts and reloads.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { ANY_PORTS, Command, complaintOf, folderWith } from "./support/command.mjs";
import { Op, Status } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { entriesIn, kill, serveStore, storeIn } from "./support/store.mjs";
import { until } from "./support/wait.mjs";

const INCLUDE = new URL("../../core/include", import.meta.url).pathname;
const [ENTER, PLAY, SHOW, PLAY_PET, SHOW_PET] = [1000, 1001, 1002, 2000, 2001];

const run = promisify(execFile);

/** `show` is printf's arguments, and `play` changes `self`, which is a `message`. */
const handlers = (message, { play, show }) => `
  #include <stdio.h>
  #include <tickyard/tickyard.h>
  #include "saved.pb-c.h"
  static tyd_status show(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
      ${message} *self = tyd_saved(ctx);
      char text[200];
      snprintf(text, sizeof text, ${show});
      return tyd_reply(ctx, msg, tyd_text(text));
  }
  static tyd_status play(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
      ${message} *self = tyd_saved(ctx);
      ${play};
      return show(ctx, state, msg);
  }`;

const FIELDS = "int32 gold = 1; int32 gems = 2; Rank rank = 3; repeated Item bag = 4;";

/** A module with a persistent type. Each part has the first build's as its default. */
function hero({
  module = "realm",
  type = "hero",
  fields = FIELDS,
  ranks = "PAGE = 0; KNIGHT = 1;",
  item = "int32 id = 1;",
  saved = ".saved = &hero__descriptor,",
  more = "",
  play = "self->gold += 10; self->rank = 1",
  show = '"gold %d, rank %d", (int)self->gold, self->rank',
  timed = "OP_WAGE, OP_FINE",
} = {}) {
  const proto = `enum Rank { ${ranks} } message Item { ${item} } message Hero { ${fields} }`;
  const code = `${handlers("Hero", { play, show })}
    enum { OP_BEFORE_TIMED = 1009, ${timed} };
    static tyd_status wage(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
        ((Hero *)tyd_saved(ctx))->gold += 100;
        return TYD_OK;
    }
    static tyd_status fine(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
        ((Hero *)tyd_saved(ctx))->gold -= 1;
        return TYD_OK;
    }
    static tyd_status enter(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
        return tyd_reply_status(ctx, msg, tyd_client_bind_to(ctx, msg->client, "${type}", msg->body));
    }
    static const tyd_actor_def hero = {
        "${type}", .route = TYD_BOUND, .is_persistent = true, ${saved} ${more}
        .handlers = TYD_HANDLERS({${PLAY}, true, .fn = play}, {${SHOW}, true, .fn = show},
                                 {OP_WAGE, .fn = wage, .name = "wage"},
                                 {OP_FINE, .fn = fine, .name = "fine"})};
    static const tyd_actor_def gate = {
        "gate", .route = TYD_PER_CLIENT,
        .handlers = TYD_HANDLERS({${ENTER}, true, .max_size = 9, .fn = enter})};
    TYD_MODULE(.name = "${module}", .opcodes = TYD_OPCODES({1000, 1099}),
               .actors = TYD_ACTORS(&hero, &gate));`;
  return { file: "hero.so", proto, code };
}

/** A module that extends that type, with a message of its own. */
function pet({ module = "pets", more = "" } = {}) {
  const code = `${handlers("Pet", { play: "self->age++", show: '"age %d", self->age' })}
    static const tyd_actor_def pet = {
        .extends = "hero", .saved = &pet__descriptor, ${more}
        .handlers = TYD_HANDLERS({${PLAY_PET}, true, .fn = play}, {${SHOW_PET}, true, .fn = show})};
    TYD_MODULE(.name = "${module}", .opcodes = TYD_OPCODES({2000, 2099}),
               .actors = TYD_ACTORS(&pet));`;
  return { file: "pet.so", proto: "message Pet { int32 age = 1; }", code };
}

/** A folder with a store, and modules that are built again and again. */
class Game {
  constructor(t, modules = ["./hero.so"]) {
    this.t = t;
    this.folder = folderWith(t, {});
    this.data = join(this.folder, "tickyard-data");
    this.configuration = join(this.folder, "server.json");
    this.load(modules);
  }

  load(modules) {
    writeFileSync(this.configuration, JSON.stringify({ modules }));
  }

  async build({ file, proto, code }) {
    const options = { cwd: this.folder };
    writeFileSync(join(this.folder, "saved.proto"), `syntax = "proto3"; ${proto}`);
    writeFileSync(join(this.folder, "module.c"), code);
    await run("protoc-c", ["--c_out=.", "saved.proto"], options);
    const flags = ["-g", "-w", "-shared", "-fPIC", "-fvisibility=hidden", "-I", INCLUDE];
    await run("cc", [...flags, "-o", file, "module.c", "saved.pb-c.c", "-lprotobuf-c"], options);
  }

  /** Builds these, and starts a server, whose one client is ann. */
  async start(...modules) {
    for (const module of modules) await this.build(module);
    this.server = await Server.start(this.t, ["run", this.configuration, ...ANY_PORTS]);
    this.client = await this.server.connect();
    await this.client.call(ENTER, "ann");
    return this;
  }

  async restart(...modules) {
    await this.server.stop();
    await this.start(...modules);
  }

  get #reloading() {
    return ["ctl", "reload", "realm", "--admin", this.server.url];
  }

  async reload(module) {
    await this.build(module);
    await new Command(this.t, this.#reloading).exits(0);
  }

  async expect(opcode, text) {
    assert.equal(String(await this.client.call(opcode)), text);
  }

  async expectRefusedReload(module, cause) {
    await this.build(module);
    assert.match(await complaintOf(this.t, 1, this.#reloading), cause);
  }

  /** Stops the server. A start refuses this build, and leaves the store as it is. */
  async expectRefusedStart(module, cause) {
    await this.server.stop();
    await this.build(module);
    const before = entriesIn(storeIn(this.data));
    assert.match(await complaintOf(this.t, 1, ["run", this.configuration, ...ANY_PORTS]), cause);
    assert.deepEqual(entriesIn(storeIn(this.data)), before);
  }
}

async function playedGame(t) {
  const game = await new Game(t).start(hero());
  await game.expect(PLAY, "gold 10, rank 1");
  return game;
}

describe("a new build", { concurrency: 2 }, () => {
  const grown = hero({
    fields: `${FIELDS} string title = 5; repeated int32 scars = 6;`,
    item: "int32 id = 1; int32 charges = 2;",
    ranks: "PAGE = 0; KNIGHT = 1; KING = 2;",
    play: `tyd_set_text(ctx, &self->title, tyd_text("the bold"));
           *(int32_t *)TYD_APPEND(ctx, self, scars) = 7;
           ((Item *)TYD_APPEND(ctx, self, bag))->charges = 3;
           self->rank = 2`,
    show: `"gold %d, rank %d, title %s, scars %d, charges %d", self->gold, self->rank, self->title,
           self->n_scars ? self->scars[0] : 0, self->n_bag ? self->bag[0]->charges : 0`,
  });
  const previous = hero({ play: "self->gold += 10; if (self->n_bag) self->bag[0]->id++" });

  for (const how of ["restart", "reload"]) {
    test(`adds fields, which the previous one keeps when it is put back, by ${how}`, async (t) => {
      const game = await playedGame(t);
      await game[how](grown);
      await game.expect(SHOW, "gold 10, rank 1, title , scars 0, charges 0");
      await game.expect(PLAY, "gold 10, rank 2, title the bold, scars 7, charges 3");
      await game[how](previous);
      await game.expect(PLAY, "gold 20, rank 2");
      await game[how](grown);
      await game.expect(SHOW, "gold 20, rank 2, title the bold, scars 7, charges 3");
      await kill(game.server);
      await game.start();
      await game.expect(SHOW, "gold 20, rank 2, title the bold, scars 7, charges 3");
    });
  }

  const fields = (was, now) => ({ fields: FIELDS.replace(was, now) });
  const renamedField = fields("gems", "pearls");

  for (const [what, parts, cause, atReload = cause] of [
    [
      "swapped fields",
      fields("gold = 1; int32 gems = 2", "gold = 2; int32 gems = 1"),
      /"hero": Hero\.gems has the number 1, but the store has it under 2/,
    ],
    [
      "a retyped field",
      fields("int32 gold", "float gold"),
      /"hero": Hero\.gold = 1 is float, but the store has int32 gold/,
    ],
    [
      "a retyped field of a nested message",
      { item: "string id = 1;" },
      /"hero": Item\.id = 1 is string, but the store has int32 id/,
    ],
    ["a reused number", renamedField, /"hero": Hero\.pearls has the number 2, .* for gems/],
    [
      "an enum that has grown in the middle",
      { ranks: "PAGE = 0; SQUIRE = 1; KNIGHT = 2;" },
      /"hero": Rank\.SQUIRE has the number 1, which the store has for KNIGHT/,
    ],
    ["no .saved", { saved: "" }, /"hero": the store has fields of it, but it has no `saved`/],
    [
      "a renamed type",
      { type: "champion" },
      /"champion": .* the type "hero" .* \.stored_as = "hero"/,
      /"hero"|"champion"/,
    ],
  ]) {
    test(`with ${what} is refused by name, at a reload and at a start`, async (t) => {
      const game = await playedGame(t);
      await game.expectRefusedReload(hero(parts), atReload);
      await game.expect(PLAY, "gold 20, rank 1");
      await game.expectRefusedStart(hero(parts), cause);
      await game.start(hero());
      await game.expect(SHOW, "gold 20, rank 1");
    });
  }

  for (const how of ["restart", "reload"]) {
    test(`can't reuse a number that an earlier ${how} has taken out`, async (t) => {
      const game = await playedGame(t);
      await game[how](hero(fields("int32 gems = 2;", "")));
      await game.expectRefusedReload(hero(renamedField), /Hero\.pearls .* for gems/);
      await game.expectRefusedStart(hero(renamedField), /Hero\.pearls .* for gems/);
    });

    test(`renames a field and an enum's value with .renamed, by ${how}`, async (t) => {
      const game = await new Game(t).start(hero({ play: "self->gems = 5; self->rank = 1" }));
      await game.expect(PLAY, "gold 0, rank 1");
      const renamed = {
        ...renamedField,
        ranks: "PAGE = 0; DAME = 1;",
        show: '"pearls %d, dame %d", self->pearls, self->rank == RANK__DAME',
      };
      const more = '.renamed = TYD_RENAMED({"gems", "pearls"}, {"KNIGHT", "DAME"}),';
      await game[how](hero({ ...renamed, more }));
      await game.expect(SHOW, "pearls 5, dame 1");
      await game[how](hero(renamed)); // the store has the new names now
      await game.expect(SHOW, "pearls 5, dame 1");
      await game[how](hero({ show: '"gems %d", self->gems' }));
      await game.expect(SHOW, "gems 5");
    });
  }

  test("renames its type with .stored_as", async (t) => {
    const game = await playedGame(t);
    await game.restart(hero({ type: "champion", more: '.stored_as = "hero",' }));
    await game.expect(PLAY, "gold 20, rank 1");
    await game.restart(hero());
    await game.expect(SHOW, "gold 20, rank 1");
  });

  test("renames the type's own module, with nothing to say", async (t) => {
    const game = await playedGame(t);
    await game.restart(hero({ module: "kingdom" }));
    await game.expect(PLAY, "gold 20, rank 1");
  });

  test("renames an extension's module only with .stored_as, and may leave it out", async (t) => {
    const both = ["./hero.so", "./pet.so"];
    const game = await new Game(t, both).start(hero(), pet());
    await game.expect(PLAY_PET, "age 1");
    await game.expectRefusedStart(
      pet({ module: "beasts" }),
      /module "beasts", actor type "hero": .* the module "pets" .* \.stored_as = "pets"/,
    );
    game.load(["./hero.so"]);
    await game.start();
    await game.expect(PLAY, "gold 10, rank 1");
    game.load(both);
    await game.restart(pet({ module: "beasts", more: '.stored_as = "pets",' }));
    await game.expect(SHOW_PET, "age 1");
  });

  for (const how of ["restart", "reload"]) {
    test(`runs a durable timer's own handler after renumbering, by ${how}`, async (t) => {
      const play = `tyd_durable_start(ctx, &(tyd_durable_def){"pay", "wage", .every = TYD_SEC(1)})`;
      const game = await new Game(t).start(hero({ play }));
      await game.client.call(PLAY);
      await game[how](hero({ timed: "OP_FINE, OP_WAGE", show: '"%d", self->gold' }));
      const gold = async () => Number(String(await game.client.call(SHOW)));
      const atFirst = await gold();
      await until("a firing", async () => (await gold()) !== atFirst);
      const atLast = await gold();
      assert.ok(atLast > atFirst && atLast % 100 === 0, `${atFirst} gold has become ${atLast}`);
    });
  }
});

describe("one flipped bit", { concurrency: 2 }, () => {
  /** Flips the last bit of these bytes, which the stopped server's file must have just once. */
  function flip(data, bytes) {
    const file = readFileSync(storeIn(data));
    const at = file.indexOf(bytes);
    assert.ok(at >= 0 && file.lastIndexOf(bytes) === at);
    file[at + bytes.length - 1] ^= 1;
    writeFileSync(storeIn(data), file);
  }

  test("in a record is refused by name, and leaves it and the others as they are", async (t) => {
    const play = "self->gold = tyd_actor_key(ctx).size == 3 ? 0x0a1b2c3d : 1";
    const game = await new Game(t).start(hero({ play, show: '"%x", self->gold' }));
    await game.expect(PLAY, "a1b2c3d");
    await game.client.call(ENTER, "beth");
    await game.expect(PLAY, "1");
    await game.server.stop();
    const gold = Buffer.from("08bdd8ec50", "hex");
    flip(game.data, gold);

    await game.start();
    assert.equal(await game.client.statusOf(PLAY), Status.storeFailed);
    await game.server.logs(/the stored actor "hero.*ann" is damaged/);
    await game.client.call(ENTER, "beth");
    await game.expect(SHOW, "1");
    await game.server.stop();

    gold[4] ^= 1;
    flip(game.data, gold);
    await game.start();
    await game.expect(SHOW, "a1b2c3d");
  });

  test("in a key's value is refused by name, and the other keys work", async (t) => {
    const data = folderWith(t, {});
    const first = await serveStore(t, data);
    const [ann, bob] = Buffer.from("AB");
    await first.client.call(Op.trade, [1, ann, bob, 77]);
    await first.server.stop();
    const key = Buffer.from("aB").toString("hex");
    flip(data, Buffer.from(entriesIn(storeIn(data)).find((each) => each.key === key).value, "hex"));

    const { server, client } = await serveStore(t, data);
    assert.equal(await client.statusOf(Op.trade, [1, ann, bob, 1]), Status.storeFailed);
    await server.logs(/the stored key "aB" is damaged/);
    await client.call(Op.trade, [1, ann, bob + 1, 1]);
  });
});
