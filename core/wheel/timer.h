/* One timer, as the wheel and the rules above it share it. */
#pragma once

#include <tickyard/base.h>
#include <tickyard/schedule.h>

typedef enum {
    TIMER_ARMED,
    TIMER_DUE,    /* out of the wheel, waiting for its owner to take the firing */
    TIMER_PAUSED, /* `due` holds the time that remains */
} timer_state;

typedef struct timer_plan timer_plan;

/* Each is followed by its owner's part, which starts with what to fetch before a firing. All that
 * freeing it needs is in the first 16 bytes, which never span two cache lines. */
struct timer {
    uint32_t generation;
    uint32_t sequence;     /* an entry in the wheel counts only while it matches */
    uint32_t periods_left; /* 0 for ever */
    uint16_t tally;        /* which of the wheel's tallies counts it */
    uint8_t role;          /* its owner's to use */
    unsigned state : 5; /* the rest of the byte, so that all of it can be written without a read */
    bool has_plan : 1;
    bool catches_up : 1;
    bool is_untallied : 1;
    tyd_time due; /* exact, so that a repeat does not drift as ticks round it */
    union {
        tyd_duration period; /* 0 fires once */
        timer_plan *plan;    /* if has_plan: whatever does not fit here */
    };
};

_Static_assert(sizeof(struct timer) == 32, "a timer and its owner's part share one cache line");

typedef struct {
    tyd_duration after;
    tyd_duration every;
    uint32_t count;
    tyd_missed_policy missed;
} timer_step;

/* A timer with several steps, a group, or a large action keeps them here. */
struct timer_plan {
    uint64_t group; /* 0 for none */
    uint32_t scope; /* of the group's key */
    uint32_t group_previous;
    uint32_t group_next;
    uint16_t step;
    uint16_t step_count;
    size_t action_size;
    timer_step steps[]; /* and after them, an action for each */
};
