/* Goods stay with their owners until the swap, which takes them again and compares them with what
 * was shown. So a trade holds nothing that a crash could lose. */
#include "swap.h"

#include <string.h>

Trade__Lot *stake_lot(tyd_ctx *ctx, const stake *self) {
    return tyd_decode(ctx, &trade__lot__descriptor, tyd_bytes_of(self->lot, self->size));
}

typedef struct {
    handover move;
    Trade__Lot lot;
    Goods__Good *taken[GOODS_MAX];
    bool has_taken;
} trial;

static tyd_status take_and_undo(tyd_ctx *ctx, void *data) {
    trial *self = data;
    tyd_status status =
        holder_take(ctx, &self->move, self->lot.picks, self->lot.n_picks, self->taken);
    self->has_taken = status == TYD_OK;
    return self->has_taken ? TYD_REFUSED : status;
}

tyd_status stake_set(tyd_ctx *ctx, stake *self, char *partner, Goods__Pick **picks, size_t count) {
    TYD_TRY(picks_check(picks, count));
    trial run = {.move = {GOODS__WAY__BY_TRADE, self->account, partner}, .lot = TRADE__LOT__INIT};
    run.lot.picks = picks;
    run.lot.goods = run.taken;
    run.lot.n_picks = run.lot.n_goods = count;
    tyd_status status =
        tyd_transact(ctx, &(tyd_transaction_def){.fn = take_and_undo, .data = &run});
    if (status != TYD_REFUSED || !run.has_taken) return status;

    tyd_bytes lot;
    TYD_TRY(tyd_encode(ctx, &run.lot.base, &lot));
    if (lot.size > sizeof self->lot) return TYD_BAD_SIZE;
    if (lot.size > 0) memcpy(self->lot, lot.data, lot.size);
    self->size = lot.size;
    return TYD_OK;
}

static bool is_same_state(ProtobufCBinaryData one, ProtobufCBinaryData other) {
    return one.len == other.len && (one.len == 0 || memcmp(one.data, other.data, one.len) == 0);
}

static tyd_status take_as_shown(tyd_ctx *ctx, const handover *move, const Trade__Lot *lot) {
    Goods__Good *taken[GOODS_MAX];
    TYD_TRY(holder_take(ctx, move, lot->picks, lot->n_picks, taken));
    for (size_t i = 0; i < lot->n_picks; i++) {
        if (!is_same_state(taken[i]->state, lot->goods[i]->state))
            return GOODS__REFUSAL__GOODS_DIFFER;
    }
    return TYD_OK;
}

typedef struct {
    handover moves[SIDES];
    const Trade__Lot *lots[SIDES];
    hitch *where;
} exchange;

/* All is taken before any is given, for a bag that is full only of what it is parting with. */
static tyd_status swap(tyd_ctx *ctx, void *data) {
    const exchange *self = data;
    for (size_t i = 0; i < SIDES; i++) {
        *self->where = (hitch){i, .is_taking = true};
        TYD_TRY(take_as_shown(ctx, &self->moves[i], self->lots[i]));
    }
    for (size_t i = 0; i < SIDES; i++) {
        *self->where = (hitch){1 - i, .is_taking = false};
        TYD_TRY(holder_give(ctx, &self->moves[i], self->lots[i]->goods, self->lots[i]->n_goods));
    }
    return TYD_OK;
}

tyd_status stakes_swap(tyd_ctx *ctx, stake stakes[SIDES], hitch *where) {
    exchange deal = {.where = where};
    for (size_t i = 0; i < SIDES; i++) {
        deal.moves[i] = (handover){GOODS__WAY__BY_TRADE, stakes[i].account, stakes[1 - i].account};
        deal.lots[i] = stake_lot(ctx, &stakes[i]);
        if (!deal.lots[i]) return TYD_NO_MEMORY;
    }
    return tyd_transact(ctx, &(tyd_transaction_def){.fn = swap, .data = &deal});
}
