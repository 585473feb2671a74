/* One request to another server: checked, and copied out of its message. */
#pragma once

#include "text/content.h"
#include "thread.h"

/* "https://host:443". It is all of a URL that the log may have, as paths hold secrets too. */
enum { ORIGIN_SIZE = 280 };

struct fetch {
    struct errand errand;

    /* The service's. */
    struct fetch *next;
    tyd_request request;
    tyd_time began;
    tyd_time due; /* of a mock's answer */

    const char *method;
    http_buffer url;
    char origin[ORIGIN_SIZE];
    http_content sent;
    tyd_duration timeout;
    size_t body_max; /* either way */
    const char *ca_file;

    /* Whoever makes the request sets the rest, and never touches the fetch once it is done. */
    tyd_status status;
    char cause[256];
    http_buffer response; /* packed */
    _Atomic bool is_done;
};

/* Fills one that is zero. An error is its `status` too, and has a `cause`. Free it either way. */
tyd_status fetch_prepare(struct fetch *self, const tyd_ctx *ctx, const Http__Request *request);
void fetch_free(struct fetch *self);

/* Each sets the outcome, and returns its status. */
tyd_status fetch_fail(struct fetch *self, tyd_status status, const char *format, ...)
    TYD_PRINTF(3, 4);
tyd_status fetch_succeed(struct fetch *self, uint32_t http_status, const http_content *received);
tyd_status fetch_time_out(struct fetch *self);
tyd_status fetch_overflow(struct fetch *self);
tyd_status fetch_interrupt(struct fetch *self);
tyd_status fetch_run_out(struct fetch *self);

/* Whether a URL has the fetch's own scheme, host and port. */
bool fetch_has_origin_of(const struct fetch *self, const char *url);
