/* From a persistent actor's key to its record's key, its name, its core and itself. */
#pragma once

#include "persist/state.h"

/* 96 bits of SHA-256, as a map takes them. Clients may choose keys, so a weak hash would not do. */
typedef struct {
    uint64_t key;
    uint32_t scope;
} key_digest;

key_digest key_digest_of(tyd_bytes key);

/* The actor's key is valid. The result is in `room`. */
tyd_bytes record_key(const struct actor_type *type, tyd_bytes key, char room[RECORD_KEY_MAX]);

/* For a record's key: spawns its actor, if that belongs on this core and is not alive. */
void keys_wake(struct shard *shard, tyd_bytes key_of_record);

/* Empty for NULL. */
tyd_bytes actor_key_of(const struct record *record);
