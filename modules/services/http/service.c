/* The service's handlers. None of them waits. */
#include "service.h"

#include <inttypes.h>
#include <stdlib.h>

#include "names.h"
#include "routes/listener.h"
#include "routes/visit.h"
#include "tickyard/http.tyd.h"

enum { HTTP_FAILED = 500, HTTP_UNAVAILABLE = 503, HTTP_TIMED_OUT = 504 };

static http_service *service_of(const tyd_ctx *ctx) {
    return (http_service *)tyd_module_shared(ctx);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    http_service *self = service_of(ctx);
    TYD_TRY(http_fetches_start(&self->fetches, ctx));
    if (tyd_is_simulated(ctx) || !tyd_setting_text(ctx, "listen")[0]) return TYD_OK;
    if ((self->listener = http_listener_start(ctx))) return TYD_OK;
    http_fetches_stop(&self->fetches, ctx);
    return TYD_FAILED;
}

static void stop(tyd_ctx *ctx, void *state) {
    http_service *self = service_of(ctx);
    http_listener_stop(self->listener);
    self->listener = NULL;
    http_fetches_stop(&self->fetches, ctx);
    tyd_metric_set(ctx, METRIC_CONNECTIONS, 0);
}

void http_service_free(void *data) {
    http_service *self = data;
    http_listener_stop(self->listener);
    http_fetches_discard(&self->fetches);
    free(self);
}

static tyd_status fetch(tyd_ctx *ctx, void *state, const Http__Request *request,
                        Http__Response *response) {
    return http_fetches_add(&service_of(ctx)->fetches, ctx, request);
}

static tyd_status collect(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    http_fetches_collect(&service_of(ctx)->fetches, ctx);
    return TYD_OK;
}

static tyd_status mock_fetch(tyd_ctx *ctx, void *state, const Http__Answer *answer) {
    if (!tyd_is_simulated(ctx)) return TYD_UNSUPPORTED;
    return http_mocks_add(&service_of(ctx)->fetches.mocks, ctx, answer);
}

static tyd_status take_fetches(tyd_ctx *ctx, void *state, Http__Fetches *fetches) {
    if (!tyd_is_simulated(ctx)) return TYD_UNSUPPORTED;
    return http_mocks_take_fetches(&service_of(ctx)->fetches.mocks, ctx, fetches);
}

/* The asker is one of the listener's connections, or in the simulator, a kept CallRoute. */
static void respond(tyd_ctx *ctx, uint64_t asker, uint32_t status, http_content *content) {
    struct http_listener *listener = service_of(ctx)->listener;
    tyd_metric_add(ctx, METRIC_REQUESTS_FAILED, status >= HTTP_FAILED);
    if (listener) {
        http_listener_answer(listener, asker, status, content);
    } else {
        http_buffer packed = {0};
        http_content_pack_response(content, status, &packed);
        tyd_request_answer(ctx, (tyd_request){asker}, packed.has_failed ? TYD_NO_MEMORY : TYD_OK,
                           http_buffer_bytes(&packed));
        http_buffer_free(&packed);
    }
    http_content_free(content);
}

static void respond_for_lack(tyd_ctx *ctx, uint64_t asker, tyd_status cause) {
    http_content content = {0};
    uint32_t status = cause == TYD_TIMEOUT   ? HTTP_TIMED_OUT
                      : cause == TYD_INVALID ? HTTP_FAILED
                                             : HTTP_UNAVAILABLE;
    http_content_of_error(&content, status == HTTP_TIMED_OUT ? "timeout"
                                    : status == HTTP_FAILED  ? "failed"
                                                             : "unavailable");
    respond(ctx, asker, status, &content);
}

static void begin_visit(tyd_ctx *ctx, uint64_t asker, tyd_bytes request) {
    tyd_ask_def ask = {.opcode = HTTP_CALL_ROUTE_OPCODE,
                       .reply_opcode = OP_VISITED,
                       .body = request,
                       .timeout = TYD_MS(tyd_setting_integer(ctx, "handler_timeout_ms")),
                       .tag = asker};
    tyd_metric_add(ctx, METRIC_REQUESTS, 1);
    tyd_status status = tyd_spawn(
        ctx, &(tyd_spawn_def){.type = VISIT_TYPE, .place = TYD_BY_KEY, .key = asker}, &ask.to);
    if (status == TYD_OK && (status = tyd_ask(ctx, &ask)) != TYD_OK) tyd_stop(ctx, ask.to);
    if (status != TYD_OK) respond_for_lack(ctx, asker, status);
}

static tyd_status arrived(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const uint64_t *connection = msg->body.data;
    if (!service_of(ctx)->listener || msg->sender.bits) return TYD_REFUSED;
    begin_visit(ctx, *connection,
                tyd_bytes_of(connection + 1, msg->body.size - sizeof *connection));
    return TYD_OK;
}

static tyd_status visited(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Http__Response *response =
        msg->status == TYD_OK ? tyd_decode(ctx, &http__response__descriptor, msg->body) : NULL;
    if (response) {
        http_content content = {0};
        http_content_of_response(&content, response);
        respond(ctx, msg->tag, response->status, &content);
        return TYD_OK;
    }
    if (msg->status == TYD_TIMEOUT && may_log(ctx, false))
        tyd_log(ctx, TYD_LOG_ERROR,
                "a route's handler is stopped after %" PRId64
                " ms, which is the setting handler_timeout_ms",
                tyd_setting_integer(ctx, "handler_timeout_ms"));
    tyd_stop(ctx, msg->sender);
    respond_for_lack(ctx, msg->tag, msg->status == TYD_OK ? TYD_INVALID : msg->status);
    return TYD_OK;
}

/* The request is written out and read again, as one from outside would have been. */
static tyd_status call_route(tyd_ctx *ctx, void *state, const Http__Request *request,
                             Http__Response *response) {
    if (!tyd_is_simulated(ctx)) return TYD_UNSUPPORTED;
    Http__Request head = HTTP__REQUEST__INIT;
    if (request->url[0] != '/') return HTTP__REFUSAL__BAD_URL;
    if (!(head.method = (char *)http_request_method(request))) return HTTP__REFUSAL__BAD_METHOD;
    http_buffer url = {0}, packed = {0};
    http_content content = {0};
    http_request_write_url(request, &url);
    head.url = (char *)http_buffer_text(&url);
    head.address = "127.0.0.1:0";
    http_content_of_request(&content, request);
    http_content_pack_request(&content, head, &packed);
    tyd_request kept;
    tyd_status status = url.has_failed || packed.has_failed
                            ? TYD_NO_MEMORY
                            : tyd_request_keep(ctx, tyd_message(ctx), &kept);
    if (status == TYD_OK) begin_visit(ctx, kept.bits, http_buffer_bytes(&packed));
    http_buffer_free(&url);
    http_buffer_free(&packed);
    http_content_free(&content);
    return status;
}

static tyd_status take_figures(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const http_figures *figures = msg->body.data;
    tyd_metric_set(ctx, METRIC_CONNECTIONS, figures->connections);
    return tyd_metric_add(ctx, METRIC_CONNECTIONS_DROPPED, figures->dropped);
}

const tyd_actor_def http_service_actor = {
    .name = "http",
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .on_start = start,
    .on_stop = stop,
    .handlers = TYD_HANDLERS(
        {HTTP_FETCH(fetch)}, {HTTP_MOCK_FETCH(mock_fetch)}, {HTTP_TAKE_FETCHES(take_fetches)},
        {HTTP_CALL_ROUTE(call_route)}, {.opcode = OP_COLLECT, .fn = collect},
        {.opcode = OP_ARRIVED, .fn = arrived, .min_size = sizeof(uint64_t)},
        {.opcode = OP_VISITED, .fn = visited},
        {.opcode = OP_FIGURES, .fn = take_figures, .size = sizeof(http_figures)}),
};
