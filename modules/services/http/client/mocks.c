/* Keeps a test's answers, and the fetches that it may ask for. */
#include "client/mocks.h"

#include <stdlib.h>
#include <strings.h>

#include "text/headers.h"

enum { ANSWERS_MAX = 4096, FETCHES_BYTES_MAX = 8 << 20 };

struct mock {
    struct mock *earlier;
    Http__Answer *answer;
};

tyd_status http_mocks_add(http_mocks *self, tyd_ctx *ctx, const Http__Answer *answer) {
    const char *fault = http_headers_fault(ENTRIES_OF(answer, headers));
    if (fault) {
        tyd_log(ctx, TYD_LOG_WARNING, "an answer is refused: %s", fault);
        return HTTP__REFUSAL__BAD_HEADER;
    }
    if (self->count == ANSWERS_MAX) return TYD_LIMIT;
    tyd_bytes packed = tyd_message(ctx)->body;
    struct mock *added = malloc(sizeof *added);
    Http__Answer *copy = added ? http__answer__unpack(NULL, packed.size, packed.data) : NULL;
    if (!copy) {
        free(added);
        return TYD_NO_MEMORY;
    }
    *added = (struct mock){self->latest, copy};
    self->latest = added;
    self->count++;
    return TYD_OK;
}

/* Its descriptor may be that of an earlier build. */
static void drop(http_mocks *self, struct mock **link) {
    struct mock *mock = *link;
    *link = mock->earlier;
    protobuf_c_message_free_unpacked(&mock->answer->base, NULL);
    free(mock);
    self->count--;
}

static bool fits(const Http__Answer *answer, const struct fetch *fetch) {
    return strncmp(http_buffer_text(&fetch->url), answer->url, strlen(answer->url)) == 0 &&
           (!answer->method[0] || strcasecmp(answer->method, fetch->method) == 0);
}

static void respond(const Http__Answer *answer, struct fetch *fetch) {
    Http__Response response = HTTP__RESPONSE__INIT;
    response.body = (ProtobufCBinaryData){strlen(answer->body), (uint8_t *)answer->body};
    response.headers = (void *)answer->headers;
    response.n_headers = answer->n_headers;
    response.json = (void *)answer->json;
    response.n_json = answer->n_json;
    http_content received = {0};
    http_content_of_response(&received, &response);
    if (received.body.size > fetch->body_max) {
        fetch_overflow(fetch);
    } else {
        fetch_succeed(fetch, answer->status ? answer->status : 200, &received);
    }
    http_content_free(&received);
}

static void note(http_mocks *self, const Http__Request *request) {
    http_buffer packed = {0};
    http_buffer_add_message(&packed, &request->base);
    self->has_lost_some |=
        packed.has_failed || self->fetches.size + packed.size > FETCHES_BYTES_MAX;
    if (!self->has_lost_some)
        http_buffer_add_field(&self->fetches, FIELD_NUMBER(&http__fetches__descriptor, "requests"),
                              http_buffer_bytes(&packed));
    http_buffer_free(&packed);
}

void http_mocks_answer(http_mocks *self, struct fetch *fetch, Http__Request request) {
    request.method = (char *)fetch->method;
    note(self, &request);
    struct mock **link = &self->latest;
    while (*link && !fits((*link)->answer, fetch)) link = &(*link)->earlier;
    fetch->due = fetch->began;
    if (!*link) {
        fetch_fail(fetch, HTTP__REFUSAL__NOT_MOCKED,
                   "the simulator has no network; give the service an answer, with MockFetch");
        return;
    }
    Http__Answer *answer = (*link)->answer;
    bool is_late = TYD_MS(answer->delay_ms) >= fetch->timeout;
    fetch->due += is_late ? fetch->timeout : TYD_MS(answer->delay_ms);
    if (is_late) {
        fetch_time_out(fetch);
    } else if (answer->failure) {
        fetch_fail(fetch, (tyd_status)answer->failure, "the test has said so");
    } else {
        respond(answer, fetch);
    }
    if (answer->times > 0 && --answer->times == 0) drop(self, link);
}

tyd_status http_mocks_take_fetches(http_mocks *self, tyd_ctx *ctx, Http__Fetches *fetches) {
    bool is_whole = !self->has_lost_some && !self->fetches.has_failed;
    const Http__Fetches *all =
        is_whole ? tyd_decode(ctx, &http__fetches__descriptor, http_buffer_bytes(&self->fetches))
                 : NULL;
    if (all) *fetches = *all;
    http_buffer_free(&self->fetches);
    self->has_lost_some = false;
    return all ? TYD_OK : TYD_LIMIT;
}

void http_mocks_free(http_mocks *self) {
    while (self->latest) drop(self, &self->latest);
    http_buffer_free(&self->fetches);
}
