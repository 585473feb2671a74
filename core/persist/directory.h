/* Each core's directory ties the keys that live there to ids. An entry outlasts its actor, so the
 * id starts it again. Entries that have no actor go, the longest unused first, when room is needed.
 */
#pragma once

#include "persist/state.h"

/* As it is stored: the type's stored name, a zero, and the actor's key. */
enum { RECORD_KEY_MAX = TYD_NAME_MAX + 1 + TYD_ACTOR_KEY_MAX };

typedef enum {
    KEY_ASLEEP,  /* it has left memory, or has not been there */
    KEY_AWAKE,   /* it has an actor, or a KIND_WAKE is on its way */
    KEY_STOPPED, /* by game code, so a watch is told that it has gone */
} key_state;

/* 96 bits of SHA-256, as a map takes them. Clients may choose keys, so a weak hash would not do. */
typedef struct {
    uint64_t key;
    uint32_t scope;
} key_digest;

/* A registry's item. While it has an actor or a pin, its first four fields need no lock. */
struct key_entry {
    alignas(16) uint32_t generation;
    uint64_t id;
    owned_bytes key; /* of its record */
    key_digest digest;
    const struct record *record; /* or NULL. Only its own core may look */

    uint32_t pins;    /* each keeps the entry */
    uint32_t clients; /* that are bound to it. They keep its actor too */
    key_state state;
    bool was_named; /* since its core last looked */
    list in_resting;
    char short_key[32];
};

void directory_init(struct directory *self);
void directory_free(struct directory *self);
void directory_validate(const struct shard *shard);

key_digest key_digest_of(tyd_bytes key);

static inline uint32_t key_bucket(key_digest digest) {
    return digest.scope % KEY_BUCKETS;
}

static inline bool is_hold(const struct envelope *envelope) {
    return envelope->kind == KIND_WAKE && envelope->opcode == WAKE_TO_HOLD;
}

uint32_t key_home(const struct runtime_shared *shared, key_digest digest);

bool type_takes_key(const struct actor_type *type, tyd_bytes key);

/* The actor's key is valid. The result is in `room`. */
tyd_bytes record_key(const struct actor_type *type, tyd_bytes key, char room[RECORD_KEY_MAX]);

/* The type and actor's key that a record's key has. NULL if no such type is loaded. */
const struct actor_type *record_key_split(const struct catalog *catalog, tyd_bytes key_of_record,
                                          tyd_bytes *key);

typedef enum {
    TO_PIN,
    TO_PIN_PAST_LIMIT, /* with this alone, any thread may name a key, through any shard */
    TO_WAKE,           /* it is not pinned, but its actor starts */
} naming_purpose;

/* Finds or adds the entry of a key, and gives its id. TYD_INVALID, TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status directory_name(struct shard *shard, const struct actor_type *type, tyd_bytes key,
                          naming_purpose purpose, uint64_t *id);

/* The id that a record's key has now, or 0. */
uint64_t directory_find(const struct shard *shard, key_digest digest);

/* Any thread. The key of the record that an id stands for, in `room`, or no bytes. */
tyd_bytes directory_key_of(const struct shard *any, uint64_t id, char room[RECORD_KEY_MAX]);

/* For a thread that is no core, and has pinned the id. */
void directory_unpin_from_outside(const struct shard *any, uint64_t id);

/* These are for the shard's own thread, and take any id. The first two give false and NULL unless
 * it is a persistent actor's. */
bool directory_has(struct shard *shard, uint64_t id);
const struct key_entry *directory_pin(struct shard *shard, uint64_t id);
void directory_unpin(struct shard *shard, uint64_t id);
void directory_count_client(struct shard *shard, uint64_t id, int change);

/* Each takes a KIND_UNPIN. */
void directory_discard_unpin(struct shard *shard, struct envelope *order);
tyd_status directory_receive_unpin(struct shard *shard, struct envelope *order);

/* The rest are for the core's own entries. */

/* Notes that an id is to have an actor, if this envelope calls for one. TYD_NOT_FOUND if it does
 * not, and TYD_INVALID if the id is not here. */
tyd_status directory_claim(struct shard *shard, const struct envelope *envelope,
                           struct key_entry **entry);

/* Unpins an entry whose key is on another node, so that a wake for it is on its way no more. */
void directory_note_away(struct shard *shard, uint64_t id);

typedef enum { HAS_LEFT, WAS_STOPPED, WAS_NOT_MADE } rest_cause;

/* It has no actor now. If it was named as that left, it stays awake for the wake on its way. */
void directory_rest(struct shard *shard, struct key_entry *entry, rest_cause cause);

/* Whether a client is bound to it or it has been named lately. If not, and it `may_leave`, it is
 * asleep from now on, so that whoever names it next wakes it. */
bool directory_is_wanted(struct shard *shard, struct key_entry *entry, bool may_leave);

/* Drops an entry that has no actor and no pin, and ends its id. False if it has found none. */
bool directory_drop_one(struct shard *shard);
