/* Gives a module what `tickyard gen` would have, at run time. */
#include "load/protos.h"

#include <unistd.h>

#include "load/sources.h"
#include "schema/inputs.h"
#include "schema/names.h"

enum { FILES_MAX = 256 };

typedef struct {
    const char *paths[FILES_MAX];
    size_t count;
    size_t own_count; /* the first so many are the module's own */
} proto_files;

static void list_files(struct lua_build *build, options module, const char *name,
                       proto_files *all) {
    lua_State *L = module.L;
    if (!option_push_as(module, name, LUA_TTABLE)) return;
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++, lua_pop(L, 1)) {
        if (lua_type(L, -1) != LUA_TSTRING || all->count == FILES_MAX)
            options_fail(module, "%s takes a list of up to %d paths", name, FILES_MAX);
        const char *path = lua_tostring(L, -1);
        all->paths[all->count++] =
            path[0] == '/' || file_is_tickyards(path)
                ? schema_format(&build->protos, "%s", path)
                : schema_format(&build->protos, "%s/%s", build->folder, path);
    }
    lua_pop(L, 2);
}

/* An import is in the folder of some file that is named. */
static void note_sources(struct lua_build *build, const proto_files *given) {
    for (size_t i = 0; i < build->protos.set->n_files; i++) {
        const char *name = build->protos.set->files[i]->name;
        for (size_t k = 0; k < given->count; k++) {
            const char *beside = given->paths[k];
            const char *path = schema_format(&build->protos, "%.*s%s",
                                             (int)(basename(beside) - beside), beside, name);
            if (file_is_tickyards(beside) || access(path, F_OK) != 0) continue;
            lua_build_add_file(build, path, schema_pack_file(&build->protos, name));
            break;
        }
    }
}

static void parse(struct lua_build *build, options module, const proto_files *given) {
    first_problem first = {""};
    problems faults = {.sink = first_problem_take, .context = &first};
    protoc_arguments arguments = {0};
    for (size_t i = 0; i < given->count; i++) protoc_add_file(&arguments, given->paths[i], &faults);
    tyd_bytes descriptors = protoc_parse(arguments, &faults);
    if (faults.count == 0) schema_read(&build->protos, descriptors, &faults);
    free((void *)descriptors.data);
    if (faults.count > 0) luaL_error(module.L, "%s", first.text);
    note_sources(build, given);
}

/* The runtime tells an rpc from a push by this, and calls it only for a typed handler. */
static tyd_status invoke_nothing(tyd_typed_fn *fn, tyd_ctx *ctx, void *state, const void *request,
                                 void *reply) {
    return TYD_UNSUPPORTED;
}

static void name_method(struct lua_build *build, const schema_method *declared,
                        const tyd_method *method) {
    schema *all = &build->protos;
    bool gives_way = file_is_tickyards(declared->file->name);
    if (declared->service) {
        const char *titles[] = {declared->name, declared->title, method_full_title(all, declared)};
        for (size_t i = 0; i < COUNT_OF(titles); i++)
            lua_names_add(&build->rpcs, name_joined(all, titles[i], "_", name_in_snake_case),
                          method, gives_way);
    } else {
        CHECK(declared->request); /* a push is its message */
        lua_names *names = declared->is_unit_fields ? &build->unit_fields : &build->pushes;
        lua_names_add(names, declared->name, method, gives_way);
        lua_names_add(names, declared->request->full_name + 1, method, gives_way);
    }
}

static void describe_methods(struct lua_build *build, const void **descriptors) {
    schema *all = &build->protos;
    tyd_method *methods = lua_build_take(build, all->method_count, sizeof *methods);
    for (size_t i = 0; i < all->method_count; i++) {
        const schema_method *each = &all->methods[i];
        methods[i] = (tyd_method){each->title,
                                  schema_format(all, "%s:%d", each->file->name, each->line),
                                  each->opcode,
                                  each->request ? descriptors[each->request - all->types] : NULL,
                                  each->reply ? descriptors[each->reply - all->types] : NULL,
                                  each->service ? invoke_nothing : NULL,
                                  each->is_unit_fields,
                                  {each->owner_only, each->owner_only_count},
                                  TYD_MS(each->timeout_ms),
                                  each->never_from_client};
        name_method(build, each, &methods[i]);
    }
    build->methods.items = methods;
    build->methods.count = all->method_count;
}

/* A file's methods are side by side. One that has none is kept from clients' eyes. */
static void describe_schemas(struct lua_build *build, const proto_files *given) {
    schema *all = &build->protos;
    const tyd_schema **schemas = lua_build_take(build, given->own_count, sizeof(void *));
    for (size_t k = 0; k < given->own_count; k++) {
        tyd_schema *own = lua_build_take(build, 1, sizeof *own);
        own->file = protoc_name_of(given->paths[k]);
        for (size_t i = 0; i < all->method_count; i++) {
            if (strcmp(all->methods[i].file->name, own->file) == 0 && own->methods.count++ == 0)
                own->methods.items = &build->methods.items[i];
        }
        if (own->methods.count == 0) continue;
        own->descriptors = schema_pack_file(all, own->file);
        schemas[build->def.schemas.count++] = own;
    }
    build->def.schemas.items = schemas;
}

static void name_refusals(struct lua_build *build, const ProtobufCEnumDescriptor *names) {
    for (unsigned i = 0; i < names->n_values; i++) {
        const ProtobufCEnumValue *each = &names->values[i];
        if (each->value != TYD_OK) lua_names_add(&build->refusals, each->name, each, false);
    }
}

/* Returns whether the module's own refusals are among them. */
static bool name_types(struct lua_build *build, const void **descriptors, const char *refusals) {
    bool has_own = false;
    for (size_t i = 0; i < build->protos.type_count; i++) {
        const schema_type *type = &build->protos.types[i];
        if (file_is_googles(type->file->name) && strstr(type->file->name, "descriptor")) continue;
        if (type->message) {
            bool gives_way = file_is_tickyards(type->file->name);
            lua_names_add(&build->messages, type->path, descriptors[i], gives_way);
            lua_names_add(&build->messages, type->full_name + 1, descriptors[i], gives_way);
        } else if (type_is_services_refusals(type)) {
            name_refusals(build, descriptors[i]);
        } else if (refusals && (strcmp(type->path, refusals) == 0 ||
                                strcmp(type->full_name + 1, refusals) == 0)) {
            name_refusals(build, descriptors[i]);
            has_own = true;
        }
    }
    return has_own;
}

void protos_read(struct lua_build *build, options module) {
    proto_files given = {.count = 0};
    list_files(build, module, "schemas", &given);
    given.own_count = given.count;
    list_files(build, module, "imports", &given);
    const char *refusals = option_text(module, "refusals");
    bool has_refusals = false;
    if (given.count > 0) {
        parse(build, module, &given);
        const void **descriptors = descriptors_make(&build->protos);
        describe_methods(build, descriptors);
        describe_schemas(build, &given);
        has_refusals = name_types(build, descriptors, refusals);
    }
    lua_names_sort(&build->rpcs);
    lua_names_sort(&build->pushes);
    lua_names_sort(&build->unit_fields);
    lua_names_sort(&build->messages);
    if (refusals && !has_refusals)
        options_fail(module, "the module's schemas and imports have no enum \"%s\"", refusals);
}

const tyd_method *protos_find_method(const struct lua_build *build, uint16_t opcode) {
    for (size_t i = 0; i < build->methods.count; i++) {
        if (build->methods.items[i].opcode == opcode) return &build->methods.items[i];
    }
    return NULL;
}
