/* Leaderboards. A board is a persistent actor, and each client reads through one of its own. */
#include "module.h"

#include "tickyard/leaderboard.tyd.h"

static const tyd_metric_def metrics[] = {
    [METRIC_SCORES] = {.name = "leaderboard_scores", .help = "Scores that boards have taken"},
    [METRIC_UNDONE] = {.name = "leaderboard_undone",
                       .help = "Changes to entries that were undone with their transaction"},
    [METRIC_SEASONS_ENDED] = {.name = "leaderboard_seasons_ended", .help = "Seasons ended"},
    [METRIC_ENTRIES] = {.name = "leaderboard_entries",
                        .help = "Entries in memory",
                        .kind = TYD_GAUGE},
    [METRIC_BYTES] = {.name = "leaderboard_bytes",
                      .help = "Memory that those take",
                      .kind = TYD_GAUGE},
};

TYD_MODULE(.name = "leaderboard", .version = TYD_VERSION, .opcodes = TYD_OPCODES({820, 859}),
           .schemas = TYD_SCHEMAS(&tickyard_leaderboard_schema),
           .actors = TYD_ACTORS(&board_actor, &reader_actor), .metrics = TYD_LIST(metrics),
           .settings = TYD_SETTINGS({"entries_max", TYD_INTEGER, "2000000", 1, 100000000}));
