/* The functions that server.lua has the simulation by. */
#include "test/control.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "common/module_path.h"
#include "load/options.h"
#include "loading.h"
#include "monitor/monitor.h"
#include "support/must.h"
#include "test/traffic.h"

/* Two centuries: the wall clock holds about three. */
#define SECONDS_MAX 6.3e9

enum { ERRORS_MAX = 256 };

static tyd_duration duration_at(lua_State *L, int index) {
    double seconds = lua_tonumber(L, index);
    if (lua_type(L, index) != LUA_TNUMBER || !(seconds >= 0 && seconds <= SECONDS_MAX))
        vm_raise(L, "a time is a number of seconds, from 0 up to two centuries, and not %s",
                 luaL_tolstring(L, index, NULL));
    double whole = floor(seconds);
    return TYD_SEC((int64_t)whole) + llround((seconds - whole) * TYD_SEC(1));
}

/* "build/town.so", "town.lua" and "town/" are all "town". */
static bool is_named(const config_module *module, const char *name) {
    const char *end = module->path + strlen(module->path);
    while (end > module->path && end[-1] == '/') end--;
    const char *start = end;
    while (start > module->path && start[-1] != '/') start--;
    return strcspn(start, "./") == strlen(name) && strncmp(start, name, strlen(name)) == 0;
}

static int set_setting(lua_State *L) {
    const config *all = stage_of(L)->settings;
    const char *name = luaL_tolstring(L, 2, NULL), *value = luaL_tolstring(L, 3, NULL),
               *wanted = luaL_tolstring(L, 1, NULL);
    config_module *module = all->modules, *end = module + all->module_count;
    while (module < end && !is_named(module, wanted)) module++;
    if (module == end) vm_raise(L, "there are settings for \"%s\", which is no module", wanted);
    for (size_t i = 0; i < module->setting_count; i++) {
        if (strcmp(module->settings[i].name, name) != 0) continue;
        free((void *)module->settings[i].value);
        module->settings[i].value = must_format("%s", value);
        return 0;
    }
    config_add_setting(module, name, value, module->where);
    free((void *)module->settings[module->setting_count - 1].origin);
    module->settings[module->setting_count - 1].origin = NULL;
    return 0;
}

static int set_wall_time(lua_State *L) {
    struct stage *self = stage_of(L);
    self->wall_origin = duration_at(L, 1) - tyd_sim_now(self->sim);
    tyd_sim_set_wall_time(self->sim, stage_wall_now(self));
    return 0;
}

static int take_options(lua_State *L) {
    struct stage *self = stage_of(L);
    options given = options_at(L, 1, "cores stalls wall_time settings", NULL);
    uint32_t cores = (uint32_t)option_integer(given, "cores", 1, TYD_CORES_MAX);
    option_push_as(given, "settings", LUA_TTABLE);
    tyd_duration stalls = option_push(given, "stalls") != LUA_TNIL ? duration_at(L, -1) : 0;
    tyd_wall_time origin =
        option_push(given, "wall_time") != LUA_TNIL ? duration_at(L, -1) : self->wall_origin;
    if (!lua_toboolean(L, 2)) return 0; /* they are another test's, and were only checked */
    self->stalls = stalls;
    self->wall_origin = origin;
    if (cores) self->settings->cores = cores;
    return 0;
}

static tyd_status start_in(struct stage *self, tyd_error *error) {
    const config *settings = self->settings;
    tyd_sim_def def = {self->seed,        settings->cores, settings->log_level,
                       &settings->limits, self->stalls,    .data = self->data};
    TYD_TRY(tyd_sim_create(&def, &self->sim, error));
    tyd_sim_set_wall_time(self->sim, self->wall_origin);
    tyd_runtime *runtime = tyd_sim_runtime(self->sim);
    TYD_TRY(tyd_runtime_load(runtime, &(tyd_load_def){.module = &finder_module}, error));
    tyd_status status = loading_run(runtime, settings, NULL, &(problems){0});
    self->has_bad_input = status != TYD_OK;
    return status == TYD_OK ? tyd_runtime_start(runtime, error) : status;
}

static int start(lua_State *L) {
    struct stage *self = stage_of(L);
    self->wall_origin += duration_at(L, 1);
    tyd_error error = {"the modules do not load"};
    if (start_in(self, &error) != TYD_OK) vm_raise(L, "%s", error.message);
    return 0;
}

static int read_metric(lua_State *L) {
    const char *name = luaL_tolstring(L, 1, NULL);
    int64_t value;
    if (tyd_metric_read(runtime_of(L), TYD_ALL_CORES, name, &value) != TYD_OK)
        vm_raise(L, "there is no metric \"%s\"; a module's own is \"module_NAME\"", name);
    lua_pushinteger(L, value);
    return 1;
}

static int stop(lua_State *L) {
    tyd_error error;
    if (tyd_runtime_stop(runtime_of(L), &error) != TYD_OK)
        vm_raise(L, "the server has not stopped cleanly: %s", error.message);
    return 0;
}

/* Unless it has stopped, this is a crash: nothing that it goes on to do is saved, or logged. */
static int destroy(lua_State *L) {
    struct stage *self = stage_of(L);
    self->wall_origin = stage_wall_now(self);
    self->seed = random_next(&self->random);
    tyd_sim_set_store(sim_of(L), TYD_SIM_STORE_DOWN, 0);
    int log = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDERR_FILENO);
    tyd_sim_destroy(self->sim);
    dup2(log, STDERR_FILENO);
    close(nowhere);
    close(log);
    self->sim = NULL;
    return 0;
}

static int reload(lua_State *L) {
    const char *name = luaL_tolstring(L, 1, NULL);
    tyd_reload_def def =
        module_is_path(name) ? (tyd_reload_def){.path = name} : (tyd_reload_def){.name = name};
    tyd_error error;
    if (tyd_runtime_reload(runtime_of(L), &def, 1, NULL, &error) != TYD_OK)
        vm_raise(L, "%s", error.message);
    return 0;
}

/* By that part of what is left, to a whole millisecond. It gives what is then left, in seconds. */
static int advance(lua_State *L) {
    tyd_duration left = duration_at(L, 1), most = duration_at(L, 2);
    tyd_duration step = MIN(left, most - most % TYD_MS(1));
    tyd_sim_advance(sim_of(L), step);
    push_seconds(L, left - step);
    return 1;
}

static int wall_now(lua_State *L) {
    push_seconds(L, stage_wall_now(stage_of(L)));
    return 1;
}

static int set_store(lua_State *L) {
    options given = options_at(L, 1, "fault latency", NULL);
    tyd_sim_set_store(sim_of(L),
                      (tyd_sim_store_fault)option_choice(given, "fault", "none full down"),
                      option_push(given, "latency") != LUA_TNIL ? duration_at(L, -1) : 0);
    return 0;
}

static void push_error(void *L, const void *row) {
    const lua_error_row *error = row;
    lua_pushfstring(L, "%d %s", (int)error->head.id, error->traceback);
    lua_pushinteger(L, (lua_Integer)error->count);
    lua_rawset(L, -3);
}

/* How often each core has had each of its latest, by "CORE TRACEBACK". */
static int list_errors(lua_State *L) {
    lua_newtable(L);
    tyd_monitor_lua_errors(runtime_of(L),
                           &(row_list){TYD_ALL_CORES, ERRORS_MAX, .rows = {push_error, L}});
    return 1;
}

static void push_part(void *L, const void *row) {
    const part_row *part = row;
    if (part->kind != PART_MESSAGE) return;
    lua_createtable(L, 0, 3);
    lua_pushstring(L, part->module);
    lua_setfield(L, -2, "module");
    lua_pushlightuserdata(L, (void *)part->descriptor);
    lua_setfield(L, -2, "message");
    lua_pushlstring(L, part->shown.data, part->shown.size);
    lua_setfield(L, -2, "bytes");
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

/* A list of its parts, or nothing. */
static int read_saved(lua_State *L) {
    saved_state state = {lua_tostring(L, 1), .key = argument_bytes(L, 2), .hides_nothing = true};
    const char *type = "";
    while (type && strcmp(type, state.type) != 0)
        type = tyd_monitor_persistent_type_after(runtime_of(L), type);
    if (!type) vm_raise(L, "no saved type is named \"%s\"", state.type);
    lua_newtable(L);
    tyd_status status =
        tyd_monitor_saved_state(runtime_of(L), &state, (row_sink){push_part, L}, (row_sink){0});
    if (status != TYD_OK && status != TYD_NOT_FOUND)
        vm_raise(L, "can't read the saved state: %s", tyd_status_text(status));
    return status == TYD_OK;
}

const luaL_Reg control_functions[] = {{"take_options", take_options},
                                      {"set_setting", set_setting},
                                      {"start", start},
                                      {"stop", stop},
                                      {"destroy", destroy},
                                      {"reload", reload},
                                      {"advance", advance},
                                      {"wall_now", wall_now},
                                      {"set_wall_time", set_wall_time},
                                      {"set_store", set_store},
                                      {"metric", read_metric},
                                      {"errors", list_errors},
                                      {"saved", read_saved},
                                      {0}};
