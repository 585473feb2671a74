/* How much a client may be sent. Sockets and resumes would queue many seconds of stale frames, so
 * the client answers some of them: while an answer is overdue it is sent nothing, and late answers
 * lower its rate to what has got through. */
#pragma once

#include <tickyard/context.h>

struct pacing {
    int64_t budget; /* bytes a second */
    int64_t rate;
    int64_t credit;
    tyd_time credited_at;

    uint64_t sent;     /* bytes, in all */
    uint64_t answered; /* of those */
    tyd_time answered_at;
    tyd_duration shortest_trip; /* 0 before the first answer */
    uint32_t late_answers;      /* in a row */

    /* The earliest frame that has asked, and has no answer yet. */
    bool is_asking;
    uint32_t asked_sequence;
    uint64_t asked_bytes;
    tyd_time asked_at;
    uint32_t reminders;
    tyd_time reminded_at;
};

/* For the first frame in a zone, or after the client has lost its way. */
void pacing_restart(struct pacing *self, int64_t budget);

/* The bytes that it may be sent now, which can be 0 or less. */
int64_t pacing_allowance(struct pacing *self, tyd_time now);

/* Whether a frame must ask now, even one with no records. */
bool pacing_must_ask(const struct pacing *self, tyd_time now);

void pacing_note_frame(struct pacing *self, uint32_t sequence, size_t size, bool asks,
                       tyd_time now);

/* False if that answer is not waited for. */
bool pacing_take_answer(struct pacing *self, uint32_t sequence, tyd_time now);

static inline bool pacing_is_confirmed(const struct pacing *self) {
    return !self->is_asking && self->answered == self->sent;
}

bool pacing_is_stalled(const struct pacing *self, tyd_time now);

/* It has been reminded for about a minute, and from now on is only in rounds that run anyway. */
bool pacing_has_given_up(const struct pacing *self);
