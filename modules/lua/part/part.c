/* Opens a Lua module: runs its code once, in a state of its own, for its descriptor. */
#include "common/part.h"

#include <errno.h>
#include <unistd.h>

#include "api/api.h"
#include "base/thread.h"
#include "common/error.h"
#include "describe/module.h"
#include "game/bindings.h"
#include "load/sources.h"
#include "run/core.h"

/* The top of a file may build large tables. */
enum { LOADING_SCALE = 10, LOADING_STACK = 256 << 10 };

static const struct lua_binding *const bindings[] = {
    &declaration_binding, &context_binding, &actor_binding,
    &message_binding,     &timer_binding,   &event_binding,
    &client_binding,      &store_binding,   &route_binding,
    &table_binding,       &unit_binding,    &reader_binding,
    &level_binding,       &buff_binding,    &effect_binding,
    &zone_binding,        &skill_binding,   &view_binding,
    &monster_binding,     &brain_binding,   NULL};

typedef struct {
    struct lua_build *build;
    const char *path;
    const struct lua_build *earlier;
} reading;

static int read_module(lua_State *L) {
    const reading *self = lua_touserdata(L, 1);
    sources_read_first(L, self->build, self->path);
    lua_core_declare(L, self->build);
    self->build->is_sealed = true;
    describe_module(L, self->build, lua_gettop(L), self->earlier);
    return 0;
}

static tyd_status read_in(struct lua_core *core, reading *asked, tyd_error *error) {
    lua_State *L = core->vm.main;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), floor = thread_stack_floor();
    vm_begin(&core->vm, L, floor < here ? floor : here - LOADING_STACK, LOADING_SCALE);
    lua_pushcfunction(L, errors_trace);
    lua_pushcfunction(L, read_module);
    lua_pushlightuserdata(L, asked);
    if (lua_pcall(L, 1, 0, 1) == LUA_OK) return TYD_OK;
    char text[TRACEBACK_SIZE];
    errors_describe(L, text);
    return FAIL(error, TYD_INVALID, "%.*s", (int)strcspn(text, "\n"), text);
}

static tyd_status open_module(const char *path, const struct script *earlier, struct script **made,
                              tyd_error *error) {
    if (access(path, F_OK) != 0)
        return FAIL(error, TYD_NOT_FOUND, "can't open the module %s: %s", path,
                    strerrordesc_np(errno));
    reading asked = {lua_build_new(bindings), path, earlier ? build_of_script(earlier) : NULL};
    vm_def def = {TYD_MS(100), (size_t)VM_RUN_BYTES * LOADING_SCALE, .counts = true,
                  .is_replayed = true};
    struct lua_core *core = asked.build ? lua_core_new(NULL, def) : NULL;
    tyd_status status = core ? read_in(core, &asked, error) : FAIL_NO_MEMORY(error);
    if (core) lua_core_free(core);
    if (status == TYD_OK) {
        *made = &asked.build->script;
    } else if (asked.build) {
        lua_build_release(asked.build);
    }
    return status;
}

PART(struct script_part) = {open_module};
