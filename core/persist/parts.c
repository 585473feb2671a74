/* Decodes and migrates stored parts. */
#include "persist/parts.h"

#include "scheduler/context.h"

const struct actor_part *parts_find_owner(const struct actor_type *type, const image_part *stored) {
    const char *name = stored->name.text;
    for (size_t i = type->part_count; i-- > 0;) {
        if (!type->parts[i].is_retired && strcmp(part_stored_name(&type->parts[i]), name) == 0)
            return &type->parts[i];
    }
    bool is_own = stored->is_struct && (strcmp(type->module->name, name) == 0 ||
                                        strcmp(type->original->first_owner, name) == 0);
    return is_own ? type->parts : NULL;
}

const struct actor_part *parts_find_owner_in(const struct record *record,
                                             const image_part *stored) {
    const struct actor_type *type = record->actor->type;
    const struct actor_part *part = parts_find_owner(type, stored);
    return part && !record->messages[part - type->parts].is_left_out ? part : NULL;
}

static tyd_status refuse(tyd_ctx *ctx, const struct actor_part *part, const image_part *stored,
                         const char *why) {
    shard_warn(ctx->shard, part->module, "can't load %s \"%s\", which was saved %s %u: %s",
               RECORD_NAME(ctx->shard, record_of(ctx)),
               stored->is_struct ? "as a struct, with state_version" : "with saved_version",
               stored->version, why);
    return TYD_UNSUPPORTED;
}

static tyd_status migrate(tyd_ctx *ctx, const struct actor_part *part,
                          struct saved_message *message, const image_part *stored) {
    if (!part->def.on_migrate) return refuse(ctx, part, stored, "the module has no on_migrate");
    tyd_migration old = {stored->is_struct ? TYD_FROM_STRUCT : TYD_FROM_STORE, stored->version,
                         .state = TYD_NO_BODY};
    if (stored->is_struct && stored->bytes.size > 0) {
        void *aligned = scratch_take(&message->loose, stored->bytes.size);
        if (!aligned) return TYD_NO_MEMORY;
        old.state = tyd_bytes_of(memcpy(aligned, stored->bytes.data, stored->bytes.size),
                                 stored->bytes.size);
    }
    transaction_of(ctx)->must_commit = true;
    context_enter_hook(ctx, part, HOOK_GUEST);
    TYD_TRY(part->def.on_migrate(ctx, message->root, &old));
    /* No struct was saved unless it had something, so a hook that finds nothing has overlooked it.
     */
    if (!stored->is_struct || saved_message_root_has_changed(message)) return TYD_OK;
    return refuse(ctx, part, stored,
                  "on_migrate has set no field; give it a case for TYD_FROM_STRUCT");
}

static tyd_status decode(tyd_ctx *ctx, const struct actor_part *part, struct saved_message *message,
                         const image_part *stored) {
    if (!part->def.saved) return refuse(ctx, part, stored, "the module has no `saved`");
    message->is_new = false;
    if (stored->is_struct) return TYD_OK;
    if (stored->version > part->def.saved_version)
        return refuse(ctx, part, stored, "the module is older than that");
    tyd_status status = saved_message_decode(message, part->def.saved, stored->bytes);
    return status == TYD_INVALID ? refuse(ctx, part, stored, "it does not decode") : status;
}

/* Every message is decoded before any hook runs, as an extension's may read its type's. */
static tyd_status for_each_stored(tyd_ctx *ctx, struct record *record, size_t only, bool migrates) {
    const struct actor_type *type = record->actor->type;
    image_reader reader = image_reader_of(bytes_in(record->image));
    for (image_part stored; image_next_part(&reader, &stored);) {
        const struct actor_part *part = parts_find_owner_in(record, &stored);
        if (!part || (only != NO_PART && part != &type->parts[only])) continue;
        bool is_due = !migrates || stored.is_struct || stored.version < part->def.saved_version;
        if (is_due)
            TYD_TRY((migrates ? migrate : decode)(ctx, part, &record->messages[part - type->parts],
                                                  &stored));
    }
    if (reader.rest.status == TYD_OK) return TYD_OK;
    shard_warn(ctx->shard, type->module,
               "can't load %s \"%s\": its record is damaged, or of a later release",
               RECORD_NAME(ctx->shard, record));
    return TYD_STORE_FAILED;
}

/* Of one part, or with NO_PART, of all. */
static tyd_status decode_and_migrate(tyd_ctx *ctx, struct record *record, size_t only) {
    const struct actor_type *type = record->actor->type;
    for (size_t i = 0; i < type->part_count; i++) {
        if (only != NO_PART && i != only) continue;
        record->messages[i].is_new = !record->has_started || i == only;
        if (record_has_message(record, i))
            TYD_TRY(
                saved_message_decode(&record->messages[i], type->parts[i].def.saved, TYD_NO_BODY));
    }
    record->is_touched = true;
    TYD_TRY(for_each_stored(ctx, record, only, false));
    return for_each_stored(ctx, record, only, true);
}

tyd_status parts_decode(tyd_ctx *ctx, struct record *record) {
    return decode_and_migrate(ctx, record, NO_PART);
}

tyd_status parts_take_in(tyd_ctx *ctx, struct record *record, size_t index) {
    record->messages[index].is_left_out = false;
    return decode_and_migrate(ctx, record, index);
}

void parts_leave_out(struct record *record, size_t index) {
    saved_message_free(&record->messages[index]);
    record->messages[index] = (struct saved_message){.is_left_out = true};
}
