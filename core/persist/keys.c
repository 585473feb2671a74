/* Finds or spawns the actor of a key. */
#include "persist/keys.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/digest.h"
#include "lifecycle/spawn.h"

/* A name is "KEY#TYPE", with the type's index. Of a key that does not fit, it has a digest. */
enum { SHOWN_KEY_MAX = TYD_NAME_MAX - (sizeof "#65535" - 1), KEY_START_SHOWN = 16 };

key_digest key_digest_of(tyd_bytes key) {
    unsigned char hash[SHA256_DIGEST_LENGTH];
    digest_sha256(key, hash);
    key_digest digest;
    memcpy(&digest.key, hash, sizeof digest.key);
    memcpy(&digest.scope, hash + sizeof digest.key, sizeof digest.scope);
    return digest;
}

tyd_bytes record_key(const struct actor_type *type, tyd_bytes key, char room[RECORD_KEY_MAX]) {
    char *end = mempcpy(stpcpy(room, type->def.name) + 1, key.data, key.size);
    return (tyd_bytes){room, (size_t)(end - room)};
}

static actor_name name_for(const struct actor_type *type, tyd_bytes key) {
    const unsigned char *text = key.data;
    int plain = 0;
    while ((size_t)plain < key.size && text[plain] >= ' ' && text[plain] != '~') plain++;
    actor_name name = {0};
    if ((size_t)plain == key.size && plain <= SHOWN_KEY_MAX) {
        snprintf(name.text, sizeof name.text, "%.*s#%u", plain, text, type->index);
        return name;
    }
    key_digest digest = key_digest_of(key);
    snprintf(name.text, sizeof name.text, "%.*s~%016" PRIx64 "%08x#%u", MIN(plain, KEY_START_SHOWN),
             text, digest.key, digest.scope, type->index);
    return name;
}

static uint32_t home_of(const struct shard *shard, const actor_name *name) {
    return core_for_key(shard->shared, hash_text(name->text));
}

static tyd_status find_or_spawn(struct shard *shard, const struct actor_type *type,
                                const actor_name *name, tyd_bytes key, uint64_t *id) {
    tyd_status status = TYD_EXISTS;
    while (status ==
           TYD_EXISTS) { /* another core got there first, but its actor may have gone again */
        *id = names_find(names_of(shard, type), name->text).bits;
        status =
            *id ? TYD_OK : actor_spawn_persistent(shard, home_of(shard, name), type, name, key, id);
    }
    return status;
}

static bool is_valid(const struct actor_type *type, tyd_bytes key) {
    return type->def.is_persistent && key.data && key.size > 0 && key.size <= TYD_ACTOR_KEY_MAX;
}

tyd_status tyd_actor_for(tyd_ctx *ctx, const char *type_name, tyd_bytes key, tyd_actor *actor) {
    if (!actor || !type_name) return TYD_INVALID;
    actor->bits = 0;
    const struct actor_type *type = catalog_find_type(ctx->shard->catalog, type_name);
    if (!type) return TYD_NOT_FOUND;
    if (!is_valid(type, key)) return TYD_INVALID;
    actor_name name = name_for(type, key);
    return find_or_spawn(ctx->shard, type, &name, key, &actor->bits);
}

static tyd_bytes actor_key_in(tyd_bytes key_of_record) {
    const char *zero = memchr(key_of_record.data, '\0', key_of_record.size);
    size_t skipped =
        zero ? (size_t)(zero + 1 - (const char *)key_of_record.data) : key_of_record.size;
    return (tyd_bytes){(const char *)key_of_record.data + skipped, key_of_record.size - skipped};
}

tyd_bytes actor_key_of(const struct record *record) {
    return record ? actor_key_in(bytes_in(record->key)) : TYD_NO_BODY;
}

tyd_bytes tyd_actor_key(const tyd_ctx *ctx) {
    return actor_key_of(record_of(ctx));
}

void keys_wake(struct shard *shard, tyd_bytes key_of_record) {
    tyd_bytes key = actor_key_in(key_of_record);
    const struct actor_type *type =
        key.size > 0 ? catalog_find_type(shard->catalog, key_of_record.data) : NULL;
    if (!type || !is_valid(type, key)) return;
    actor_name name = name_for(type, key);
    if (home_of(shard, &name) == shard->core)
        find_or_spawn(shard, type, &name, key, &(uint64_t){0});
}
