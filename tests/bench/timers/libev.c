/* The timer workloads' subject: libev. */
#include <ev.h>

#include "common/bench.h"
#include "timers/subject.h"

const size_t subject_handle_size = sizeof(ev_timer);

static struct ev_loop *loop;

static ev_timer *timer_of(owner *self) {
    return (ev_timer *)(void *)self->handle;
}

/* Half a tick early, so that floating-point rounding can't move a firing to the next tick. */
static ev_tstamp seconds_of(uint32_t delay_ms) {
    return (delay_ms - 0.5) * 1e-3;
}

static void fire(struct ev_loop *from, ev_timer *timer, int events) {
    owner_touch(owner_of(timer));
}

void subject_open(void) {
    loop = ev_loop_new(EVBACKEND_EPOLL | EVFLAG_NOENV);
    REQUIRE(loop);
}

void subject_close(void) {
    ev_loop_destroy(loop);
}

void subject_prepare(owner *self) {
    ev_init(timer_of(self), fire);
}

void subject_start(owner *self, uint32_t delay_ms) {
    ev_timer_set(timer_of(self), seconds_of(delay_ms), 0);
    ev_timer_start(loop, timer_of(self));
}

void subject_cancel(owner *self) {
    ev_timer_stop(loop, timer_of(self));
}

/* ev_timer_again moves the timer within the heap, which beats a stop and a start. */
void subject_rearm(owner *self, uint32_t delay_ms) {
    ev_timer *timer = timer_of(self);
    timer->repeat = seconds_of(delay_ms);
    ev_timer_again(loop, timer);
    timer->repeat = 0;
}

void subject_advance(void) {
    ev_run(loop, EVRUN_NOWAIT);
}
