// Modules as compilers and linkers really build them: their layouts, literals, libraries and C++.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANY_PORTS, complaintOf, folderWith, isSanitized } from "./support/command.mjs";
import { frame } from "./support/protocol.mjs";
import { Server } from "./support/server.mjs";
import { range } from "./support/wait.mjs";

const INCLUDE = new URL("../../core/include", import.meta.url).pathname;
const RELOADS = Number(process.env.TICKYARD_RELOADS ?? 50);
const ASK = 1000;

function compile(path, source, flags = ["-g"], language = "c") {
  const compiler = language === "c" ? "cc" : "c++";
  const usual = ["-O2", "-w", "-shared", "-fPIC", "-I", INCLUDE, "-o", path, `-x${language}`, "-"];
  execFileSync(compiler, [...usual, "-xnone", ...flags], { input: source });
}

/** A module whose one actor has the state `hero`, and answers with the text of `answer`. */
const heroModule = ({ types, start = "", answer = '""', more = "", size = "sizeof(hero)" }) => `
  #include <tickyard/tickyard.h>
  ${types}
  static tyd_status start(tyd_ctx *ctx, void *state) { hero *self = state; ${start}; return 0; }
  static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) { return 0; }
  static tyd_status ask(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
      hero *self = state;
      return tyd_reply(ctx, msg, tyd_text(${answer}));
  }
  static const tyd_actor_def actor = {
      "hero", ${size}, TYD_SERVICE, .on_start = start, .on_migrate = migrate,
      .handlers = TYD_HANDLERS({${ASK}, .from_client = true, .fn = ask}), ${more}};
  TYD_MODULE(.name = "hero", .opcodes = TYD_OPCODES({${ASK}, ${ASK}}), .actors = TYD_ACTORS(&actor));`;

const PLAIN = { types: "typedef struct { int gold; } hero;" };

async function serve(t, path, options) {
  const server = await Server.start(t, ["run", ...ANY_PORTS, "--module", path], options);
  const [client, token] = [await server.connect(), await server.token()];
  return {
    server,
    client,
    ask: async () => String(await client.call(ASK)),
    reload: () => server.api("modules/reload?name=hero", { method: "POST", token }),
    refusal: () => complaintOf(t, 1, ["ctl", "reload", "hero", "--admin", server.url]),
  };
}

async function serveHero(t, parts, flags) {
  const path = join(folderWith(t, {}), "hero.so");
  const build = (later, laterFlags = flags) => compile(path, heroModule(later), laterFlags);
  build(parts);
  return { ...(await serve(t, path)), build };
}

describe("a reload", { concurrency: 2 }, () => {
  const hero = (fields, before = "") => `${before} typedef struct { ${fields} } hero;`;
  const item = (fields) => `struct item { ${fields} struct item *next; };`;

  for (const [what, was, is, finding, size] of [
    ["swapped fields", hero("long gold, gems;"), hero("long gems, gold;"), "hero.gold has moved"],
    [
      "a field in the padding",
      hero("char a; long gold;"),
      hero("char a, b; long gold;"),
      "hero.b is new",
    ],
    ["another type", hero("int hp;"), hero("float hp;"), "hero.hp has another type"],
    ["a wider bit field", hero("int a : 2;"), hero("int a : 3;"), "hero.a has another width"],
    [
      "an array's other shape",
      hero("int bag[2][3];"),
      hero("int bag[3][2];"),
      "hero.bag has another length",
    ],
    [
      "a change behind a pointer",
      hero("struct item *bag;", item("int id;")),
      hero("struct item *bag;", item("int id; long count;")),
      "hero.bag.count is new",
    ],
    [
      "a change under a new name",
      "typedef struct old { long gold, gems; } hero;",
      "typedef struct fresh { long gems, gold; } hero;",
      "old.gold has moved",
    ],
    [
      "a change in a state with room to spare",
      hero("int gold;"),
      hero("int gems, gold;"),
      "hero.gems is new",
      "1000",
    ],
  ]) {
    test(`is refused for ${what}, until the version is raised`, async (t) => {
      const { build, refusal, reload, ask } = await serveHero(t, { types: was, size });
      build({ types: is, size, answer: '"new"' });
      const complaint = await refusal();
      assert.ok(complaint.includes(`"hero" has changed: the field ${finding}; raise`), complaint);
      assert.equal(await ask(), "");
      build({ types: is, size, answer: '"new"', more: ".state_version = 1" });
      await reload();
      assert.equal(await ask(), "new");
    });
  }

  test("takes new code, a renamed struct, and others that are new or have grown", async (t) => {
    const note = (fields) => `struct note { ${fields} } note;`;
    const { build, reload, ask } = await serveHero(t, {
      types: `typedef struct a { long gold, gems; } hero; ${note("char a;")}`,
    });
    const types = `typedef struct b { long gold, gems; } hero; ${note("char a, b;")}
                   struct other { double x, y; } other;`;
    build({ types, answer: '"new"' }, ["-gdwarf-4", "-O0"]);
    await reload();
    assert.equal(await ask(), "new");
  });

  test("is refused if a struct that a timer may hold has its fields swapped", async (t) => {
    const types = (fields) => `${PLAIN.types} struct order { long ${fields}; } order;`;
    const { build, refusal } = await serveHero(t, { types: types("item, count") });
    build({ types: types("count, item") });
    assert.match(await refusal(), /the field order\.item has moved; give the new one another name/);
  });

  test("is refused without debug information, unless the file is the same", async (t) => {
    const { build, refusal, reload } = await serveHero(t, PLAIN, []);
    await reload();
    build({ ...PLAIN, answer: '"new"' }, ["-g"]);
    assert.match(await refusal(), /the running build has no debug information.*build with -g/);
  });

  test(`leaves a literal and a static valid, ${RELOADS} times over`, async (t) => {
    const { server, reload, ask } = await serveHero(t, {
      types: hero("const char *title; char *motto;", 'static char motto[] = "ay";'),
      start: 'self->title = "squire"; self->motto = motto',
      answer: "self->motto[0]++ % 2 ? self->title : self->motto + 1",
    });
    const mappings = () => server.readProc("maps").match(/hero\.so/g).length;
    const atFirst = mappings();
    for (const _ of range(RELOADS)) await reload();
    assert.deepEqual([await ask(), await ask()], ["squire", "y"]);
    // The previous build is whole too, so that it can be put back.
    assert.ok(mappings() <= 2 * atFirst + 2 * (RELOADS - 1), `${mappings()} mappings`);
    await server.stop();
  });

  const withConstructor = (body) => ({
    types: `${PLAIN.types} __attribute__((constructor)) static void begin(void) { ${body} }`,
  });

  test("gives a constructor a full stack", async (t) => {
    const { build, reload, ask } = await serveHero(t, PLAIN);
    const fill = "volatile char a[1 << 20]; for (int i = sizeof a; i-- > 0;) a[i] = 1;";
    build({ ...withConstructor(fill), answer: '"new"' });
    await reload();
    assert.equal(await ask(), "new");
  });

  test("logs a constructor's crash", async (t) => {
    const { server, build, reload } = await serveHero(t, PLAIN);
    build(withConstructor("__builtin_abort();"));
    await assert.rejects(reload());
    const { stderr } = await server.exits("SIGABRT");
    assert.match(stderr, /crashed with SIGABRT, while loading a module's new build/);
  });
});

describe("$ORIGIN", { concurrency: 2 }, () => {
  const library = (text) => `const char *whose(void) { return "${text}"; }`;
  const source = heroModule({
    types: `${PLAIN.types} const char *whose(void);`,
    answer: "whose()",
  });

  // The system has a library of the first name too, but the server has not loaded it.
  for (const [name, place, search, tags] of [
    ["libresolv.so.2", "bin", "$ORIGIN", "--enable-new-dtags"],
    ["libown.so", "lib", `/nowhere:\${ORIGIN}/../lib`, "--disable-new-dtags"],
  ]) {
    test(`is the module's own folder, for ${name} in ${search}`, async (t) => {
      const [root, temporary] = [folderWith(t, {}), folderWith(t, {})];
      for (const folder of [join(root, "bin"), join(root, "lib"), join(temporary, "lib")]) {
        mkdirSync(folder);
      }
      compile(join(root, place, name), library("bundled"), []);
      compile(join(temporary, "lib", name), library("planted"), []);
      const path = join(root, "bin/hero.so");
      const flags = ["-g", `-L${join(root, place)}`, `-l:${name}`, `-Wl,-rpath,${search},${tags}`];
      compile(path, source, flags);
      const { server, ask, reload } = await serve(t, path, {
        through: ["env", `TMPDIR=${temporary}`],
      });
      assert.equal(await ask(), "bundled");
      assert.ok(!server.readProc("maps").includes(path));
      compile(path, `${source} int later;`, flags);
      await reload();
      await reload();
      writeFileSync(path, "");
      assert.equal(await ask(), "bundled");
      await server.stop();
    });
  }
});

const CATCHER = `
  #include <exception>
  #include <stdexcept>
  #include <string>
  #include <tickyard/tickyard.h>
  static tyd_status ask(tyd_ctx *ctx, void *, const tyd_msg *msg) {
      if (std::current_exception()) return TYD_FAILED;
      try {
          try {
              throw std::runtime_error(std::string((const char *)msg->body.data, msg->body.size));
          } catch (...) {
              tyd_sleep(ctx, TYD_MS(20));
              throw;
          }
      } catch (const std::exception &error) {
          tyd_sleep(ctx, TYD_MS(20));
          return tyd_reply(ctx, msg, tyd_text(error.what()));
      }
  }
  static const tyd_handler_def handlers[] = {{${ASK}, true, true, false, 0, 0, 100, ask}};
  static const tyd_actor_def actor = {"hero", 0, TYD_PER_CLIENT, 0, TYD_LIST(handlers)};
  static const tyd_actor_def *const actors[] = {&actor};
  static const tyd_opcode_range opcodes[] = {{${ASK}, ${ASK}}};
  TYD_MODULE(.name = "hero", .opcodes = TYD_LIST(opcodes), .actors = TYD_ACTOR_LIST(actors));`;

// A sanitizer's own __cxa_throw needs the C++ runtime loaded from the start.
for (const flags of isSanitized ? [] : [[], ["-static-libstdc++"]]) {
  test(`each handler that awaits in a catch keeps its own exception ${flags}`, async (t) => {
    const path = join(folderWith(t, {}), "hero.so");
    compile(path, CATCHER, flags, "c++");
    const { server } = await serve(t, path);
    const clients = await server.connectMany(20);
    const texts = clients.map((_, place) => `the exception of client number ${place}`);
    for (const [place, client] of clients.entries()) client.send(frame(ASK, 1, texts[place]));
    const replies = await Promise.all(clients.map((client) => client.take(1)));
    assert.deepEqual(
      replies.map(([{ body }]) => String(body)),
      texts,
    );
    await server.stop();
  });
}
