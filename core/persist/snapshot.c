/* Writes and reads snapshots, and migrates their parts. */
#include "persist/snapshot.h"

#include "persist/durable.h"
#include "scheduler/context.h"

enum { SNAPSHOT_FORMAT = 1 };

/* Empty if it is all zero. */
static tyd_bytes saved_state(const struct actor *actor, const struct actor_part *part) {
    size_t size = part->def.saved_size;
    const char *state = size > 0 ? (const char *)actor->state + part->state_offset : NULL;
    bool is_zero = !state || (state[0] == 0 && memcmp(state, state + 1, size - 1) == 0);
    return is_zero ? TYD_NO_BODY : tyd_bytes_of(state, size);
}

void snapshot_write(const struct record *record, tyd_writer *writer) {
    const struct actor_type *type = record->actor->type;
    tyd_write_u8(writer, SNAPSHOT_FORMAT);
    durable_write_all(record, writer);
    size_t parts_at = writer->size;
    for (const struct actor_part *part = type->parts; part < type->parts + type->part_count;
         part++) {
        tyd_bytes state = saved_state(record->actor, part);
        if (state.size == 0) continue;
        tyd_write_text(writer, part->module->name);
        tyd_write_u32(writer, part->def.state_version);
        tyd_write_u32(writer, (uint32_t)state.size);
        tyd_write_bytes(writer, state);
    }
    tyd_write_bytes(writer, bytes_in(record->foreign));
    if (writer->size == parts_at && record->timer_count == 0) writer->size = 0;
}

static tyd_status refuse(tyd_ctx *ctx, const struct actor_part *part, uint32_t version, size_t size,
                         const char *why) {
    shard_warn(ctx->shard, part->module,
               "can't load %s \"%s\", whose %zu bytes were saved with state_version %u: %s",
               ctx->actor->type->def.name, actor_extras(ctx->shard, ctx->actor)->name.text, size,
               version, why);
    return TYD_UNSUPPORTED;
}

static tyd_status restore_part(tyd_ctx *ctx, const struct actor_part *part, uint32_t version,
                               tyd_bytes saved) {
    void *state = context_enter_hook(ctx, part, HOOK_GUEST);
    if (version == part->def.state_version) {
        if (saved.size != part->def.saved_size)
            return refuse(ctx, part, version, saved.size,
                          "saved_size has changed, so raise state_version, and add on_migrate");
        memcpy(state, saved.data, saved.size);
        return TYD_OK;
    }
    if (version > part->def.state_version)
        return refuse(ctx, part, version, saved.size, "the module is older than that");
    if (!part->def.on_migrate)
        return refuse(ctx, part, version, saved.size, "the module has no on_migrate");
    owned_bytes aligned = {0};
    if (!owned_bytes_set(&aligned, saved)) return TYD_NO_MEMORY;
    tyd_status status = part->def.on_migrate(
        ctx, state, &(tyd_migration){TYD_FROM_STORE, version, bytes_in(aligned)});
    free(aligned.data);
    return status;
}

static bool keep_foreign(struct record *record, const void *start, size_t size) {
    char *grown = realloc(record->foreign.data, record->foreign.size + size);
    if (!grown) return false;
    memcpy(grown + record->foreign.size, start, size);
    record->foreign = (owned_bytes){grown, record->foreign.size + size};
    return true;
}

static tyd_status read_part(tyd_ctx *ctx, struct record *record, tyd_reader *reader) {
    const uint8_t *start = reader->at;
    char name[TYD_NAME_MAX + 1];
    tyd_read_text(reader, name, sizeof name);
    uint32_t version = tyd_read_u32(reader);
    tyd_bytes saved = tyd_read_bytes(reader, tyd_read_u32(reader));
    if (!tyd_reader_check(reader, saved.size > 0) || !saved.data) return TYD_OK;
    const struct module *module = catalog_find_module(ctx->shard->catalog, name);
    const struct actor_part *part = module ? type_find_part(ctx->actor->type, module) : NULL;
    if (part) return restore_part(ctx, part, version, saved);
    return keep_foreign(record, start, (size_t)(reader->at - start)) ? TYD_OK : TYD_NO_MEMORY;
}

tyd_status snapshot_restore(tyd_ctx *ctx, struct record *record) {
    free(record->foreign.data);
    record->foreign = (owned_bytes){0};
    if (record->snapshot.size == 0) return TYD_OK;
    tyd_reader reader = tyd_reader_of(bytes_in(record->snapshot));
    tyd_reader_check(&reader, tyd_read_u8(&reader) == SNAPSHOT_FORMAT);
    record->is_restoring = true;
    tyd_status status = durable_read_all(record, &reader);
    while (status == TYD_OK && reader.status == TYD_OK && reader.left > 0)
        status = read_part(ctx, record, &reader);
    record->is_restoring = false;
    context_enter_hook(ctx, &ctx->actor->type->parts[0], HOOK_GUEST);
    if (status != TYD_OK || reader.status == TYD_OK) return status;
    shard_warn(ctx->shard, ctx->actor->type->module,
               "can't load %s \"%s\": its record is damaged, or of a later release",
               ctx->actor->type->def.name, actor_extras(ctx->shard, ctx->actor)->name.text);
    return TYD_STORE_FAILED;
}
