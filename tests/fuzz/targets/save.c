/* A unit's save, with its buffs. One that is accepted is restored, saved again, and lived in. */
#include <tickyard/game.h>

#include "unit/unit_init.h"
#include "yard.h"

enum { INPUT_MAX = 2048 };

#define BUFFS                                                                                      \
    "name,duration_ms,period_ms,effect,amount,offline,max_stacks,stack_expiry,modifiers,diminish," \
    "refresh,stack_by\n"                                                                           \
    "bane,9000,700,damage,1,run,3,,speed*0.5,,pandemic\nmend,9000,900,heal,2,pause,,,,,extend\n"   \
    "wall,,,shield,300,,2\nmark,5000,,,,run,4,each,attack+9%,,,source\n"                           \
    "size,,,,,,,,max_hp+100\nfear,8000,,,,,,,,fear\ndrop,,,,,drop\n"

static const char *const buff_names[] = {"bane", "mend", "wall", "mark", "size", "fear", "drop"};

typedef struct {
    tyd_bytes saved;
    tyd_status status;
    tyd_actor unit;
    char room[8 * INPUT_MAX];
} life;

static void load_buffs(tyd_ctx *ctx, void *user) {
    CHECK(tyd_tables_load(ctx, &(tyd_table_source){"buffs", .text = LITERAL(BUFFS)}, 1) == TYD_OK);
}

static tyd_sim *open_world(void) {
    tyd_sim *sim = yard_start(yard_create(0, 1, tyd_game_module(), NULL));
    yard_run(sim, load_buffs, NULL);
    return sim;
}

static void spawn(tyd_ctx *ctx, void *user) {
    life *self = user;
    self->status = tyd_unit_spawn(ctx, &(tyd_unit_def){.saved = self->saved}, &self->unit);
}

static void meddle(tyd_ctx *ctx, void *user) {
    const life *self = user;
    for (size_t i = 0; i < COUNT_OF(buff_names); i++) {
        tyd_buff_def def = {.name = buff_names[i], .source = self->unit};
        CHECK(tyd_buff_apply(ctx, self->unit, &def) == TYD_OK);
    }
    CHECK(tyd_unit_damage(ctx, self->unit, &(tyd_damage){.amount = 120}) == TYD_OK);
}

static void check_and_save(tyd_ctx *ctx, void *user) {
    life *self = user;
    const tyd_unit *unit = tyd_unit_of(ctx, self->unit);
    CHECK(unit && tyd_unit_hp(unit) >= 0);
    CHECK(tyd_unit_hp(unit) <= MAX(tyd_unit_stat(unit, "max_hp") / 1000, 1));
    tyd_buff buff;
    for (size_t i = 0; tyd_unit_buff(ctx, unit, i, &buff) == TYD_OK; i++)
        CHECK(buff.stacks >= 1 && buff.stacks <= 4 && buff.remaining >= 0 && buff.shield >= 0);
    size_t size = tyd_unit_save(ctx, unit, self->room, sizeof self->room);
    CHECK(size <= sizeof self->room);
    self->saved = tyd_bytes_of(self->room, size);
}

/* Whatever a unit has come to, its own save opens, and gives the same save again. */
static void check_round_trip(tyd_sim *sim, life *self) {
    static life heir;
    yard_run(sim, check_and_save, self);
    heir.saved = self->saved;
    yard_run(sim, spawn, &heir);
    CHECK(heir.status == TYD_OK);
    yard_run(sim, check_and_save, &heir);
    CHECK(bytes_equal(heir.saved, self->saved));
}

static void run(tyd_bytes input) {
    static life self;
    /* The spawn begins with this, which needs no world. */
    tyd_status status = unit_init_check(NULL, &(tyd_unit_def){.saved = input});
    CHECK(status == TYD_OK || status == TYD_INVALID || status == TYD_UNSUPPORTED);
    if (status != TYD_OK) return;

    tyd_sim *sim = open_world();
    self.saved = input;
    yard_run(sim, spawn, &self);
    CHECK(self.status == TYD_OK);
    check_round_trip(sim, &self);
    yard_run(sim, meddle, &self);
    tyd_sim_advance(sim, TYD_SEC(6));
    check_round_trip(sim, &self);
    CHECK(yard_metric(sim, "actors_failed") == 0);
    tyd_sim_destroy(sim);
}

static void sow(void) {
    static life self;
    tyd_sim *sim = open_world();
    yard_run(sim, spawn, &self);
    for (int round = 0; round < 4; round++) {
        yard_run(sim, check_and_save, &self);
        add_seed(self.saved);
        yard_run(sim, meddle, &self);
        tyd_sim_advance(sim, TYD_SEC(1));
    }
    tyd_sim_destroy(sim);
}

const fuzz_target save_target = {"save", INPUT_MAX, .sow = sow, .run = run};
