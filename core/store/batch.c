/* Packs requests and results. */
#include "store/batch.h"

#include "job/jobs.h"

static const struct work reading = {"the store", .pool = POOL_STORE};
static const struct work writing = {"the store", .pool = POOL_STORE, .is_write = true};

tyd_job *request_to_read(struct shard *shard, tyd_store_op op, key_space space, tyd_bytes key,
                         tyd_bytes after, uint32_t limit) {
    request_head head = {op, space, limit, (uint32_t)key.size, (uint32_t)after.size};
    tyd_job *job = job_new(shard, &reading, sizeof head + key.size + after.size);
    if (!job) return NULL;
    tyd_writer input = tyd_writer_of(job->input, job->input_size);
    tyd_write_bytes(&input, TYD_BODY(head));
    tyd_write_bytes(&input, key);
    tyd_write_bytes(&input, after);
    return job;
}

static void pack_changes(tyd_writer *input, const tyd_change *changes, const key_space *spaces,
                         size_t count) {
    request_head head = {TYD_STORE_WRITE, .count = (uint32_t)count};
    tyd_write_bytes(input, TYD_BODY(head));
    for (size_t i = 0; i < count; i++) {
        tyd_change each = changes[i];
        change_head packed = {each.if_version, each.kind, spaces ? spaces[i] : SPACE_GAME,
                              (uint32_t)each.key.size, (uint32_t)each.value.size};
        tyd_write_bytes(input, TYD_BODY(packed));
        tyd_write_bytes(input, each.key);
        tyd_write_bytes(input, each.value);
    }
}

tyd_job *request_to_write(struct shard *shard, const tyd_change *changes, const key_space *spaces,
                          size_t count) {
    tyd_writer input = tyd_writer_of(NULL, 0);
    pack_changes(&input, changes, spaces, count);
    tyd_job *job = job_new(shard, &writing, input.size);
    if (!job) return NULL;
    input = tyd_writer_of(job->input, job->input_size);
    pack_changes(&input, changes, spaces, count);
    return job;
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
