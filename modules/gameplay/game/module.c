/* The descriptor of the module "game". */
#include <tickyard/game.h>

#include "ai/brain.h"
#include "common/input/text_file.h"
#include "game/state.h"
#include "game/unit_actor.h"
#include "game/zone_actor.h"
#include "level/load.h"
#include "skill/row.h"
#include "table/library.h"
#include "table/tables.h"
#include "unit/health.h"
#include "view/state.h"

#define DIMINISH_SETTING "diminish_reset_ms"

static tyd_status prepare(tyd_ctx *ctx) {
    TYD_TRY(brains_check(ctx));
    return tables_prepare(ctx);
}

static void stop(tyd_ctx *ctx, void *state) {
    struct buff_core *core = state;
    kinds_free(&core->kinds);
    symbols_free(&core->names);
    searches_stop(&((struct game_core *)state)->searches);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    struct buff_core *core = state;
    core->bearer = &unit_bearer;
    core->diminish_reset = TYD_MS(tyd_setting_integer(ctx, DIMINISH_SETTING));
    searches_start(&((struct game_core *)state)->searches,
                   tyd_setting_integer(ctx, SEARCH_BUDGET_SETTING));
    if (symbols_init(&core->names)) return TYD_OK;
    stop(ctx, state);
    return TYD_NO_MEMORY;
}

static const tyd_module_def game = TYD_MODULE_DEF(
        .name = TYD_GAME_MODULE, .version = TYD_VERSION, .opcodes = TYD_OPCODES({300, 599}),
        .actors = TYD_ACTORS(&tables_actor, &unit_actor, &zone_actor),
        .exports = TYD_EXPORTS(
            TYD_TABLE(BUFFS_TABLE, buffs_table), TYD_TABLE(MONSTERS_TABLE, monsters_table),
            TYD_TABLE(TYD_SKILLS_TABLE, skills_table), TYD_BRAIN("melee", .memory_size = 0),
            TYD_EXPORT_GUARD(BRAIN_EXPORT, brains_guard),
            TYD_EXPORT_GUARD(STATE_EXPORT, brains_guard),
            {"work", LOAD_LEVEL_WORK, &load_level_work, sizeof load_level_work},
            {"work", READ_TABLES_WORK, &read_tables_work, sizeof read_tables_work}),
        .settings =
            TYD_SETTINGS({.name = TABLES_SETTING, .kind = TYD_PATH, .fallback = ""},
                         {.name = ENCODING_SETTING, .kind = TYD_TEXT, .fallback = DEFAULT_ENCODING},
                         {.name = LEVELS_SETTING, .kind = TYD_PATH, .fallback = "."},
                         {.name = BAKES_SETTING, .kind = TYD_PATH, .fallback = ""},
                         {.name = SEARCH_BUDGET_SETTING,
                          .kind = TYD_INTEGER,
                          .fallback = "2048",
                          .min = 1,
                          .max = INT32_MAX},
                         {.name = DIMINISH_SETTING,
                          .kind = TYD_INTEGER,
                          .fallback = "15000",
                          .max = TYD_DAYS(1) / TYD_MS(1)}),
        .metrics = TYD_METRICS([METRIC_VIEW_BYTES] = {.name = "game_view_bytes",
                                                      .help = "Bytes of views sent to clients"},
                               [METRIC_VIEW_RESTARTS] =
                                   {.name = "game_view_restarts",
                                    .help = "Views sent afresh, after a lost frame or a move"}),
        .state_size = sizeof(struct game_core), .on_start = start, .on_stop = stop,
        .on_prepare = prepare, .on_review = tables_review, .free_shared = library_free);

const tyd_module_def *tyd_game_module(void) {
    return &game;
}
