/* The gameplay library from Lua. Each test plays cases of one of the modules beside this file. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/game.h>
#include <unistd.h>

#include "sim/stage.h"

enum { OP_PLAY = 5000, PATIENCE_MS = 60000, STEP_MS = 100 };

static struct {
    const char *name;
    bool is_over;
    tyd_status status;
} playing;

static tyd_status call_referee(tyd_ctx *ctx) {
    playing.status = tyd_call_within(ctx, tyd_find(ctx, "referee"), OP_PLAY, tyd_text(playing.name),
                                     TYD_FOREVER, NULL);
    playing.is_over = true;
    return TYD_OK;
}

static void play(const char *name) {
    playing.name = name;
    playing.is_over = false;
    RUN(stage.director, call_referee);
    for (int ms = 0; ms < PATIENCE_MS && !playing.is_over; ms += STEP_MS) advance_ms(STEP_MS);
    if (!playing.is_over || playing.status != TYD_OK) expect_log("a case that has passed");
}

static void load(tyd_load_def def) {
    tyd_error error;
    cr_assert_eq(tyd_runtime_load(stage.runtime, &def, &error), TYD_OK, "%s", error.message);
}

static void open_with(const char *path, const tyd_module_def *game) {
    cr_redirect_stderr();
    build_stage((tyd_sim_def){.cores = 2, .limits = &(tyd_limits){.lua_timeout = TYD_MS(20)}});
    if (game) load((tyd_load_def){.module = game});
    load((tyd_load_def){.path = path});
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
}

#define OPEN(file) open_with(SCRIPTS "/" #file ".lua", tyd_game_module())

static void play_cleanly(const char *name) {
    play(name);
    if (metric("lua_errors") > 0) expect_log("a log without errors");
}

#define CASE(file, name, behaviour) \
    Test(file, behaviour) {         \
        OPEN(file);                 \
        play_cleanly(#name);        \
    }

TestSuite(tables, .fini = close_stage);

CASE(tables, kinds, each_kind_of_column_has_its_value_its_default_and_its_range)
CASE(tables, numbers, numbers_and_their_lists_keep_every_digit)
CASE(tables, order, rows_are_found_by_key_and_in_order)
CASE(tables, sealed, a_row_is_made_once_and_cannot_be_changed)
CASE(tables, swaps, a_look_up_follows_a_swap_and_a_kept_row_stays_as_it_was)

TestSuite(skills, .fini = close_stage);

CASE(skills, uses, a_use_is_judged_and_its_cast_and_cooldown_are_read)
CASE(skills, rules, a_boss_has_its_phase_its_adds_and_its_reasons)
CASE(skills, brains, a_brain_uses_one)

TestSuite(units, .fini = close_stage);

CASE(units, stats, orders_change_what_readers_give)
CASE(units, saves, a_unit_of_any_core_is_saved_and_restored)
CASE(units, moves, they_walk_see_and_are_found)
CASE(units, threat, a_monster_takes_threat_and_keeps_its_row)
CASE(units, extensions, an_extension_has_its_argument_acts_at_once_and_cannot_wait)
CASE(units, faults, bad_arguments_are_errors_that_name_their_place)

Test(units, levels_block_them_and_give_them_heights) {
    char folder[] = "/tmp/tickyard-floors-XXXXXX";
    FILE *mesh = mkdtemp(folder) && chdir(folder) == 0 ? fopen("floors.obj", "we") : NULL;
    cr_assert(mesh);
    for (int y = 0; y <= 4; y += 4)
        fprintf(mesh, "v 0 %d 0\nv 0 %d 9\nv 9 %d 9\nv 9 %d 0\nf -4 -3 -2 -1\n", y, y, y, y);
    fclose(mesh);
    OPEN(units);
    play_cleanly("levels");
    cr_assert(unlink("floors.obj") + unlink("floors.obj.baked") + rmdir(folder) == 0);
}

Test(units, events_have_names_and_tables) {
    OPEN(units);
    play("events");
    play("events_heard");
    AS(stage.director) OK(tyd_publish(ctx, tyd_topic_of(TYD_UNIT_DIED, 77), tyd_text("no event")));
    expect_log("a unit's event has been published with another body");
}

Test(units, a_pathfinder_leads_them_and_its_fault_stops_them) {
    OPEN(units);
    play("paths");
    expect_log("the result of the pathfinder \"corner\" is a point");
    expect_log("a brain or a pathfinder can't give orders");
}

Test(units, without_the_module_game_each_call_says_so) {
    open_with(SCRIPTS "/alone.lua", NULL);
    play_cleanly("alone");
}

TestSuite(effects, .fini = close_stage);

CASE(effects, lives, hooks_follow_a_buffs_life)
CASE(effects, damage, a_hook_changes_damage_and_gives_orders)

Test(effects, a_fault_ends_only_its_hook_even_inside_a_handler) {
    OPEN(effects);
    play("faults");
    expect_log("it broke");
    expect_log("stopped at the limit lua_timeout_ms");
    expect_log("on_damage of the effect \"faulty\" has left no number as the amount");
    expect_log("this function can't wait");
    expect_log("in on_damage");
    EXPECT(metric("lua_errors"), 8);
}

Test(effects, hooks_and_handlers_that_set_each_other_off_are_stopped) {
    OPEN(effects);
    play("loops");
    expect_log("stopped at a depth of 8");
}

TestSuite(brains, .fini = close_stage);

CASE(brains, states, states_and_transitions_work_under_each_drive)
CASE(brains, minds, a_mind_has_its_fields_and_is_void_after_its_hook)
CASE(brains, memories, a_memory_is_cleared_as_in_c_and_freed_with_its_monster)
CASE(brains, extras, an_extra_state_interrupts_a_brain)

Test(brains, a_fault_ends_only_its_hook) {
    OPEN(brains);
    play("faults");
    expect_log("it can't tell");
    expect_log("it broke");
    expect_log("stopped at the limit lua_timeout_ms");
    expect_log("a mind can be used only in the hook that it was given to");
    expect_log("a brain or a pathfinder can't give orders");
    expect_log("a mind has no \"is_redy\"; did you mean \"is_ready\"?");
    expect_log("keep what you need in mind.memory");
    expect_log("call a mind's command with a colon");
    expect_log("has no \"shel\"; did you mean \"shell\"?");
}

TestSuite(reloads, .fini = close_stage);

Test(reloads, hooks_and_rows_follow_and_states_and_memories_stay) {
    OPEN(first);
    play("begin");
    play_cleanly("follow");
    tyd_error error;
    tyd_reload_def next = {.path = SCRIPTS "/second.lua"};
    cr_assert_eq(tyd_runtime_reload(stage.runtime, &next, 1, NULL, &error), TYD_OK, "%s",
                 error.message);
    play_cleanly("follow");
}

static void expect_refusal(const char *code, const char *why) {
    char path[] = "/tmp/tickyard-XXXXXX.lua";
    int file = mkstemps(path, sizeof ".lua" - 1);
    dprintf(file, "\n%s\n", code);
    close(file);
    tyd_error error = {0};
    tyd_status status = tyd_runtime_load(stage.runtime, &(tyd_load_def){.path = path}, &error);
    unlink(path);
    EXPECT(status, TYD_INVALID);
    cr_assert(strstr(error.message, ".lua:2: ") && strstr(error.message, why), "%s", error.message);
}

Test(declarations, a_fault_is_refused_with_its_line, .fini = close_stage) {
    static const char *const faults[][2] = {
        {"tickyard.effect('a').on_tik = print", "did you mean \"on_tick\"?"},
        {"tickyard.effect('a', { on_end = 1 })", "on_end takes a function"},
        {"tickyard.effect('a') tickyard.effect('a')", "has \"a\" among its"},
        {"tickyard.pathfinder('a')", "function expected"},
        {"tickyard.extra_state('a')", "needs a `when`"},
        {"tickyard.brain('a', { states = { {} } })", "by its name"},
        {"tickyard.brain('a', { states = { b = { entre = print } } })",
         "the state \"b\": there is no"},
        {"tickyard.brain('a', { transitions = { to = 'idle' } })", "transitions takes a list"},
        {"tickyard.brain('a', { transitions = { { to = 'chas' } } })", "did you mean \"chase\"?"},
        {"tickyard.brain('a', { transitions = { { from = 'idle' } } })", "transition 1: it needs"},
        {"tickyard.brain('a', { transitions = { { from = {}, to = 'idle' } } })", "is empty"},
        {"local s = {} for i = 1, 49 do s['s' .. i] = {} end tickyard.brain('a', { states = s })",
         "48 states of its own at most"},
        {"tickyard.table('a', {})", "a table needs columns"},
        {"tickyard.table('a', { columns = { {} } })", "column 1: it needs a name"},
        {"tickyard.table('a', { columns = { { name = 'b', kind = 'int' } } })", "no kind \"int\""},
        {"tickyard.table('a', { columns = { { name = 'b', max = 1 } } })", "only an integer"},
        {"tickyard.table('buffs'):count()", "can't be used while the module loads"},
    };
    build_stage((tyd_sim_def){0});
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        expect_refusal(faults[i][0], faults[i][1]);
}

CASE(units, crowds, a_party_and_a_target_are_seen_past_the_limit)

Test(units, a_bound_client_is_shown_fields_and_only_its_own_secrets) {
    OPEN(units);
    tyd_sim_client *client;
    OK(tyd_sim_connect(stage.sim, &client));
    OK(tyd_sim_send(client, (tyd_frame){.opcode = 5002}));
    advance_ms(1000);
    if (metric("lua_errors") > 0) expect_log("a log without errors");
    tyd_frame first;
    OK(tyd_sim_receive(client, &first));
    const char *texts[] = {"own-motto", "own-secret", "other-motto", "other-secret"};
    for (size_t i = 0; i < 4; i++)
        EXPECT(!memmem(first.body.data, first.body.size, texts[i], strlen(texts[i])), i == 3);
}
