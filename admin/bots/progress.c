/* Words the progress line. */
#include "bots/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { TEXT_SIZE = 160 };

void progress_begin(progress *self, tyd_time now) {
    self->start = self->shown_at = now;
}

static void show(progress *self, const char *text) {
    const char *terminal = getenv("TERM");
    self->is_on_screen = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    if (!self->is_on_screen) {
        fprintf(stderr, "%s\n", text);
        return;
    }
    /* A line that wrapped could not be rewritten. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, ERASE_LINE "%.*s", window.ws_col > 0 ? window.ws_col - 1 : TEXT_SIZE, text);
}

void progress_update(progress *self, bot_shared *totals, tyd_time now) {
    int64_t second = (now - self->start) / TYD_SEC(1);
    if (second == (self->shown_at - self->start) / TYD_SEC(1)) return;
    uint64_t requests = totals->answers + totals->reminders;
    double rate = (double)(requests - self->requests_shown) * (double)TYD_SEC(1) /
                  (double)(now - self->shown_at);
    char tail[TEXT_SIZE / 4] = "", text[TEXT_SIZE];
    if (histogram_count(&totals->recent_latency) > 0)
        snprintf(tail, sizeof tail, ", p99 %.3f ms",
                 (double)histogram_quantile(&totals->recent_latency, 0.99) / (double)TYD_MS(1));
    snprintf(text, sizeof text, "%" PRId64 " s: %zu clients, %.0f a second, %" PRIu64 " errors%s",
             second, totals->online, rate, totals->errors, tail);
    show(self, text);
    totals->recent_latency = (histogram){0};
    self->shown_at = now;
    self->requests_shown = requests;
}

void progress_end(progress *self) {
    if (self->is_on_screen) fputs(ERASE_LINE, stderr);
    self->is_on_screen = false;
}
