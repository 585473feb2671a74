/* A copy is many small transactions, between one that marks the target and one that clears it. */
#include "store/copy.h"

#include "base/digest.h"
#include "base/printable.h"
#include "common/error.h"
#include "store/copy_mark.h"
#include "store/sqlite.h"
#include "store/store.h"

enum { BATCH_ENTRIES = 4096, BATCH_BYTES = 4 << 20, ERASED_BYTES = 64 << 10 };

struct backend *copy_open(const char *place, tyd_error *error) {
    if (!is_database_url(place)) return sqlite_open(place, error);
    return store_open_database(&(database_def){place, .timeout = DATABASE_TIMEOUT}, error);
}

static tyd_status fault_of(struct backend *backend, tyd_error *error) {
    error_write(error, "%s", backend->fault.message);
    backend->ops->roll_back(backend);
    return TYD_STORE_FAILED;
}

/* One pass over a store, in one transaction. */
typedef struct {
    struct backend *target; /* that takes each entry, or NULL */
    size_t batch_entries, batch_bytes;
    key_space space;
    tyd_store_counts counts;
    unsigned char digest[SHA256_DIGEST_LENGTH]; /* of all entries so far */
    tyd_status status;
    tyd_error *error;
} pass;

static void add_to_digest(pass *self, const tyd_entry *entry) {
    struct {
        uint64_t space, version;
        unsigned char earlier[SHA256_DIGEST_LENGTH];
        unsigned char key[SHA256_DIGEST_LENGTH], value[SHA256_DIGEST_LENGTH];
    } link = {self->space, .version = entry->version};
    memcpy(link.earlier, self->digest, sizeof self->digest);
    digest_sha256(entry->key, link.key);
    digest_sha256(entry->value, link.value);
    digest_sha256(TYD_BODY(link), self->digest);
}

static bool write_entry(pass *self, const tyd_entry *entry) {
    struct backend *target = self->target;
    if (!target->ops->put(target, self->space, entry)) return false;
    self->batch_bytes += entry->key.size + entry->value.size;
    if (++self->batch_entries < BATCH_ENTRIES && self->batch_bytes < BATCH_BYTES) return true;
    self->batch_entries = self->batch_bytes = 0;
    return target->ops->commit(target) && target->ops->begin(target, true);
}

/* A damaged entry would get a new checksum, and pass for a sound one. */
static bool take_entry(void *context, const tyd_entry *entry, bool is_intact) {
    pass *self = context;
    if (!is_intact) {
        self->status = FAIL(self->error, TYD_STORE_FAILED,
                            "the entry \"%s\" of space %d is damaged, so the store can't be copied",
                            printable_of(entry->key).text, self->space);
        return false;
    }
    self->counts.entries++;
    self->counts.keys += self->space == SPACE_GAME;
    self->counts.actors += self->space == SPACE_ACTORS;
    self->counts.bytes += entry->key.size + entry->value.size;
    if (!self->target) add_to_digest(self, entry);
    if (self->target && !write_entry(self, entry))
        self->status = fault_of(self->target, self->error);
    return self->status == TYD_OK;
}

static tyd_status pass_over(pass *self, struct backend *backend) {
    bool is_read = backend->ops->begin(backend, false);
    for (; self->space < SPACE_COPYING && is_read && self->status == TYD_OK; self->space++)
        is_read = backend->ops->scan(backend, (key_range){.space = self->space}, take_entry, self);
    return is_read && backend->ops->commit(backend) ? self->status : fault_of(backend, self->error);
}

static bool list_key(void *context, const tyd_entry *entry, bool is_intact) {
    tyd_writer *keys = context;
    if (keys->size + sizeof(uint16_t) + entry->key.size > keys->room) return false;
    tyd_write_u16(keys, (uint16_t)entry->key.size);
    tyd_write_bytes(keys, entry->key);
    return true;
}

/* Lists the first keys of a range, in a transaction that it leaves open. */
static bool begin_with_keys(struct backend *target, bool writes, key_range range,
                            tyd_writer *keys) {
    keys->size = 0;
    return target->ops->begin(target, writes) && target->ops->scan(target, range, list_key, keys);
}

/* Each batch starts after the last, so as not to pass the remains of those before it. */
static bool erase_space(struct backend *target, key_space space, tyd_writer *keys) {
    char last[TYD_KEY_MAX];
    key_range rest = {.space = space};
    do {
        if (!begin_with_keys(target, true, rest, keys)) return false;
        for (tyd_reader listed = tyd_reader_of(tyd_written(keys)); listed.left > 0;) {
            tyd_bytes key = tyd_read_bytes(&listed, tyd_read_u16(&listed));
            if (!target->ops->erase(target, space, key)) return false;
            if (key.size > 0 && key.size <= sizeof last)
                rest.after = tyd_bytes_of(memcpy(last, key.data, key.size), key.size);
        }
        if (!target->ops->commit(target)) return false;
    } while (keys->size > 0);
    return true;
}

/* What an unfinished copy has left is nobody's world. */
static tyd_status require_empty(struct backend *target, tyd_writer keys, tyd_error *error) {
    bool is_marked;
    if (!copy_mark_find(target, &is_marked)) return fault_of(target, error);
    for (key_space space = 0; space < SPACE_COPYING; space++) {
        if (is_marked ? !erase_space(target, space, &keys)
                      : !begin_with_keys(target, false, (key_range){.space = space}, &keys) ||
                            !target->ops->commit(target))
            return fault_of(target, error);
        if (keys.size > 0)
            return FAIL(error, TYD_EXISTS, "the target has entries already; give an empty one");
    }
    return TYD_OK;
}

static tyd_status fill(struct backend *source, struct backend *target, tyd_error *error) {
    const struct backend_ops *ops = target->ops;
    void *room =
        malloc(ERASED_BYTES); /* a backup runs on a console's thread, whose stack is small */
    if (!room) return FAIL_NO_MEMORY(error);
    tyd_status status = require_empty(target, tyd_writer_of(room, ERASED_BYTES), error);
    free(room);
    TYD_TRY(status);
    target->last_version = MAX(target->last_version, source->last_version);
    if (!ops->begin(target, true) ||
        !ops->put(target, SPACE_COPYING, &(tyd_entry){.key = COPY_MARK_KEY}) ||
        !ops->commit(target) || !ops->begin(target, true))
        return fault_of(target, error);
    TYD_TRY(pass_over(&(pass){target, .error = error}, source));
    return ops->commit(target) ? TYD_OK : fault_of(target, error);
}

static tyd_status approve(struct backend *source, struct backend *target, tyd_store_counts *counts,
                          tyd_error *error) {
    pass original = {.error = error}, copy = {.error = error};
    TYD_TRY(pass_over(&original, source));
    TYD_TRY(pass_over(&copy, target));
    if (memcmp(original.digest, copy.digest, sizeof copy.digest) != 0 ||
        target->last_version < source->last_version)
        return FAIL(
            error, TYD_STORE_FAILED,
            "the copy differs from its source as it is read back, so no server will use it");
    if (counts) *counts = copy.counts;
    const struct backend_ops *ops = target->ops;
    bool is_cleared = ops->begin(target, true) &&
                      ops->erase(target, SPACE_COPYING, COPY_MARK_KEY) && ops->commit(target);
    return is_cleared ? TYD_OK : fault_of(target, error);
}

/* The target is opened twice, so that what is compared comes from its disk. */
tyd_status copy_entries(struct backend *source, const char *target, tyd_store_counts *counts,
                        tyd_error *error) {
    struct backend *opened = copy_open(target, error);
    if (!opened) return TYD_STORE_FAILED;
    tyd_status status = fill(source, opened, error);
    opened->ops->roll_back(opened);
    opened->ops->close(opened);
    TYD_TRY(status);
    if (!(opened = copy_open(target, error))) return TYD_STORE_FAILED;
    status = approve(source, opened, counts, error);
    opened->ops->close(opened);
    return status;
}
