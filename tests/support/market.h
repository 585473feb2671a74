/* Persistent traders that do random things to each other, and the book in which a test checks that.
 *
 * An errand is something that is to be done: a call, a message, a timer or a tyd_transact. Each run
 * of its code is a deed, which puts its number in a trader's saved state. So the store shows in the
 * end which deeds were kept, and the book says which should have been. */
#pragma once

#include <tickyard/sim.h>

enum { TRADERS = 6, ERRANDS_MAX = 1 << 14 };

typedef enum {
    ERRAND_ORDER,  /* from an ordinary actor, or for a hook */
    ERRAND_WITHIN, /* a call or a tyd_transact, within its parent's transaction */
    ERRAND_MAIL,   /* a send or a durable timer */
    ERRAND_ASK,
    ERRAND_SEQUEL, /* what follows a tyd_save */
} errand_kind;

typedef struct {
    errand_kind kind;
    uint32_t parent; /* a deed */
    uint32_t depth;
    uint32_t last_deed;
    uint32_t kept; /* of its deeds */
    int64_t gold;
    int64_t gems;
    tyd_status outcome;
    bool has_outcome;
    bool is_refused; /* by its handler, every time */
    bool may_save;
} errand;

typedef struct {
    uint32_t errand;
    bool is_told; /* to an ordinary actor */
    bool is_kept;
} deed;

/* Both are numbered from 1. */
extern struct market {
    errand errands[ERRANDS_MAX];
    deed deeds[4 * ERRANDS_MAX];
    uint32_t errand_count;
    uint32_t deed_count;
    uint64_t words_told;
    uint64_t words_heard[TRADERS];
    uint64_t gem_counts;
    int64_t visits;
    bool has_crashed;
    bool is_calm; /* handlers do only what they must */
    bool is_audited;
} market;

void market_load(tyd_runtime *runtime);
void market_reload(tyd_runtime *runtime);

/* Has one of its ordinary actors do something. */
void market_stir(tyd_sim *sim, uint32_t choice);

/* Once all is done: aborts unless the store agrees with the book. */
void market_audit(tyd_sim *sim);

#define MUST(condition) ((condition) ? (void)0 : market_fail(#condition, __FILE__, __LINE__))
_Noreturn void market_fail(const char *condition, const char *file, int line);
