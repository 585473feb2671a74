/* Refuses a saved message that could not be kept safely, and sets its lazy fields apart. */
#include "catalog/saved_part.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/declared.h"
#include "common/defs.h"
#include "common/error.h"

static tyd_status check_fields(const nesting *self, unsigned depth, size_t *count,
                               tyd_error *error) {
    const ProtobufCMessageDescriptor *message = self->message;
    if (message->magic != PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC || !message->name)
        return FAIL(error, TYD_INVALID,
                    "`saved` must be a message's descriptor from protoc-c, such "
                    "as &hero__descriptor, and not one that is optimized for CODE_SIZE");
    if (depth > SAVED_DEPTH_MAX || (*count += message->n_fields) > SAVED_FIELDS_MAX)
        return FAIL(error, TYD_INVALID,
                    "its saved message nests over %d deep, or has over %d fields", SAVED_DEPTH_MAX,
                    SAVED_FIELDS_MAX);
    for (unsigned i = 0; i < message->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->fields[i];
        if (field->label == PROTOBUF_C_LABEL_REQUIRED)
            return FAIL(error, TYD_INVALID,
                        "%s.%s is required, so no save without it could be read; "
                        "make it optional",
                        message->name, field->name);
        if (field->type == PROTOBUF_C_TYPE_MESSAGE && !nesting_find(self, field->descriptor))
            TYD_TRY(check_fields(&(nesting){field->descriptor, self}, depth + 1, count, error));
    }
    return TYD_OK;
}

/* Two modules each have a copy of a message's code. */
static bool is_laid_out_alike(const nesting *self, const ProtobufCMessageDescriptor *other) {
    const ProtobufCMessageDescriptor *message = self->message;
    if (message->n_fields != other->n_fields) return false;
    for (unsigned i = 0; i < message->n_fields; i++) {
        const ProtobufCFieldDescriptor *a = &message->fields[i], *b = &other->fields[i];
        if (a->id != b->id || a->type != b->type || a->label != b->label || a->offset != b->offset)
            return false;
        if (a->type == PROTOBUF_C_TYPE_MESSAGE && !nesting_find(self, a->descriptor) &&
            !is_laid_out_alike(&(nesting){a->descriptor, self}, b->descriptor))
            return false;
    }
    return true;
}

static tyd_status check_stored_name(const struct catalog *catalog, const struct actor_type *type,
                                    const struct actor_part *part, tyd_error *error) {
    if (part->def.stored_as && !name_is_valid(part->def.stored_as))
        return FAIL(error, TYD_INVALID, "its stored_as must be " NAME_RULE);
    const struct actor_type *namesake = catalog_find_stored_type(catalog, type_stored_name(type));
    bool is_taken = namesake && namesake != type;
    for (size_t i = 0; i < type->part_count; i++)
        is_taken |= strcmp(part_stored_name(&type->parts[i]), part_stored_name(part)) == 0;
    return is_taken ? FAIL(error, TYD_INVALID, "another is stored under the same name") : TYD_OK;
}

static tyd_status check_names(const tyd_actor_def *def, const char *trait, const char *const *names,
                              size_t count, tyd_error *error) {
    for (size_t i = 0; i < count; i++) {
        const char *name = names[i] ? names[i] : "";
        if (!protobuf_c_message_descriptor_get_field_by_name(def->saved, name))
            return FAIL(error, TYD_INVALID, "\"%.80s\" is %s, but is no field of %s", name, trait,
                        def->saved->name);
    }
    return TYD_OK;
}

/* An edit that set one member of a oneof would clear the other. */
static tyd_status check_secret_oneofs(const tyd_actor_def *def, tyd_error *error) {
    for (size_t i = 0; i < def->secret.count; i++) {
        const ProtobufCFieldDescriptor *secret =
            protobuf_c_message_descriptor_get_field_by_name(def->saved, def->secret.items[i]);
        if (!(secret->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)) continue;
        for (unsigned k = 0; k < def->saved->n_fields; k++) {
            const ProtobufCFieldDescriptor *other = &def->saved->fields[k];
            if (other->quantifier_offset == secret->quantifier_offset &&
                !saved_part_is_secret(def, other))
                return FAIL(error, TYD_INVALID,
                            "\"%s\" is secret, and is in a oneof with \"%s\"; make that secret too",
                            secret->name, other->name);
        }
    }
    return TYD_OK;
}

static tyd_status check_lists(const tyd_actor_def *def, tyd_error *error) {
    if (!LIST_IS_SOUND(def->lazy) || !LIST_IS_SOUND(def->secret) || !LIST_IS_SOUND(def->renamed))
        return FAIL(error, TYD_INVALID,
                    "write its lists with TYD_LAZY, TYD_SECRET and TYD_RENAMED");
    TYD_TRY(check_names(def, "lazy", def->lazy.items, def->lazy.count, error));
    TYD_TRY(check_names(def, "secret", def->secret.items, def->secret.count, error));
    TYD_TRY(check_secret_oneofs(def, error));
    for (size_t i = 0; i < def->renamed.count; i++) {
        if (!def->renamed.items[i].was || !def->renamed.items[i].now)
            return FAIL(error, TYD_INVALID, "each renaming needs both `was` and `now`");
    }
    return TYD_OK;
}

tyd_status saved_part_check(const struct catalog *catalog, const struct actor_type *type,
                            const struct module *module, const tyd_actor_def *def,
                            tyd_error *error) {
    if (!def->saved &&
        (def->lazy.count || def->secret.count || def->renamed.count || def->saved_version))
        return FAIL(error, TYD_INVALID,
                    "it has lazy, secret, renamed or saved_version, but no `saved`");
    if (!type->def.is_persistent) {
        bool saves = def->saved || def->stored_as || def->extends_saved;
        return saves ? FAIL(error, TYD_INVALID, "it has something to save, but is not persistent")
                     : TYD_OK;
    }
    TYD_TRY(check_stored_name(catalog, type, &(struct actor_part){module, .def = *def}, error));
    if (def->extends_saved &&
        !(def->extends && type->def.saved &&
          is_laid_out_alike(&(nesting){type->def.saved, NULL}, def->extends_saved)))
        return FAIL(error, TYD_INVALID,
                    "its extends_saved is not the message that \"%s\" is built "
                    "with; rebuild both, and load them together",
                    type->module->name);
    if (!def->saved && !def->extends && def->state_size > 0)
        return FAIL(error, TYD_INVALID,
                    "it is persistent, but none of its state would be saved; give "
                    "it a message as `saved`, even an empty one");
    if (!def->saved) return TYD_OK;
    TYD_TRY(check_fields(&(nesting){def->saved, NULL}, 1, &(size_t){0}, error));
    return check_lists(def, error);
}

static void fill_half(ProtobufCMessageDescriptor *half, ProtobufCFieldDescriptor *room,
                      const tyd_actor_def *def, bool takes_lazy) {
    *half = *def->saved;
    half->fields = room;
    half->n_fields = 0;
    for (unsigned i = 0; i < def->saved->n_fields; i++) {
        if (field_is_among(def->lazy.items, def->lazy.count, &def->saved->fields[i]) == takes_lazy)
            room[half->n_fields++] = def->saved->fields[i];
    }
}

bool saved_part_split(struct actor_part *part) {
    const tyd_actor_def *def = &part->def;
    if (def->lazy.count == 0) return true;
    struct saved_halves *self = malloc(sizeof *self + def->saved->n_fields * sizeof *self->fields);
    if (!self) return false;
    fill_half(&self->prompt, self->fields, def, false);
    fill_half(&self->lazy, self->fields + self->prompt.n_fields, def, true);
    part->halves = self;
    return true;
}
