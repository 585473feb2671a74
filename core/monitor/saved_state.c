/* Shows one persistent actor's parts and durable timers, and has it take an edit. */
#include <inttypes.h>
#include <stdio.h>

#include "monitor/saved_image.h"
#include "persist/directory.h"
#include "persist/editing.h"
#include "persist/parts.h"
#include "saved/secrets.h"

/* Less than the console's clients wait. */
#define EDIT_PATIENCE TYD_SEC(10)

enum { HALF_DIGITS = 16 };

static part_stamp stamp_text(edit_stamp stamp) {
    part_stamp self;
    snprintf(self.text, sizeof self.text, "%016" PRIx64 "%016" PRIx64, stamp.prompt, stamp.lazy);
    return self;
}

static bool stamp_read(part_stamp given, edit_stamp *stamp) {
    if (strspn(given.text, "0123456789abcdef") != sizeof given.text - 1) return false;
    stamp->lazy = strtoull(given.text + HALF_DIGITS, NULL, 16);
    given.text[HALF_DIGITS] = '\0';
    stamp->prompt = strtoull(given.text, NULL, 16);
    return true;
}

static void give_timers(tyd_bytes image, row_sink durables) {
    image_reader reader = image_reader_of(image);
    for (durable_timer each; image_next_timer(&reader, &each);) {
        const recurrence *rule = &each.rule;
        tyd_calendar_def calendar = {
            (tyd_recurrence)rule->repeat, .day = rule->day, rule->hour, rule->minute, rule->second,
            .time_zone = rule->zone.text};
        durables.take(durables.context,
                      &(durable_row){each.name.text, each.handler.text, each.due, each.retry_at,
                                     rule->every, calendar, each.failures, each.catches_up});
    }
}

/* `owner` is NULL if no module claims it. Without its message, nobody can say what is secret. */
static void give_part(const struct actor_part *owner, const image_part *stored, bool hides_nothing,
                      row_sink parts) {
    part_row row = {owner ? owner->module->name : stored->name.text,
                    stored->is_struct ? PART_STRUCT : PART_UNCLAIMED, stored->version,
                    .size = stored->bytes.size};
    sifted_message sifted = {0};
    if (owner && owner->def.saved && !stored->is_struct) {
        row.kind = stored->version > owner->def.saved_version ? PART_NEWER : PART_MESSAGE;
        row.descriptor = owner->def.saved;
        row.lazy = owner->def.lazy.items;
        row.lazy_count = owner->def.lazy.count;
        row.secret = owner->def.secret.items;
        row.secret_count = owner->def.secret.count;
        edit_stamp stamp;
        if (secrets_sift(&owner->def, stored->bytes, &sifted) == TYD_OK &&
            edit_stamp_of(owner, sifted.shown, &stamp) == TYD_OK)
            row.stamp = stamp_text(stamp);
        row.shown = sifted.shown;
        row.has_unknown = sifted.has_unknown;
    }
    if (hides_nothing) row.shown = stored->bytes;
    parts.take(parts.context, &row);
    free(sifted.memory);
}

/* A module that has stored nothing here yet has an empty message. `type` may be NULL. */
static void give_parts(const struct actor_type *type, tyd_bytes image, bool hides_nothing,
                       row_sink parts) {
    bool is_given[PARTS_MAX] = {0};
    image_reader reader = image_reader_of(image);
    for (image_part stored; image_next_part(&reader, &stored);) {
        const struct actor_part *owner = type ? parts_find_owner(type, &stored) : NULL;
        if (owner) is_given[owner - type->parts] = true;
        give_part(owner, &stored, hides_nothing, parts);
    }
    for (size_t i = 0; type && i < type->part_count; i++) {
        const struct actor_part *part = &type->parts[i];
        if (!is_given[i] && part->def.saved)
            give_part(part, &(image_part){.version = part->def.saved_version}, hides_nothing,
                      parts);
    }
}

/* NULL unless it is persistent. */
static const struct actor_type *type_in(const struct catalog *catalog, const saved_image *image) {
    bool is_persistent = image->type && image->type->def.is_persistent;
    const struct actor_type *type = is_persistent ? catalog->types[image->type->index] : NULL;
    return type && !type_is_retired(type) ? type : NULL;
}

tyd_status tyd_monitor_saved_state(tyd_runtime *runtime, saved_state *state, row_sink parts,
                                   row_sink durables) {
    saved_image image;
    tyd_status status = saved_image_read(&image, runtime, state);
    if (status == TYD_OK && !state->is_damaged) {
        if (durables.take) give_timers(bytes_in(image.bytes), durables);
        struct catalog *catalog = loaded_code_borrow(&runtime->loaded_code);
        give_parts(type_in(catalog, &image), bytes_in(image.bytes), state->hides_nothing, parts);
        hold_release(&catalog->holds);
    }
    free(image.bytes.data);
    return status;
}

/* Fills in the head, and what the edit changes. */
static tyd_status prepare(const struct catalog *catalog, const saved_image *image, part_edit *edit,
                          edit_head *head) {
    const struct actor_type *type = type_in(catalog, image);
    const struct module *module = catalog_find_module(catalog, edit->module);
    const struct actor_part *part = type && module ? type_find_part(type, module) : NULL;
    if (!part || !part->def.saved || !stamp_read(edit->stamp, &head->expected)) return TYD_INVALID;
    head->part = (uint8_t)(part - type->parts);
    image_part stored;
    bool is_stored = image_find_message(bytes_in(image->bytes), part_stored_name(part), &stored);
    return edit_name_changes(part, head->expected, is_stored ? stored.bytes : TYD_NO_BODY,
                             edit->message, edit->changed, sizeof edit->changed);
}

/* The console's threads bound how far past the limit on keys this goes. */
static tyd_status deliver(tyd_runtime *runtime, const struct actor_type *type,
                          const part_edit *edit, const edit_head *head) {
    size_t size = sizeof *head + edit->message.size;
    char *body = malloc(size);
    if (!body) return TYD_NO_MEMORY;
    memcpy(mempcpy(body, head, sizeof *head), edit->message.data, edit->message.size);
    struct shard *shard = &runtime->cores[0].shard;
    tyd_actor actor;
    tyd_status status =
        directory_name(shard, type, edit->state.key, TO_PIN_PAST_LIMIT, &actor.bits);
    if (status == TYD_OK) {
        status = tyd_runtime_call(runtime, actor, OPCODE_EDIT, tyd_bytes_of(body, size),
                                  EDIT_PATIENCE, NULL);
        directory_unpin_from_outside(shard, actor.bits);
    }
    free(body);
    return status;
}

/* No record is ever erased, so the actor that has been found here is not made by the call. */
tyd_status tyd_monitor_edit(tyd_runtime *runtime, part_edit *edit) {
    saved_image image;
    edit_head head = {0};
    edit->changed[0] = '\0';
    tyd_status status = saved_image_read(&image, runtime, &edit->state);
    if (status == TYD_OK) {
        struct catalog *catalog = loaded_code_borrow(&runtime->loaded_code);
        status = edit->state.is_damaged ? TYD_INVALID : prepare(catalog, &image, edit, &head);
        hold_release(&catalog->holds);
    }
    free(image.bytes.data);
    return status == TYD_OK && edit->changed[0] ? deliver(runtime, image.type, edit, &head)
                                                : status;
}
