/* The character module: who a player is, and what it owns. */
#include "character.h"

static bool is_loaded(tyd_ctx *ctx, const char *module) {
    tyd_scope scope = tyd_module_enter(ctx, module);
    tyd_module_leave(ctx, scope);
    return scope.bits;
}

static tyd_status check_services(tyd_ctx *ctx) {
    static const char *const needed[] = {"accounts", "presence", "chat",       "party",
                                         "trade",    "mail",     "leaderboard"};
    char missing[128];
    int size = 0;
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) {
        if (!is_loaded(ctx, needed[i]))
            size += snprintf(missing + size, sizeof missing - (size_t)size, "\"%s\", ", needed[i]);
    }
    if (size == 0) return TYD_OK;
    tyd_log(ctx, TYD_LOG_ERROR,
            "the arena needs more services: add %sat the start of \"modules\" in its configuration",
            missing);
    return TYD_INVALID;
}

static tyd_status prepare(tyd_ctx *ctx) {
    TYD_TRY(check_services(ctx));
    return dawn_check(ctx);
}

TYD_MODULE(.name = "character", .version = TYD_VERSION, .on_prepare = prepare,
           .opcodes = TYD_OPCODES({900, 999}, {2000, 2999}),
           .schemas = TYD_SCHEMAS(&character_schema, &tickyard_goods_schema),
           .actors = TYD_ACTORS(&visitor_actor, &player_actor, &realms_actor, &dawn_actor,
                                &ground_actor),
           .exports = TYD_EXPORTS(TYD_TABLE("items", items_table), TYD_TABLE("drops", drops_table),
                                  TYD_HTTP_ROUTE("POST /inheritances", support_inherit,
                                                 .token_file = "support")),
           .settings =
               TYD_SETTINGS({.name = "reset_hour", .kind = TYD_INTEGER, .fallback = "4", .max = 23},
                            {.name = "time_zone", .fallback = "UTC"}),
           .metrics = TYD_METRICS([METRIC_PLAYERS] = {.name = "arena_players",
                                                      .help = "Players who are logged in",
                                                      .kind = TYD_GAUGE},
                                  [METRIC_ITEMS_WORN] = {.name = "arena_items_worn",
                                                         .help = "Items put on"}));
