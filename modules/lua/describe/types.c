/* Reads the options of tickyard.type and tickyard.extend. */
#include "describe/types.h"

#include "api/declarations.h"
#include "describe/functions.h"
#include "describe/opcodes.h"
#include "run/description.h"
#include "run/handlers.h"
#include "run/inspect.h"

#define PART_OPTIONS                                                                       \
    "from_client before_login max_size saved lazy secret renamed saved_version stored_as " \
    "state_version argument"
#define TYPE_OPTIONS                                                                  \
    PART_OPTIONS " route mailbox idle_stop restarts restart_delay restart_delay_max " \
                 "restart_reset on_each_node starts_at_login"

static const ProtobufCMessageDescriptor *option_message(const struct lua_build *build,
                                                        options given, const char *option) {
    const char *name = option_text(given, option);
    const struct lua_name *found = name ? lua_names_find(&build->messages, name) : NULL;
    if (name && (!found || !found->value))
        options_fail(given, "the module's schemas and imports have %s message \"%s\"",
                     found ? "more than one" : "no", name);
    return name ? found->value : NULL;
}

/* A list of fields' names, or NULL. One with other keys would leave a field out unnoticed. */
static const char **option_fields(struct lua_build *build, options given, const char *option,
                                  size_t *count) {
    lua_State *L = given.L;
    if (!option_push_as(given, option, LUA_TTABLE)) return NULL;
    size_t all = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) all++;
    *count = lua_rawlen(L, -1);
    if (all != *count) options_fail(given, "write %s as { \"name\", \"other_name\" }", option);
    const char **names = lua_build_take(build, all, sizeof *names);
    for (size_t i = 0; i < all; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        names[i] = lua_build_keep(build, lua_tostring(L, -1));
    }
    lua_pop(L, 1);
    return names;
}

static void read_renamed(struct lua_build *build, options given, tyd_actor_def *def) {
    lua_State *L = given.L;
    if (!option_push_as(given, "renamed", LUA_TTABLE)) return;
    size_t all;
    const char **names = describe_sorted_keys(L, build, &def->renamed.count, &all);
    if (all != def->renamed.count)
        options_fail(given, "write renamed as { old_name = \"new_name\" }");
    tyd_renaming *items = lua_build_take(build, all, sizeof *items);
    for (size_t i = 0; i < all; i++, lua_pop(L, 1)) {
        lua_getfield(L, -1, names[i]);
        items[i] = (tyd_renaming){names[i], lua_build_keep(build, lua_tostring(L, -1))};
    }
    def->renamed.items = items;
    lua_pop(L, 1);
}

static void read_options(struct lua_build *build, options given, struct lua_type *type,
                         bool is_extension) {
    tyd_actor_def *def = &type->def;
    *def = (tyd_actor_def){
        .name = is_extension ? NULL : type->name,
        .extends = is_extension ? type->name : NULL,
        .route = (tyd_route)option_choice(given, "route", "none per_client service bound"),
        .mailbox = option_count(given, "mailbox"),
        .restarts = option_count(given, "restarts"),
        .restart_delay = option_duration(given, "restart_delay"),
        .restart_delay_max = option_duration(given, "restart_delay_max"),
        .restart_reset = option_duration(given, "restart_reset"),
        .saved = option_message(build, given, "saved"),
        .saved_version = option_count(given, "saved_version"),
        .stored_as = lua_build_keep(build, option_text(given, "stored_as")),
        .idle_stop = option_duration(given, "idle_stop"),
        .state_version = option_count(given, "state_version"),
        .is_on_each_node = option_flag(given, "on_each_node"),
        .starts_at_login = option_flag(given, "starts_at_login"),
    };
    def->is_persistent = def->saved && !is_extension;
    def->state_size = def->saved ? sizeof(bool) : 0; /* whether `self` has any field */
    type->argument = option_message(build, given, "argument");
    def->lazy.items = option_fields(build, given, "lazy", &def->lazy.count);
    def->secret.items = option_fields(build, given, "secret", &def->secret.count);
    read_renamed(build, given, def);
}

/* Every type has a start and a stop hook, which keep the actor's table. */
static void add_hooks(options given, struct lua_type *type, int functions) {
    lua_State *L = given.L;
    tyd_actor_def *def = &type->def;
    def->on_start = handlers_start;
    def->on_stop = handlers_stop;
    def->on_inspect = inspect_self;
    if (describe_has_function(L, functions, "on_describe")) def->on_describe = describe_self;
    def->start_awaits = type->may_wait && describe_has_function(L, functions, "on_start");
    def->stop_awaits = type->may_wait && describe_has_function(L, functions, "on_stop");
    if (describe_has_function(L, functions, "on_undelivered"))
        def->on_undelivered = handlers_undelivered;
    if (describe_has_function(L, functions, "on_events_missed"))
        def->on_events_missed = handlers_events_missed;
    bool migrates = describe_has_function(L, functions, "on_migrate"),
         upgrades = describe_has_function(L, functions, "on_upgrade");
    if (migrates || upgrades) def->on_migrate = handlers_migrate;
    if (def->saved_version > 0 && !migrates)
        options_fail(given, "the type \"%s\" has a saved_version, but no on_migrate", type->name);
    if (def->state_version > 0 && !upgrades)
        options_fail(given, "the type \"%s\" has a state_version, but no on_upgrade", type->name);
}

/* Timers and subscriptions that outlast a reload hold it, so it must stay the same. */
static uint16_t choose_callback_opcode(options given, const struct lua_build *build, int declared,
                                       const struct lua_build *earlier) {
    uint16_t kept = earlier ? earlier->callback_opcode : 0;
    if (kept && !opcodes_is_free(given.L, build, declared, kept))
        options_fail(given,
                     "the running build has opcode %d for its timers and events; leave that free "
                     "in the module's ranges, or restart",
                     kept);
    uint16_t chosen = kept ? kept : opcodes_free_below(given.L, build, declared, OPCODES);
    if (!chosen)
        options_fail(given, "the module needs a free opcode for its timers and events; give "
                            "tickyard.module a range, as in opcodes = { 4000, 4099 }");
    return chosen;
}

/* Of the record on the top of the stack. */
static struct lua_type *describe_type(lua_State *L, struct lua_build *build, int declared,
                                      const struct lua_build *earlier) {
    struct lua_type head = {.name = lua_build_keep(build, declaration_text(L, "name")),
                            .index = build->type_count,
                            .may_wait = true,
                            .start_argument = tyd_start_argument};
    lua_getfield(L, -1, "is_extension");
    bool is_extension = lua_toboolean(L, -1);
    lua_pop(L, 1);
    options given = declaration_options(L, "options", is_extension ? PART_OPTIONS : TYPE_OPTIONS);
    lua_getfield(L, -2, "value");
    int functions = lua_gettop(L);
    if (!build->callback_opcode)
        build->callback_opcode = choose_callback_opcode(given, build, declared, earlier);
    read_options(build, given, &head, is_extension);
    for (const struct lua_binding *const *each = build->bindings; *each && is_extension; each++) {
        if ((*each)->extend) (*each)->extend(&head);
    }
    add_hooks(given, &head, functions);
    return describe_functions(build, &head, given, declared);
}

void describe_types(lua_State *L, struct lua_build *build, int declared,
                    const struct lua_build *earlier) {
    int top = lua_gettop(L);
    size_t count = lua_getfield(L, declared, "types") == LUA_TTABLE ? lua_rawlen(L, -1) : 0;
    const tyd_actor_def **defs = lua_build_take(build, count, sizeof(void *));
    build->types = lua_build_take(build, count, sizeof(void *));
    for (; declaration_push(L, declared, "types", (lua_Integer)build->type_count + 1);
         lua_settop(L, top)) {
        struct lua_type *type = describe_type(L, build, declared, earlier);
        defs[build->type_count] = &type->def;
        build->types[build->type_count++] = type;
    }
    lua_settop(L, top);
    build->def.actors.items = defs;
    build->def.actors.count = count;
}
