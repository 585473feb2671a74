/* Gives types and handlers their indexes. */
#include "reload/slots.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/declared.h"
#include "catalog/types.h"
#include "common/error.h"
#include "reload/part_slots.h"

typedef struct {
    struct catalog *catalog;
    const struct catalog *earlier;
    const struct handler *fresh; /* as they were built */
    size_t first_gap;            /* or an entry before that */
    tyd_error *error;
} placing;

static bool is_gap(const placing *self, size_t index) {
    const struct handler *handler = &self->catalog->handlers[index];
    return index >= self->catalog->handler_count ||
           (handler->is_retired && handler->generation <= self->catalog->oldest_generation);
}

/* Finds so many entries in a row, for the caller to fill at once. */
static tyd_status take_entries(placing *self, size_t count, uint16_t *first) {
    while (!is_gap(self, self->first_gap)) self->first_gap++;
    size_t start = self->first_gap;
    for (size_t at = start; at < start + count; at++) {
        if (!is_gap(self, at)) start = at + 1;
    }
    if (start + count > HANDLERS_MAX + 1)
        return FAIL(self->error, TYD_LIMIT,
                    "there would be over 65,535 handlers and hooks, with those that have been "
                    "retired since the oldest handler or job that is still running began");
    self->catalog->handler_count = MAX(self->catalog->handler_count, start + count);
    *first = (uint16_t)start;
    return TYD_OK;
}

/* `type` is NULL for a module's hook. */
static void put(placing *self, size_t index, struct handler handler, const struct actor_type *type,
                bool is_new) {
    handler.generation =
        is_new ? self->catalog->generation : self->earlier->handlers[index].generation;
    if (type) {
        handler.type = type->original;
        handler.state_offset = type->parts[handler.part].state_offset;
    }
    self->catalog->handlers[index] = handler;
}

/* `*first` is among the fresh handlers, and becomes the same as `was`, or with NO_HANDLER, new. */
static tyd_status put_run(placing *self, uint16_t *first, size_t count, uint16_t was,
                          const struct actor_type *type, size_t part) {
    const struct handler *run = &self->fresh[*first];
    *first = was;
    if (was == NO_HANDLER) TYD_TRY(take_entries(self, count, first));
    for (size_t i = 0; i < count; i++) {
        struct handler each = run[i];
        if (type) each.part = (uint8_t)part;
        put(self, *first + i, each, type, was == NO_HANDLER);
    }
    return TYD_OK;
}

/* The earlier catalog's entry for the same handler, or NO_HANDLER. */
static uint16_t entry_for(const placing *self, const struct handler *handler,
                          const struct actor_type *type, const struct actor_type *was) {
    uint16_t index = type_handler(was, handler->opcode);
    const struct handler *before = &self->earlier->handlers[index];
    bool is_same = before->part == handler->part && before->name_hash == handler->name_hash &&
                   part_is_in_both(was, type, handler->part);
    return is_same ? index : NO_HANDLER;
}

static bool takes_all_that(const struct handler *is, const struct handler *was) {
    return !is->is_retired && is->min_size <= was->min_size && is->max_size >= was->max_size &&
           is->from_client >= was->from_client;
}

static bool has_narrowed(const placing *self, const struct actor_type *type,
                         const struct actor_type *was) {
    for (size_t i = 0; i < was->opcode_span; i++) {
        uint16_t entry = was->handlers[i];
        if (entry != NO_HANDLER &&
            !takes_all_that(&self->catalog->handlers[entry], &self->earlier->handlers[entry]))
            return true;
    }
    return false;
}

static tyd_status place_handlers(placing *self, struct actor_type *type,
                                 const struct actor_type *was, const uint8_t places[PARTS_MAX]) {
    struct catalog *catalog = self->catalog;
    for (size_t i = 0; i < type->opcode_span; i++) {
        uint16_t *entry = &type->handlers[i];
        if (*entry == NO_HANDLER) continue;
        struct handler handler = self->fresh[*entry];
        handler.part = places[handler.part];
        bool is_new = (*entry = entry_for(self, &handler, type, was)) == NO_HANDLER;
        if (is_new) TYD_TRY(take_entries(self, 1, entry));
        put(self, *entry, handler, type, is_new);
        catalog->has_new_takers |= is_new && type->def.is_persistent;
        if (handler.from_client)
            catalog->routes[handler.opcode] =
                module_is_on_probation(catalog, type->module) ? NO_TYPE : type->index;
    }
    return TYD_OK;
}

/* `was` is the earlier catalog's type of the same index, or else the original. */
static tyd_status place_type(placing *self, struct actor_type *type, const struct actor_type *was) {
    uint8_t places[PARTS_MAX];
    TYD_TRY(part_slots_assign(type, was, places, self->error));
    for (size_t i = 0; i < type->part_count; i++) {
        if (type->parts[i].is_retired) continue;
        uint16_t hooks = part_is_in_both(was, type, i) ? was->parts[i].hooks : NO_HANDLER;
        TYD_TRY(put_run(self, &type->parts[i].hooks, HOOKS, hooks, type, i));
    }
    if (type->def.is_persistent)
        TYD_TRY(put_run(self, &type->runtime_handlers, RUNTIME_HANDLERS, was->runtime_handlers,
                        type, 0));
    self->catalog->has_new_takers |= type->def.is_persistent && type_is_retired(was);
    TYD_TRY(place_handlers(self, type, was, places));
    type->narrowed_in =
        has_narrowed(self, type, was) ? self->catalog->generation : was->narrowed_in;
    return TYD_OK;
}

static tyd_status find_original(placing *self, struct actor_type *type, size_t *count) {
    struct catalog *catalog = self->catalog;
    for (size_t i = NO_TYPE + 1; i < self->earlier->type_count; i++) {
        const struct actor_type *original = self->earlier->types[i]->original;
        if (!types_are_namesakes(original, type)) continue;
        type->original = original;
        type->index = original->index;
        type->route_slot = original->route_slot;
        return TYD_OK;
    }
    if (*count > TYPES_MAX)
        return FAIL(self->error, TYD_LIMIT,
                    "there have been %d actor types since the start, which is the limit",
                    TYPES_MAX);
    type->index = (uint16_t)(*count)++;
    type->route_slot = type_has_route_slot(type) ? catalog->route_slots++ : 0;
    type->original = module_keep_original(catalog->modules[type->module->index], type);
    return type->original ? TYD_OK : FAIL_NO_MEMORY(self->error);
}

static tyd_status order_types(placing *self) {
    struct catalog *catalog = self->catalog;
    const struct catalog *earlier = self->earlier;
    size_t count = earlier->type_count;
    catalog->route_slots = earlier->route_slots;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++)
        TYD_TRY(find_original(self, catalog->types[i], &count));
    struct actor_type **types = calloc(count, sizeof(void *));
    if (!types) return FAIL_NO_MEMORY(self->error);
    for (size_t i = NO_TYPE + 1; i < earlier->type_count; i++)
        types[i] = (struct actor_type *)earlier->types[i]->original;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++)
        types[catalog->types[i]->index] = catalog->types[i];
    free(catalog->types);
    catalog->types = types;
    catalog->type_count = count;
    return TYD_OK;
}

/* Each of the earlier catalog's is retired, until something takes it up again. */
static void retire_all(placing *self) {
    struct catalog *catalog = self->catalog;
    catalog->handlers[NO_HANDLER] = self->earlier->handlers[NO_HANDLER];
    catalog->handler_count = self->earlier->handler_count;
    for (size_t i = NO_HANDLER + 1; i < catalog->handler_count; i++) {
        struct handler *each = &catalog->handlers[i];
        *each = self->earlier->handlers[i];
        if (!each->is_retired) each->generation = catalog->generation;
        each->is_retired = true;
        each->fn = NULL;
        each->method = NULL;
        each->from_client = false;
        each->min_size = 1;
        each->max_size = 0;
    }
}

/* Mail that a waiting handler has made is stored under the name. */
static bool keep_retired_names(placing *self) {
    struct catalog *catalog = self->catalog;
    for (size_t i = NO_HANDLER + 1; i < catalog->handler_count; i++) {
        struct handler *each = &catalog->handlers[i];
        if (is_gap(self, i)) each->name = NULL;
        if (each->is_retired && each->name &&
            !(each->name = bump_copy(&catalog->memory, each->name, strlen(each->name))))
            return false;
    }
    return true;
}

static tyd_status place_modules(placing *self, size_t fresh_count) {
    const struct catalog *earlier = self->earlier;
    struct catalog *catalog = self->catalog;
    for (size_t i = NO_HANDLER + 1; i < fresh_count; i++) {
        if (self->fresh[i].part != NO_PART) continue;
        struct module *module = catalog->modules[self->fresh[i].module->index];
        bool is_new =
            module->index >= earlier->build_count || earlier->modules[module->index] != module;
        uint16_t hooks = (uint16_t)i;
        TYD_TRY(put_run(self, &hooks, HOOKS, is_new ? NO_HANDLER : module->hooks, NULL, 0));
        if (is_new) module->hooks = hooks;
        i += HOOKS - 1;
    }
    /* One that is withdrawn has yet to run its `on_stop`. */
    for (size_t i = 0; catalog->build_count > catalog->module_count && i < HOOKS; i++) {
        size_t index = catalog->modules[catalog->module_count]->hooks + i;
        catalog->handlers[index] = earlier->handlers[index];
    }
    return TYD_OK;
}

static tyd_status place_all(placing *self, size_t fresh_count) {
    struct catalog *catalog = self->catalog;
    retire_all(self);
    TYD_TRY(place_modules(self, fresh_count));
    TYD_TRY(order_types(self));
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        struct actor_type *type = catalog->types[i];
        CHECK(type);
        if (type_is_retired(type)) continue;
        TYD_TRY(place_type(
            self, type, i < self->earlier->type_count ? self->earlier->types[i] : type->original));
    }
    return keep_retired_names(self) ? TYD_OK : FAIL_NO_MEMORY(self->error);
}

tyd_status slots_assign(struct catalog *self, const struct catalog *earlier, tyd_error *error) {
    struct handler *fresh = self->handlers;
    size_t fresh_count = self->handler_count;
    struct handler *placed = calloc(earlier->handler_count + fresh_count + HOOKS, sizeof *placed);
    if (!placed) return FAIL_NO_MEMORY(error);
    self->handlers = placed;
    tyd_status status =
        place_all(&(placing){self, earlier, fresh, NO_HANDLER + 1, error}, fresh_count);
    free(fresh);
    return status;
}
