/* Calls the game's Take and Give, one good at a time, so that neither needs a loop. */
#include "common/goods/holder.h"

#include <string.h>

static bool is_in_bounds(const char *kind, uint32_t count) {
    return kind[0] && strlen(kind) <= GOOD_TEXT_MAX && count > 0 && count <= GOOD_COUNT_MAX;
}

static bool is_good(const Goods__Good *good) {
    return is_in_bounds(good->kind, good->count) && good->state.len <= GOOD_STATE_MAX;
}

tyd_status picks_check(Goods__Pick *const *picks, size_t count) {
    if (count > GOODS_MAX) return GOODS__REFUSAL__BAD_GOODS;
    for (size_t i = 0; i < count; i++) {
        const Goods__Pick *pick = picks[i];
        if (!is_in_bounds(pick->kind, pick->count) || strlen(pick->item) > GOOD_TEXT_MAX)
            return GOODS__REFUSAL__BAD_GOODS;
        for (size_t k = 0; k < i; k++) {
            if (strcmp(picks[k]->kind, pick->kind) == 0 && strcmp(picks[k]->item, pick->item) == 0)
                return GOODS__REFUSAL__BAD_GOODS;
        }
    }
    return TYD_OK;
}

tyd_status goods_check(Goods__Good *const *goods, size_t count) {
    if (count > GOODS_MAX) return GOODS__REFUSAL__BAD_GOODS;
    for (size_t i = 0; i < count; i++) {
        if (!is_good(goods[i])) return GOODS__REFUSAL__BAD_GOODS;
    }
    return TYD_OK;
}

static const char *holder_type(const tyd_ctx *ctx) {
    return tyd_setting_text(ctx, "holder");
}

static tyd_status if_held(tyd_status status) {
    bool is_missing = status == TYD_NOT_FOUND || status == TYD_UNKNOWN_OPCODE;
    return is_missing ? GOODS__REFUSAL__GOODS_NOT_HELD : status;
}

/* A game that goes by the item alone may find another kind than a client has named. */
static tyd_status judge(tyd_ctx *ctx, const Goods__Pick *pick, const Goods__Good *taken) {
    if (!is_good(taken)) {
        tyd_log(ctx, TYD_LOG_ERROR,
                "Take of the type \"%s\" must reply with the kind and count that it gave up, and "
                "at most %d bytes of state",
                holder_type(ctx), GOOD_STATE_MAX);
        return TYD_INVALID;
    }
    bool is_as_named = strcmp(taken->kind, pick->kind) == 0 && taken->count == pick->count;
    return is_as_named ? TYD_OK : GOODS__REFUSAL__GOODS_DIFFER;
}

tyd_status holder_take(tyd_ctx *ctx, const handover *move, Goods__Pick *const *picks, size_t count,
                       Goods__Good *taken[GOODS_MAX]) {
    Goods__Taking order = GOODS__TAKING__INIT;
    order.way = move->way;
    order.to = move->to;
    for (size_t i = 0; i < count; i++) {
        const Goods__Good *reply;
        order.kind = picks[i]->kind;
        order.count = picks[i]->count;
        order.item = picks[i]->item;
        TYD_TRY(if_held(
            goods_take_call_to(ctx, holder_type(ctx), tyd_text(move->from), &order, &reply)));
        TYD_TRY(judge(ctx, picks[i], reply));
        taken[i] = (Goods__Good *)reply;
    }
    return TYD_OK;
}

tyd_status holder_give(tyd_ctx *ctx, const handover *move, Goods__Good *const *goods,
                       size_t count) {
    Goods__Giving order = GOODS__GIVING__INIT;
    order.way = move->way;
    order.from = move->from;
    for (size_t i = 0; i < count; i++) {
        order.kind = goods[i]->kind;
        order.count = goods[i]->count;
        order.state = goods[i]->state;
        TYD_TRY(if_held(goods_give_call_to(ctx, holder_type(ctx), tyd_text(move->to), &order)));
    }
    return TYD_OK;
}
