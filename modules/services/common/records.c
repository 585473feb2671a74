/* Encodes and decodes records, and spells their keys. */
#include "common/records.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char text[TYD_KEY_MAX + 1];
} record_key;

static tyd_status spell(const record_kind *kind, const char *id, record_key *key) {
    int size = snprintf(key->text, sizeof key->text, "%s%s", kind->prefix, id);
    return size <= TYD_KEY_MAX ? TYD_OK : TYD_BAD_SIZE;
}

tyd_status record_get(tyd_ctx *ctx, const record_kind *kind, const char *id, void *message) {
    record_key key;
    tyd_entry entry;
    TYD_TRY(spell(kind, id, &key));
    tyd_status status = tyd_store_get(ctx, tyd_text(key.text), &entry);
    if (status != TYD_OK && status != TYD_NOT_FOUND) return status;
    void *decoded = tyd_decode(ctx, kind->descriptor, status == TYD_OK ? entry.value : TYD_NO_BODY);
    memcpy(message, (void *)&decoded, sizeof decoded);
    return decoded ? TYD_OK : TYD_INVALID;
}

tyd_status record_put(tyd_ctx *ctx, const record_kind *kind, const char *id, const void *message) {
    record_key key;
    tyd_bytes value;
    TYD_TRY(spell(kind, id, &key));
    TYD_TRY(tyd_encode(ctx, message, &value));
    return value.size > 0 ? tyd_store_put(ctx, tyd_text(key.text), value)
                          : tyd_store_delete(ctx, tyd_text(key.text));
}

tyd_status record_delete(tyd_ctx *ctx, const record_kind *kind, const char *id) {
    record_key key;
    TYD_TRY(spell(kind, id, &key));
    return tyd_store_delete(ctx, tyd_text(key.text));
}
