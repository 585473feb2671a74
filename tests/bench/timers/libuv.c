/* The timer workloads' subject: libuv. */
#include <uv.h>

#include "common/bench.h"
#include "timers/subject.h"

const size_t subject_handle_size = sizeof(uv_timer_t);

static uv_loop_t loop;

static uv_timer_t *timer_of(owner *self) {
    return (uv_timer_t *)(void *)self->handle;
}

static void fire(uv_timer_t *timer) {
    owner_touch(owner_of(timer));
}

static void close_handle(uv_handle_t *handle, void *unused) {
    uv_close(handle, NULL);
}

void subject_open(void) {
    REQUIRE(uv_loop_init(&loop) == 0);
}

void subject_close(void) {
    uv_walk(&loop, close_handle, NULL);
    uv_run(&loop, UV_RUN_NOWAIT);
    REQUIRE(uv_loop_close(&loop) == 0);
}

void subject_prepare(owner *self) {
    uv_timer_init(&loop, timer_of(self));
}

void subject_start(owner *self, uint32_t delay_ms) {
    REQUIRE(uv_timer_start(timer_of(self), fire, delay_ms, 0) == 0);
}

void subject_cancel(owner *self) {
    uv_timer_stop(timer_of(self));
}

void subject_rearm(owner *self, uint32_t delay_ms) {
    subject_start(self, delay_ms);
}

void subject_advance(void) {
    uv_run(&loop, UV_RUN_NOWAIT);
}
