/* Loads the harness, and gives it the files and the library that a module would have. */
#include "test/script.h"

#include <unistd.h>

#include "common/input/text_file.h"
#include "common/spelling.h"
#include "embedded.h"
#include "library/library.h"
#include "load/sources.h"
#include "support/must.h"
#include "test/control.h"
#include "test/traffic.h"

/* A test is bounded by --timeout, and by a heap of 1 GiB. */
enum { BUDGET_SCALE = 16, STACK_BYTES = 1 << 20, FRAMES_MAX = 16 };

static uint64_t any_bits(lua_State *L) {
    return random_next(&stage_of(L)->random);
}

static tyd_wall_time wall_now(lua_State *L) {
    return stage_wall_now(stage_of(L));
}

static void print_line(lua_State *L, const char *line, size_t size) {
    fprintf(stderr, "%.*s\n", (int)MIN(size, INT32_MAX), line);
}

static int write_code(lua_State *L, const void *piece, size_t size, void *stream) {
    return fwrite(piece, 1, size, stream) != size;
}

/* Gives one of the harness's files as a function. It has no line numbers, so each error and each
 * traceback is at a line of the test's. */
static int load_part(lua_State *L) {
    const embedded_file *file = harness_files;
    while (strcmp(file->name, lua_tostring(L, 1)) != 0) file++;
    if (luaL_loadbufferx(L, file->text, strlen(file->text), file->name, "t") != LUA_OK)
        return lua_error(L);
    char *code;
    size_t size;
    FILE *stream = must_have(open_memstream(&code, &size));
    must_have((lua_dump(L, write_code, stream, true) | fclose(stream)) == 0 ? code : NULL);
    luaL_loadbufferx(L, code, size, file->name, "b");
    free(code);
    return 1;
}

/* Gives a file as a function that has these globals, or nothing if there is none. */
static int load_file(lua_State *L) {
    const char *path = lua_tostring(L, 1), *title = lua_pushfstring(L, "@%s", path);
    if (access(path, F_OK) != 0) return 0;
    first_problem first = {""};
    char *text = text_read((text_source){.path = path},
                           &(problems){.sink = first_problem_take, .context = &first});
    if (!text) vm_raise(L, "%s", first.text);
    const char *start = text[0] == '#' ? strchrnul(text, '\n') : text;
    int outcome = luaL_loadbufferx(L, start, strlen(start), title, "t");
    free(text);
    if (outcome != LUA_OK) return lua_error(L);
    lua_pushvalue(L, 2);
    lua_setupvalue(L, -2, 1);
    return 1;
}

static int find_place(lua_State *L) {
    vm_push_place(L);
    return 1;
}

/* A question about the key of a table that is nearest to a word, or "". */
static int suggest(lua_State *L) {
    spelling guess = {.typed = luaL_tolstring(L, 1, NULL)};
    for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING) spelling_consider(&guess, lua_tostring(L, -2));
    }
    lua_pushfstring(L, "%s%s%s", SUGGESTION(guess, ""));
    return 1;
}

/* Adds the calls that have led to the innermost line, which the message has already. */
static int trace(lua_State *L) {
    luaL_tolstring(L, 1, NULL);
    lua_Debug frame;
    for (int level = 1, seen = 0; seen < FRAMES_MAX && lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        if (frame.currentline <= 0 || seen++ == 0) continue;
        lua_pushfstring(L, "\n  called from %s:%d", frame.short_src, frame.currentline);
        lua_concat(L, 2);
    }
    return 1;
}

static int run_harness(lua_State *L) {
    static const struct library_host host = {any_bits, wall_now, print_line};
    static const luaL_Reg functions[] = {{"load_part", load_part},
                                         {"load_file", load_file},
                                         {"place", find_place},
                                         {"suggest", suggest},
                                         {0}};
    const test_case *asked = lua_touserdata(L, 1);
    library_push(L, &host);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "_G");
    lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);

    lua_pushcfunction(L, load_part);
    lua_pushliteral(L, "harness.lua");
    lua_call(L, 1, 1);
    lua_newtable(L);
    luaL_setfuncs(L, functions, 0);
    luaL_setfuncs(L, control_functions, 0);
    luaL_setfuncs(L, traffic_functions, 0);
    lua_pushstring(L, asked->path);
    lua_pushinteger(L, (lua_Integer)asked->number);
    lua_call(L, 3, 1);
    return 1;
}

int script_run(void *context, const char *folder, FILE *result) {
    test_case *asked = context;
    struct stage self = {.settings = asked->settings,
                         .seed = asked->seed,
                         .data = folder,
                         .wall_origin = TYD_SIM_FIRST_WALL_TIME,
                         .random = {asked->seed}};
    vm_def def = {TYD_DAYS(1), (size_t)VM_RUN_BYTES * BUDGET_SCALE, .counts = true,
                  .is_replayed = true, asked->seed};
    lua_State *L = must_have(vm_open(&self.vm, def) ? self.vm.main : NULL);
    lua_gc(L, LUA_GCRESTART);
    vm_begin(&self.vm, L, (uintptr_t)__builtin_frame_address(0) - STACK_BYTES, BUDGET_SCALE);
    lua_pushcfunction(L, trace);
    lua_pushcfunction(L, run_harness);
    lua_pushlightuserdata(L, asked);
    bool has_passed = lua_pcall(L, 1, 1, 1) == LUA_OK;
    if (lua_isstring(L, -1)) fprintf(result, "%s\n", lua_tostring(L, -1));
    fclose(result);

    /* After a failure, what the server logs as it stops would only hide the cause. */
    if (!has_passed)
        _exit(self.has_bad_input || asked->number == 0 ? EXIT_BAD_INPUT : EXIT_FAILURE);
    vm_close(&self.vm);
    vocabulary_free(&self.known);
    free(self.buffer.data);
    return EXIT_SUCCESS;
}
