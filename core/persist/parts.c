/* Decodes and migrates stored parts. */
#include "persist/parts.h"

#include "scheduler/context.h"

const struct actor_part *parts_find_owner(const struct persistence *shared,
                                          const struct actor_type *type, const image_part *stored) {
    const char *name = stored->name.text;
    for (size_t i = type->part_count; i-- > 0;) {
        if (strcmp(part_stored_name(&type->parts[i]), name) == 0) return &type->parts[i];
    }
    bool is_own = stored->is_struct && (strcmp(type->module->name, name) == 0 ||
                                        strcmp(shared->first_owners[type->index].text, name) == 0);
    return is_own ? type->parts : NULL;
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
static tyd_status for_each_stored(tyd_ctx *ctx, struct record *record, bool migrates) {
    const struct actor_type *type = record->actor->type;
    image_reader reader = image_reader_of(bytes_in(record->image));
    for (image_part stored; image_next_part(&reader, &stored);) {
        const struct actor_part *part =
            parts_find_owner(ctx->shard->records->shared, type, &stored);
        if (!part) continue;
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

tyd_status parts_decode(tyd_ctx *ctx, struct record *record) {
    const struct actor_type *type = record->actor->type;
    for (size_t i = 0; i < type->part_count; i++) {
        record->messages[i].is_new = !record->has_started;
        if (type->parts[i].def.saved)
            TYD_TRY(
                saved_message_decode(&record->messages[i], type->parts[i].def.saved, TYD_NO_BODY));
    }
    record->is_touched = true;
    TYD_TRY(for_each_stored(ctx, record, false));
    return for_each_stored(ctx, record, true);
}
