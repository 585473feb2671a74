/* One season's entries in memory, by account and in order. */
#pragma once

#include <string.h>
#include <tickyard/tickyard.h>

#include "tree.h"

/* It never changes: another takes its place. */
typedef struct {
    uint64_t cost;    /* the score, turned so that lower is better */
    uint64_t reached; /* the board's revision when it got that score */
    char account[];   /* and after its zero, the name */
} entry;

typedef struct standings {
    struct standings *next;
    uint32_t season;
    bool is_whole;         /* it has all that the store has */
    uint64_t pages_loaded; /* until then */
    uint64_t salt[2];
    tree by_account, in_order;
    pool memory;
} standings;

static inline const char *entry_name(const entry *self) {
    return strchr(self->account, '\0') + 1;
}

/* It is on no list yet. NULL if memory has run out. */
entry *entry_new(standings *owner, tyd_bytes account, tyd_bytes name, uint64_t cost,
                 uint64_t reached);

/* For one that is on no list, or NULL. */
void entry_free(standings *owner, entry *self);

entry *standings_find(const standings *self, const char *account);

/* Both are of one account, and either may be NULL. Nothing is freed. False, with no change, if
 * memory has run out. */
bool standings_replace(standings *self, const entry *old, entry *fresh);

/* Places count from 0. */
const entry *standings_at(const standings *self, uint32_t place);
uint32_t standings_count_below(const standings *self, uint64_t cost, uint64_t reached);

static inline uint32_t standings_count(const standings *self) {
    return self->in_order.count;
}
