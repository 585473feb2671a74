/* A request to the store, as a job's input, and the entries of its result. */
#pragma once

#include <tickyard/body.h>

#include "job/workers.h"
#include "store/backend.h"

/* A read's input is this, then the key or prefix, and what a scan starts after. */
typedef struct {
    tyd_store_op op;
    key_space space;
    uint32_t limit;
    uint32_t key_size;
    uint32_t after_size;
} read_head;

/* A write's input is its changes, packed one after another. */
typedef struct {
    key_space space;
    uint8_t kind; /* a tyd_change_kind, or one of the CHANGE_CHECK_ kinds below */
    tyd_bytes key;
    tyd_bytes value;
    uint64_t if_version;
    uint64_t version; /* that a put gives its key; default: a new one, for the whole write */
} change;

static inline change change_of_game(tyd_change given) {
    return (change){SPACE_GAME, (uint8_t)given.kind, given.key, given.value,
                    .if_version = given.if_version};
}

/* The second leaves the caller to write the value's bytes. */
void change_pack(tyd_writer *packed, const change *one);
void change_pack_head(tyd_writer *packed, const change *one);

/* Takes the first off some that are packed. False if there is none. */
bool change_next(tyd_bytes *packed, change *one);

/* A check that a scan would give what it did. Its `if_version` is that result's digest. */
enum { CHANGE_CHECK_SCAN = TYD_CHECK + 1, SCAN_CHECK_SIZE = sizeof(uint32_t) + TYD_KEY_MAX };

/* A check that the cluster's era is still its `if_version`, which is not 0. Its key is empty. */
enum { CHANGE_CHECK_ERA = CHANGE_CHECK_SCAN + 1, ERA_CHECK_SIZE = 24 };

/* The result points into `room`, and the range into the check. */
change scan_check_of(key_range range, uint32_t limit, char room[SCAN_CHECK_SIZE]);
key_range scan_check_range(const change *check, uint32_t *limit);

static inline uint32_t scan_limit_of(const tyd_store_def *def) {
    return def->limit ? def->limit : 100;
}

/* Each returns a job for the caller to start, or NULL if memory runs out. */
tyd_job *request_to_get(struct shard *shard, key_space space, tyd_bytes key);
tyd_job *request_to_scan(struct shard *shard, key_range range, uint32_t limit);
tyd_job *request_to_write(struct shard *shard, const tyd_change *changes, size_t count);

/* A get of a record that no queued write touches, so it goes ahead of them all. */
tyd_job *request_to_load(struct shard *shard, tyd_bytes key);

/* A write that others may already build on, so it is tried until it works, and no later one passes
 * it. The caller packs its changes. */
tyd_job *request_to_commit(struct shard *shard, size_t size);

bool request_is_load(const tyd_job *job);
bool request_is_commit(const tyd_job *job);

/* Whether it reads or changes what game code can: keys, and the ids of transactions. */
bool request_has_keys(const tyd_job *job);

bool request_reads_mail(const tyd_job *job);

void result_add(tyd_writer *result, const tyd_entry *entry);

static inline size_t result_entry_size(const tyd_entry *entry) {
    tyd_writer counter_only = tyd_writer_of(NULL, 0);
    result_add(&counter_only, entry);
    return counter_only.size;
}

/* It differs if any entry has come, gone or been written. It is not 0. */
uint64_t result_digest(tyd_bytes result);
