/* Asks a level what a zone would. */
#include "strolls.h"

#include "base/random.h"
#include "common/check.h"

enum { STROLLS = 4, SLICE = 50, OUTLINES_TRACED = 1000 };

static double draw(uint64_t *seed, double low, double high) {
    double share = (double)(hash_mix(++*seed) % 1201) / 1000 - 0.1;
    return low + (high - low) * share;
}

static spot anywhere(const struct level *level, uint64_t *seed) {
    double x = draw(seed, level->info.low.x, level->info.high.x);
    return spot_at((tyd_point){x, draw(seed, level->info.low.y, level->info.high.y)});
}

static void check_standing(const struct level *level, spot at) {
    CHECK(isfinite(at.at.x) && isfinite(at.at.y) && isfinite(at.height));
    CHECK(is_within(level->ops->place(level, at, 0).at, at.at, 0.1));
}

static void stroll(const struct level *level, struct search **search, spot from, spot wanted) {
    const struct level_ops *ops = level->ops;
    spot goal = ops->approach(level, from, wanted, INFINITY);
    check_standing(level, from);
    check_standing(level, goal);
    CHECK(ops->has_line(level, from, goal) == ops->has_line(level, goal, from));
    struct path path = {0};
    CHECK(ops->begin_search(level, search, from, wanted));
    while (!ops->resume_search(*search, &(int64_t){SLICE}, &path)) continue;
    for (uint32_t i = 0; i < path.count; from = path.spots[i++]) {
        CHECK(isfinite(path.spots[i].height));
        CHECK(ops->kind == LEVEL_MESH || ops->has_line(level, from, path.spots[i]));
    }
    CHECK(ops->kind == LEVEL_MESH || path.is_cut || points_match(from.at, goal.at));
    free(path.spots);
}

void stroll_about(struct level *level, uint64_t seed) {
    struct search *search = NULL;
    CHECK(level->info.regions > 0);
    for (int i = 0; i < STROLLS; i++) {
        spot from = level->ops->place(level, anywhere(level, &seed), 0);
        stroll(level, &search, from, anywhere(level, &seed));
    }
    outline found;
    for (size_t cursor = 0, i = 0;
         i < OUTLINES_TRACED && (cursor = level->ops->trace(level, cursor, &found)); i++)
        CHECK(found.count <= OUTLINE_CORNERS_MAX);
    search->free(search);
    level->ops->free(level);
}
