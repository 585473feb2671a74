/* The two transactions of a trade: the trial of an offer, and the swap. Both await. */
#pragma once

#include "common/goods/holder.h"
#include "table.tyd.h"

enum { SIDES = 2, LOT_SIZE_MAX = GOODS_MAX * (3 * GOOD_TEXT_MAX + GOOD_STATE_MAX + 32) };

/* One side's goods, as an encoded Lot. */
typedef struct {
    char account[TYD_NAME_MAX + 1];
    size_t size;
    uint8_t lot[LOT_SIZE_MAX];
} stake;

/* It lasts until the handler returns. NULL if memory has run out. */
Trade__Lot *stake_lot(tyd_ctx *ctx, const stake *self);

/* Learns what the picks are, by a Take that is then undone. An error changes nothing. */
tyd_status stake_set(tyd_ctx *ctx, stake *self, char *partner, Goods__Pick **picks, size_t count);

/* Where a swap has stopped. */
typedef struct {
    size_t side;
    bool is_taking;
} hitch;

/* After any error nothing has moved. */
tyd_status stakes_swap(tyd_ctx *ctx, stake stakes[SIDES], hitch *where);
