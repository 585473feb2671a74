/* Checks a module's actor types, and builds their dispatch tables and routes. */
#include "catalog/types.h"

#include <stdalign.h>
#include <stdio.h>

#include "base/random.h"
#include "catalog/declared.h"
#include "catalog/saved_part.h"
#include "common/array.h"
#include "common/defs.h"
#include "common/error.h"

enum { STATE_SIZE_MAX = 1 << 30 };

#define DEFAULT_RESTART_DELAY TYD_MS(100)
#define DEFAULT_RESTART_DELAY_MAX TYD_SEC(30)
#define DEFAULT_RESTART_RESET TYD_SEC(60)

static void set_sizes(struct handler *handler, const tyd_handler_def *def) {
    bool states_none = !def->method && !def->size && !def->min_size && !def->max_size;
    handler->min_size = def->size ? def->size : def->min_size;
    handler->max_size = def->size ? def->size : def->max_size;
    if (handler->max_size == 0 && !(states_none && def->from_client))
        handler->max_size = TYD_ANY_SIZE;
    if (def->size == TYD_EMPTY) handler->min_size = handler->max_size = 0;
}

/* What is wrong with a handler, or NULL. */
static const char *handler_fault(const struct catalog *catalog, const struct actor_type *type,
                                 const struct build *build, const tyd_handler_def *def) {
    if (!def->fn) return "has no function";
    if (!module_claims(&build->def, def->opcode)) return "is outside the module's opcode ranges";
    if (type_handler(type, def->opcode) != NO_HANDLER) return "has two handlers";
    if (def->name && !name_is_valid(def->name)) return "needs no name, or one of " NAME_RULE;
    if (type_find_handler(type, def->name)) return "has the name of another handler";
    if (def->size && (def->min_size || def->max_size))
        return "has both a size and a range of sizes";
    if (def->max_size && def->min_size > def->max_size) return "has a min_size above its max_size";
    if (def->max_size == TYD_EMPTY) return "has TYD_EMPTY as its max_size; give that as its size";
    if (def->min_size > TYD_BODY_MAX || (def->size > TYD_BODY_MAX && def->size != TYD_EMPTY))
        return "takes only bodies over 16 MiB, which is the limit; TYD_ANY_SIZE is for max_size";
    if (def->before_login && !def->from_client) return "has before_login, so it needs from_client";
    if (def->from_client && type->def.route == TYD_NO_ROUTE)
        return "is open to clients, so the type needs a route";
    if (def->from_client && catalog->routes[def->opcode] != NO_TYPE)
        return "is open to clients in another type too";
    return NULL;
}

/* Widens the type's table to reach an opcode. */
static bool cover(struct actor_type *type, uint32_t opcode) {
    uint32_t first = type->opcode_span ? MIN(type->first_opcode, opcode) : opcode;
    uint32_t end = MAX(type->first_opcode + type->opcode_span, opcode + 1);
    uint16_t *table = calloc(end - first, sizeof *table);
    if (!table) return false;
    if (type->opcode_span)
        memcpy(&table[type->first_opcode - first], type->handlers,
               type->opcode_span * sizeof *table);
    free(type->handlers);
    type->handlers = table;
    type->first_opcode = first;
    type->opcode_span = end - first;
    return true;
}

static tyd_status append_handler(struct catalog *catalog, struct handler handler,
                                 tyd_error *error) {
    if (catalog->handler_count > HANDLERS_MAX)
        return FAIL(error, TYD_LIMIT,
                    "module \"%s\" goes past the limit of 65,535 handlers and hooks",
                    handler.module->name);
    if (!ARRAY_EXTEND(catalog->handlers, catalog->handler_count)) return FAIL_NO_MEMORY(error);
    catalog->handlers[catalog->handler_count++] = handler;
    return TYD_OK;
}

/* Adds an entry like `model` for each kind of hook. */
static tyd_status append_hooks(struct catalog *catalog, struct handler model,
                               const bool awaits[HOOKS], tyd_error *error) {
    static const char *const names[HOOKS] = {"on_start",         "on_stop", "on_undelivered",
                                             "on_events_missed", "code",    "code"};
    for (size_t hook = 0; hook < HOOKS; hook++) {
        model.hook = names[hook];
        model.awaits = awaits[hook] || hook == HOOK_AWAITING_GUEST;
        TYD_TRY(append_handler(catalog, model, error));
    }
    return TYD_OK;
}

static struct handler handler_of(struct handler model, const tyd_handler_def *def) {
    model.fn = def->fn;
    model.opcode = def->opcode;
    model.from_client = def->from_client;
    model.before_login = def->before_login;
    model.awaits = def->awaits;
    model.name = def->name;
    model.method = def->method;
    model.typed_fn = def->typed_fn;
    set_sizes(&model, def);
    return model;
}

static tyd_status place_handler(struct catalog *catalog, struct actor_type *type,
                                struct handler model, const tyd_handler_def *def,
                                tyd_error *error) {
    if (!cover(type, def->opcode)) return FAIL_NO_MEMORY(error);
    TYD_TRY(append_handler(catalog, handler_of(model, def), error));

    type->handlers[def->opcode - type->first_opcode] = (uint16_t)(catalog->handler_count - 1);
    if (def->from_client) catalog->routes[def->opcode] = type->index;
    return TYD_OK;
}

/* What is wrong between a handler and the module's schemas, or NULL. A plain handler may take an
 * rpc's opcode, to pass its body on. */
static const char *method_fault(const tyd_method *listed, const tyd_handler_def *def) {
    if (def->method && (def->opcode || def->fn)) return "is typed, so it takes no opcode and no fn";
    if (def->method && def->method != listed)
        return "is from a file that the module does not list; add it, as in "
               ".schemas = TYD_SCHEMAS(&town_schema)";
    if (!listed || !def->from_client) return NULL;
    if (listed->never_from_client)
        return "is open to clients, but its .proto says never_from_client";
    return listed->invoke ? NULL : "is open to clients, but is a push";
}

static tyd_status add_handler(struct catalog *catalog, struct actor_type *type,
                              const struct build *build, struct handler handler,
                              tyd_handler_def def, tyd_error *error) {
    uint16_t opcode = def.method ? def.method->opcode : def.opcode;
    const tyd_method *listed = module_find_method(&build->def, opcode);
    const char *fault = method_fault(listed, &def);
    def.opcode = opcode;
    if (def.method && def.typed_fn) def.fn = catalog->runtime_code->run_typed;
    if (!fault) fault = handler_fault(catalog, type, build, &def);
    if (!fault && !def.method && listed && def.from_client) {
        def.method = listed;
        def.typed_fn = (tyd_typed_fn *)def.fn;
        def.fn = catalog->runtime_code->run_checked;
    }
    if (!fault && build->script && def.name) handler.name_hash = hash_text(def.name) | 1;
    if (!fault) return place_handler(catalog, type, handler, &def, error);

    const tyd_method *method = def.method ? def.method : listed;
    return FAIL(error, TYD_INVALID, "%s%smodule \"%s\", actor type \"%s\": opcode %u %s",
                method ? method->origin : "", method ? ": " : "", handler.module->name,
                type->def.name, opcode, fault);
}

/* Works out what the type knows of all its parts together. */
static void summarise(const struct catalog *catalog, struct actor_type *type) {
    memset(type->has_hook, 0, sizeof type->has_hook);
    memset(type->hook_awaits, 0, sizeof type->hook_awaits);
    for (const struct actor_part *part = type->parts; part < type->parts + type->part_count;
         part++) {
        type->has_hook[HOOK_START] |= part->def.on_start != NULL;
        type->has_hook[HOOK_STOP] |= part->def.on_stop != NULL;
        type->has_hook[HOOK_UNDELIVERED] |= part->def.on_undelivered != NULL;
        type->hook_awaits[HOOK_START] |= part->def.on_start && part->def.start_awaits;
        type->hook_awaits[HOOK_STOP] |= part->def.on_stop && part->def.stop_awaits;
        type->state_size = part->state_offset + part->state_room;
    }
    type->has_hook[HOOK_START] |= type->def.is_persistent;
    type->hook_awaits[HOOK_START] |= type->def.is_persistent;
    type->may_await = type->hook_awaits[HOOK_START] || type->hook_awaits[HOOK_STOP];
    for (uint32_t i = 0; i < type->opcode_span; i++)
        type->may_await |= catalog->handlers[type->handlers[i]].awaits;
}

/* What is wrong with one more part of a type, or NULL. */
static const char *part_fault(const struct actor_type *type, const struct module *module,
                              const tyd_actor_def *def) {
    if (MAX(def->state_size, def->state_room) > STATE_SIZE_MAX - type->state_size)
        return "its state is over 1 GiB";
    if (!LIST_IS_SOUND(def->handlers)) return "write its handlers with TYD_HANDLERS";
    if (type->part_count == PARTS_MAX) return "it has been extended 254 times, which is the limit";
    if (type->def.is_persistent && def->extends && type_find_part(type, module))
        return "a module may have only one part of a persistent type";
    if (!def->extends) {
        if (def->is_persistent &&
            (def->restarts || def->route == TYD_SERVICE || def->route == TYD_PER_CLIENT))
            return "a persistent actor is spawned by its key, so it has no restarts, and no route "
                   "but TYD_BOUND";
        if (def->is_on_each_node && def->route != TYD_SERVICE)
            return "only a service can be on each node";
        if (def->starts_at_login && def->route != TYD_PER_CLIENT)
            return "only a client's own actor can start at its login";
        if (def->idle_stop < 0 || (def->idle_stop && !def->is_persistent))
            return "only a persistent actor has an idle_stop, which is not negative";
        bool is_negative =
            def->restart_delay < 0 || def->restart_delay_max < 0 || def->restart_reset < 0;
        if (is_negative) return "a time for its restarts is negative";
        return (unsigned)def->route > TYD_BOUND ? "its route is unknown" : NULL;
    }
    bool sets_more = def->name || def->route || def->mailbox || def->restarts ||
                     def->restart_delay || def->restart_delay_max || def->restart_reset ||
                     def->is_persistent || def->idle_stop;
    return sets_more
               ? "an extension has no name, route, mailbox, restarts or persistence of its own"
               : NULL;
}

static tyd_status add_part(struct catalog *catalog, struct actor_type *type,
                           const struct build *build, const tyd_actor_def *def, tyd_error *error) {
    const struct module *module = build->module;
    const char *fault = part_fault(type, module, def);
    if (fault)
        return FAIL(error, TYD_INVALID, "module \"%s\", actor type \"%s\": %s", module->name,
                    type->def.name, fault);
    tyd_error cause;
    if (saved_part_check(catalog, type, module, def, &cause) != TYD_OK)
        return FAIL(error, TYD_INVALID, "module \"%s\", actor type \"%s\": %s", module->name,
                    type->def.name, cause.message);
    if (!ARRAY_EXTEND(type->parts, type->part_count)) return FAIL_NO_MEMORY(error);
    size_t align = alignof(max_align_t);
    uint32_t offset = (uint32_t)((type->state_size + align - 1) / align * align);
    struct handler model = {.module = module,
                            .type = type->original,
                            .part = type->part_count,
                            .state_offset = offset,
                            .is_persistent = type->def.is_persistent};
    struct actor_part *part = &type->parts[type->part_count++];
    *part = (struct actor_part){.module = module,
                                .def = *def,
                                .state_offset = offset,
                                .state_room = (uint32_t)MAX(def->state_size, def->state_room),
                                .hooks = (uint16_t)catalog->handler_count,
                                .first_version = def->state_version};

    tyd_status status = append_hooks(
        catalog, model, (bool[HOOKS]){def->start_awaits || def->is_persistent, def->stop_awaits},
        error);
    if (status == TYD_OK && !saved_part_split(part)) status = FAIL_NO_MEMORY(error);
    if (def->is_persistent) type->runtime_handlers = (uint16_t)catalog->handler_count;
    for (size_t i = 0; def->is_persistent && i < RUNTIME_HANDLERS && status == TYD_OK; i++)
        status =
            append_handler(catalog, handler_of(model, &catalog->runtime_code->handlers[i]), error);
    for (size_t i = 0; i < def->handlers.count && status == TYD_OK; i++)
        status = add_handler(catalog, type, build, model, def->handlers.items[i], error);
    summarise(catalog, type);
    return status;
}

static tyd_status check_name(const struct catalog *catalog, const struct module *module,
                             const char *name, tyd_error *error) {
    const char *owner = module->name;
    if (!name_is_valid(name))
        return FAIL(error, TYD_INVALID, "module \"%s\": each actor type needs a name of " NAME_RULE,
                    owner);
    const struct actor_type *namesake = catalog_find_type(catalog, name);
    if (!namesake) return TYD_OK;
    return FAIL(error, TYD_EXISTS, "modules \"%s\" and \"%s\" both have an actor type \"%s\"",
                namesake->module->name, owner, name);
}

static tyd_status add_type(struct catalog *catalog, const struct build *build,
                           const tyd_actor_def *def, const tyd_limits *limits, tyd_error *error) {
    TYD_TRY(check_name(catalog, build->module, def->name, error));
    if (!ARRAY_EXTEND(catalog->types, catalog->type_count)) return FAIL_NO_MEMORY(error);
    struct actor_type *type = calloc(1, sizeof *type);
    if (!type) return FAIL_NO_MEMORY(error);

    type->def = *def;
    snprintf(type->name, sizeof type->name, "%s", def->name);
    type->def.name = type->name;
    if (!def->restart_delay) type->def.restart_delay = DEFAULT_RESTART_DELAY;
    if (!def->restart_delay_max) type->def.restart_delay_max = DEFAULT_RESTART_DELAY_MAX;
    if (!def->restart_reset) type->def.restart_reset = DEFAULT_RESTART_RESET;
    type->module = build->module;
    type->catalog = catalog;
    type->mailbox = def->mailbox ? def->mailbox : (uint32_t)limits->mailbox;
    type->index = (uint16_t)catalog->type_count; /* the limit on hooks comes first */
    if (type_has_route_slot(type)) type->route_slot = catalog->route_slots++;
    catalog->types[catalog->type_count++] = type;
    /* A reload has yet to give it its index. */
    type->original = catalog->generation == 0 ? module_keep_original(build->module, type) : type;
    if (!type->original) return FAIL_NO_MEMORY(error);
    return add_part(catalog, type, build, def, error);
}

static tyd_status extend_type(struct catalog *catalog, const struct build *build,
                              const tyd_actor_def *def, tyd_error *error) {
    const struct actor_type *base = catalog_find_type(catalog, def->extends);
    if (!base) {
        return FAIL(
            error, TYD_NOT_FOUND,
            "module \"%s\" extends the actor type \"%.55s\", which no module has; load that "
            "type's module first",
            build->module->name, def->extends);
    }
    if (def->extends_version && def->extends_version != base->def.state_version) {
        return FAIL(error, TYD_CONFLICT,
                    "module \"%s\" is built for state_version %u of \"%s\", and \"%s\" for %u; "
                    "rebuild both, and load them together",
                    build->module->name, def->extends_version, base->name, base->module->name,
                    base->def.state_version);
    }
    bool is_held_back =
        base->module != build->module && module_is_on_probation(catalog, build->module);
    return is_held_back ? TYD_OK
                        : add_part(catalog, catalog->types[base->index], build, def, error);
}

tyd_status types_add(struct catalog *catalog, const struct build *build, const tyd_limits *limits,
                     tyd_error *error) {
    struct handler model = {.module = build->module, .part = NO_PART};
    tyd_status status = append_hooks(catalog, model, (bool[HOOKS]){0}, error);
    for (size_t i = 0; i < build->def.actors.count && status == TYD_OK; i++) {
        const tyd_actor_def *given = build->def.actors.items[i];
        tyd_actor_def def = given ? *given : (tyd_actor_def){0};
        status = def.extends ? extend_type(catalog, build, &def, error)
                             : add_type(catalog, build, &def, limits, error);
    }
    return status;
}

void type_free(struct actor_type *type) {
    for (size_t i = 0; i < type->part_count; i++) free(type->parts[i].halves);
    free(type->parts);
    free(type->handlers);
    free(type);
}

void types_remove(struct catalog *catalog, const struct module *module) {
    while (catalog->handlers[catalog->handler_count - 1].module == module) {
        const struct handler *handler = &catalog->handlers[--catalog->handler_count];
        if (handler->from_client) catalog->routes[handler->opcode] = NO_TYPE;
        const struct actor_type *type = handler->fn ? catalog->types[handler->type->index] : NULL;
        if (type && handler->opcode >= FIRST_MODULE_OPCODE) /* the runtime's are in no table */
            type->handlers[handler->opcode - type->first_opcode] = NO_HANDLER;
    }
    for (struct actor_type *type; (type = catalog->types[catalog->type_count - 1]);) {
        if (type->module != module) break;
        catalog->type_count--;
        if (type_has_route_slot(type)) catalog->route_slots--;
        type_free(type);
    }
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        struct actor_type *type = catalog->types[i];
        if (type->parts[type->part_count - 1].module != module) continue;
        while (type->parts[type->part_count - 1].module == module)
            free(type->parts[--type->part_count].halves);
        summarise(catalog, type);
    }
}
