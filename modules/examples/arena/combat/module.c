/* The combat module: where a player's body is, and how it fights. Load it after character. */
#include "combat.h"

TYD_MODULE(
        .name = "combat", .version = TYD_VERSION, .opcodes = TYD_OPCODES({1000, 1999}),
        .schemas = TYD_SCHEMAS(&combat_schema),
        .actors = TYD_ACTORS(&pilot_actor, &body_actor, &scene_actor), .on_prepare = tables_check,
        .exports = TYD_EXPORTS(TYD_TABLE("zones", zones_table), TYD_TABLE("walls", walls_table),
                               TYD_TABLE("portals", portals_table), TYD_TABLE("camps", camps_table),
                               TYD_TABLE("hints", hints_table)),
        .metrics = TYD_METRICS([METRIC_KILLS] = {.name = "arena_kills", .help = "Monsters killed"},
                               [METRIC_DEATHS] = {.name = "arena_deaths", .help = "Players killed"},
                               [METRIC_CASTS] = {.name = "arena_casts", .help = "Skills used"},
                               [METRIC_PASSAGES] = {.name = "arena_passages",
                                                    .help = "Portals taken"}));
