/* Reads, compares and writes the stored schemas. */
#include "persist/schemas.h"

#include <stdio.h>

#include "base/printable.h"
#include "common/error.h"
#include "persist/directory.h"
#include "saved/schema.h"
#include "store/batch.h"

enum { SCHEMA_MAX = 2 << 20 };

/* A row's key is as a record's, with the part's stored name in place of the actor's key. */
typedef struct {
    actor_name type;
    actor_name part;
    actor_name owner; /* the module that first stored it */
    char message[256];
    tyd_bytes schema;
} row;

typedef struct {
    const struct catalog *catalog;
    const struct catalog *earlier; /* or NULL */
    struct persistence *shared;
    bool is_trial;
    bool writes;
    bool has_news;
    tyd_status status;
    tyd_error *error;
    struct backend *backend;
    char *stored; /* all the rows, as a scan's result */
    size_t stored_size;
    char *merged;
} comparison;

static bool keep_row(void *context, const tyd_entry *entry, bool is_intact) {
    comparison *self = context;
    size_t size = result_entry_size(entry);
    char *grown = is_intact ? realloc(self->stored, self->stored_size + size) : NULL;
    if (!grown) {
        self->status = is_intact ? FAIL_NO_MEMORY(self->error)
                                 : FAIL(self->error, TYD_STORE_FAILED,
                                        "the stored schema of \"%s\" is damaged; "
                                        "restore the store from a backup",
                                        printable_of(entry->key).text);
        return false;
    }
    tyd_writer end = tyd_writer_of(grown + self->stored_size, size);
    result_add(&end, entry);
    self->stored = grown;
    self->stored_size += size;
    return true;
}

static bool next_row(tyd_bytes *rest, row *found) {
    tyd_entry entry;
    if (!tyd_store_next(rest, &entry)) return false;
    *found = (row){0};
    const char *key = entry.key.data;
    size_t part_at = MIN(strnlen(key, entry.key.size) + 1, entry.key.size);
    snprintf(found->type.text, sizeof found->type, "%.*s", (int)part_at, key);
    snprintf(found->part.text, sizeof found->part, "%.*s", (int)(entry.key.size - part_at),
             key + part_at);
    tyd_reader value = tyd_reader_of(entry.value);
    tyd_read_text(&value, found->owner.text, sizeof found->owner.text);
    tyd_read_text(&value, found->message, sizeof found->message);
    found->schema = tyd_read_bytes(&value, value.left);
    return true;
}

/* Declares `each`, for every stored row. */
#define FOR_EACH_ROW(self)                                                                     \
    for (tyd_bytes rest = {(self)->stored, (self)->stored_size}; rest.size > 0; rest.size = 0) \
        for (row each; next_row(&rest, &each);)

static bool find_row(const comparison *self, const char *type, const char *part, row *found) {
    FOR_EACH_ROW(self) {
        if (strcmp(each.type.text, type) != 0 || strcmp(each.part.text, part) != 0) continue;
        *found = each;
        return true;
    }
    return false;
}

static bool note_any(void *has_any, const tyd_entry *entry, bool is_intact) {
    *(bool *)has_any = true;
    return false;
}

/* Whether one of that stored name may be running, and not be stored yet. */
static bool may_be_running(const comparison *self, const char *type) {
    if (!self->earlier) return self->shared->has_company;
    for (size_t i = NO_TYPE + 1; i < self->earlier->type_count; i++) {
        const struct actor_type *each = self->earlier->types[i];
        bool may_be_stopping = self->catalog->oldest_generation < self->earlier->generation;
        if (type_is_retired(each) && !may_be_stopping) continue;
        if (each->def.is_persistent && strcmp(type_stored_name(each), type) == 0) return true;
    }
    return self->shared->store->shared->cluster != NULL;
}

static tyd_status find_any_actor(const comparison *self, const char *type, bool *has_any) {
    *has_any = may_be_running(self, type);
    key_range actors = {SPACE_ACTORS, .prefix = {type, strlen(type) + 1}};
    return self->backend->ops->scan(self->backend, actors, note_any, has_any) ? TYD_OK
                                                                              : TYD_STORE_FAILED;
}

static bool is_loaded(const struct catalog *catalog, const row *stored) {
    const struct actor_type *type = catalog_find_stored_type(catalog, stored->type.text);
    for (size_t i = 0; type && i < type->part_count; i++) {
        if (!type->parts[i].is_retired &&
            strcmp(part_stored_name(&type->parts[i]), stored->part.text) == 0)
            return true;
    }
    return false;
}

static const char *message_name(const struct actor_part *part) {
    return part->def.saved ? part->def.saved->short_name : "";
}

/* Something new that looks like something that has gone would find none of its saves. */
static tyd_status check_for_predecessor(const comparison *self, const struct actor_type *type,
                                        const struct actor_part *part) {
    bool is_own = part == type->parts;
    FOR_EACH_ROW(self) {
        bool is_of_kind =
            is_own ? !each.part.text[0]
                   : each.part.text[0] && strcmp(each.type.text, type_stored_name(type)) == 0;
        bool is_alike = (each.message[0] && strcmp(each.message, message_name(part)) == 0) ||
                        (is_own && strcmp(each.owner.text, part->module->name) == 0);
        bool has_actors = false;
        if (is_of_kind && is_alike && !is_loaded(self->catalog, &each))
            TYD_TRY(find_any_actor(self, each.type.text, &has_actors));
        if (!has_actors) continue;
        const char *was = is_own ? each.type.text : each.part.text,
                   *now = is_own ? type->name : part->module->name;
        return FAIL(self->error, TYD_CONFLICT,
                    "it is new to the store, whose saves of the %s \"%s\" nothing reads; if it has "
                    "been renamed, give "
                    "it .stored_as = \"%s\", and if it is really new, .stored_as = \"%s\"",
                    is_own ? "type" : "module", was, was, now);
    }
    return TYD_OK;
}

static tyd_status compare_part(comparison *self, const struct actor_type *type,
                               const struct actor_part *part, bool has_actors) {
    row stored = {.schema = TYD_NO_BODY};
    bool is_known = find_row(self, type_stored_name(type), part_stored_name(part), &stored);
    if (!is_known && !part->def.stored_as) TYD_TRY(check_for_predecessor(self, type, part));
    if (!is_known) name_from_text(&stored.owner, part->module->name);
    if (!self->is_trial && part == type->parts && !type->original->first_owner[0])
        memcpy(type->original->first_owner, stored.owner.text, sizeof stored.owner.text);

    tyd_writer value = tyd_writer_of(self->merged, SCHEMA_MAX);
    tyd_write_text(&value, stored.owner.text);
    tyd_write_text(&value,
                   strlen(message_name(part)) < sizeof stored.message ? message_name(part) : "");
    size_t schema_at = value.size;
    TYD_TRY(
        schema_merge(has_actors ? stored.schema : TYD_NO_BODY, &part->def, &value, self->error));
    if (value.size > value.room)
        return FAIL(self->error, TYD_CONFLICT, "its schema has over 2 MiB");
    if (is_known && strcmp(stored.message, message_name(part)) == 0 &&
        keys_compare(stored.schema,
                     tyd_bytes_of(self->merged + schema_at, value.size - schema_at)) == 0)
        return TYD_OK;
    self->has_news = true;
    char room[RECORD_KEY_MAX];
    tyd_entry entry = {record_key(type, tyd_text(part_stored_name(part)), room),
                       tyd_written(&value), 0};
    return !self->writes || self->backend->ops->put(self->backend, SPACE_SCHEMAS, &entry)
               ? TYD_OK
               : TYD_STORE_FAILED;
}

static tyd_status compare_type(comparison *self, const struct actor_type *type) {
    if (type_is_retired(type)) return TYD_OK;
    bool is_known = self->earlier && type->parts->generation <= self->earlier->generation;
    if (is_known && !type->def.is_persistent) return TYD_OK;
    bool has_actors;
    TYD_TRY(find_any_actor(self, type_stored_name(type), &has_actors));
    if (!type->def.is_persistent) {
        row stored;
        if (!has_actors || !find_row(self, type->name, "", &stored) ||
            is_loaded(self->catalog, &stored))
            return TYD_OK;
        return FAIL(self->error, TYD_CONFLICT,
                    "module \"%s\", actor type \"%s\": the store has actors of it, but it is "
                    "not persistent",
                    type->module->name, type->name);
    }
    for (const struct actor_part *part = type->parts; part < type->parts + type->part_count;
         part++) {
        if (part->is_retired) continue;
        tyd_status status = compare_part(self, type, part, has_actors);
        if (status != TYD_CONFLICT) TYD_TRY(status);
        if (status == TYD_OK) continue;
        tyd_error cause = *self->error;
        return FAIL(self->error, status, "module \"%s\", actor type \"%s\": %s", part->module->name,
                    type->name, cause.message);
    }
    return TYD_OK;
}

static bool compare_all(struct backend *backend, void *context) {
    comparison *self = context;
    self->backend = backend;
    self->stored_size = 0;
    if (!backend->ops->scan(backend, (key_range){.space = SPACE_SCHEMAS}, keep_row, self))
        return false;
    if (self->status != TYD_OK) return true;
    for (size_t i = NO_TYPE + 1; i < self->catalog->type_count && self->status == TYD_OK; i++)
        self->status = compare_type(self, self->catalog->types[i]);
    return self->status != TYD_STORE_FAILED;
}

static comparison comparison_of(struct persistence *shared, const struct catalog *earlier,
                                const struct catalog *catalog, tyd_error *error) {
    comparison self = {catalog, earlier, shared, .error = error, .merged = malloc(SCHEMA_MAX)};
    if (!self.merged) self.status = FAIL_NO_MEMORY(error);
    return self;
}

static tyd_status conclude(comparison *self, tyd_status status, tyd_error *error) {
    free(self->stored);
    free(self->merged);
    if (status == TYD_OK) status = self->status;
    return status == TYD_OK ? TYD_OK : FAIL(error, status, "%s", self->error->message);
}

bool schemas_are_alike(const struct catalog *a, const struct catalog *b) {
    char *room = malloc((size_t)2 * SCHEMA_MAX);
    bool is_alike = room != NULL;
    for (size_t i = NO_TYPE + 1; i < b->type_count && is_alike; i++) {
        for (size_t part = 0; part < b->types[i]->part_count && is_alike; part++) {
            if (b->types[i]->parts[part].is_retired ||
                (part > 0 && !b->types[i]->def.is_persistent))
                continue;
            is_alike = i < a->type_count && part_is_in_both(a->types[i], b->types[i], part);
            if (!is_alike) break;
            tyd_writer left = tyd_writer_of(room, SCHEMA_MAX),
                       right = tyd_writer_of(room + SCHEMA_MAX, SCHEMA_MAX);
            schema_merge(TYD_NO_BODY, &a->types[i]->parts[part].def, &left, NULL);
            schema_merge(TYD_NO_BODY, &b->types[i]->parts[part].def, &right, NULL);
            is_alike = left.size <= SCHEMA_MAX && left.size == right.size &&
                       memcmp(left.data, right.data, left.size) == 0;
        }
    }
    free(room);
    return is_alike;
}

/* It writes only if it must, so that a server can start on a full disk. */
tyd_status schemas_admit(struct persistence *shared, const struct catalog *earlier,
                         const struct catalog *catalog, tyd_error *error) {
    tyd_error cause;
    comparison self = comparison_of(shared, earlier, catalog, &cause);
    tyd_status status = self.status == TYD_OK
                            ? store_transact(shared->store, false, compare_all, &self, &cause)
                            : TYD_OK;
    self.writes = status == TYD_OK && self.status == TYD_OK && self.has_news;
    if (self.writes) status = store_transact(shared->store, true, compare_all, &self, &cause);
    return conclude(&self, status, error);
}

/* Opening it to write would make its folder, and keep others out. */
static tyd_status compare_unopened(const struct store *store, comparison *self) {
    struct backend *backend = store_open_to_read(store, self->error);
    if (!backend) return TYD_STORE_FAILED;
    tyd_status status = TYD_OK;
    if (!(backend->ops->begin(backend, false) && compare_all(backend, self) &&
          backend->ops->commit(backend)))
        status = FAIL(self->error, TYD_STORE_FAILED, "%s", backend->fault.message);
    backend->ops->close(backend);
    return status;
}

tyd_status schemas_check(struct persistence *shared, const struct catalog *earlier,
                         const struct catalog *catalog, tyd_error *error) {
    tyd_error cause;
    comparison self = comparison_of(shared, earlier, catalog, &cause);
    self.is_trial = true;
    struct store *store = shared->store;
    bool is_at_hand = atomic_load(&store->is_open) || (earlier && !store->folder);
    tyd_status status = self.status != TYD_OK ? TYD_OK
                        : is_at_hand ? store_transact(store, false, compare_all, &self, &cause)
                                     : compare_unopened(store, &self);
    return conclude(&self, status, error);
}
