/* Compares a page's origin with the list, or with the server's own and its cluster's. */
#include "net/transport/allowed_origins.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickyard/body.h>

#include "common/error.h"

static bool parse_joined(const char *scheme, tyd_bytes rest, origin *parsed) {
    char text[2 * sizeof *parsed];
    snprintf(text, sizeof text, "%s%s%.*s", scheme, scheme[0] ? "://" : "", (int)rest.size,
             (const char *)rest.data);
    return origin_parse(text, parsed, NULL) == TYD_OK;
}

tyd_status origins_configure(struct allowed_origins *self, const tyd_runtime_def *def,
                             tyd_error *error) {
    *self = (struct allowed_origins){0};
    if (def->origins.count > ORIGINS_MAX || (def->origins.count > 0 && !def->origins.items))
        return FAIL(error, TYD_INVALID, "give up to %d origins, with TYD_LIST", ORIGINS_MAX);
    self->listed = calloc(def->origins.count + 1, sizeof *self->listed);
    if (!self->listed) return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < def->origins.count; i++) {
        const char *text = def->origins.items[i] ? def->origins.items[i] : "";
        if (strcmp(text, ANY_ORIGIN) == 0) {
            self->allows_all = true;
        } else {
            TYD_TRY(origin_parse(text, &self->listed[self->count++], error));
        }
    }
    return TYD_OK;
}

void origins_free(struct allowed_origins *self) {
    free(self->listed);
}

/* Any site can point its own name at 127.0.0.1, and its page then has the server's own origin. One
 * that has come through a proxy has TLS, another port or a PROXY header. */
static bool has_borrowed_loopback(const struct listener *listener, const origin *page) {
    return !listener->expects_proxy && strcmp(page->scheme, "http") == 0 &&
           page->port == endpoint_port(&listener->address) &&
           strcmp(page->host, listener->given.host) != 0;
}

static bool serves_page(const char *address, const void *wanted) {
    const origin *page = wanted;
    origin node;
    return parse_joined(page->scheme, tyd_text(address), &node) && origin_equals(page, &node);
}

bool origins_allow(const struct allowed_origins *self, const struct listener *listener,
                   tyd_bytes origin_text, tyd_bytes host) {
    origin page, own;
    if (self->allows_all) return true;
    if (!parse_joined("", origin_text, &page)) return false;
    for (size_t i = 0; i < self->count; i++) {
        if (origin_equals(&page, &self->listed[i])) return true;
    }
    if (self->count > 0) return false;
    /* A plain port may be behind a proxy that has added TLS, so its scheme is not known. */
    const char *scheme = listener->certificate ? "https" : page.scheme;
    if (self->has_node_at && strcmp(scheme, page.scheme) == 0 &&
        self->has_node_at(self->cluster, serves_page, &page))
        return true;
    if (endpoint_is_loopback(&listener->address)) {
        if (origin_is_loopback(&page)) return true;
        if (has_borrowed_loopback(listener, &page)) return false;
    }
    return parse_joined(scheme, host, &own) && origin_equals(&page, &own);
}
