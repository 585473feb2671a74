/* Both ends of that work. Its input and its result are each a struct, and then a packed Request. */
#include "routes/admission.h"

#include <stdio.h>
#include <strings.h>
#include <tickyard/tickyard.h>

#include "routes/secrets.h"
#include "text/content.h"

/* It has no pointer, as a job may outlast the route's build. A name is "" if there is none. */
typedef struct {
    char folder[1024];
    char token_file[TYD_NAME_MAX + 1];
    char hmac_key_file[TYD_NAME_MAX + 1];
    char hmac_header[TYD_NAME_MAX + 1];
    bool hmac_is_timestamped;
    tyd_wall_time now;
} order;

static Http__Request__HeadersEntry **find_header(const Http__Request *request, const char *name) {
    for (size_t i = 0; i < request->n_headers; i++) {
        if (strcasecmp(request->headers[i]->key, name) == 0) return &request->headers[i];
    }
    return NULL;
}

static const char *proof_fault(const order *asked, const Http__Request *request, bool is_token,
                               const http_secrets *secrets) {
    Http__Request__HeadersEntry **found =
        find_header(request, is_token ? "authorization" : asked->hmac_header);
    const char *header = found ? (*found)->value : "";
    tyd_bytes body = tyd_bytes_of(request->body.data, request->body.len);
    if (is_token) return http_token_fault(secrets, header);
    return asked->hmac_is_timestamped ? http_timed_hmac_fault(secrets, header, body, asked->now)
                                      : http_hmac_fault(secrets, header, body);
}

static void check(const order *asked, const Http__Request *request, bool is_token,
                  http_admission *result) {
    const char *file = is_token ? asked->token_file : asked->hmac_key_file;
    if (!file[0] || result->verdict != ADMITTED) return;
    http_secrets secrets;
    const char *fault = http_secrets_load(&secrets, asked->folder, file);
    if (fault) {
        result->verdict = ROUTE_IS_CLOSED;
        snprintf(result->cause, sizeof result->cause, "the secret \"%s\": %s", file, fault);
    } else if ((fault = proof_fault(asked, request, is_token, &secrets))) {
        result->verdict = NOT_AUTHORISED;
        snprintf(result->cause, sizeof result->cause, "%s", fault);
    }
    http_secrets_wipe(&secrets);
}

/* What a handler is never given, it can't log. */
static void pack_without_token(Http__Request request, http_buffer *packed) {
    Http__Request__HeadersEntry **found = find_header(&request, "authorization");
    if (found) {
        Http__Request__HeadersEntry *token = *found;
        *found = request.headers[--request.n_headers];
        request.headers[request.n_headers] = token;
    }
    http_buffer_add_message(packed, &request.base);
}

tyd_status http_admission_work(tyd_job *job, tyd_bytes input) {
    static const http_admission bad_query = {
        BAD_QUERY, .cause = "its query is not UTF-8, or has over 4,096 values"};
    const order *asked = input.data;
    if (input.size < sizeof *asked) return TYD_INVALID;
    Http__Request *request =
        http__request__unpack(NULL, input.size - sizeof *asked, (const uint8_t *)(asked + 1));
    if (!request) return TYD_NO_MEMORY;
    http_admission result = {.verdict = ADMITTED};
    check(asked, request, true, &result);
    check(asked, request, false, &result);

    http_buffer output = {0};
    http_buffer_add(&output, &result, sizeof result);
    bool has_query = true;
    if (result.verdict == ADMITTED) {
        pack_without_token(*request, &output);
        has_query = http_request_complete(request, &output);
    }
    tyd_bytes reply = has_query ? http_buffer_bytes(&output) : TYD_BODY(bad_query);
    tyd_status status = output.has_failed ? TYD_NO_MEMORY : tyd_job_reply(job, reply);
    http_buffer_free(&output);
    http__request__free_unpacked(request, NULL);
    return status;
}

static void copy_name(char to[TYD_NAME_MAX + 1], const char *name, const char *fallback) {
    snprintf(to, TYD_NAME_MAX + 1, "%s", name ? name : fallback);
}

tyd_status http_admission_call(tyd_ctx *ctx, const tyd_http_route_def *route,
                               http_admission *admission) {
    order asked = {.hmac_is_timestamped = route->hmac_is_timestamped, .now = tyd_wall_now(ctx)};
    if (!tyd_is_simulated(ctx)) { /* which has no listener, so the request is a test's */
        const char *folder = tyd_setting_text(ctx, "secrets");
        if (strlen(folder) >= sizeof asked.folder) return TYD_LIMIT;
        snprintf(asked.folder, sizeof asked.folder, "%s", folder);
        copy_name(asked.token_file, route->token_file, "");
        copy_name(asked.hmac_key_file, route->hmac_key_file, "");
        copy_name(asked.hmac_header, route->hmac_header, "X-Signature");
    }
    http_buffer input = {0};
    tyd_bytes packed = tyd_message(ctx)->body, output = TYD_NO_BODY;
    http_buffer_add(&input, &asked, sizeof asked);
    http_buffer_add(&input, packed.data, packed.size);
    tyd_status status =
        input.has_failed
            ? TYD_NO_MEMORY
            : tyd_work_call(ctx, ADMISSION_WORK, http_buffer_bytes(&input), TYD_FOREVER, &output);
    http_buffer_free(&input);
    TYD_TRY(status);

    const http_admission *result = output.data;
    *admission = *result;
    if (result->verdict != ADMITTED) return TYD_OK;
    admission->request = tyd_decode(ctx, &http__request__descriptor,
                                    tyd_bytes_of(result + 1, output.size - sizeof *result));
    tyd_release(ctx, output);
    return admission->request ? TYD_OK : TYD_NO_MEMORY;
}
