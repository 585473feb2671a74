/* Adds, pins and drops the entries of keys. */
#include "persist/directory.h"

#include "base/digest.h"
#include "common/prefetch.h"

/* A small limit still leaves room for a burst. */
enum { KEYS_PAST_LIMIT = 64, PINNED_LOOKS_MAX = 16, PREFETCHED_MAX = 256 };

void directory_init(struct directory *self) {
    *self = (struct directory){.lock = PTHREAD_MUTEX_INITIALIZER};
    registry_init(&self->entries, sizeof(struct key_entry), 0);
    list_init(&self->resting);
}

static void free_key(const struct key_entry *entry) {
    if (entry->key.data != entry->short_key) free(entry->key.data);
}

void directory_free(struct directory *self) {
    REGISTRY_FOR_EACH (each, &self->entries, struct key_entry) free_key(each);
    registry_free(&self->entries);
    map_free(&self->by_digest);
    map_free(&self->by_id);
}

key_digest key_digest_of(tyd_bytes key) {
    unsigned char hash[SHA256_DIGEST_LENGTH];
    digest_sha256(key, hash);
    key_digest digest;
    memcpy(&digest.key, hash, sizeof digest.key);
    memcpy(&digest.scope, hash + sizeof digest.key, sizeof digest.scope);
    return digest;
}

uint32_t key_home(const struct runtime_shared *shared, key_digest digest) {
    return key_bucket(digest) % shared->core_count;
}

bool type_takes_key(const struct actor_type *type, tyd_bytes key) {
    return type->def.is_persistent && key.data && key.size > 0 && key.size <= TYD_ACTOR_KEY_MAX;
}

tyd_bytes record_key(const struct actor_type *type, tyd_bytes key, char room[RECORD_KEY_MAX]) {
    char *end = mempcpy(stpcpy(room, type_stored_name(type)) + 1, key.data, key.size);
    return (tyd_bytes){room, (size_t)(end - room)};
}

const struct actor_type *record_key_split(const struct catalog *catalog, tyd_bytes key_of_record,
                                          tyd_bytes *key) {
    const char *start = key_of_record.data;
    size_t skipped = key_of_record.size > 0 ? strnlen(start, key_of_record.size) + 1 : 1;
    if (skipped >= key_of_record.size) return NULL;
    *key = tyd_bytes_of(start + skipped, key_of_record.size - skipped);
    return catalog_find_stored_type(catalog, start);
}

static struct directory *lock(const struct shard *shard, uint32_t core) {
    struct directory *self = &shard->shared->shards[core]->records->directory;
    pthread_mutex_lock(&self->lock);
    return self;
}

static void unlock(struct directory *self) {
    pthread_mutex_unlock(&self->lock);
}

static void erase(struct directory *self, struct key_entry *entry) {
    list_remove(&entry->in_resting);
    free_key(entry);
    map_remove(&self->by_id, 0, entry->id);
    registry_erase(&self->entries, &self->by_digest, entry->digest.scope, entry->digest.key);
}

static struct key_entry *add(struct directory *self, struct shard *home, tyd_bytes key,
                             key_digest digest) {
    struct key_entry *entry =
        registry_put(&self->entries, &self->by_digest, digest.scope, digest.key);
    if (!entry) return NULL;
    char *room = key.size <= sizeof entry->short_key ? entry->short_key : malloc(key.size);
    *entry = (struct key_entry){entry->generation, .key = {room, key.size}, digest};
    list_append(&self->resting, &entry->in_resting);
    uint32_t index = map_get(&self->by_digest, digest.scope, digest.key);
    /* An id can't be given back from here, so the map has room before one is taken. */
    if (entry->key.data && map_put(&self->by_id, 0, 0, index)) {
        map_remove(&self->by_id, 0, 0);
        entry->id = actor_table_lend(&home->actors);
        if (entry->id) entry->id |= ID_IS_KEYED;
    }
    if (!entry->id) {
        erase(self, entry);
        return NULL;
    }
    map_put(&self->by_id, 0, entry->id, index);
    memcpy(entry->key.data, key.data, key.size);
    return entry;
}

/* Every core makes room, since one may have no idle actor. */
static bool count_new_key(struct shard *shard, naming_purpose purpose) {
    uint64_t limit = (uint64_t)shard_limits(shard)->persistent_actors;
    uint64_t earlier = atomic_fetch_add(&shard->records->shared->keys, 1);
    if (earlier == limit) shards_wake(shard->shared);
    if (earlier < 2 * limit + KEYS_PAST_LIMIT || purpose == TO_PIN_PAST_LIMIT) return true;
    counter_add(&shard->metrics.limit_persistent_actors, 1);
    return false;
}

static void put_last_if_resting(struct directory *self, struct key_entry *entry) {
    if (list_is_empty(&entry->in_resting)) return;
    list_remove(&entry->in_resting);
    list_append(&self->resting, &entry->in_resting);
}

/* A message is about to need all this. Otherwise each part would be missed in turn. */
static void prefetch_actor(const struct shard *shard, const struct key_entry *entry) {
    const struct record *record = entry->record;
    const struct actor *actor = actor_at(shard, id_index(entry->id));
    prefetch((uintptr_t)record, sizeof *record + sizeof *record->messages);
    prefetch((uintptr_t)actor_extras(shard, actor), offsetof(struct actor_extras, name));
    prefetch((uintptr_t)record->image.data, MIN(record->image.size, (size_t)PREFETCHED_MAX));
    prefetch((uintptr_t)record->messages->root,
             MIN(2 * record->messages->root_size, (size_t)PREFETCHED_MAX));
}

tyd_status directory_name(struct shard *shard, const struct actor_type *type, tyd_bytes key,
                          naming_purpose purpose, uint64_t *id) {
    if (!type_takes_key(type, key)) return TYD_INVALID;
    struct envelope *wake = purpose == TO_WAKE ? envelope_new(shard, KIND_WAKE, 0) : NULL;
    if (purpose == TO_WAKE && !wake) return TYD_NO_MEMORY;
    char room[RECORD_KEY_MAX];
    key = record_key(type, key, room);
    key_digest digest = key_digest_of(key);
    uint32_t core = key_home(shard->shared, digest);

    struct directory *self = lock(shard, core);
    struct key_entry *entry =
        registry_get(&self->entries, &self->by_digest, digest.scope, digest.key);
    bool is_own = purpose != TO_PIN_PAST_LIMIT && core == shard->core;
    if (entry && is_own && entry->record) prefetch_actor(shard, entry);
    bool has_room = entry || count_new_key(shard, purpose);
    if (!entry && has_room) entry = add(self, shard->shared->shards[core], key, digest);
    if (entry) {
        *id = entry->id;
        entry->pins += !wake;
        entry->was_named |= wake != NULL;
        put_last_if_resting(self, entry);
    }
    if (entry && wake && entry->state != KEY_AWAKE) {
        entry->state = KEY_AWAKE;
        wake->to = entry->id;
    }
    unlock(self);

    if (wake) (wake->to ? dispatch : envelope_free)(shard, wake);
    if (entry) return TYD_OK;
    atomic_fetch_sub(&shard->records->shared->keys, 1);
    return has_room ? TYD_NO_MEMORY : TYD_LIMIT;
}

uint64_t directory_find(const struct shard *shard, key_digest digest) {
    struct directory *self = lock(shard, key_home(shard->shared, digest));
    const struct key_entry *entry =
        registry_get(&self->entries, &self->by_digest, digest.scope, digest.key);
    uint64_t id = entry ? entry->id : 0;
    unlock(self);
    return id;
}

tyd_bytes directory_key_of(const struct shard *any, uint64_t id, char room[RECORD_KEY_MAX]) {
    if (!(id & ID_IS_KEYED) || !id_is_near(any->shared, id)) return TYD_NO_BODY;
    struct directory *self = lock(any, id_core(id));
    const struct key_entry *entry = registry_get(&self->entries, &self->by_id, 0, id);
    size_t size = entry ? entry->key.size : 0;
    if (entry) memcpy(room, entry->key.data, size);
    unlock(self);
    return tyd_bytes_of(room, size);
}

/* `known` saves the look-up, and may be NULL. */
static struct key_entry *count_in(const struct shard *shard, uint64_t id, struct key_entry *known,
                                  int pins, int clients) {
    struct directory *self = lock(shard, id_core(id));
    struct key_entry *entry = known ? known : registry_get(&self->entries, &self->by_id, 0, id);
    if (entry) {
        entry->pins += (uint32_t)pins;
        entry->clients += (uint32_t)clients;
    }
    unlock(self);
    return entry;
}

static struct key_entry *count_for(struct shard *shard, uint64_t id, int pins, int clients) {
    if (!(id & ID_IS_KEYED) || !id_is_near(shard->shared, id)) return NULL;
    const struct actor *near = actor_find(shard, id);
    const struct record *record = near ? actor_record(shard, near) : NULL;
    return count_in(shard, id, record ? record->entry : NULL, pins, clients);
}

void directory_unpin_from_outside(const struct shard *any, uint64_t id) {
    count_in(any, id, NULL, -1, 0);
}

bool directory_has(struct shard *shard, uint64_t id) {
    if (id_is_far(shard->shared, id)) return id & ID_IS_KEYED;
    const struct actor *actor = actor_find(shard, id);
    return actor ? actor->type->def.is_persistent : count_for(shard, id, 0, 0) != NULL;
}

const struct key_entry *directory_pin(struct shard *shard, uint64_t id) {
    return count_for(shard, id, 1, 0);
}

void directory_unpin(struct shard *shard, uint64_t id) {
    count_for(shard, id, -1, 0);
}

void directory_count_client(struct shard *shard, uint64_t id, int change) {
    if (id) count_for(shard, id, change, change);
}

void directory_discard_unpin(struct shard *shard, struct envelope *order) {
    directory_unpin(shard, order->token);
    envelope_free(shard, order);
}

tyd_status directory_receive_unpin(struct shard *shard, struct envelope *order) {
    directory_discard_unpin(shard, order);
    return TYD_OK;
}

static bool calls_for_actor(const struct envelope *envelope, key_state state) {
    if (envelope->kind == KIND_WATCH || is_hold(envelope)) return state != KEY_STOPPED;
    if (envelope->kind == KIND_STOP) return state == KEY_AWAKE;
    return envelope->kind == KIND_WAKE || envelope->kind == KIND_DRAIN ||
           (kind_is_counted(envelope->kind) && envelope->kind != KIND_EVENT);
}

tyd_status directory_claim(struct shard *shard, const struct envelope *envelope,
                           struct key_entry **entry) {
    if (!shard->records->shared->has_types) return TYD_INVALID;
    struct directory *self = lock(shard, shard->core);
    struct key_entry *found = *entry =
        registry_get(&self->entries, &self->by_id, 0, envelope->to | ID_IS_KEYED);
    bool is_claimed = found && found->id == envelope->to && calls_for_actor(envelope, found->state);
    if (is_claimed) {
        found->state = KEY_AWAKE;
        list_remove(&found->in_resting);
    }
    unlock(self);
    return is_claimed ? TYD_OK : found ? TYD_NOT_FOUND : TYD_INVALID;
}

void directory_note_away(struct shard *shard, uint64_t id) {
    struct directory *self = lock(shard, shard->core);
    struct key_entry *entry = registry_get(&self->entries, &self->by_id, 0, id);
    entry->state = KEY_ASLEEP;
    entry->pins--;
    unlock(self);
}

void directory_rest(struct shard *shard, struct key_entry *entry, rest_cause cause) {
    struct directory *self = lock(shard, shard->core);
    entry->record = NULL;
    if (cause != HAS_LEFT) entry->state = cause == WAS_STOPPED ? KEY_STOPPED : KEY_ASLEEP;
    list_append(&self->resting, &entry->in_resting);
    unlock(self);
}

bool directory_is_wanted(struct shard *shard, struct key_entry *entry, bool may_leave) {
    struct directory *self = lock(shard, shard->core);
    bool is_wanted = entry->clients > 0 || entry->was_named;
    entry->was_named = false;
    if (!is_wanted && may_leave) entry->state = KEY_ASLEEP;
    unlock(self);
    return is_wanted;
}

bool directory_drop_one(struct shard *shard) {
    struct directory *self = lock(shard, shard->core);
    struct actor *slot = NULL;
    for (int left = PINNED_LOOKS_MAX; left > 0 && !slot && !list_is_empty(&self->resting); left--) {
        struct key_entry *first = LIST_FIRST(&self->resting, struct key_entry, in_resting);
        if (first->pins == 0 && first->state != KEY_AWAKE)
            slot = actor_table_unborn(&shard->actors, first->id);
        if (slot) actor_table_release(&shard->actors, slot, first->id, true);
        (slot ? erase : put_last_if_resting)(self, first);
    }
    unlock(self);
    if (slot) atomic_fetch_sub(&shard->records->shared->keys, 1);
    return slot != NULL;
}

void directory_validate(const struct shard *shard) {
    const struct directory *self = &shard->records->directory;
    size_t count = 0;
    REGISTRY_FOR_EACH (each, &self->entries, const struct key_entry) {
        const struct actor *actor = actor_find(shard, each->id);
        CHECK(list_is_empty(&each->in_resting) == (actor != NULL));
        CHECK(!actor || actor_record(shard, actor)->entry == each);
        CHECK(each->clients <= each->pins && each->pins <= INT32_MAX);
        count++;
    }
    CHECK(count == self->by_id.count && count == self->by_digest.count);
}
