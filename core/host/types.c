/* Checks a module's actor types, and builds their dispatch tables and routes. */
#include "host/types.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sized.h"
#include "host/modules.h"

enum { STATE_SIZE_MAX = 1 << 30 };

static void set_sizes(struct handler *handler, const tyd_handler_def *def) {
    bool states_none = !def->size && !def->min_size && !def->max_size;
    handler->min_size = def->size ? def->size : def->min_size;
    handler->max_size = def->size ? def->size : def->max_size;
    if (handler->max_size == 0 && !(states_none && def->from_client))
        handler->max_size = TYD_ANY_SIZE;
    if (def->size == TYD_EMPTY) handler->min_size = handler->max_size = 0;
}

/* What is wrong with a handler, or NULL. */
static const char *handler_fault(const struct catalog *catalog, const struct actor_type *type,
                                 const struct module *module, const tyd_handler_def *def) {
    if (!def->fn) return "has no function";
    if (!module_claims(module, def->opcode)) return "is outside the module's opcode ranges";
    if (type_handler(type, def->opcode) != NO_HANDLER) return "has two handlers";
    if (def->size && (def->min_size || def->max_size))
        return "has both a size and a range of sizes";
    if (def->max_size && def->min_size > def->max_size) return "has a min_size above its max_size";
    if (def->from_client && type->def.route == TYD_NO_ROUTE) {
        return "is open to clients, so the type needs a route";
    }
    if (def->from_client && catalog->routes[def->opcode] != NO_TYPE) {
        return "is open to clients in another type too";
    }
    return catalog->handler_count > UINT16_MAX ? "is past the limit of 65,535 handlers" : NULL;
}

/* Widens the type's table to reach an opcode. */
static bool cover(struct actor_type *type, uint32_t opcode) {
    uint32_t first = type->opcode_span ? MIN(type->first_opcode, opcode) : opcode;
    uint32_t end = MAX(type->first_opcode + type->opcode_span, opcode + 1);
    uint16_t *table = calloc(end - first, sizeof *table);
    if (!table) return false;
    if (type->opcode_span) {
        memcpy(&table[type->first_opcode - first], type->handlers,
               type->opcode_span * sizeof *table);
    }
    free(type->handlers);
    type->handlers = table;
    type->first_opcode = first;
    type->opcode_span = end - first;
    return true;
}

static tyd_status add_handler(struct catalog *catalog, struct actor_type *type,
                              const struct module *module, const tyd_handler_def *def,
                              tyd_error *error) {
    const char *fault = handler_fault(catalog, type, module, def);
    if (fault) {
        return FAIL(error, TYD_INVALID, "module \"%s\", actor type \"%s\": opcode %u %s",
                    module->def.name, type->def.name, def->opcode, fault);
    }
    if (!cover(type, def->opcode) ||
        !array_grow(&catalog->handlers, catalog->handler_count, sizeof(struct handler))) {
        return FAIL_NO_MEMORY(error);
    }
    struct handler handler = {
        .fn = def->fn, .module = module, .opcode = def->opcode, .from_client = def->from_client};
    set_sizes(&handler, def);
    type->handlers[def->opcode - type->first_opcode] = (uint16_t)catalog->handler_count;
    catalog->handlers[catalog->handler_count++] = handler;
    if (def->from_client) catalog->routes[def->opcode] = type->index;
    return TYD_OK;
}

static tyd_status check_type(const struct catalog *catalog, const struct module *module,
                             const tyd_actor_def *def, tyd_error *error) {
    const char *owner = module->def.name;
    if (!name_is_valid(def->name)) {
        return FAIL(error, TYD_INVALID, "module \"%s\": each actor type needs a name of " NAME_RULE,
                    owner);
    }
    const struct actor_type *namesake = catalog_find_type(catalog, def->name);
    if (namesake) {
        return FAIL(error, TYD_EXISTS, "modules \"%s\" and \"%s\" both have an actor type \"%s\"",
                    namesake->module->def.name, owner, def->name);
    }
    const char *fault = NULL;
    if ((unsigned)def->route > TYD_BOUND) fault = "its route is unknown";
    if (def->state_size > STATE_SIZE_MAX) fault = "its state is over 1 GiB";
    if (!LIST_IS_SOUND(def->handlers)) fault = "write its handlers with TYD_HANDLERS";
    if (catalog->type_count > UINT16_MAX) fault = "it is past the limit of 65,535 types";
    if (!fault) return TYD_OK;
    return FAIL(error, TYD_INVALID, "module \"%s\", actor type \"%s\": %s", owner, def->name,
                fault);
}

static bool has_route_slot(const struct actor_type *type) {
    return type->def.route == TYD_PER_CLIENT || type->def.route == TYD_BOUND;
}

static tyd_status add_type(struct catalog *catalog, const struct module *module,
                           const tyd_actor_def *def, const tyd_limits *limits, tyd_error *error) {
    tyd_status status = check_type(catalog, module, def, error);
    if (status != TYD_OK) return status;
    if (!array_grow(&catalog->types, catalog->type_count, sizeof(void *)))
        return FAIL_NO_MEMORY(error);
    struct actor_type *type = calloc(1, sizeof *type);
    if (!type) return FAIL_NO_MEMORY(error);

    type->def = *def;
    type->module = module;
    type->mailbox = def->mailbox ? def->mailbox : (uint32_t)limits->mailbox;
    type->index = (uint16_t)catalog->type_count;
    if (has_route_slot(type)) type->route_slot = catalog->route_slots++;
    catalog->types[catalog->type_count++] = type;

    for (size_t i = 0; i < def->handlers.count && status == TYD_OK; i++) {
        tyd_handler_def handler;
        if (!LIST_ITEM(def->handlers, i, &handler)) return FAIL_TOO_NEW(error);
        status = add_handler(catalog, type, module, &handler, error);
    }
    return status;
}

tyd_status types_add(struct catalog *catalog, const struct module *module, const tyd_limits *limits,
                     tyd_error *error) {
    tyd_status status = TYD_OK;
    for (size_t i = 0; i < module->def.actors.count && status == TYD_OK; i++) {
        tyd_actor_def def = {0};
        const tyd_actor_def *given = module->def.actors.items[i];
        if (given && !sized_copy(&def, sizeof def, given, module->def.actors.item_size)) {
            return FAIL_TOO_NEW(error);
        }
        status = add_type(catalog, module, &def, limits, error);
    }
    return status;
}

void types_remove(struct catalog *catalog, const struct module *module) {
    while (catalog->handlers[catalog->handler_count - 1].module == module) {
        const struct handler *handler = &catalog->handlers[--catalog->handler_count];
        if (handler->from_client) catalog->routes[handler->opcode] = NO_TYPE;
    }
    for (struct actor_type *type; (type = catalog->types[catalog->type_count - 1]);) {
        if (type->module != module) break;
        catalog->type_count--;
        if (has_route_slot(type)) catalog->route_slots--;
        free(type->handlers);
        free(type);
    }
}
