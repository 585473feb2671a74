/* The character module: who a player is, and what it owns. */
#include "character.h"

TYD_MODULE(.name = "character", .version = TYD_VERSION, .login_gate = true,
           .on_prepare = dawn_check, .opcodes = TYD_OPCODES({2000, 2999}),
           .schemas = TYD_SCHEMAS(&character_schema),
           .actors = TYD_ACTORS(&visitor_actor, &player_actor, &realms_actor, &dawn_actor,
                                &ground_actor),
           .exports = TYD_EXPORTS(TYD_TABLE("items", items_table), TYD_TABLE("drops", drops_table)),
           .settings =
               TYD_SETTINGS({.name = "reset_hour", .kind = TYD_INTEGER, .fallback = "4", .max = 23},
                            {.name = "time_zone", .fallback = "UTC"}),
           .metrics = TYD_METRICS([METRIC_PLAYERS] = {.name = "arena_players",
                                                      .help = "Players who are logged in",
                                                      .kind = TYD_GAUGE},
                                  [METRIC_ITEMS_WORN] = {.name = "arena_items_worn",
                                                         .help = "Items put on"}));
