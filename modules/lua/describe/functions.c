/* A function that is named after an rpc of the module's schemas handles that, and one under a
 * number takes plain bytes. In a type that is saved, any other can be a durable timer's. */
#include "describe/functions.h"

#include "describe/opcodes.h"
#include "run/handlers.h"
#include "schema/names.h"

#define HOOK_NAMES \
    " on_start on_stop on_migrate on_upgrade on_undelivered on_events_missed on_describe "

typedef struct {
    struct lua_build *build;
    options given;
    int functions;
    struct lua_handler *handlers;
    size_t count;
} finding;

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char **describe_sorted_keys(lua_State *L, struct lua_build *build, size_t *count,
                                  size_t *all) {
    *count = *all = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) ++*all;
    const char **names = lua_build_take(build, *all, sizeof *names);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING)
            names[(*count)++] = lua_build_keep(build, lua_tostring(L, -2));
    }
    qsort(names, *count, sizeof *names, by_text);
    return names;
}

bool describe_has_function(lua_State *L, int functions, const char *name) {
    bool has = lua_getfield(L, functions, name) == LUA_TFUNCTION;
    lua_pop(L, 1);
    return has;
}

static bool has_function(const finding *self, const char *name) {
    return describe_has_function(self->given.L, self->functions, name);
}

static const struct lua_handler *find_named(const finding *self, const char *name) {
    for (const struct lua_handler *each = self->handlers; each < self->handlers + self->count;
         each++) {
        if (each->name && strcmp(each->name, name) == 0) return each;
    }
    return NULL;
}

static void add_rpc(finding *self, const tyd_method *method) {
    schema *all = &self->build->protos;
    const char *name = name_joined(all, method->name, "_", name_in_snake_case);
    if (!has_function(self, name)) name = name_in_snake_case(all, strchr(method->name, '.') + 1);
    if (!has_function(self, name)) return;
    const struct lua_handler *other = find_named(self, name);
    if (other)
        options_fail(self->given, "the function %s could be %s or %s; name it %s", name,
                     other->method->name, method->name,
                     name_joined(all, method->name, "_", name_in_snake_case));
    self->handlers[self->count++] = (struct lua_handler){method->opcode, name, method};
}

static void add_rpcs(finding *self) {
    for (size_t i = 0; i < self->build->def.schemas.count; i++) {
        const tyd_schema *file = self->build->def.schemas.items[i];
        for (size_t m = 0; m < file->methods.count; m++) {
            if (file->methods.items[m].invoke) add_rpc(self, &file->methods.items[m]);
        }
    }
}

static void add_plain(finding *self) {
    lua_State *L = self->given.L;
    for (lua_pushnil(L); lua_next(L, self->functions); lua_pop(L, 1)) {
        if (!lua_isinteger(L, -2)) continue;
        lua_Integer opcode = lua_tointeger(L, -2);
        if (opcode <= 0 || opcode > UINT16_MAX || !lua_isfunction(L, -1))
            options_fail(self->given, "the type has %I, which is no opcode with a function",
                         opcode);
        self->handlers[self->count++] = (struct lua_handler){.opcode = (uint16_t)opcode};
    }
}

/* The store has its name, which must differ from those of the type's other parts. */
static const char *stored_name(const finding *self, const struct lua_type *type, const char *name) {
    return type->def.extends
               ? schema_format(&self->build->protos, "%s.%s", self->build->def.name, name)
               : name;
}

static void add_durable(finding *self, const struct lua_type *type, int declared,
                        const char **names, size_t count) {
    lua_State *L = self->given.L;
    uint32_t bound = OPCODES;
    for (size_t i = 0; i < count; i++) {
        bool is_hook = strstr(HOOK_NAMES, lua_pushfstring(L, " %s ", names[i])) != NULL;
        lua_pop(L, 1);
        if (is_hook || !has_function(self, names[i]) || find_named(self, names[i]) ||
            strlen(stored_name(self, type, names[i])) > TYD_NAME_MAX)
            continue;
        do bound = opcodes_free_below(L, self->build, declared, bound);
        while (bound == self->build->callback_opcode);
        if (!bound)
            options_fail(
                self->given,
                "each function of \"%s\" needs a free opcode, for durable timers; widen the "
                "module's `opcodes`",
                type->name);
        self->handlers[self->count++] = (struct lua_handler){(uint16_t)bound, names[i], NULL};
    }
}

/* Whether an item of `from_client` is the handler's name, its opcode, or its service's name. */
static bool is_named_by_top(lua_State *L, const struct lua_handler *handler) {
    if (lua_isinteger(L, -1)) return !handler->name && lua_tointeger(L, -1) == handler->opcode;
    if (!handler->name || !handler->method || lua_type(L, -1) != LUA_TSTRING) return false;
    const char *name = lua_tostring(L, -1), *title = handler->method->name;
    return strcmp(name, handler->name) == 0 ||
           (strncmp(name, title, strlen(name)) == 0 && title[strlen(name)] == '.');
}

static void open_to_clients(const struct lua_build *build, options given, struct lua_type *type,
                            const char *option) {
    lua_State *L = given.L;
    if (!option_push_as(given, option, LUA_TTABLE)) return;
    uint32_t max_size = option_count(given, "max_size");
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        bool is_found = false;
        for (size_t i = 0; i < type->def.handlers.count; i++) {
            tyd_handler_def *def = &type->defs[i];
            if (def->opcode == build->callback_opcode || !is_named_by_top(L, &type->handlers[i]))
                continue;
            is_found = def->from_client = true;
            def->before_login |= strcmp(option, "before_login") == 0;
            def->max_size = max_size ? max_size : TYD_ANY_SIZE;
        }
        if (!is_found)
            options_fail(given,
                         "%s has \"%s\", but the type \"%s\" has no function for such an rpc of "
                         "the module's schemas",
                         option, luaL_tolstring(L, -1, NULL), type->name);
    }
    lua_pop(L, 1);
}

static int by_opcode(const void *left, const void *right) {
    return ((const struct lua_handler *)left)->opcode - ((const struct lua_handler *)right)->opcode;
}

struct lua_type *describe_functions(struct lua_build *build, const struct lua_type *head,
                                    options given, int declared) {
    size_t name_count, all;
    const char **names = describe_sorted_keys(given.L, build, &name_count, &all);
    finding self = {
        build, given, lua_gettop(given.L),
        .handlers = lua_build_take(build, all + build->methods.count + 1, sizeof *self.handlers)};
    self.handlers[self.count++].opcode = build->callback_opcode;
    add_rpcs(&self);
    add_plain(&self);
    if (head->def.saved) add_durable(&self, head, declared, names, name_count);
    qsort(self.handlers, self.count, sizeof *self.handlers, by_opcode);

    struct lua_type *type =
        lua_build_take(build, 1, sizeof *type + self.count * sizeof *type->defs);
    memcpy(type, head, sizeof *head);
    type->handlers = self.handlers;
    type->def.handlers.items = type->defs;
    type->def.handlers.count = self.count;
    for (size_t i = 0; i < self.count; i++) {
        const struct lua_handler *each = &self.handlers[i];
        type->defs[i] = (tyd_handler_def){
            each->opcode, .awaits = type->may_wait, .fn = handlers_run,
            .name = each->name && !each->method ? stored_name(&self, type, each->name) : NULL};
    }
    open_to_clients(build, given, type, "from_client");
    open_to_clients(build, given, type, "before_login");
    return type;
}
