/* A script that is loaded into a running stage, and then saved over and over. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/changes.h"

enum { OP_PLAN = 7000, OP_LEVEL, OP_BADGE };

static char folder[] = "/tmp/tickyard-saves-XXXXXX";

static const char *path_of(const char *name) {
    static char path[sizeof folder + 16];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

/* Each has other functions than the last, so their opcodes pass from name to name. */
static void save(int number, bool has_badge) {
    FILE *file = fopen(path_of("stall.lua"), "w");
    cr_assert(file);
    fprintf(file,
            "tickyard.module { schemas = { 'level.proto' }, opcodes = { 7000, 7099 } }\n"
            "local stall = tickyard.type('stall', { saved = 'Level' })\n"
            "function stall:ripen() self.saved.level = self.saved.level + %d end\n"
            "stall[7000] = function()\n"
            "  tickyard.durable.start { call = 'ripen', after = 10 }\n"
            "  tickyard.timer.start { call = 'ripen', after = 10 }\n"
            "end\n"
            "stall[7001] = function(self) return string.pack('i8', self.saved.level) end\n",
            number);
    for (int i = 0; i < number % 5; i++)
        fprintf(file, "function stall:%c%d() error('not this') end\n", "az"[i % 2], 5 * number + i);
    if (has_badge)
        fprintf(file,
                "local badge = tickyard.extend('puppet', {})\n"
                "function badge:on_start() self.since = %d end\n"
                "badge[7002] = function(self) return string.pack('i8', self.since) end\n",
                number);
    fclose(file);
}

static void reload_stall(bool previous) {
    cr_assert_eq(try_reload((tyd_reload_def){"stall", .previous = previous}), TYD_OK, "%s",
                 change_error.message);
}

static tyd_actor puppet;

static void load_stall(void) {
    cr_assert(mkdtemp(folder) && symlink(SCRIPTS "/level.proto", path_of("level.proto")) == 0);
    OPEN_STAGE(.cores = 2);
    puppet = PUPPET(1);
    save(1, true);
    cr_assert_eq(try_reload((tyd_reload_def){.path = path_of("stall.lua")}), TYD_OK, "%s",
                 change_error.message);
}

static void clear_away(void) {
    close_stage();
    remove(path_of("stall.lua"));
    remove(path_of("level.proto"));
    remove(folder);
}

TestSuite(saves, .init = load_stall, .fini = clear_away, .timeout = 120);

Test(saves, timers_find_their_function_while_others_come_and_go) {
    tyd_actor stall = {0};
    AS(stage.director) OK(tyd_actor_for(ctx, "stall", tyd_text("fish"), &stall));
    post(stall, OP_PLAN, 0);
    advance_ms(1);
    for (int number = 2; number <= 12; number++) {
        save(number, true);
        reload_stall(false);
    }
    advance_ms(11000);
    EXPECT(answer_of(stall, OP_LEVEL, 0), 12 + 12);
    EXPECT(metric("handler_errors"), 0);
}

Test(saves, an_extension_comes_back_with_a_build_whose_file_has_been_overwritten) {
    EXPECT(answer_of(puppet, OP_BADGE, 0), 1);
    save(2, true);
    reload_stall(false);
    EXPECT(answer_of(puppet, OP_BADGE, 0), 1);
    save(3, false);
    reload_stall(false);
    EXPECT(answer_of(puppet, OP_BADGE, 0), -TYD_UNKNOWN_OPCODE);
    reload_stall(true);
    EXPECT(answer_of(puppet, OP_BADGE, 0), 2);
}
