// Projects with .proto files, built against an installed Tickyard.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildProject, checkModules, run } from "./project.mjs";

const proto = (body) => `syntax = "proto3";\n${body}\n`;

const project = (targets, languages = "C") => `cmake_minimum_required(VERSION 3.21)
  project(game ${languages})
  find_package(tickyard REQUIRED)
  ${targets}`;

/** A module, in C or C++, that compiles only if the expression does, on a message `hero`. */
const moduleUsing = (name, header, expression) => `#include <tickyard/tickyard.h>
  #include "${header}"
  size_t size_of(const Hero *hero) { return hero__get_packed_size(hero) + sizeof(${expression}); }
  TYD_MODULE(.name = "${name}");`;

/** CMake wraps its messages. */
function expectRefusal(name, files, cause, options) {
  assert.throws(
    () => buildProject(name, files, options),
    ({ message }) => cause.test(message.replace(/\s+/g, " ")),
  );
}

for (const generator of ["Unix Makefiles", "Ninja"]) {
  test(`imports are followed through folders, and again once changed, with ${generator}`, () => {
    const name = `my game-${generator}`;
    const options = ["-G", generator];
    const item = (fields, imports = "") => proto(`${imports} message Item { ${fields} }`);
    const build = buildProject(
      name,
      {
        "CMakeLists.txt": project(
          `
          tickyard_add_module(my-game game.c "saved state/my-hero.proto" common/gold.proto)
          add_subdirectory(other)`,
          "C CXX",
        ),
        "other/CMakeLists.txt": `
          tickyard_add_module(other other.cpp "../saved state/my-hero.proto" ../common/gold.proto)`,
        "saved state/my-hero.proto": proto(`import "bag/item.proto"; import 'gold.proto';
          import "google/protobuf/timestamp.proto";
          // import "google/protobuf/gone.proto";
          message Hero { repeated Item bag = 1; Gold gold = 2; google.protobuf.Timestamp born = 3; }`),
        "saved state/bag/item.proto": item("int32 id = 1;"),
        "saved state/bag/rune.proto": proto("message Rune { int32 power = 1; }"),
        "common/gold.proto": proto(`import "protobuf-c/protobuf-c.proto";
          option (pb_c_file).const_strings = true;
          message Gold { int64 coins = 1; }`),
        "game.c": moduleUsing("game", "my-hero.pb-c.h", "hero->born->seconds + hero->bag[0]->id"),
        "other/other.cpp": moduleUsing("other", "my-hero.pb-c.h", "hero->gold->coins"),
      },
      options,
    );
    const modules = ["my-game.so", "other/other.so"].map((path) => join(build, path));
    checkModules(modules);

    const grown = item("int32 id = 1; Rune engraving = 2;", 'import "rune.proto";');
    buildProject(name, { "saved state/bag/item.proto": grown }, options);
    for (const module of modules) assert.match(run("strings", [module]), /^engraving$/m);
    checkModules(modules);
  });
}

test("a program takes files in several calls, as Windows saves them", () => {
  const asWindows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const build = buildProject("program", {
    "CMakeLists.txt": project(`add_executable(tool tool.c)
      target_link_libraries(tool tickyard::tickyard)
      tickyard_add_proto(tool proto/hero.proto)
      tickyard_add_proto(tool proto/shop.proto)`),
    "proto/item.proto": asWindows(proto("message Item { int32 id = 1; }")),
    "proto/hero.proto": asWindows(
      proto('import "proto/item.proto";\nmessage Hero { Item a = 1; }'),
    ),
    "proto/shop.proto": asWindows(
      proto('import "proto/item.proto";\nmessage Shop { Item a = 1; }'),
    ),
    "tool.c": `#include "hero.pb-c.h"
      #include "item.pb-c.h"
      #include "shop.pb-c.h"
      int main(void) { return hero__descriptor.fields->descriptor != shop__descriptor.fields->descriptor; }`,
  });
  run(join(build, "tool"), []);
});

const QUEST = proto(`import "tickyard/options.proto";
  service Quests { rpc Take(Quest) returns (Quest) { option (tickyard.opcode) = 1000; } }
  message Quest { optional int32 level = 1; }`);

const questModule = (parameters) => `#include <tickyard/tickyard.h>
  #include "quest.tyd.h"
  static tyd_status take(tyd_ctx *, void *, ${parameters}) { return TYD_OK; }
  static const tyd_handler_def handlers[] = {{.from_client = true, QUESTS_TAKE(take)}};
  static const tyd_actor_def giver = {.name = "giver", .route = TYD_SERVICE, .handlers = TYD_LIST(handlers)};
  static const tyd_actor_def *const actors[] = {&giver};
  static const tyd_opcode_range opcodes[] = {{1000, 1099}};
  static const tyd_schema *const schemas[] = {&quest_schema};
  TYD_MODULE(.name = "quests", .opcodes = TYD_LIST(opcodes), .actors = TYD_LIST(actors),
             .schemas = TYD_LIST(schemas));`;

test("a build makes typed handlers, in C++ too, and writes a client", () => {
  const build = buildProject("typed", {
    "CMakeLists.txt": project(
      `tickyard_add_module(quests quests.cpp quest.proto)
      tickyard_add_client(unity CSHARP Assets/Generated quest.proto)`,
      "C CXX",
    ),
    "quest.proto": QUEST,
    "quests.cpp": questModule("const Quest *, Quest *"),
  });
  checkModules([join(build, "quests.so")]);
  assert.deepEqual(readdirSync(join(build, "../Assets/Generated")).sort(), [
    "Quest.Tickyard.cs",
    "Quest.cs",
  ]);
});

test("a handler of the wrong type does not compile, even where warnings are no errors", () => {
  const files = {
    "CMakeLists.txt": project("tickyard_add_module(quests quests.c quest.proto)"),
    "quest.proto": QUEST,
    "quests.c": questModule("const tyd_msg *"),
  };
  expectRefusal("mistyped", files, /error: .*(_Generic|generic association)/, [
    "-DCMAKE_C_FLAGS=-w",
  ]);
});

const HERO = "message Hero { int32 gold = 1; }";

for (const [what, cause, { files, more = "", languages, options }] of [
  [
    "no protoc",
    /protoc or protoc-gen-c is missing.* install protobuf-compiler and protobuf-c-compiler/,
    { options: ["-DTICKYARD_PROTOC="] },
  ],
  [
    "no pkg-config",
    /install pkg-config, and libprotobuf-c-dev/,
    { options: ["-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"] },
  ],
  ["only C++", /add C to project\(\)/, { languages: "CXX" }],
  [
    "an opcode used twice",
    /hero\.proto:5: opcode 1000 of Gone is that of Born too, at hero\.proto:4/,
    {
      files: {
        "hero.proto": proto(`import "tickyard/options.proto";\n${HERO}
          message Born { option (tickyard.push) = 1000; }
          message Gone { option (tickyard.push) = 1000; }`),
      },
    },
  ],
  [
    "UTF-16",
    /hero\.proto is UTF-16.* save it as UTF-8/,
    { files: { "hero.proto": Buffer.from(`\ufeff${proto(HERO)}`, "utf16le") } },
  ],
  [
    "a missing import",
    /hero\.proto:2:1: Import "gone\.proto" was not found/,
    { files: { "hero.proto": proto(`import "gone.proto";\n${HERO}`) } },
  ],
  [
    "two files of one name",
    /both .*hero\.proto and .*old\/hero\.proto.* rename one/,
    { more: "old/hero.proto", files: { "old/hero.proto": proto("") } },
  ],
  [
    "one file under two names",
    /imported as "a\/item\.proto", and by .*bag\.proto as "item\.proto"/,
    {
      files: {
        "hero.proto": proto(`import "a/item.proto"; import "a/bag.proto"; ${HERO}`),
        "a/bag.proto": proto('import "item.proto";'),
        "a/item.proto": proto(""),
      },
    },
  ],
]) {
  test(`a project with ${what} is told so`, () => {
    const targets = `tickyard_add_module(game game.c hero.proto ${more})`;
    const all = {
      "CMakeLists.txt": project(targets, languages),
      "game.c": moduleUsing("game", "hero.pb-c.h", "hero->gold"),
      "hero.proto": proto(HERO),
      ...files,
    };
    expectRefusal(what.replace(/\W/g, "_"), all, cause, options);
  });
}
