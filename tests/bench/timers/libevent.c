/* The timer workloads' subject: libevent. */
#include <event2/event.h>
#include <event2/event_struct.h>

#include "common/bench.h"
#include "timers/subject.h"

const size_t subject_handle_size = sizeof(struct event);

static struct event_base *base;

static struct event *event_of(owner *self) {
    return (struct event *)(void *)self->handle;
}

static void fire(evutil_socket_t none, short events, void *self) {
    owner_touch(self);
}

void subject_open(void) {
    struct event_config *config = event_config_new();
    REQUIRE(config);
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV);
    base = event_base_new_with_config(config);
    REQUIRE(base);
    event_config_free(config);
}

void subject_close(void) {
    event_base_free(base);
}

void subject_prepare(owner *self) {
    REQUIRE(evtimer_assign(event_of(self), base, fire, self) == 0);
}

void subject_start(owner *self, uint32_t delay_ms) {
    struct timeval delay = {.tv_sec = delay_ms / 1000, .tv_usec = delay_ms % 1000 * 1000};
    REQUIRE(event_add(event_of(self), &delay) == 0);
}

void subject_cancel(owner *self) {
    event_del(event_of(self));
}

/* Adding a pending event moves it within the heap. */
void subject_rearm(owner *self, uint32_t delay_ms) {
    subject_start(self, delay_ms);
}

void subject_advance(void) {
    event_base_loop(base, EVLOOP_ONCE | EVLOOP_NONBLOCK);
}
