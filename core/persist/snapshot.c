/* Encodes, compares and restores records. */
#include "persist/snapshot.h"

#include "job/jobs.h"
#include "lifecycle/stop.h"
#include "persist/durable.h"
#include "persist/durable_scan.h"
#include "persist/gate.h"
#include "persist/parts.h"
#include "persist/pause.h"
#include "store/batch.h"

static void write_message(struct saved_message *message, const struct actor_part *part,
                          tyd_writer *writer) {
    image_part head = {.version = part->def.saved_version};
    const char *name = part_stored_name(part);
    memcpy(head.name.text, name, strnlen(name, TYD_NAME_MAX));
    tyd_writer at_head = *writer;
    image_write_part_head(writer, &head);
    size_t start = writer->size;
    saved_message_encode(message, part, false, writer);
    head.prompt_size = (uint32_t)(writer->size - start);
    saved_message_encode(message, part, true, writer);
    head.bytes.size = writer->size - start;
    image_write_part_head(&at_head, &head);
}

/* The parts of modules that are not loaded stay as they are. */
static void write_image(struct record *record, tyd_writer *writer) {
    const struct actor_type *type = record->actor->type;
    image_write_start(writer, record->timers, record->timer_count);
    for (size_t i = 0; i < type->part_count; i++) {
        if (record_has_message(record, i))
            write_message(&record->messages[i], &type->parts[i], writer);
    }
    image_part stored;
    for (image_reader old = image_reader_of(bytes_in(record->image));
         image_next_part(&old, &stored);) {
        if (parts_find_owner_in(record, &stored)) continue;
        image_write_part_head(writer, &stored);
        tyd_write_bytes(writer, stored.bytes);
    }
}

static tyd_status write_in_scratch(struct shard *shard, struct record *record, tyd_bytes *written) {
    owned_bytes *scratch = &shard->records->scratch;
    for (;;) {
        tyd_writer writer = tyd_writer_of(scratch->data, scratch->size);
        write_image(record, &writer);
        *written = tyd_written(&writer);
        if (writer.size <= writer.room) return TYD_OK;
        if (writer.size > TYD_VALUE_MAX) {
            shard_warn(shard, record->actor->type->module,
                       "%s \"%s\" would have %zu bytes of saved state, over the limit of 4 MiB, so "
                       "its handler is undone",
                       RECORD_NAME(shard, record), writer.size);
            return TYD_LIMIT;
        }
        char *grown = realloc(scratch->data, writer.size);
        if (!grown) return TYD_NO_MEMORY;
        *scratch = (owned_bytes){grown, writer.size};
    }
}

static tyd_status check_messages(struct shard *shard, struct record *record) {
    const struct actor_type *type = record->actor->type;
    for (size_t i = 0; i < type->part_count; i++) {
        const ProtobufCFieldDescriptor *field;
        const char *fault = record_has_message(record, i)
                                ? saved_message_check(&record->messages[i], &field)
                                : NULL;
        if (!fault) continue;
        shard_warn(shard, type->parts[i].module,
                   "%s \"%s\" can't be saved, so its handler is undone: %s %s",
                   RECORD_NAME(shard, record), field ? field->name : "its message", fault);
        return TYD_INVALID;
    }
    return TYD_OK;
}

static change_level compare(tyd_bytes before, tyd_bytes after) {
    if (keys_compare(before, after) == 0) return UNCHANGED;
    image_reader old = image_reader_of(before), new = image_reader_of(after);
    for (durable_timer passed; image_next_timer(&new, &passed);) continue;
    size_t timers_end = after.size - new.rest.left;
    if (!key_starts_with(before, tyd_bytes_of(after.data, timers_end))) return CHANGED;
    for (image_part was, is; image_next_part(&new, &is);) {
        if (!image_next_part(&old, &was) || was.version != is.version ||
            keys_compare(tyd_bytes_of(was.bytes.data, was.prompt_size),
                         tyd_bytes_of(is.bytes.data, is.prompt_size)) != 0)
            return CHANGED;
    }
    return CHANGED_LAZILY;
}

tyd_status snapshot_take(struct shard *shard, struct record *record, snapshot *taken) {
    *taken = (snapshot){UNCHANGED, .wake = record->wake};
    if (!record_is_touched(record)) return TYD_OK;
    if (record->is_broken) return TYD_FAILED;
    record->is_touched =
        true; /* the messages may come back to their copies, but not to the image */
    tyd_bytes now;
    TYD_TRY(check_messages(shard, record));
    TYD_TRY(write_in_scratch(shard, record, &now));
    change_level level = compare(bytes_in(record->image), now);
    if (level == UNCHANGED) return TYD_OK;
    CHECK(now.data);
    char *copy = malloc(now.size);
    if (!copy) return TYD_NO_MEMORY;
    *taken =
        (snapshot){level, {memcpy(copy, now.data, now.size), now.size}, durable_next_wake(record)};
    return TYD_OK;
}

/* The record and its entry among the wakes change together. */
void snapshot_pack(const struct record *record, const snapshot *taken, tyd_writer *packed) {
    tyd_bytes key = bytes_in(record->entry->key);
    tyd_bytes image = bytes_in(taken->level == UNCHANGED ? record->image : taken->image);
    change_pack(packed, &(change){SPACE_ACTORS, TYD_PUT, key, .value = image});
    if (taken->wake == record->wake) return;
    char room[WAKE_KEY_MAX];
    if (record->wake != TYD_FOREVER)
        change_pack(packed,
                    &(change){SPACE_WAKES, TYD_DELETE, .key = wake_key(record->wake, key, room)});
    if (taken->wake != TYD_FOREVER)
        change_pack(packed,
                    &(change){SPACE_WAKES, TYD_PUT, .key = wake_key(taken->wake, key, room)});
}

void snapshot_swap(struct record *record, snapshot *other) {
    if (other->level == UNCHANGED) return;
    snapshot before = {other->level, record->image, record->wake};
    record->image = other->image;
    record->wake = other->wake;
    *other = before;
}

/* Its image is sound, so it is loaded afresh for its next message. */
static void break_off(struct shard *shard, struct record *record) {
    shard_warn(shard, record->actor->type->module, "%s \"%s\" stops, as memory has run out",
               RECORD_NAME(shard, record));
    record->is_broken = true;
    actor_stop(shard, record->actor);
}

static tyd_bytes message_in(tyd_bytes image, const struct actor_part *part) {
    image_part stored;
    return image_find_message(image, part_stored_name(part), &stored) ? stored.bytes : TYD_NO_BODY;
}

void snapshot_restore(struct shard *shard, struct record *record, tyd_bytes image) {
    if (record->is_broken) return;
    const struct actor_type *type = record->actor->type;
    image_reader reader = image_reader_of(image);
    tyd_status status = durable_read_all(record, &reader);
    for (const struct actor_part *part = type->parts;
         part < type->parts + type->part_count && status == TYD_OK; part++) {
        if (record_has_message(record, (size_t)(part - type->parts)))
            status = saved_message_decode(&record->messages[part - type->parts], part->def.saved,
                                          message_in(image, part));
    }
    record->is_touched = true;
    if (status != TYD_OK) break_off(shard, record);
}

void snapshot_settle(struct shard *shard, struct record *record) {
    const struct actor_type *type = record->actor->type;
    for (size_t i = 0; record->is_touched && !record->is_broken && i < type->part_count; i++) {
        struct saved_message *message = &record->messages[i];
        if (!message->root) continue;
        tyd_bytes encoded =
            message->has_moved ? message_in(bytes_in(record->image), &type->parts[i]) : TYD_NO_BODY;
        if (saved_message_settle(message, encoded) != TYD_OK) break_off(shard, record);
    }
    record->is_touched = false;
    if (UNLIKELY(record->needs_arming)) durable_arm(shard, record);
}

static void do_nothing(struct shard *shard, const tyd_job *job) {}

void commit_queue(struct shard *shard, tyd_job *job) {
    job->on_return = do_nothing;
    job_queue(shard, job);
}

bool snapshot_save_lazily(struct shard *shard, struct record *record) {
    if (!record->has_lazy_changes) return true;
    if (is_member(shard, record) || record->is_committing) return false;
    const snapshot same = {UNCHANGED, .wake = record->wake};
    tyd_writer packed = tyd_writer_of(NULL, 0);
    snapshot_pack(record, &same, &packed);
    tyd_job *job = request_to_commit(shard, packed.size);
    if (!job) return false;
    packed = tyd_writer_of(job->input, job->input_size);
    snapshot_pack(record, &same, &packed);
    commit_queue(shard, job);
    gate_note_background(shard, record, sizeof *job + packed.size);
    record->has_lazy_changes = false;
    return true;
}
