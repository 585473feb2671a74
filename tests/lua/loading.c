/* What a module's files may be, and what is said of a fault in them. */
#include "desk.h"

#define RANGE "tickyard.module { opcodes = { 5000, 5099 } }\n"
#define CLERK RANGE "local clerk = tickyard.type('clerk', { route = 'service' })\n"
#define SCHEMA "tickyard.module { schemas = { '" MODULES "lab.proto' } }\n"

TestSuite(loading, .init = desk_open, .fini = desk_close);

Test(loading, a_folder_is_a_module_of_its_name_whose_files_run_once) {
    desk_write("town/init.lua",
               CLERK "local a, b = require 'quests.daily', require 'quests'\n"
                     "clerk[5000] = function() return tostring(a == b.daily) .. a.name end");
    desk_write("town/quests/init.lua", "return { daily = require 'quests/daily' }");
    desk_write("town/quests/daily.lua",
               "\xef\xbb\xbf-- saved on Windows\r\nreturn { name = [[a\r\nb]] }\r\n");
    desk_start("town/");
    EXPECT_TEXT(desk_ask("clerk", 5000, ""), "truea\nb");
    tyd_module_info info;
    cr_assert(tyd_module_read(desk.runtime, 0, &info) == TYD_OK);
    EXPECT_TEXT(info.name, "town");
}

Test(loading, a_fault_is_refused_with_its_place) {
    static const char *const faults[][2] = {
        {"\n\nlocal x = = 1", "m.lua:3: unexpected symbol"},
        {"\nfunction helper() end", "m.lua:2: \"helper\" would be a global"},
        {"\nwhile true do end", "m.lua:2: stopped at the limit"},
        {"\nrequire 'gone'", "m.lua:2: can't require \"gone\""},
        {"require 'loop'", "loop.lua:1: \"loop\" requires itself"},
        {"\ntickyard.spawn('x')", "m.lua:2: this can't be used while the module loads"},
        {"local n = math.random(3)", "m.lua:1: this can't be used while the module loads"},
        {"\ntickyard.module { shemas = {} }",
         "m.lua:2: there is no option \"shemas\"; did you mean \"schemas\"?"},
        {RANGE RANGE, "m.lua:2: the module has been declared already"},
        {"tickyard.module { opcodes = { 9, 1 } }", "m.lua:1: opcodes takes a range"},
        {"tickyard.module { settings = { rate = 0.5 } }",
         "m.lua:1: the setting \"rate\" is a string, an"},
        {"tickyard.module { schemas = { 'gone.proto' } }", "gone.proto: can't read it"},
        {"tickyard.module { schemas = { 'bad.proto' } }", "bad.proto:2:"},
        {"tickyard.type('a')", "m.lua:1: the module needs a free opcode"},
        {CLERK "tickyard.type('clerk')",
         "m.lua:3: the module has \"clerk\" among its types already"},
        {RANGE "tickyard.type('a', { route = 'servce' })",
         "m.lua:2: there is no route \"servce\"; did you mean"},
        {SCHEMA "tickyard.type('a', { saved = 'Hero' })",
         "m.lua:2: the module's schemas and imports have no message \"Hero\""},
        {SCHEMA "tickyard.type('a', { saved = 'Item', saved_version = 1 })",
         "m.lua:2: the type \"a\" has a saved_version, but no on_migrate"},
        {SCHEMA "tickyard.type('a', { route = 'service', from_client = { 'pay' } }).pya = print",
         "m.lua:2: from_client has \"pay\", but"},
        {SCHEMA "tickyard.type('a', { saved = 'Item', lazy = { 'x' } })",
         "\"x\" is lazy, but is no field of Item"},
        {SCHEMA "tickyard.type('a', { saved = 'Item', secret = { 'x' } })",
         "\"x\" is secret, but is no field of Item"},
        {SCHEMA "tickyard.type('a', { saved = 'Item', secret = { x = true } })",
         "m.lua:2: write secret as { \"name\""},
        {SCHEMA "tickyard.type('a', { secret = { 'x' } })", "but no `saved`"},
        {CLERK "clerk[6000] = print", "opcode 6000 is outside the module's opcode ranges"},
        {"\x1bLua", "m.lua"},
    };
    desk_write("loop.lua", "require 'loop'");
    desk_write("bad.proto", "syntax = \"proto3\";\nmessage { }");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        desk_write("m.lua", faults[i][0]);
        cr_expect(desk_load("m.lua") != TYD_OK && strstr(desk.error.message, faults[i][1]),
                  "no %s in: %s", faults[i][1], desk.error.message);
    }
    cr_assert(desk_load("gone.lua") == TYD_NOT_FOUND);
    cr_assert(desk_load("") == TYD_INVALID);
    EXPECT_ERROR("init.lua");
}

Test(loading, an_error_has_a_traceback_and_ends_that_message_alone) {
    desk_write("m.lua", CLERK
               "local function charge(price)\n"
               "  return price.gold + 1\n"
               "end\n"
               "function clerk:sell() local paid = charge(nil) return paid end\n"
               "clerk[5000] = function(self) self.seen = 'kept' tickyard.after(1, 'sell') end\n"
               "clerk[5001] = function(self) return self.seen end\n"
               "clerk[5002] = function() return {} end\n");
    desk_start("m.lua");
    desk_ask("clerk", 5000, "");
    tyd_sim_advance(desk.sim, TYD_SEC(2));
    expect_log("m: m.lua:4: attempt to index a nil value (local 'price')");
    expect_log("m:   m.lua:4: in charge");
    expect_log("m:   m.lua:6: in sell");
    EXPECT_TEXT(desk_ask("clerk", 5001, ""), "kept");
    EXPECT_TEXT(desk_ask("clerk", 5002, ""), "(failed)");
    expect_log("m:   m.lua:9: as this function began or ended");
    cr_assert(desk_metric("lua_errors") == 2);
}

Test(loading, a_refusal_is_no_error) {
    desk_write("m.lua", CLERK "clerk[5000] = function() return nil, 'refused' end\n"
                              "clerk[5001] = function() tickyard.refuse(1000) end");
    desk_start("m.lua");
    EXPECT_TEXT(desk_ask("clerk", 5000, ""), "(refused)");
    EXPECT_TEXT(desk_ask("clerk", 5001, ""), "(game)");
    cr_assert(desk_metric("lua_errors") + desk_metric("handler_errors") == 0);
}

Test(loading, a_stop_unwinds_a_handler_that_tries_for_ever) {
    desk_write(
        "m.lua",
        CLERK "clerk[5000] = function()\n"
              "  local _ <close> = setmetatable({}, { __close = function() print('closed') end })\n"
              "  while true do tickyard.try(tickyard.sleep, 3600) end\n"
              "end");
    desk_start("m.lua");
    cr_assert(tyd_post(desk.runtime, tyd_runtime_find(desk.runtime, "clerk"), 5000, TYD_NO_BODY) ==
              TYD_OK);
    tyd_sim_advance(desk.sim, TYD_SEC(1));
    cr_assert(tyd_runtime_stop(desk.runtime, NULL) == TYD_OK);
    expect_log("m: closed");
    cr_assert(desk_metric("lua_errors") == 0);
}

Test(loading, an_extension_has_its_own_table_and_its_own_saves) {
#define COUNTER(opcode)                                                                        \
    "part[" #opcode "] = function(self)\n"                                                     \
    "  self.calls, self.saved.count = (self.calls or 0) + 1, self.saved.count + " #opcode "\n" \
    "  return self.calls .. ' ' .. self.saved.count end\nfunction part.same_name() end\n"
    desk_write("base.lua",
               "tickyard.module { opcodes = { 5000, 5099 }, imports = { '" MODULES
               "kinds.proto' } }\n"
               "tickyard.type('clerk', { route = 'service' })[5000] = function(_, opcode)\n"
               "  return tickyard.call(tickyard.actor('hero', 'ann'), tonumber(opcode)) end\n"
               "local part = tickyard.type('hero', { saved = 'Item' })\n" COUNTER(5001));
    desk_write("more.lua",
               "tickyard.module { opcodes = { 5100, 5199 }, imports = { '" MODULES
               "kinds.proto' } }\n"
               "local part = tickyard.extend('hero', { saved = 'Item' })\n" COUNTER(5100));
    cr_assert(desk_load("base.lua") == TYD_OK);
    cr_assert(tyd_runtime_load(desk.runtime, &(tyd_load_def){.path = desk_path("more.lua")},
                               &desk.error) == TYD_OK,
              "%s", desk.error.message);
    cr_assert(tyd_runtime_start(desk.runtime, NULL) == TYD_OK);
    EXPECT_TEXT(desk_ask("clerk", 5000, "5001"), "1 5001");
    EXPECT_TEXT(desk_ask("clerk", 5000, "5100"), "1 5100");
    EXPECT_TEXT(desk_ask("clerk", 5000, "5001"), "2 10002");
}
