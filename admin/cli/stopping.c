/* Asks systemd for more time for as long as the stop goes on, which bounds itself. */
#include "stopping.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <systemd/sd-daemon.h>
#include <tickyard/metrics.h>
#include <unistd.h>

enum { NOTICE_EVERY_MS = 500, ASKED_SECONDS = 30 };

typedef struct {
    tyd_runtime *runtime;
    int is_over; /* readable then */
} stopping;

static void *keep_telling(void *argument) {
    const stopping *self = argument;
    do {
        int64_t unsaved = 0;
        tyd_metric_read(self->runtime, TYD_ALL_CORES, "unsaved", &unsaved);
        sd_notifyf(false,
                   "EXTEND_TIMEOUT_USEC=%d000000\nWATCHDOG=1\n"
                   "STATUS=Stopping, with %" PRId64 " saves on their way to the disk",
                   ASKED_SECONDS, unsaved);
    } while (poll(&(struct pollfd){self->is_over, POLLIN, 0}, 1, NOTICE_EVERY_MS) <= 0);
    return NULL;
}

tyd_status stop_in_good_time(tyd_runtime *runtime, tyd_error *error) {
    sd_notify(false, "STOPPING=1");
    stopping self = {runtime, eventfd(0, EFD_CLOEXEC)};
    pthread_t thread;
    bool is_telling = self.is_over >= 0 && pthread_create(&thread, NULL, keep_telling, &self) == 0;
    tyd_status status = tyd_runtime_stop(runtime, error);
    if (is_telling && eventfd_write(self.is_over, 1) == 0) pthread_join(thread, NULL);
    if (self.is_over >= 0) close(self.is_over);
    return status;
}
