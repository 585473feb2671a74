/* Finds, compiles and runs a module's files. */
#include "load/sources.h"

#include <limits.h>
#include <unistd.h>

#include "common/array.h"
#include "common/input/text_file.h"
#include "common/module_path.h"
#include "library/library.h"
#include "support/must.h"

enum { SOURCES_MAX = 4096 };

/* Those of `require`. */
enum { BUILD = 1, ENVIRONMENT, LOADED };

void first_problem_take(void *context, bool is_warning, const char *text) {
    first_problem *self = context;
    if (!is_warning && !self->text[0]) snprintf(self->text, sizeof self->text, "%s", text);
}

static int write_code(lua_State *L, const void *piece, size_t size, void *stream) {
    return fwrite(piece, 1, size, stream) != size;
}

/* Takes the function that is on the top of the stack. */
static tyd_bytes keep_code(lua_State *L, struct lua_build *build) {
    char *code;
    size_t size;
    FILE *stream = must_have(open_memstream(&code, &size));
    must_have((lua_dump(L, write_code, stream, false) | fclose(stream)) == 0 ? code : NULL);
    tyd_bytes kept = {memcpy(lua_build_take(build, size, 1), code, size), size};
    free(code);
    lua_pop(L, 1);
    return kept;
}

static const struct lua_source *add_source(lua_State *L, struct lua_build *build, const char *name,
                                           const char *file) {
    if (build->source_count == SOURCES_MAX) vm_raise(L, "a module may have %d files", SOURCES_MAX);
    const char *path = schema_format(&build->protos, "%s/%s", build->folder, file);
    first_problem first = {""};
    char *text = text_read((text_source){.path = path},
                           &(problems){.sink = first_problem_take, .context = &first});
    if (!text) vm_raise(L, "%s", first.text);
    lua_build_add_file(build, path, tyd_text(text));
    if (text[0] == LUA_SIGNATURE[0]) text[0] = '?'; /* for an error that names the file */

    struct lua_source source = {lua_build_keep(build, name),
                                .title =
                                    schema_format(&build->protos, "@%s%s", build->prefix, file)};
    const char *start = text[0] == '#' ? strchrnul(text, '\n') : text;
    int outcome = luaL_loadbufferx(L, start, strlen(start), source.title, "t");
    free(text);
    if (outcome != LUA_OK) lua_error(L);
    source.code = keep_code(L, build);
    must_have(ARRAY_EXTEND(build->sources, build->source_count) ? build->sources : NULL);
    build->sources[build->source_count] = source;
    return &build->sources[build->source_count++];
}

void sources_read_first(lua_State *L, struct lua_build *build, const char *path) {
    schema *memory = &build->protos;
    const char *file = "init.lua";
    char real[PATH_MAX];
    if (module_is_lua_file(path)) {
        file = basename(path);
        build->folder = schema_format(memory, "%.*s", (int)(file - path - 1), path);
        build->def.name = schema_format(memory, "%.*s", (int)(strlen(file) - strlen(".lua")), file);
        build->prefix = "";
    } else {
        size_t size = strlen(path);
        while (size > 1 && path[size - 1] == '/') size--;
        build->folder = schema_format(memory, "%.*s", (int)size, path);
        const char *name = basename(build->folder);
        if (name[0] == '.' && realpath(path, real)) name = basename(real);
        build->def.name = lua_build_keep(build, name);
        build->prefix = schema_format(memory, "%s/", name);
    }
    add_source(L, build, "", file);
}

static _Noreturn void refuse_as_late(lua_State *L, const char *name) {
    vm_raise(L, "\"%s\" was not read when the module loaded; require it at the top of a file",
             name);
}

static const struct lua_source *find_source(lua_State *L, struct lua_build *build,
                                            const char *name) {
    for (size_t i = 1; i < build->source_count; i++) {
        if (strcmp(build->sources[i].name, name) == 0) return &build->sources[i];
    }
    if (build->is_sealed) refuse_as_late(L, name);
    const char *stem = luaL_gsub(L, name, ".", "/");
    const char *files[] = {lua_pushfstring(L, "%s.lua", stem),
                           lua_pushfstring(L, "%s/init.lua", stem)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (access(lua_pushfstring(L, "%s/%s", build->folder, files[i]), F_OK) == 0)
            return add_source(L, build, name, files[i]);
    }
    vm_raise(L, "can't require \"%s\": %s has neither %s nor %s", name, build->folder, files[0],
             files[1]);
}

/* Pushes what it returns. */
static void run_source(lua_State *L, struct lua_source source, int environment) {
    if (luaL_loadbufferx(L, source.code.data, source.code.size, source.title, "b") != LUA_OK)
        lua_error(L);
    lua_pushvalue(L, environment);
    lua_setupvalue(L, -2, 1);
    lua_pushstring(L, source.name);
    lua_call(L, 1, 1);
}

/* A closure may outlast its build, so this is cleared once the first file has run. */
static struct lua_build **build_for_require(lua_State *L, int index) {
    return lua_touserdata(L, index);
}

static int require(lua_State *L) {
    const char *name = luaL_gsub(L, luaL_checkstring(L, 1), "/", ".");
    int found = lua_getfield(L, lua_upvalueindex(LOADED), name);
    if (found == LUA_TLIGHTUSERDATA) vm_raise(L, "\"%s\" requires itself, through others", name);
    if (found != LUA_TNIL) return 1;
    struct lua_build *build = *build_for_require(L, lua_upvalueindex(BUILD));
    if (!build) refuse_as_late(L, name);
    vm_check_stack(L);
    struct lua_source source = *find_source(L, build, name);
    lua_pushlightuserdata(L, NULL);
    lua_setfield(L, lua_upvalueindex(LOADED), name);
    run_source(L, source, lua_upvalueindex(ENVIRONMENT));
    if (lua_isnil(L, -1)) lua_pushboolean(L, true);
    lua_pushvalue(L, -1);
    lua_setfield(L, lua_upvalueindex(LOADED), name);
    return 1;
}

static int refuse_to_read(lua_State *L) {
    const char *name = luaL_tolstring(L, 2, NULL), *reason = library_why_absent(name);
    if (reason) vm_raise(L, "there is no %s here: %s", name, reason);
    vm_raise(L, "there is no variable \"%s\"", name);
}

static int refuse_to_write(lua_State *L) {
    vm_raise(L, "\"%s\" would be a global; write `local` before it, or keep it in `self`",
             luaL_tolstring(L, 2, NULL));
}

/* Takes the globals, and pushes an empty table that leads to them, so that every write is seen. */
static void push_environment(lua_State *L) {
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, refuse_to_read);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);

    lua_newtable(L);
    lua_createtable(L, 0, 3);
    lua_rotate(L, -3, -1);
    lua_setfield(L, -2, "__index");
    lua_pushcfunction(L, refuse_to_write);
    lua_setfield(L, -2, "__newindex");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_setmetatable(L, -2);
}

void sources_run(lua_State *L, struct lua_build *build) {
    int globals = lua_gettop(L), box = globals + 1, environment = globals + 2;
    *(struct lua_build **)lua_newuserdatauv(L, sizeof(void *), 0) = build;
    lua_pushvalue(L, globals);
    push_environment(L);
    lua_pushvalue(L, environment);
    lua_setfield(L, globals, "_G");

    lua_pushvalue(L, box);
    lua_pushvalue(L, environment);
    lua_newtable(L);
    lua_getfield(L, globals, "tickyard");
    lua_setfield(L, -2, "tickyard");
    lua_pushcclosure(L, require, LOADED);
    lua_pushliteral(L, "require");
    lua_insert(L, -2);
    lua_rawset(L, globals);

    run_source(L, build->sources[0], environment);
    *build_for_require(L, box) = NULL;
    lua_settop(L, globals - 1);
}
