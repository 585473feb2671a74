/* Scans the wakes, a page at a time. */
#include "persist/durable_scan.h"

#include "job/jobs.h"
#include "store/batch.h"

enum { PAGE_ENTRIES = 256 };

/* An actor that fails on its timer is not spawned again at once. */
#define OVERDUE_DELAY TYD_SEC(1)

/* The wall clock may jump, and a spawn may fail. */
#define SCAN_DELAY_MAX TYD_SEC(60)

tyd_bytes wake_key(tyd_wall_time due, tyd_bytes key_of_record, char room[WAKE_KEY_MAX]) {
    tyd_writer key = tyd_writer_of(room, WAKE_KEY_MAX);
    tyd_write_i64(&key, due);
    tyd_write_bytes(&key, key_of_record);
    return tyd_written(&key);
}

static void scan_within(struct records *records, tyd_duration delay) {
    records->durable_scan.scan_at =
        MIN(records->durable_scan.scan_at, shard_now(records->shard) + MIN(delay, SCAN_DELAY_MAX));
}

void durable_scan_expect(struct records *records, tyd_wall_time due) {
    if (due == TYD_FOREVER) return;
    /* A damaged store may give any time, so this compares before it subtracts. */
    tyd_wall_time now = shard_wall_now(records->shard);
    scan_within(records, due > now ? due - now : OVERDUE_DELAY);
}

static void ask_for_page(struct records *records, tyd_bytes after);

static tyd_status wake_if_own(struct shard *shard, tyd_bytes key_of_record) {
    tyd_bytes key;
    const struct actor_type *type = record_key_split(shard->catalog, key_of_record, &key);
    key_digest digest = key_digest_of(key_of_record);
    const struct tenure *tenure = shard->records->tenure;
    if (!type || key.size > TYD_ACTOR_KEY_MAX || key_home(shard->shared, digest) != shard->core ||
        (tenure && !tenure->buckets[key_bucket(digest)].epoch))
        return TYD_OK;
    return directory_name(shard, type, key, TO_WAKE, &(uint64_t){0});
}

static void take_page(struct shard *shard, const tyd_job *job) {
    struct records *records = shard->records;
    records->durable_scan.is_scanning = false;
    if (job->result.status != TYD_OK) scan_within(records, OVERDUE_DELAY);
    tyd_bytes last = TYD_NO_BODY;
    tyd_entry entry;
    for (tyd_bytes page = envelope_body(&job->result); tyd_store_next(&page, &entry);
         last = entry.key) {
        tyd_reader key = tyd_reader_of(entry.key);
        tyd_wall_time due = tyd_read_i64(&key);
        if (due > shard_wall_now(shard)) {
            durable_scan_expect(records, due);
            return;
        }
        scan_within(records, SCAN_DELAY_MAX);
        if (wake_if_own(shard, tyd_read_bytes(&key, key.left)) == TYD_OK) continue;
        scan_within(records, OVERDUE_DELAY);
        return;
    }
    if (last.size > 0) ask_for_page(records, last);
}

static void ask_for_page(struct records *records, tyd_bytes after) {
    if (shard_is_stopping(records->shard)) return;
    tyd_job *job =
        request_to_scan(records->shard, (key_range){SPACE_WAKES, .after = after}, PAGE_ENTRIES);
    if (!job) {
        scan_within(records, OVERDUE_DELAY);
        return;
    }
    records->durable_scan.is_scanning = true;
    job->on_return = take_page;
    job_queue(records->shard, job);
}

void durable_scan_start(struct records *records) {
    records->durable_scan.scan_at = TYD_FOREVER;
    if (records->durable_scan.is_scanning) {
        scan_within(records, OVERDUE_DELAY);
    } else {
        ask_for_page(records, TYD_NO_BODY);
    }
}
