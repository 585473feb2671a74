/* New code for actors that are running, and for what they have saved. */
#include <stdio.h>

#include "desk.h"
#include "smith.h"

TestSuite(reload, .init = desk_open, .fini = desk_close);

static void write_clerk(const char *mark, const char *options, const char *more) {
    char text[2048];
    snprintf(text, sizeof text,
             "local module = tickyard.module { opcodes = { 5000, 5099 } }\n"
             "local clerk, MARK = tickyard.type('clerk', { route = 'service', %s }), '%s'\n"
             "function module.on_reload() tickyard.module_state().reloads = "
             "(tickyard.module_state().reloads or '') .. MARK end\n"
             "function clerk:on_start() self.marks = '' end\n"
             "function clerk:mark() self.marks = self.marks .. MARK end\n"
             "clerk[5000] = function(self) return self.marks end\n"
             "clerk[5001] = function() tickyard.every(1, 'mark') end\n"
             "clerk[5002] = function(self) tickyard.sleep(10) self:mark() end\n"
             "clerk[5003] = function() return tickyard.module_state().reloads end\n%s",
             options, mark, more);
    desk_write("m.lua", text);
}

static void reload_as(const char *mark, const char *options, const char *more) {
    write_clerk(mark, options, more);
    cr_assert(desk_reload("m") == TYD_OK, "%s", desk.error.message);
}

static void start_clerk(void) {
    write_clerk("a", "", "");
    desk_start("m.lua");
}

Test(reload, state_and_timers_stay_and_a_syntax_error_changes_nothing) {
    start_clerk();
    desk_ask("clerk", 5001, "");
    tyd_sim_advance(desk.sim, TYD_MS(2500));
    write_clerk("x", "", "\nend");
    cr_assert(desk_reload("m") == TYD_INVALID);
    EXPECT_ERROR("m.lua:11:");
    tyd_sim_advance(desk.sim, TYD_SEC(1));
    reload_as("b", "", "");
    tyd_sim_advance(desk.sim, TYD_SEC(2));
    EXPECT_TEXT(desk_ask("clerk", 5000, ""), "aaabb");
    reload_as("c", "", "");
    EXPECT_TEXT(desk_ask("clerk", 5003, ""), "bc");
}

Test(reload, a_handler_that_waits_finishes_on_its_own_code) {
    start_clerk();
    cr_assert(tyd_post(desk.runtime, tyd_runtime_find(desk.runtime, "clerk"), 5002, TYD_NO_BODY) ==
              TYD_OK);
    tyd_sim_advance(desk.sim, TYD_SEC(1));
    reload_as("b", "", "");
    reload_as("c", "", "");
    tyd_sim_advance(desk.sim, TYD_SEC(10));
    desk_ask("clerk", 5001, "");
    tyd_sim_advance(desk.sim, TYD_MS(1500));
    EXPECT_TEXT(desk_ask("clerk", 5000, ""), "ac");
}

Test(reload, a_raised_state_version_upgrades_each_table) {
    start_clerk();
    reload_as("b", "state_version = 1",
              "function clerk:on_upgrade(from) self.marks = 'from ' .. from end");
    EXPECT_TEXT(desk_ask("clerk", 5000, ""), "from 0");
}

Test(reload, the_previous_build_is_put_back_with_the_state_of_now) {
    start_clerk();
    desk_ask("clerk", 5001, "");
    reload_as("b", "", "");
    tyd_sim_advance(desk.sim, TYD_MS(1500));
    cr_assert(tyd_runtime_reload(desk.runtime, &(tyd_reload_def){.name = "m", .previous = true}, 1,
                                 NULL, NULL) == TYD_OK);
    tyd_sim_advance(desk.sim, TYD_SEC(1));
    EXPECT_TEXT(desk_ask("clerk", 5000, ""), "ba");
    EXPECT_TEXT(desk_ask("clerk", 5003, ""), "ba");
}

Test(reload, a_type_and_a_handler_come_and_go) {
    start_clerk();
    reload_as("b", "",
              "local guard = tickyard.type('guard', { route = 'service' })\n"
              "function guard:on_start() self.post = 'gate' end\n"
              "function guard:on_stop() print('leaving the ' .. self.post, MARK) end\n"
              "guard[5010] = function(self) return self.post end\n"
              "clerk[5011] = function() return tickyard.call('guard', 5010) end");
    EXPECT_TEXT(desk_ask("clerk", 5011, ""), "gate");
    reload_as("c", "", "");
    tyd_sim_advance(desk.sim, TYD_SEC(1));
    EXPECT_TEXT(desk_ask("clerk", 5011, ""), "(unknown_opcode)");
    expect_log("leaving the gate");
    cr_assert(!tyd_runtime_find(desk.runtime, "guard").bits && desk_metric("lua_errors") == 0);
}

Test(reload, a_module_that_is_loaded_later_extends_a_live_actor_and_can_retire_that) {
    start_clerk();
    desk_write("more.lua",
               "tickyard.module { opcodes = { 5100, 5199 } }\n"
               "local clerk = tickyard.extend('clerk')\n"
               "function clerk:on_start() self.marks = 'own' tickyard.every(1, 'beat') end\n"
               "function clerk:beat() self.marks = self.marks .. '!' end\n"
               "function clerk:on_stop() print('retired with ' .. self.marks) end\n"
               "clerk[5100] = function(self) return self.marks end");
    cr_assert(tyd_runtime_load(desk.runtime, &(tyd_load_def){.path = desk_path("more.lua")},
                               &desk.error) == TYD_OK,
              "%s", desk.error.message);
    desk_ask("clerk", 5001, "");
    tyd_sim_advance(desk.sim, TYD_MS(1500));
    EXPECT_TEXT(desk_ask("clerk", 5100, ""), "own!");
    desk_write("more.lua", "-- nothing is left");
    cr_assert(desk_reload("more") == TYD_OK, "%s", desk.error.message);
    tyd_sim_advance(desk.sim, TYD_SEC(1));
    expect_log("retired with own!");
    EXPECT_TEXT(desk_ask("clerk", 5000, ""), "aa");
    cr_assert(desk_metric("lua_errors") == 0);
}

Test(reload, old_builds_leave_the_heap) {
    const char *ballast =
        "local ballast = ('x'):rep(1 << 20)\nfunction clerk.hold() return ballast end";
    start_clerk();
    for (int i = 0; i < 40; i++) reload_as("b", "", ballast);
    tyd_sim_advance(desk.sim, TYD_SEC(1));
    cr_assert(desk_metric("lua_bytes") < 16 << 20, "%ld", desk_metric("lua_bytes"));
}

#define PROTO(fields) \
    "syntax = 'proto3'; message Hero { repeated Item bag = 1; } message Item { " fields " }"

/* The clerk hands its body to the hero, which runs it as one of these. */
static void write_hero(const char *proto, const char *options, const char *more) {
    char text[2048];
    snprintf(text, sizeof text,
             "tickyard.module { opcodes = { 5000, 5099 }, schemas = { 'hero.proto' } }\n"
             "tickyard.type('clerk', { route = 'service' })[5000] = function(_, name)\n"
             "  return tickyard.call(tickyard.actor('hero', 'ann'), 5001, name) end\n"
             "local hero = tickyard.type('hero', { saved = 'Hero', %s })\n"
             "hero[5001] = function(self, name) return self[name](self, self.saved.bag) end\n"
             "function hero:give(bag) bag[1], bag[2] = { kind = 'axe', edge = 7 }, { kind = 'bow' "
             "} end\n"
             "function hero:swap(bag) bag[1], bag[2] = bag[2], bag[1] bag[2].kind = 'adze' end\n"
             "function hero:show(bag) return bag[2].kind .. tostring(bag[2].edge) end\n%s",
             options, more);
    desk_write("m.lua", text);
    desk_write("hero.proto", proto);
}

static void start_hero(const char *proto, const char *options, const char *more) {
    write_hero(proto, options, more);
    desk_start("m.lua");
}

Test(reload, an_older_build_keeps_the_fields_that_it_does_not_know) {
    start_hero(PROTO("string kind = 1; int32 edge = 2;"), "", "");
    EXPECT_TEXT(desk_ask("clerk", 5000, "give"), "");
    start_hero(PROTO("string kind = 1;"), "", "");
    EXPECT_TEXT(desk_ask("clerk", 5000, "swap"), "");
    start_hero(PROTO("string kind = 1; int32 edge = 2;"), "", "");
    EXPECT_TEXT(desk_ask("clerk", 5000, "show"), "adze7");
}

Test(reload, reading_saved_tables_writes_nothing) {
    start_hero(
        PROTO("string kind = 1; int32 edge = 2; Hero owner = 3; map<string, Item> gems = 4;"), "",
        "");
    desk_ask("clerk", 5000, "give");
    int64_t commits = desk_metric("commits");
    EXPECT_TEXT(desk_ask("clerk", 5000, "show"), "bow0");
    cr_assert(commits > 0 && desk_metric("commits") == commits);
}

#define REMIND                                                                          \
    "function hero:remind() tickyard.durable.start { call = 'whet', after = 60 } end\n" \
    "function hero:whet() self.saved.bag[2].edge = 5 end\n"

Test(reload, a_durable_timer_finds_its_function_among_new_ones) {
    start_hero(PROTO("string kind = 1; int32 edge = 2;"), "", REMIND);
    desk_ask("clerk", 5000, "give");
    desk_ask("clerk", 5000, "remind");
    write_hero(PROTO("string kind = 1; int32 edge = 2; bool is_new = 3;"), "",
               REMIND "hero.aim, hero.zap = error, error");
    cr_assert(desk_reload("m") == TYD_OK, "%s", desk.error.message);
    tyd_sim_advance(desk.sim, TYD_SEC(61));
    EXPECT_TEXT(desk_ask("clerk", 5000, "show"), "bow5");
}

Test(reload, a_raised_saved_version_migrates_each_save) {
    start_hero(PROTO("string kind = 1; int32 edge = 2;"), "", "");
    desk_ask("clerk", 5000, "give");
    start_hero(
        PROTO("string kind = 1; int32 edge = 2;"), "saved_version = 3",
        "function hero:on_migrate(from) self.saved.bag[2].edge = 10 + from\n"
        "  self.gift = 5 tickyard.after(1, function() self.saved.bag[2].edge = self.gift end) end");
    EXPECT_TEXT(desk_ask("clerk", 5000, "show"), "bow10");
    tyd_sim_advance(desk.sim, TYD_SEC(2));
    EXPECT_TEXT(desk_ask("clerk", 5000, "show"), "bow5");
}

static void start_anvil_in_lua(void) {
    desk_write("smith.lua",
               "tickyard.module { schemas = { '" MODULES "smith.proto' } }\n"
               "tickyard.type('anvil', { saved = 'Item' }).strike = function(self, blow)\n"
               "  self.saved.count = self.saved.count + blow.count return self.saved end");
    cr_assert(desk_load("smith.lua") == TYD_OK, "%s", desk.error.message);
}

static const char *strike_after_start(void) {
    desk_write("clerk.lua",
               "tickyard.module { opcodes = { 5000, 5099 }, imports = { '" MODULES
               "smith.proto' } }\n"
               "tickyard.type('clerk', { route = 'service' })[5000] = function()\n"
               "  return tostring(tickyard.actor('anvil', 'a'):strike({ count = 5 }).count) end");
    cr_assert(tyd_runtime_load(desk.runtime, &(tyd_load_def){.path = desk_path("clerk.lua")},
                               &desk.error) == TYD_OK &&
                  tyd_runtime_start(desk.runtime, &desk.error) == TYD_OK,
              "%s", desk.error.message);
    return desk_ask("clerk", 5000, "");
}

Test(reload, a_module_changes_its_language_and_keeps_its_saves) {
    start_anvil_in_lua();
    EXPECT_TEXT(strike_after_start(), "5");
    desk_write("empty.lua", "-- nothing");
    cr_assert(desk_load("empty.lua") == TYD_OK);
    cr_assert(tyd_runtime_load(desk.runtime, &(tyd_load_def){.module = &smith}, NULL) == TYD_OK);
    EXPECT_TEXT(strike_after_start(), "10");
    start_anvil_in_lua();
    EXPECT_TEXT(strike_after_start(), "15");
}
