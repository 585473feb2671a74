/* Turns a definition into a source, and has it read. Even a level that is in memory goes by a
 * worker, which sees whether its files have changed. So a simulation takes the same steps whatever
 * has run before it. */
#include "level/load.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <tickyard/await.h>
#include <tickyard/game.h>
#include <time.h>

/* Between tries, while another thread makes the level. To wait for that would take up a worker. */
#define PAUSE TYD_MS(10)

/* A worker's input. */
typedef struct {
    char path[PATH_MAX];
    char bake_path[PATH_MAX];
    double half_size;
    size_t wall_count;
    tyd_wall walls[];
} level_order;

bool level_def_is_valid(const tyd_zone_def *def) {
    if (def->walls.count > TYD_WALLS_MAX || (def->walls.count > 0 && !def->walls.items) ||
        (def->level && (!def->level[0] || strlen(def->level) > TYD_LEVEL_NAME_MAX)))
        return false;
    for (size_t i = 0; i < def->walls.count; i++) {
        tyd_wall wall = def->walls.items[i];
        if (!is_inside((tyd_point){wall.x0, wall.y0}, TYD_LENGTH_MAX) ||
            !is_inside((tyd_point){wall.x1, wall.y1}, TYD_LENGTH_MAX))
            return false;
    }
    return !def->pathfinder || !level_is_named(def);
}

static void join(char path[PATH_MAX], const char *folder, const char *name, const char *suffix) {
    bool is_whole = name[0] == '/' || !folder[0] || strcmp(folder, ".") == 0;
    size_t size = is_whole ? 0 : strlen(folder);
    if (size > 2 && strcmp(folder + size - 2, "/.") == 0) size -= 2;
    snprintf(path, PATH_MAX, "%.*s%s%s%s", (int)size, folder, is_whole ? "" : "/", name, suffix);
}

static void name_files(level_order *self, const tyd_ctx *ctx, const char *name) {
    const char *levels = tyd_setting_text(ctx, LEVELS_SETTING);
    const char *bakes = tyd_setting_text(ctx, BAKES_SETTING);
    char flat_name[TYD_LEVEL_NAME_MAX + 1];
    snprintf(flat_name, sizeof flat_name, "%s", name);
    for (char *slash = flat_name; (slash = strchr(slash, '/'));) *slash = '_';
    join(self->path, levels, name, "");
    join(self->bake_path, bakes[0] ? bakes : levels, bakes[0] ? flat_name : name, ".baked");
}

/* The caller frees its data, which is NULL if memory runs out. */
static tyd_bytes make_order(const tyd_ctx *ctx, const tyd_zone_def *def) {
    size_t walls_size = def->walls.count * sizeof(tyd_wall);
    level_order *self = calloc(1, sizeof *self + walls_size);
    if (!self) return TYD_NO_BODY;
    if (def->level) name_files(self, ctx, def->level);
    self->half_size = def->half_size;
    self->wall_count = def->walls.count;
    if (walls_size > 0) memcpy(self->walls, def->walls.items, walls_size);
    return tyd_bytes_of(self, sizeof *self + walls_size);
}

static tyd_status obey(const level_order *order, const tyd_job *job, problems faults,
                       const struct level **level) {
    level_source source = {order->path[0] ? order->path : NULL,
                           {order->walls, order->wall_count},
                           order->half_size,
                           order->bake_path,
                           job};
    tyd_status status = level_acquire(&source, &faults, level);
    problems_finish(&faults);
    return status;
}

static void log_for_job(void *job, bool is_warning, const char *text) {
    tyd_job_log(job, is_warning ? TYD_LOG_WARNING : TYD_LOG_ERROR, "%s", text);
}

static tyd_status load(tyd_job *job, tyd_bytes input) {
    const level_order *order = input.data;
    if (input.size < sizeof *order ||
        input.size - sizeof *order != order->wall_count * sizeof(tyd_wall))
        return TYD_INVALID;
    const struct level *level;
    TYD_TRY(obey(order, job, (problems){.sink = log_for_job, .context = job}, &level));
    tyd_status status = tyd_job_is_wanted(job)
                            ? tyd_job_reply(job, tyd_bytes_of(&level, sizeof(void *)))
                            : TYD_CANCELLED;
    if (status != TYD_OK) level_release(level);
    return status;
}

const tyd_work_def load_level_work = {load};

tyd_status level_load(tyd_ctx *ctx, const tyd_zone_def *def, const struct level **level) {
    tyd_bytes order = make_order(ctx, def), result;
    if (!order.data) return TYD_NO_MEMORY;
    tyd_status status;
    do {
        status = tyd_work_call(ctx, LOAD_LEVEL_WORK, order, TYD_FOREVER, &result);
    } while (status == TYD_FULL && (status = tyd_sleep(ctx, PAUSE)) == TYD_OK);
    free((void *)order.data);
    if (status == TYD_OK) memcpy(level, result.data, sizeof(void *));
    return status;
}

static void log_here(void *ctx, bool is_warning, const char *text) {
    tyd_log(ctx, is_warning ? TYD_LOG_WARNING : TYD_LOG_ERROR, "%s", text);
}

static tyd_status check(tyd_ctx *ctx, tyd_zone_def def, tyd_level_info *info) {
    if (def.half_size == 0) def.half_size = HALF_SIZE_USUAL;
    if (!level_is_named(&def) || !level_def_is_valid(&def) ||
        !(def.half_size >= SLACK && def.half_size <= TYD_LENGTH_MAX))
        return TYD_INVALID;
    tyd_bytes order = make_order(ctx, &def);
    if (!order.data) return TYD_NO_MEMORY;
    const struct level *level = NULL;
    tyd_status status;
    while ((status = obey(order.data, NULL, (problems){.sink = log_here, .context = ctx},
                          &level)) == TYD_FULL)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE}, NULL);
    free((void *)order.data);
    if (level && info) *info = level->info;
    level_release(level);
    return status;
}

tyd_status tyd_level_check(tyd_ctx *ctx, const tyd_zone_def *def, tyd_level_info *info) {
    if (!def) return TYD_INVALID;
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    tyd_status status = outer.bits ? check(ctx, *def, info) : TYD_NOT_FOUND;
    tyd_module_leave(ctx, outer);
    return status;
}
