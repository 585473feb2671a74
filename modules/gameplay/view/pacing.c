/* A bucket of bytes, whose rate follows the client's answers. */
#include "view/pacing.h"

#include "common/check.h"
#include "common/view_wire.h"

#define ASK_PERIOD TYD_MS(500)
#define LATE TYD_MS(250)    /* beyond the shortest round trip */
#define OVERDUE TYD_MS(500) /* the same */
#define BURST TYD_MS(250)
#define FIRST_REMINDER TYD_SEC(2)
#define RARE_REMINDER TYD_SEC(10)

#define TRIP_MAX TYD_SEC(1) /* that is taken for a link's own */

enum { RATE_MIN = 256, REMINDERS_MAX = 6, LATE_ANSWERS_MAX = 4 };

static int64_t bytes_in(const struct pacing *self, tyd_duration time) {
    return self->rate * time / TYD_SEC(1);
}

void pacing_restart(struct pacing *self, int64_t budget) {
    bool is_slowed = self->rate < self->budget;
    self->rate = is_slowed ? MIN(self->rate, budget) : budget;
    self->budget = budget;
    self->is_asking = false;
    self->reminders = 0;
}

bool pacing_is_stalled(const struct pacing *self, tyd_time now) {
    return self->is_asking && now - self->asked_at > self->shortest_trip + OVERDUE;
}

bool pacing_has_given_up(const struct pacing *self) {
    return self->reminders == REMINDERS_MAX;
}

int64_t pacing_allowance(struct pacing *self, tyd_time now) {
    tyd_duration elapsed = self->sent > 0 ? MIN(now - self->credited_at, TYD_SEC(1)) : BURST;
    self->credited_at = now;
    self->credit = MIN(self->credit + bytes_in(self, elapsed), bytes_in(self, MAX(elapsed, BURST)));
    return pacing_is_stalled(self, now) ? 0 : self->credit;
}

/* A reminder finds out a frame or an answer that was lost between cores or nodes. */
bool pacing_must_ask(const struct pacing *self, tyd_time now) {
    if (pacing_has_given_up(self)) return now - self->reminded_at >= RARE_REMINDER;
    if (self->is_asking) return now - self->asked_at >= FIRST_REMINDER << self->reminders;
    return self->answered < self->sent && now - self->asked_at >= ASK_PERIOD;
}

void pacing_note_frame(struct pacing *self, uint32_t sequence, size_t size, bool asks,
                       tyd_time now) {
    self->credit -= (int64_t)size;
    self->sent += size;
    if (!asks) return;
    if (self->is_asking) {
        self->reminders = MIN(self->reminders + 1, REMINDERS_MAX);
        self->reminded_at = now;
        return;
    }
    self->is_asking = true;
    self->asked_sequence = sequence;
    self->asked_bytes = self->sent;
    self->asked_at = now;
}

bool pacing_take_answer(struct pacing *self, uint32_t sequence, tyd_time now) {
    if (!self->is_asking || is_later(self->asked_sequence, sequence)) return false;
    tyd_duration trip = MAX(now - self->asked_at, 1);
    /* The first frames may have queued already, so their trip is not taken for the link's. */
    if (!self->shortest_trip) self->shortest_trip = MIN(trip, OVERDUE);
    self->shortest_trip = MIN(self->shortest_trip, trip);
    self->late_answers = trip - self->shortest_trip > LATE ? self->late_answers + 1 : 0;
    /* So many cuts would have emptied a queue. The link is longer, as after a change of network. */
    if (self->late_answers >= LATE_ANSWERS_MAX) self->shortest_trip = MIN(trip, TRIP_MAX);
    if (trip - self->shortest_trip > LATE) {
        double seconds = (double)MAX(now - self->answered_at, trip) / 1e9;
        int64_t got_through = (int64_t)((double)(self->asked_bytes - self->answered) / seconds);
        /* A drop of the connection looks the same, so one answer can only cut it so far. */
        self->rate = MAX(MIN(self->rate, MAX(got_through, self->rate / 4)) * 3 / 4, RATE_MIN);
    } else {
        self->rate = MIN(self->rate + self->rate / 4, self->budget);
    }
    self->answered = self->asked_bytes;
    self->answered_at = now;
    self->is_asking = false;
    self->reminders = 0;
    return true;
}
