/* Moves goods through the game's hook, and checks what goes in and what comes out. A module that
 * uses this compiles it, with goods.proto, and has HOLDER_SETTING. */
#pragma once

#include <tickyard/tickyard.h>

#include "tickyard/goods.tyd.h"

enum { GOODS_MAX = 12, GOOD_TEXT_MAX = 64, GOOD_STATE_MAX = 512, GOOD_COUNT_MAX = 1000000000 };

#define HOLDER_SETTING \
    { .name = "holder", .fallback = "player" }

typedef struct {
    Goods__Way way;
    char *from, *to; /* accounts */
} handover;

/* Each gives BAD_GOODS for a list that is out of bounds. */
tyd_status picks_check(Goods__Pick *const *picks, size_t count);
tyd_status goods_check(Goods__Good *const *goods, size_t count);

/* For a transaction, which must be undone after an error. The picks have been checked. What is
 * taken lasts until the handler returns. */
tyd_status holder_take(tyd_ctx *ctx, const handover *move, Goods__Pick *const *picks, size_t count,
                       Goods__Good *taken[GOODS_MAX]);
tyd_status holder_give(tyd_ctx *ctx, const handover *move, Goods__Good *const *goods, size_t count);
