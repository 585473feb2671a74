/* A kind is one core's working copy of a row of buffs, made on first use. Live buffs hold on to
 * theirs when the table changes. */
#pragma once

#include <tickyard/unit.h>

#include "buff/row.h"
#include "buff/symbols.h"

/* What a buff makes its bearer look out for. */
enum {
    TRAIT_STUN = 1 << 0,
    TRAIT_ROOT = 1 << 1,
    TRAIT_SHIELD = 1 << 2,
    TRAIT_HOOKS = 1 << 3,
    TRAIT_FRAGILE = 1 << 4
};

typedef struct {
    tyd_fixed amount;
    symbol stat;
    tyd_modifier_kind operation;
} modifier;

typedef struct {
    const symbol *items;
    size_t count;
} symbol_list;

struct kind {
    const char *text;
    effect_kind effect;
    uint8_t traits;
    uint8_t hook_count;
    uint8_t modifier_count;
    bool is_harmful;
    buff_rules rules;
    size_t holders;
    symbol name;
    symbol group;
    symbol dispel;
    symbol diminish;
    uint32_t hooks[1 + HOOKS_MAX]; /* indexes of exports */
    symbol_list tags;
    symbol_list blocked_by;
    symbol_list removes;
    modifier modifiers[]; /* and after them, the items of those three */
};

/* Zero is empty. */
typedef struct {
    uint64_t edition; /* of the table */
    size_t count;
    struct kind **by_row;
} kind_cache;

/* The kind that the table has now. TYD_NOT_FOUND, TYD_NO_MEMORY. */
tyd_status kinds_find(tyd_ctx *ctx, kind_cache *self, symbols *names, const char *name,
                      struct kind **kind);
void kinds_free(kind_cache *self);

/* NULL is allowed. */
void kind_release(struct kind *self);

static inline bool symbol_list_has(symbol_list all, symbol wanted) {
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i] == wanted) return true;
    }
    return false;
}

static inline bool symbol_lists_overlap(symbol_list a, symbol_list b) {
    for (size_t i = 0; i < a.count; i++) {
        if (symbol_list_has(b, a.items[i])) return true;
    }
    return false;
}
