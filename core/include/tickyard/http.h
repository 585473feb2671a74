/* Routes for the module `http`, and the maps in its messages. Those are in "tickyard/http.tyd.h".
 */
#ifndef TICKYARD_HTTP_H
#define TICKYARD_HTTP_H

#include <protobuf-c/protobuf-c.h>
#include <string.h>
#include <tickyard/module.h>

struct Http__Request;
struct Http__Response;

/* It runs as its own module, in an actor that lasts for this request, and it may await. The
 * response is as a typed handler's reply. After an error that is dropped. */
typedef tyd_status tyd_http_fn(tyd_ctx *ctx, const struct Http__Request *request,
                               struct Http__Response *response);

/* Give one of the two files, or both if a request needs both. Each is a name in the folder of the
 * setting `secrets`. */
typedef struct tyd_http_route_def {
    tyd_http_fn *fn;
    const char *token_file;    /* for "Authorization: Bearer TOKEN" */
    const char *hmac_key_file; /* for an HMAC-SHA256 of the body, in hex or base64 */
    const char *hmac_header;   /* that has it; default: "X-Signature" */
    bool hmac_is_timestamped;  /* it is "t=SECONDS,v1=HEX", of "SECONDS.BODY" */
} tyd_http_route_def;

#define TYD_HTTP_ROUTE_KIND "http_route"

/* An item for TYD_EXPORTS. The name is a method and a path, such as "POST /payments". */
#define TYD_HTTP_ROUTE(name, ...)                                              \
    {                                                                          \
        TYD_HTTP_ROUTE_KIND, (name), &(const tyd_http_route_def){__VA_ARGS__}, \
            sizeof(tyd_http_route_def)                                         \
    }

/* The value of a key in one of a message's maps, or "": TYD_HTTP_GET(request, query, "player"). */
#define TYD_HTTP_GET(message, map, key) tyd_http_get((message)->map, (message)->n_##map, (key))

/* Adds copies of a new key and its value: TYD_HTTP_ADD(ctx, response, json, "gold", "30"). The
 * errors of tyd_set_text. */
#define TYD_HTTP_ADD(ctx, message, map, key, value) \
    tyd_http_fill((ctx), TYD_APPEND((ctx), (message), map), (key), (value))

/* The rest is for those macros. Each map's entries have a type of their own, with this layout. */

typedef struct __attribute__((may_alias)) tyd_http_entry {
    ProtobufCMessage base;
    char *key;
    char *value;
} tyd_http_entry;

static inline const tyd_http_entry *tyd_http_entry_at(const void *entries, size_t index) {
    const tyd_http_entry *entry;
    memcpy(&entry, (const char *)entries + index * sizeof(void *), sizeof(void *));
    return entry;
}

static inline const char *tyd_http_get(const void *entries, size_t count, const char *key) {
    for (size_t i = 0; i < count; i++) {
        const tyd_http_entry *entry = tyd_http_entry_at(entries, i);
        if (strcmp(entry->key, key) == 0) return entry->value;
    }
    return "";
}

static inline tyd_status tyd_http_fill(tyd_ctx *ctx, void *added, const char *key,
                                       const char *value) {
    tyd_http_entry *entry = (tyd_http_entry *)added;
    if (!entry) return TYD_NO_MEMORY;
    TYD_TRY(tyd_set_text(ctx, &entry->key, tyd_text(key)));
    return tyd_set_text(ctx, &entry->value, tyd_text(value));
}

#endif
