/* Packs requests and results. */
#include "store/batch.h"

#include "base/digest.h"
#include "job/jobs.h"

static const struct work reading = {"the store", .pool = POOL_STORE};
static const struct work writing = {"the store", .pool = POOL_STORE, .is_write = true};
static const struct work loading = {"the store", .pool = POOL_STORE, .skips_limit = true};
static const struct work committing = {"the store", .pool = POOL_STORE, .is_write = true,
                                       .skips_limit = true};

typedef struct {
    uint64_t if_version;
    uint64_t version;
    uint32_t value_size;
    uint16_t key_size;
    uint8_t kind;
    uint8_t space;
} change_head;

_Static_assert(sizeof(change_head) == ERA_CHECK_SIZE, "that is all of such a check");

void change_pack_head(tyd_writer *packed, const change *one) {
    change_head head = {one->if_version,         one->version, (uint32_t)one->value.size,
                        (uint16_t)one->key.size, one->kind,    (uint8_t)one->space};
    tyd_write_bytes(packed, TYD_BODY(head));
    tyd_write_bytes(packed, one->key);
}

void change_pack(tyd_writer *packed, const change *one) {
    change_pack_head(packed, one);
    tyd_write_bytes(packed, one->value);
}

bool change_next(tyd_bytes *packed, change *one) {
    change_head head;
    if (packed->size == 0) return false;
    memcpy(&head, packed->data, sizeof head);
    const char *key = (const char *)packed->data + sizeof head, *value = key + head.key_size;
    *one = (change){head.space,      head.kind,   {key, head.key_size}, {value, head.value_size},
                    head.if_version, head.version};
    *packed = tyd_bytes_of(value + head.value_size,
                           packed->size - sizeof head - head.key_size - head.value_size);
    return true;
}

change scan_check_of(key_range range, uint32_t limit, char room[SCAN_CHECK_SIZE]) {
    tyd_writer value = tyd_writer_of(room, SCAN_CHECK_SIZE);
    tyd_write_u32(&value, limit);
    tyd_write_bytes(&value, range.after);
    return (change){range.space, CHANGE_CHECK_SCAN, range.prefix, .value = tyd_written(&value)};
}

key_range scan_check_range(const change *check, uint32_t *limit) {
    tyd_reader value = tyd_reader_of(check->value);
    *limit = tyd_read_u32(&value);
    return (key_range){check->space, check->key, tyd_read_bytes(&value, value.left)};
}

static tyd_job *request_to_read(struct shard *shard, const struct work *work, tyd_store_op op,
                                key_range range, uint32_t limit) {
    read_head head = {op, range.space, limit, (uint32_t)range.prefix.size,
                      (uint32_t)range.after.size};
    tyd_job *job = job_new(shard, work, sizeof head + range.prefix.size + range.after.size);
    if (!job) return NULL;
    tyd_writer input = tyd_writer_of(job->input, job->input_size);
    tyd_write_bytes(&input, TYD_BODY(head));
    tyd_write_bytes(&input, range.prefix);
    tyd_write_bytes(&input, range.after);
    return job;
}

tyd_job *request_to_get(struct shard *shard, key_space space, tyd_bytes key) {
    return request_to_read(shard, &reading, TYD_STORE_GET, (key_range){space, .prefix = key}, 1);
}

tyd_job *request_to_load(struct shard *shard, tyd_bytes key) {
    return request_to_read(shard, &loading, TYD_STORE_GET, (key_range){SPACE_ACTORS, .prefix = key},
                           1);
}

tyd_job *request_to_scan(struct shard *shard, key_range range, uint32_t limit) {
    return request_to_read(shard, &reading, TYD_STORE_SCAN, range, limit);
}

static void pack_changes(tyd_writer *input, const tyd_change *changes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        change each = change_of_game(changes[i]);
        change_pack(input, &each);
    }
}

tyd_job *request_to_write(struct shard *shard, const tyd_change *changes, size_t count) {
    tyd_writer input = tyd_writer_of(NULL, 0);
    pack_changes(&input, changes, count);
    tyd_job *job = job_new(shard, &writing, input.size);
    if (!job) return NULL;
    input = tyd_writer_of(job->input, job->input_size);
    pack_changes(&input, changes, count);
    return job;
}

tyd_job *request_to_commit(struct shard *shard, size_t size) {
    return job_new(shard, &committing, size);
}

bool request_is_load(const tyd_job *job) {
    return job->work == &loading;
}

bool request_is_commit(const tyd_job *job) {
    return job->work == &committing;
}

void result_add(tyd_writer *result, const tyd_entry *entry) {
    tyd_write_u64(result, entry->version);
    tyd_write_u32(result, (uint32_t)entry->key.size);
    tyd_write_bytes(result, entry->key);
    tyd_write_u32(result, (uint32_t)entry->value.size);
    tyd_write_bytes(result, entry->value);
}

bool tyd_store_next(tyd_bytes *result, tyd_entry *entry) {
    tyd_reader reader = tyd_reader_of(*result);
    entry->version = tyd_read_u64(&reader);
    entry->key = tyd_read_bytes(&reader, tyd_read_u32(&reader));
    entry->value = tyd_read_bytes(&reader, tyd_read_u32(&reader));
    if (reader.status != TYD_OK) *entry = (tyd_entry){.version = TYD_ABSENT};
    *result = reader.status == TYD_OK ? tyd_bytes_of(reader.at, reader.left) : TYD_NO_BODY;
    return reader.status == TYD_OK;
}

uint64_t result_digest(tyd_bytes result) {
    unsigned char hash[SHA256_DIGEST_LENGTH];
    digest_sha256(result, hash);
    uint64_t digest;
    return *(uint64_t *)memcpy(&digest, hash, sizeof digest) | 1;
}

static bool is_of_keys(key_space space) {
    return space == SPACE_GAME || space == SPACE_TRANSACTIONS;
}

bool request_has_keys(const tyd_job *job) {
    if (!job->work->is_write)
        return is_of_keys(((const read_head *)(const void *)job->input)->space);
    change each;
    for (tyd_bytes rest = {job->input, job->input_size}; change_next(&rest, &each);) {
        if (is_of_keys(each.space) && each.kind <= TYD_DELETE) return true;
    }
    return false;
}

bool request_reads_mail(const tyd_job *job) {
    return !job->work->is_write &&
           ((const read_head *)(const void *)job->input)->space == SPACE_MAIL;
}
