/* What the timer workloads need from a timer library. Each program links one implementation. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The game object that a timer belongs to. The library's handle is embedded beside the field that
 * a firing touches, which is the best case for the peers. The rest of the object follows it. */
typedef struct {
    uint64_t firings; /* the sum of the times at which its timer fired */
    uint64_t handle[];
} owner;

extern const size_t subject_handle_size;

/* The virtual time, which only the workloads set. */
extern uint64_t virtual_now_ms;

static inline owner *owner_of(void *handle) {
    return (owner *)(void *)((char *)handle - offsetof(owner, handle));
}

static inline void owner_touch(owner *self) {
    self->firings += virtual_now_ms;
}

void subject_open(void);
void subject_close(void);

/* Once for each owner after opening, and not timed. */
void subject_prepare(owner *self);

void subject_start(owner *self, uint32_t delay_ms);
void subject_cancel(owner *self);
void subject_rearm(owner *self, uint32_t delay_ms);

/* Fires all that is due by `virtual_now_ms`. */
void subject_advance(void);
