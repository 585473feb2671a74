/* Something for each view of the console to show, and trouble on request. Load it after game. */
#include <threads.h>
#include <tickyard/game.h>
#include <tickyard/tickyard.h>

enum { OP_FLOOD = 5000, OP_STALL, OP_REFUSE, OP_CHIME, OP_PESTER, OP_LETTER, OP_DIG };
enum { METRIC_CHIMES, METRIC_LETTER_SIZE };
enum { PACK_SIZE = 6, CLERK_MAILBOX = 50 };

static const char markup[] = "<img src=x onerror=alert(1)>";

static tyd_status load_tables(tyd_ctx *ctx) {
    static const char monsters[] = "name,hp,damage,sight_threat\nwolf,1000,1,10\n";
    static const char buffs[] = "name,duration_ms\nblessing,3600000\n";
    tyd_table_source sources[] = {{"monsters", .text = {monsters, sizeof monsters - 1}},
                                  {"buffs", .text = {buffs, sizeof buffs - 1}}};
    return tyd_tables_load(ctx, sources, 2);
}

/* One pack is round the hero and fights. The other is too far off to wake. */
static tyd_status open_meadow(tyd_ctx *ctx) {
    tyd_actor zone = {0};
    tyd_status status =
        tyd_zone_spawn(ctx, &(tyd_zone_def){.name = "meadow", .half_size = 100}, &zone);
    tyd_unit_def hero = {.name = "hero", .hp = 1000000, .zone = zone, .sight = 10};
    if (status == TYD_OK) status = tyd_unit_spawn(ctx, &hero, NULL);
    for (int i = 0; i < 2 * PACK_SIZE && status == TYD_OK; i++) {
        tyd_point at = {i < PACK_SIZE ? i - 3 : 30 + 2 * i, i < PACK_SIZE ? 4 : 40 - i * i % 17};
        status =
            tyd_unit_spawn(ctx, &(tyd_unit_def){.monster = "wolf", .zone = zone, .at = at}, NULL);
    }
    return status;
}

/* Its digger is so slow that it never leaves its first leg. */
static tyd_status dig(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_zone_def cellar = {.name = "cellar", .walls = TYD_WALLS({0, -4, 1, 9}, {5, -9, 6, 3})};
    tyd_unit_def def = {.at = {-5, 0}, .stats = TYD_STATS({"speed", 1})};
    tyd_actor digger;
    TYD_TRY(tyd_zone_spawn(ctx, &cellar, &def.zone));
    TYD_TRY(tyd_unit_spawn(ctx, &def, &digger));
    return tyd_unit_walk(ctx, digger, (tyd_point){10, 0});
}

static tyd_status open_yard(tyd_ctx *ctx, void *state) {
    tyd_timer_def timers[] = {{.every = TYD_MS(50), .opcode = OP_CHIME, .label = "chime"},
                              {.after = TYD_SEC(50), .opcode = OP_CHIME, .label = markup},
                              {.after = TYD_SEC(7200), .opcode = OP_CHIME, .label = "curfew"}};
    tyd_status status = open_meadow(ctx);
    for (size_t i = 0; i < sizeof timers / sizeof *timers && status == TYD_OK; i++) {
        status = tyd_timer_start(ctx, &timers[i], NULL);
    }
    if (status != TYD_OK) return status;
    return tyd_spawn(ctx, &(tyd_spawn_def){.type = "clerk", .name = "post office"}, NULL);
}

static tyd_status chime(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_metric_add(ctx, METRIC_CHIMES, 1);
}

static tyd_status send_letter(tyd_ctx *ctx) {
    return tyd_send(ctx, tyd_find(ctx, "post office"), OP_LETTER, (tyd_bytes){0});
}

/* The yard's own letters are in the backlog too, so the pest has to be told from another sender. */
static tyd_status flood(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_status status = tyd_metric_observe(ctx, METRIC_LETTER_SIZE, 40);
    for (int i = 0; i < 3 && status == TYD_OK; i++) status = send_letter(ctx);
    if (status != TYD_OK) return status;
    return tyd_spawn(ctx, &(tyd_spawn_def){.type = "pest", .name = markup}, NULL);
}

/* Holds up the core for as many tenths of a second as the body's byte says. */
static tyd_status stall(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    long tenths = *(const uint8_t *)msg->body.data;
    struct timespec left = {.tv_sec = tenths / 10, .tv_nsec = tenths % 10 * 100000000};
    while (thrd_sleep(&left, &left) == -1) continue;
    return TYD_OK;
}

static tyd_status refuse(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return TYD_REFUSED;
}

static tyd_status read_letter(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_sleep(ctx, TYD_SEC(3600));
}

static tyd_status start_pest(tyd_ctx *ctx, void *state) {
    return tyd_timer_start(ctx, &(tyd_timer_def){.every = TYD_MS(5), .opcode = OP_PESTER}, NULL);
}

static tyd_status pester(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_status status = send_letter(ctx);
    return status == TYD_FULL ? TYD_OK : status;
}

static void inspect_pest(tyd_ctx *ctx, const void *state, tyd_inspection *inspection) {
    tyd_show(inspection, "Mood", "motto", "%s", markup);
}

static const tyd_actor_def yard_actor = {
    .name = "yard",
    .route = TYD_SERVICE,
    .on_start = open_yard,
    .handlers = TYD_HANDLERS({.opcode = OP_FLOOD, .fn = flood, .from_client = true},
                             {.opcode = OP_STALL, .fn = stall, .from_client = true, .size = 1},
                             {.opcode = OP_REFUSE, .fn = refuse, .from_client = true},
                             {.opcode = OP_DIG, .fn = dig, .from_client = true},
                             {.opcode = OP_CHIME, .fn = chime}),
};

static const tyd_actor_def clerk_actor = {
    .name = "clerk",
    .mailbox = CLERK_MAILBOX,
    .handlers = TYD_HANDLERS({.opcode = OP_LETTER, .fn = read_letter, .awaits = true}),
};

static const tyd_actor_def pest_actor = {
    .name = "pest",
    .on_start = start_pest,
    .on_inspect = inspect_pest,
    .handlers = TYD_HANDLERS({.opcode = OP_PESTER, .fn = pester}),
};

TYD_MODULE(.name = "yard", .opcodes = TYD_OPCODES({5000, 5099}), .on_prepare = load_tables,
           .actors = TYD_ACTORS(&yard_actor, &clerk_actor, &pest_actor),
           .metrics = TYD_METRICS({.name = "yard_chimes", .help = "Chimes rung"},
                                  {.name = "yard_letter_size",
                                   .help = "Words in a letter",
                                   .kind = TYD_HISTOGRAM,
                                   .bounds = TYD_BOUNDS(10, 100)}));
