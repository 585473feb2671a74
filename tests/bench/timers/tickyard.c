/* The timer workloads' subject: Tickyard's stand-alone wheel. */
#include <tickyard/wheel.h>

#include "common/bench.h"
#include "timers/subject.h"

const size_t subject_handle_size = sizeof(tyd_wheel_timer);

static tyd_wheel *wheel;

static tyd_wheel_timer *timer_of(owner *self) {
    return (tyd_wheel_timer *)self->handle;
}

static void fire(tyd_wheel *from, const tyd_firing *firing) {
    owner_touch(firing->user);
}

void subject_open(void) {
    REQUIRE(tyd_wheel_create(&(tyd_wheel_def){.now = TYD_MS(virtual_now_ms)}, &wheel) == TYD_OK);
}

void subject_close(void) {
    tyd_wheel_destroy(wheel);
}

void subject_prepare(owner *self) {
    *timer_of(self) = (tyd_wheel_timer){0};
}

void subject_start(owner *self, uint32_t delay_ms) {
    tyd_wheel_timer_def def = {.after = TYD_MS(delay_ms), .fn = fire, .user = self};
    REQUIRE(tyd_wheel_start(wheel, &def, timer_of(self)) == TYD_OK);
}

void subject_cancel(owner *self) {
    REQUIRE(tyd_wheel_cancel(wheel, *timer_of(self)) == TYD_OK);
}

void subject_rearm(owner *self, uint32_t delay_ms) {
    REQUIRE(tyd_wheel_rearm(wheel, *timer_of(self), TYD_MS(delay_ms)) == TYD_OK);
}

void subject_advance(void) {
    tyd_wheel_advance(wheel, TYD_MS(virtual_now_ms));
}
