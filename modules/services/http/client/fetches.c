/* Admits fetches, and answers their callers. */
#include "client/fetches.h"

#include <inttypes.h>
#include <stdlib.h>

#include "names.h"

/* A post fails when its queue is full, and all through a shutdown, so the service also looks. */
#define POLL TYD_MS(25)

/* Less than a caller that is being stopped waits, by default. */
#define SHUTDOWN_GRACE TYD_MS(750)

tyd_status http_fetches_start(http_fetches *self, tyd_ctx *ctx) {
    if (tyd_is_simulated(ctx)) return TYD_OK;
    return (self->client = http_client_start(ctx)) ? TYD_OK : TYD_FAILED;
}

static void log_failure(tyd_ctx *ctx, const struct fetch *fetch) {
    if (!may_log(ctx, false)) return;
    const ProtobufCEnumValue *refusal =
        protobuf_c_enum_descriptor_get_value(&http__refusal__descriptor, fetch->status);
    tyd_log(ctx, TYD_LOG_WARNING, "a %s%s%s has failed with %s: %s",
            fetch->method ? fetch->method : "fetch", fetch->origin[0] ? " to " : "", fetch->origin,
            refusal ? refusal->name : tyd_status_name(fetch->status), fetch->cause);
}

static bool is_closed(http_fetches *self, const tyd_ctx *ctx) {
    if (!self->last_call && tyd_is_shutting_down(ctx))
        self->last_call = tyd_now(ctx) + SHUTDOWN_GRACE;
    return self->last_call && tyd_now(ctx) >= self->last_call;
}

static tyd_status admit(http_fetches *self, tyd_ctx *ctx, struct fetch *fetch,
                        const Http__Request *request) {
    TYD_TRY(fetch_prepare(fetch, ctx, request));
    if (is_closed(self, ctx)) return fetch_interrupt(fetch);
    if (self->count >= tyd_setting_integer(ctx, "fetches"))
        return fetch_fail(fetch, HTTP__REFUSAL__TOO_MANY_FETCHES,
                          "%" PRId64 " are open, which is the setting fetches", self->count);
    tyd_timer_def poll = {.every = POLL, .opcode = OP_COLLECT, .label = "fetches"};
    tyd_status status = self->poll.bits ? TYD_OK : tyd_timer_start(ctx, &poll, &self->poll);
    if (status == TYD_OK) status = tyd_request_keep(ctx, tyd_message(ctx), &fetch->request);
    return status == TYD_OK ? TYD_OK : fetch_fail(fetch, status, "%s", tyd_status_text(status));
}

tyd_status http_fetches_add(http_fetches *self, tyd_ctx *ctx, const Http__Request *request) {
    struct fetch *fetch = calloc(1, sizeof *fetch);
    if (!fetch) return TYD_NO_MEMORY;
    tyd_status status = admit(self, ctx, fetch, request);
    tyd_metric_add(ctx, status == TYD_OK ? METRIC_FETCHES : METRIC_FETCHES_REFUSED, 1);
    if (status != TYD_OK) {
        log_failure(ctx, fetch);
        fetch_free(fetch);
        return status;
    }
    fetch->next = self->open;
    self->open = fetch;
    tyd_metric_set(ctx, METRIC_FETCHES_OPEN, ++self->count);
    if (self->client) {
        http_client_give(self->client, fetch);
        return TYD_OK;
    }
    http_mocks_answer(&self->mocks, fetch, *request);
    tyd_timer_def due = {.after = fetch->due - fetch->began, .opcode = OP_COLLECT};
    if (due.after > 0) tyd_timer_start(ctx, &due, NULL);
    http_fetches_collect(self, ctx);
    return TYD_OK;
}

static void answer(tyd_ctx *ctx, struct fetch *fetch) {
    tyd_metric_observe(ctx, METRIC_FETCH_MS, (tyd_now(ctx) - fetch->began) / TYD_MS(1));
    tyd_metric_add(ctx, METRIC_FETCHES_FAILED, fetch->status != TYD_OK);
    if (fetch->status != TYD_OK) log_failure(ctx, fetch);
    tyd_bytes body = fetch->status == TYD_OK ? http_buffer_bytes(&fetch->response) : TYD_NO_BODY;
    if (tyd_request_answer(ctx, fetch->request, fetch->status, body) == TYD_NO_MEMORY)
        tyd_request_answer(ctx, fetch->request, TYD_NO_MEMORY, TYD_NO_BODY);
    fetch_free(fetch);
}

static bool is_over(struct fetch *fetch, const tyd_ctx *ctx, bool is_last_call) {
    if (!tyd_is_simulated(ctx)) return atomic_load(&fetch->is_done);
    if (tyd_now(ctx) >= fetch->due) return true;
    if (is_last_call) fetch_interrupt(fetch);
    return is_last_call;
}

static void answer_those_over(http_fetches *self, tyd_ctx *ctx, bool is_last_call) {
    if (is_last_call) {
        http_client_stop(self->client);
        self->client = NULL;
    }
    for (struct fetch **link = &self->open, *each; (each = *link);) {
        if (!is_over(each, ctx, is_last_call)) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        self->count--;
        answer(ctx, each);
    }
    tyd_metric_set(ctx, METRIC_FETCHES_OPEN, self->count);
    if (self->open || !self->poll.bits) return;
    tyd_timer_cancel(ctx, self->poll);
    self->poll.bits = 0;
}

void http_fetches_collect(http_fetches *self, tyd_ctx *ctx) {
    answer_those_over(self, ctx, is_closed(self, ctx));
}

void http_fetches_stop(http_fetches *self, tyd_ctx *ctx) {
    answer_those_over(self, ctx, true);
}

void http_fetches_discard(http_fetches *self) {
    http_client_stop(self->client);
    for (struct fetch *each = self->open, *next; each; each = next) {
        next = each->next;
        fetch_free(each);
    }
    http_mocks_free(&self->mocks);
}
