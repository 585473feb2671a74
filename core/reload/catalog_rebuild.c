/* Builds a catalog afresh, with every check of a first load. Then it gives whatever the earlier one
 * has the index that it has there, since mailboxes, timers and game code hold those. */
#include "reload/catalog_rebuild.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/modules.h"
#include "common/error.h"
#include "reload/compatibility.h"
#include "reload/layouts.h"

#define SWAP(type, left, right) \
    do {                        \
        type spare = (left);    \
        (left) = (right);       \
        (right) = spare;        \
    } while (0)

static void renumber_exports(struct catalog *self, const struct catalog *earlier) {
    for (size_t i = 0; i < earlier->export_count; i++) {
        const tyd_export_def *was = &earlier->exports[i].def;
        size_t at = (size_t)(CONTAINER_OF(catalog_find_export(self, was->kind, was->name),
                                          tyd_export, def) -
                             self->exports);
        SWAP(tyd_export, self->exports[i], self->exports[at]);
    }
    for (size_t i = 0; i < earlier->work_count; i++) {
        size_t at = (size_t)(catalog_find_work(self, earlier->works[i].name) - self->works);
        SWAP(struct work, self->works[i], self->works[at]);
    }
}

/* Only the state of a type with one part can move, and only through its hook. */
static void inherit_layout(struct actor_type *type, const struct actor_type *was) {
    if (type->part_count == 1 && type->def.state_version != was->def.state_version) return;
    type->state_size = was->state_size;
    for (size_t i = 0; i < type->part_count; i++) {
        type->parts[i].state_offset = was->parts[i].state_offset;
        type->parts[i].state_room = was->parts[i].state_room;
    }
}

static struct handler settled(struct handler handler, const struct actor_type *type) {
    handler.type = type->original;
    handler.state_offset = type->parts[handler.part].state_offset;
    return handler;
}

/* `fresh` is the handlers as they were built, and the catalog has the earlier one's by now. */
static void renumber_type(struct catalog *self, struct actor_type *type,
                          const struct actor_type *was, const struct handler *fresh) {
    type->original = was->original;
    inherit_layout(type, was);
    for (size_t i = 0; i < type->part_count; i++) {
        for (size_t hook = 0; hook < HOOKS; hook++)
            self->handlers[was->parts[i].hooks + hook] =
                settled(fresh[type->parts[i].hooks + hook], type);
        type->parts[i].hooks = was->parts[i].hooks;
    }
    for (size_t i = 0; type->def.is_persistent && i < RUNTIME_HANDLERS; i++)
        self->handlers[was->runtime_handlers + i] =
            settled(fresh[type->runtime_handlers + i], type);
    type->runtime_handlers = was->runtime_handlers;
    for (uint16_t *entry = type->handlers; entry < type->handlers + type->opcode_span; entry++) {
        if (*entry == NO_HANDLER) continue;
        struct handler handler = settled(fresh[*entry], type);
        *entry = type_handler(was, handler.opcode);
        if (*entry == NO_HANDLER) *entry = (uint16_t)self->handler_count++;
        self->handlers[*entry] = handler;
    }
}

/* No handler has gone, so the count stays as it is. */
static tyd_status renumber_handlers(struct catalog *self, const struct catalog *earlier,
                                    tyd_error *error) {
    struct handler *fresh = self->handlers, *ordered = calloc(self->handler_count, sizeof *ordered);
    if (!ordered) return FAIL_NO_MEMORY(error);
    self->handlers = memcpy(ordered, earlier->handlers, earlier->handler_count * sizeof *ordered);
    self->handler_count = earlier->handler_count;
    for (size_t i = NO_TYPE + 1; i < self->type_count; i++)
        renumber_type(self, self->types[i], earlier->types[i], fresh);
    free(fresh);
    return TYD_OK;
}

static tyd_status fill(struct catalog *self, const struct catalog *earlier, struct build *builds,
                       const tyd_limits *limits, tyd_error *error) {
    size_t size = earlier->module_count * sizeof(void *);
    if (!catalog_init(self, earlier->runtime_code) || !(self->builds = malloc(size)))
        return FAIL_NO_MEMORY(error);
    memcpy(self->builds, earlier->builds, size);
    for (struct build *each = builds; each; each = each->next)
        self->builds[each->module->index] = each;
    self->modules = earlier->modules;
    self->module_count = earlier->module_count;
    self->metric_cells = earlier->metric_cells;
    for (size_t i = 0; i < self->module_count; i++)
        TYD_TRY(modules_add_code(self, self->builds[i], limits, error));
    return TYD_OK;
}

tyd_status catalog_rebuild(const struct catalog *earlier, struct build *builds,
                           const tyd_limits *limits, size_t handlers_max, struct catalog **made,
                           tyd_error *error) {
    struct catalog *self = calloc(1, sizeof *self);
    if (!self) return FAIL_NO_MEMORY(error);
    tyd_status status = fill(self, earlier, builds, limits, error);
    if (status == TYD_OK) status = compatibility_of_code(earlier, self, error);
    if (status == TYD_OK) status = layouts_compare(earlier, self, error);
    if (status == TYD_OK && self->handler_count > handlers_max)
        status = FAIL(error, TYD_LIMIT, "reloads may add only %d handlers between two starts",
                      ADDED_HANDLERS_MAX);
    if (status == TYD_OK) status = renumber_handlers(self, earlier, error);
    if (status == TYD_OK) {
        renumber_exports(self, earlier);
        *made = self;
    } else {
        rebuilt_catalog_free(self);
    }
    return status;
}

void rebuilt_catalog_free(struct catalog *self) {
    catalog_free(self);
    free(self);
}
