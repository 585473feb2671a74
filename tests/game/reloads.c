/* What a reload may change of a module's brains and extra states, and of its tables' checks. */
#include "game/world.h"

TestSuite(reloads, .fini = close_world);

enum { DIG = TYD_FIRST_OWN_STATE, NAP };

typedef struct {
    const char *name;
    int32_t depth;
} burrow;

/* One build of the module "den". */
typedef struct {
    tyd_column_def columns[2];
    tyd_table_def table;
    tyd_state_def states[NAP + 1];
    tyd_brain_def brain;
    tyd_extra_state_def extra;
    tyd_export_def exports[3];
    tyd_module_def module;
} build;

static bool never(tyd_ctx *ctx, void *mind) {
    return false;
}

/* Each must outlive the runtime. */
static build *draw(void) {
    static build all[32];
    static size_t count;
    build *self = &all[count++];
    *self = (build){.columns = {{"name", TYD_FIELD(burrow, name), .kind = TYD_COLUMN_NAME},
                                {"depth", TYD_FIELD(burrow, depth), .kind = TYD_COLUMN_INTEGER}},
                    .table = {sizeof(burrow), .columns = {self->columns, 2}},
                    .states = {[TYD_STATE_WANDER] = {.name = "roam"}, [DIG] = {.name = "dig"}},
                    .brain = {8, .states = {self->states, NAP + 1}},
                    .extra = {.when = never},
                    .exports = {TYD_TABLE("burrows", self->table),
                                {"brain", "mole", &self->brain, sizeof self->brain},
                                {"extra_state", "hide", &self->extra, sizeof self->extra}},
                    .module = TYD_MODULE_DEF(.name = "den", .exports = {self->exports, 3})};
    return self;
}

static void open_den(void) {
    build_stage((tyd_sim_def){.log_level = TYD_LOG_ERROR});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = tyd_game_module()}, NULL));
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &draw()->module}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
}

static tyd_status reload(const build *next, tyd_error *error) {
    return tyd_runtime_reload(stage.runtime, &(tyd_reload_def){"den", .module = &next->module}, 1,
                              NULL, error);
}

static void expect_refusal(const build *next, const char *why) {
    tyd_error error;
    EXPECT(reload(next, &error), TYD_CONFLICT);
    cr_assert(strstr(error.message, why), "found \"%s\"; expected \"%s\"", error.message, why);
}

#define REFUSED(change, why)       \
    do {                           \
        build *next = draw();      \
        next->change;              \
        expect_refusal(next, why); \
    } while (0)

Test(reloads, a_stricter_check_applies_when_the_table_is_next_read) {
    open_den();
    OK(load_table("burrows", "name,depth\nsett,9\n"));
    build *stricter = draw();
    stricter->columns[1].max = 5;
    OK(reload(stricter, NULL));
    OK(load_table("burrows", "name,depth\nsett,5\n"));
    EXPECT(load_table("burrows", "name,depth\nsett,9\n"), TYD_INVALID);
}

Test(reloads, a_new_brain_must_be_sound) {
    open_den();
    REFUSED(brain.memory_size = 1 << 20, "the brain \"mole\": its memory is over 64 KiB");
    REFUSED(extra.when = NULL, "the extra_state \"hide\": it needs a `when`");

    build *next = draw();
    next->brain.transitions.items = &(const tyd_transition_def){.to = NAP};
    next->brain.transitions.count = 1;
    expect_refusal(next, "leads to state 17, which has no name");
}

static struct {
    size_t entries;
    size_t exits;
    int64_t depth; /* from the last word of the memory */
    size_t words;
} digging;

static void enter_digging(tyd_ctx *ctx, void *mind) {
    digging.entries++;
}

static void exit_digging(tyd_ctx *ctx, void *mind) {
    digging.exits++;
}

static void dig(tyd_ctx *ctx, void *mind) {
    digging.depth = ++((int64_t *)((tyd_mind *)mind)->memory)[digging.words - 1];
}

/* Its moles go from idle to digging, which has this number, and stay there. */
static void reload_mole(size_t state, size_t words) {
    static tyd_transition_def transitions[2];
    build *next = draw();
    next->states[DIG].name = NULL;
    next->states[state] =
        (tyd_state_def){"dig", .enter = enter_digging, .execute = dig, .exit = exit_digging};
    transitions[state - DIG] = (tyd_transition_def){TYD_FROM(TYD_STATE_IDLE), .to = state};
    next->brain.transitions.items = &transitions[state - DIG];
    next->brain.transitions.count = 1;
    next->brain.memory_size = words * sizeof(int64_t);
    digging.words = words;
    OK(reload(next, NULL));
}

static tyd_actor start_digging(void) {
    open_den();
    reload_mole(DIG, 1);
    OK(load_table("monsters", "name,brain\nmole,mole\n"));
    tyd_actor zone = ZONE(.half_size = 100), mole = UNIT(.zone = zone, .monster = "mole");
    UNIT(.zone = zone);
    advance_ms(10000);
    cr_assert_str_eq(tyd_monster_state(peek(mole)), "dig");
    cr_assert_gt(digging.depth, 2);
    return mole;
}

static void await_thought(void) {
    digging.depth = 0;
    for (int i = 0; i < 1000 && digging.depth == 0; i++) advance_ms(10);
}

Test(reloads, a_monster_follows_its_state_to_a_new_number_and_keeps_its_memory) {
    start_digging();
    int64_t depth = digging.depth;
    reload_mole(NAP, 1);
    await_thought();
    EXPECT(digging.depth, depth + 1);
    EXPECT(digging.entries, 1);
}

Test(reloads, a_monster_enters_its_state_again_with_a_memory_of_a_new_size) {
    start_digging();
    reload_mole(DIG, 512);
    await_thought();
    EXPECT(digging.depth, 1);
    EXPECT(digging.entries, 2);
    EXPECT(digging.exits, 0);
}

Test(reloads, a_monster_whose_state_has_gone_takes_up_the_standard_ones) {
    tyd_actor mole = start_digging();
    build *next = draw();
    next->states[DIG] = (tyd_state_def){"delve", .execute = dig};
    OK(reload(next, NULL));
    await_thought();
    EXPECT(digging.depth, 0);
    cr_assert(strstr("idle chase attack", tyd_monster_state(peek(mole))));
}
