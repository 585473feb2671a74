/* Tells libcurl what to send, and makes out what has come of it. */
#include "client/transfer.h"

#include <stdlib.h>

#include "text/headers.h"

enum { REDIRECTS_MAX = 5 };

/* Each of these two ends the transfer by taking nothing. */

static size_t take_body(char *data, size_t one, size_t size, void *argument) {
    struct transfer *self = argument;
    if (size > self->fetch->body_max - self->received.body.size) {
        fetch_overflow(self->fetch);
        return 0;
    }
    http_buffer_add(&self->received.body, data, size);
    return size;
}

static size_t take_header(char *line, size_t one, size_t size, void *argument) {
    struct transfer *self = argument;
    const char *colon = memchr(line, ':', size);
    if (size >= strlen("HTTP/") && memcmp(line, "HTTP/", strlen("HTTP/")) == 0) {
        http_map_free(&self->received.headers); /* those were an interim response's */
    } else if (colon) {
        size_t name_size = (size_t)(colon - line);
        http_headers_add(&self->received.headers, tyd_bytes_of(line, name_size),
                         tyd_bytes_of(colon + 1, size - name_size - 1));
    }
    self->header_bytes += size;
    if (self->header_bytes <= HTTP_HEADER_BYTES_MAX &&
        self->received.headers.count <= HTTP_HEADERS_MAX)
        return size;
    fetch_fail(self->fetch, HTTP__REFUSAL__RESPONSE_TOO_LARGE,
               "the response has over 100 headers, or 32 KiB of them");
    return 0;
}

/* libcurl sends a request again if a connection that it has kept closes with no response, though
 * the server may have acted on it. */
#if CURL_AT_LEAST_VERSION(7, 80, 0)
static int allow_send(void *argument, char *peer, char *own, int peer_port, int own_port) {
    struct transfer *self = argument;
    if (self->is_sent && !http_method_only_reads(self->fetch->method)) {
        fetch_fail(self->fetch, HTTP__REFUSAL__BAD_RESPONSE,
                   "the server has closed the connection with no response");
        return CURL_PREREQFUNC_ABORT;
    }
    self->is_sent = true;
    return CURL_PREREQFUNC_OK;
}

static void forbid_repeats(struct transfer *self) {
    curl_easy_setopt(self->handle, CURLOPT_PREREQFUNCTION, allow_send);
    curl_easy_setopt(self->handle, CURLOPT_PREREQDATA, self);
}
#else
static void forbid_repeats(struct transfer *self) {
    curl_easy_setopt(self->handle, CURLOPT_FRESH_CONNECT,
                     (long)!http_method_only_reads(self->fetch->method));
}
#endif

static bool add_line(struct transfer *self, const char *line) {
    struct curl_slist *longer = curl_slist_append(self->headers, line);
    if (longer) self->headers = longer;
    return longer;
}

/* To libcurl "Name:" takes a header of its own away, and "Name;" is an empty one. */
static bool list_headers(struct transfer *self) {
    const http_content *sent = &self->fetch->sent;
    bool is_listed = true;
    const char *name = sent->headers.texts.data;
    for (size_t i = 0; i < sent->headers.count && is_listed; i++) {
        const char *value = http_map_next(name);
        http_buffer line = {0};
        http_buffer_print(&line, "%s%s%s", name, value[0] ? ": " : ";", value);
        is_listed = !line.has_failed && add_line(self, line.data);
        http_buffer_free(&line);
        name = http_map_next(value);
    }
    return is_listed && add_line(self, "Expect:") && add_line(self, "Content-Type:");
}

static bool aim(struct transfer *self, const char *url) {
    long left_ms = (long)((self->deadline - own_thread_now()) / TYD_MS(1));
    return !curl_easy_setopt(self->handle, CURLOPT_TIMEOUT_MS, left_ms > 0 ? left_ms : 1L) &&
           !curl_easy_setopt(self->handle, CURLOPT_URL, url);
}

static bool set_options(struct transfer *self) {
    const struct fetch *fetch = self->fetch;
    CURL *handle = self->handle;
    curl_easy_setopt(handle, CURLOPT_PRIVATE, self);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, self->error);
    curl_easy_setopt(handle, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, self->headers);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, self);
    forbid_repeats(self);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* a slow look-up holds up no other fetch */
#endif
    if (strcmp(fetch->method, "HEAD") == 0) curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    if (!http_method_only_reads(fetch->method)) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, (long)fetch->sent.body.size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, http_buffer_text(&fetch->sent.body));
    }
    return !curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, fetch->method) &&
           !curl_easy_setopt(handle, CURLOPT_USERAGENT, "tickyard/" TYD_VERSION) &&
           !curl_easy_setopt(handle, CURLOPT_PROXY, "") &&
           (!fetch->ca_file[0] || !curl_easy_setopt(handle, CURLOPT_CAINFO, fetch->ca_file)) &&
           aim(self, http_buffer_text(&fetch->url));
}

struct transfer *transfer_new(struct fetch *fetch) {
    struct transfer *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->fetch = fetch;
    self->deadline = own_thread_now() + fetch->timeout;
    if ((self->handle = curl_easy_init()) && list_headers(self) && set_options(self)) return self;
    transfer_free(self);
    return NULL;
}

void transfer_free(struct transfer *self) {
    curl_easy_cleanup(self->handle);
    curl_slist_free_all(self->headers);
    http_content_free(&self->received);
    free(self);
}

/* Some refusals promise that nothing was sent, which is untrue of a second try. */
static tyd_status refusal_for(const struct transfer *self, CURLcode result) {
    if (self->is_sent) return HTTP__REFUSAL__BAD_RESPONSE;
    switch (result) {
    case CURLE_URL_MALFORMAT: return HTTP__REFUSAL__BAD_URL;
    case CURLE_COULDNT_RESOLVE_HOST: return HTTP__REFUSAL__UNKNOWN_HOST;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE: return HTTP__REFUSAL__BAD_CERTIFICATE;
    case CURLE_SSL_CONNECT_ERROR: return HTTP__REFUSAL__TLS_FAILED;
    default: return HTTP__REFUSAL__CANNOT_CONNECT;
    }
}

/* Beyond TLS, libcurl's own words may quote a URL or a header. */
static void explain(struct transfer *self, CURLcode result) {
    tyd_status refusal = refusal_for(self, result);
    long cause = 0;
    curl_easy_getinfo(self->handle, CURLINFO_OS_ERRNO, &cause);
    const char *words = curl_easy_strerror(result);
    if (refusal == HTTP__REFUSAL__CANNOT_CONNECT && cause) words = strerrordesc_np((int)cause);
    if ((refusal == HTTP__REFUSAL__BAD_CERTIFICATE || refusal == HTTP__REFUSAL__TLS_FAILED) &&
        self->error[0])
        words = self->error;
    fetch_fail(self->fetch, refusal, "%s", words);
}

/* Another origin would be given the request's headers, or could be inside the studio's network. */
static const char *redirect_to_follow(struct transfer *self) {
    const char *url = NULL;
    curl_easy_getinfo(self->handle, CURLINFO_REDIRECT_URL, &url);
    bool follows =
        url && http_method_only_reads(self->fetch->method) && fetch_has_origin_of(self->fetch, url);
    return follows ? url : NULL;
}

bool transfer_conclude(struct transfer *self, CURLcode result) {
    struct fetch *fetch = self->fetch;
    if (fetch->status != TYD_OK) return true;
    const char *url = result == CURLE_OK ? redirect_to_follow(self) : NULL;
    long status = 0, bytes_sent = 0;
    curl_easy_getinfo(self->handle, CURLINFO_REQUEST_SIZE, &bytes_sent);
    self->is_sent |= bytes_sent > 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    if (result == CURLE_OPERATION_TIMEDOUT) {
        fetch_time_out(fetch);
    } else if (result != CURLE_OK) {
        explain(self, result);
    } else if (!url) {
        fetch_succeed(fetch, (uint32_t)status, &self->received);
    } else if (self->redirects++ == REDIRECTS_MAX) {
        fetch_fail(fetch, HTTP__REFUSAL__TOO_MANY_REDIRECTS, "it is redirected over %d times",
                   REDIRECTS_MAX);
    } else if (!aim(self, url)) {
        fetch_run_out(fetch);
    } else {
        http_content_free(&self->received);
        self->header_bytes = 0;
        return false;
    }
    return true;
}
