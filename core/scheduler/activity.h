/* What a core has run lately, kept for its profile, the watchdog and a crash's report. */
#pragma once

#include "base/counter.h"
#include "catalog/catalog.h"
#include "common/check.h"

enum { ACTIVITY_RECORDS = 128, ACTIVITY_TEXT_SIZE = 200 };

struct activity {
    counter count;           /* of the records ever made */
    _Atomic bool is_running; /* game code is, or may be about to */
    struct {
        counter actor;
        _Atomic(const struct handler *) handler;
    } records[ACTIVITY_RECORDS];
};

typedef struct {
    uint64_t actor;
    const struct handler *handler; /* NULL if there is no such record */
} activity_entry;

static ALWAYS_INLINE void activity_record(struct activity *self, uint64_t actor,
                                          const struct handler *handler) {
    uint64_t count = counter_get(&self->count);
    counter_set(&self->records[count % ACTIVITY_RECORDS].actor, actor);
    atomic_store_explicit(&self->records[count % ACTIVITY_RECORDS].handler, handler,
                          memory_order_relaxed);
    counter_set(&self->count, count + 1);
}

static inline void activity_set_running(struct activity *self, bool is_running) {
    atomic_store_explicit(&self->is_running, is_running, memory_order_relaxed);
}

/* The latest record, or one `age` before it. Any thread, and a signal's handler. */
activity_entry activity_recall(const struct activity *self, unsigned age);

/* Such as `opcode 4000 of scout 16777217, in module "scout"`. Returns `text`. */
const char *activity_describe(activity_entry entry, char text[ACTIVITY_TEXT_SIZE]);
