/* Keeps a test's files, and follows its walkers. */
#include "game/ground.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>

enum { PATHS_MAX = 256 };

static char folder[] = "/tmp/tickyard-levels-XXXXXX";
static bool has_folder;
static char paths[PATHS_MAX][128];
static size_t path_count;

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    return remove(path);
}

void close_ground(void) {
    close_world();
    if (has_folder) nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

const char *path_of(const char *name) {
    if (!has_folder) HOLDS((has_folder = mkdtemp(folder)));
    char *path = paths[path_count++ % PATHS_MAX];
    snprintf(path, sizeof *paths, "%s/%s", folder, name);
    return path;
}

const char *put_file(const char *name, const char *format, ...) {
    const char *path = path_of(name);
    FILE *file = fopen(path, "we");
    HOLDS(file != NULL);
    va_list values;
    va_start(values, format);
    vfprintf(file, format, values);
    va_end(values);
    fclose(file);
    return path;
}

void send_walking(tyd_actor unit, tyd_point to) {
    AS(stage.director) OK(tyd_unit_walk(ctx, unit, to));
}

tyd_point position_of(tyd_actor unit) {
    tyd_point at = {0, 0};
    AS(stage.director) at = tyd_unit_position(ctx, tyd_unit_of(ctx, unit));
    return at;
}

double height_of(tyd_actor unit) {
    double height = 0;
    AS(stage.director) height = tyd_unit_height(ctx, tyd_unit_of(ctx, unit));
    return height;
}

double walk_to_the_end(tyd_actor unit, tyd_point to, leg_check *check) {
    static tyd_point ends[4096];
    const tyd_unit *walker = peek(unit);
    tyd_point from = position_of(unit);
    send_walking(unit, to);
    size_t count = tyd_unit_path(walker, ends, 4096);
    for (int ms = 0; count == 0 && ms < 50; ms++) {
        advance_ms(1);
        count = tyd_unit_path(walker, ends, 4096);
    }
    double length = 0;
    for (size_t i = 0; i < count; from = ends[i++]) {
        if (check) check(from, ends[i]);
        length += tyd_distance(from, ends[i]);
    }
    advance_ms((int64_t)(length * 1e6 / (double)tyd_unit_stat(walker, "speed")) + 100);
    HOLDS(tyd_unit_path(walker, NULL, 0) == 0 && tyd_distance(position_of(unit), from) < 1e-5);
    return length;
}

tyd_point nearest_free(tyd_actor zone, tyd_point at) {
    AS(stage.director) OK(tyd_zone_nearest_free(ctx, zone, at, &at));
    return at;
}

bool is_free(tyd_actor zone, double x, double y) {
    return tyd_distance(nearest_free(zone, (tyd_point){x, y}), (tyd_point){x, y}) == 0;
}

bool has_line(tyd_actor zone, tyd_point a, tyd_point b) {
    bool is_clear = false;
    AS(stage.director) {
        is_clear = tyd_zone_has_line(ctx, zone, a, b);
        HOLDS(is_clear == tyd_zone_has_line(ctx, zone, b, a));
    }
    return is_clear;
}

tyd_status check_level(const char *path, tyd_level_info *info) {
    tyd_status status = TYD_FAILED;
    AS(stage.director) status = tyd_level_check(ctx, &(tyd_zone_def){.level = path}, info);
    return status;
}

void expect_refusal(const char *path, const char *reason) {
    cr_assert(check_level(path, NULL) == TYD_INVALID, "not refused: %s", reason);
    expect_log(reason);
}

double random_between(double low, double high) {
    static unsigned short state[3] = {1, 2, 3};
    return low + (high - low) * erand48(state);
}

void expect_true(bool holds, const char *text, const char *file, int line) {
    expect_equal(holds, true, text, file, line);
}
