/* A kind is one core's working copy of a row of buffs, made on first use. Live buffs hold on to
 * theirs when the table changes. */
#pragma once

#include <tickyard/unit.h>

#include "buff/glossary.h"
#include "buff/row.h"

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
    term stat;
    tyd_modifier_kind operation;
} modifier;

typedef struct {
    const term *items;
    size_t count;
} terms;

struct kind {
    const char *text;
    effect_kind effect;
    uint8_t traits;
    uint8_t hook_count;
    uint8_t modifier_count;
    bool is_harmful;
    buff_rules rules;
    size_t holders;
    term name;
    term group;
    term dispel;
    term diminish;
    uint32_t hooks[1 + HOOKS_MAX]; /* indexes of exports */
    terms tags;
    terms blocked_by;
    terms removes;
    modifier modifiers[]; /* and after them, the items of those three */
};

/* Zero is empty. */
typedef struct {
    uint64_t edition; /* of the table */
    size_t count;
    struct kind **by_row;
} kind_cache;

/* The kind that the table has now. TYD_NOT_FOUND, TYD_NO_MEMORY. */
tyd_status kinds_find(tyd_ctx *ctx, kind_cache *self, glossary *names, const char *name,
                      struct kind **kind);
void kinds_free(kind_cache *self);

/* NULL is allowed. */
void kind_release(struct kind *self);

static inline bool terms_have(terms all, term wanted) {
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i] == wanted) return true;
    }
    return false;
}

static inline bool terms_overlap(terms a, terms b) {
    for (size_t i = 0; i < a.count; i++) {
        if (terms_have(b, a.items[i])) return true;
    }
    return false;
}
