/* Refuses what must not be sent, and words outcomes. */
#include "client/fetch.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "address.h"
#include "names.h"
#include "text/headers.h"

enum { URL_SIZE_MAX = 8 << 10 };

tyd_status fetch_fail(struct fetch *self, tyd_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(self->cause, sizeof self->cause, format, values);
    va_end(values);
    return self->status = status;
}

tyd_status fetch_run_out(struct fetch *self) {
    return fetch_fail(self, TYD_NO_MEMORY, "%s", tyd_status_text(TYD_NO_MEMORY));
}

tyd_status fetch_succeed(struct fetch *self, uint32_t http_status, const http_content *received) {
    http_content_pack_response(received, http_status, &self->response);
    return self->response.has_failed ? fetch_run_out(self) : TYD_OK;
}

tyd_status fetch_time_out(struct fetch *self) {
    return fetch_fail(self, HTTP__REFUSAL__FETCH_TIMED_OUT,
                      "it has not ended within %" PRId64 " ms", self->timeout / TYD_MS(1));
}

tyd_status fetch_overflow(struct fetch *self) {
    return fetch_fail(self, HTTP__REFUSAL__RESPONSE_TOO_LARGE,
                      "the response has over %zu bytes, which is the setting fetch_bytes",
                      self->body_max);
}

tyd_status fetch_interrupt(struct fetch *self) {
    return fetch_fail(self, HTTP__REFUSAL__FETCH_INTERRUPTED, "the server is stopping");
}

typedef struct {
    char origin[ORIGIN_SIZE];
    bool is_exposed; /* it is plain HTTP, beyond loopback */
    bool has_user;
} url_facts;

static char *part_of(CURLU *url, CURLUPart which) {
    char *part = NULL;
    curl_url_get(url, which, &part, CURLU_DEFAULT_PORT);
    return part;
}

/* libcurl reads it here as it will to connect, so that the two can't disagree. */
static bool read_url(const char *text, url_facts *facts) {
    CURLU *url = curl_url();
    bool is_sound =
        url && !strchr(text, ' ') && curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
    char *scheme = part_of(url, CURLUPART_SCHEME), *host = part_of(url, CURLUPART_HOST),
         *port = part_of(url, CURLUPART_PORT), *user = part_of(url, CURLUPART_USER);
    is_sound = is_sound && scheme && host && port &&
               (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0) &&
               snprintf(facts->origin, ORIGIN_SIZE, "%s://%s:%s", scheme, host, port) < ORIGIN_SIZE;
    http_address address;
    facts->is_exposed =
        is_sound && strcmp(scheme, "http") == 0 &&
        !(http_address_read_host(host, &address) && http_address_is_loopback(&address));
    facts->has_user = user;
    curl_free(scheme);
    curl_free(host);
    curl_free(port);
    curl_free(user);
    curl_url_cleanup(url);
    return is_sound;
}

bool fetch_has_origin_of(const struct fetch *self, const char *url) {
    url_facts facts;
    return strlen(url) <= URL_SIZE_MAX && read_url(url, &facts) &&
           strcmp(facts.origin, self->origin) == 0;
}

static tyd_status take_url(struct fetch *self, const tyd_ctx *ctx, const Http__Request *request) {
    http_request_write_url(request, &self->url);
    if (self->url.has_failed) return fetch_run_out(self);
    if (self->url.size > URL_SIZE_MAX)
        return fetch_fail(self, HTTP__REFUSAL__BAD_URL, "its url has over 8 KiB");
    url_facts facts;
    if (!read_url(http_buffer_text(&self->url), &facts))
        return fetch_fail(self, HTTP__REFUSAL__BAD_URL,
                          "its url must begin with http:// or https:// and a host, and have no "
                          "space or control character");
    memcpy(self->origin, facts.origin, ORIGIN_SIZE);
    bool has_credentials =
        facts.has_user || http_headers_have(ENTRIES_OF(request, headers), "authorization");
    if (!facts.is_exposed || !has_credentials || tyd_setting_integer(ctx, "cleartext_credentials"))
        return TYD_OK;
    return fetch_fail(self, HTTP__REFUSAL__CLEARTEXT_CREDENTIALS,
                      "its credentials would go in the clear; use https, or on a network that you "
                      "trust, the setting cleartext_credentials");
}

static tyd_status take_content(struct fetch *self, const Http__Request *request) {
    int bodies = (request->body.len > 0) + (request->n_json > 0) + (request->n_form > 0);
    if (bodies > 1)
        return fetch_fail(self, HTTP__REFUSAL__BAD_BODY, "give only one of body, json and form");
    if (bodies > 0 && http_method_only_reads(self->method))
        return fetch_fail(self, HTTP__REFUSAL__BAD_BODY, "a %s has no body", self->method);
    http_content_of_request(&self->sent, request);
    if (http_content_has_failed(&self->sent)) return fetch_run_out(self);
    if (self->sent.body.size <= self->body_max) return TYD_OK;
    return fetch_fail(self, HTTP__REFUSAL__BAD_BODY,
                      "its body has over %zu bytes, which is the setting fetch_bytes",
                      self->body_max);
}

tyd_status fetch_prepare(struct fetch *self, const tyd_ctx *ctx, const Http__Request *request) {
    self->began = tyd_now(ctx);
    self->timeout = TYD_MS(request->timeout_ms ? request->timeout_ms
                                               : tyd_setting_integer(ctx, "fetch_timeout_ms"));
    self->body_max = (size_t)tyd_setting_integer(ctx, "fetch_bytes");
    self->ca_file = tyd_setting_text(ctx, "ca_file");
    self->method = http_request_method(request);
    TYD_TRY(take_url(self, ctx, request));
    if (!self->method)
        return fetch_fail(self, HTTP__REFUSAL__BAD_METHOD,
                          "its method must be GET, HEAD, POST, PUT, PATCH or DELETE");
    if (request->timeout_ms > TIMEOUT_MS_MAX)
        return fetch_fail(self, HTTP__REFUSAL__BAD_TIMEOUT, "its timeout_ms is over %d",
                          TIMEOUT_MS_MAX);
    const char *fault = http_headers_fault(ENTRIES_OF(request, headers));
    if (fault) return fetch_fail(self, HTTP__REFUSAL__BAD_HEADER, "%s", fault);
    return take_content(self, request);
}

void fetch_free(struct fetch *self) {
    http_buffer_free(&self->url);
    http_content_free(&self->sent);
    http_buffer_free(&self->response);
    free(self);
}
