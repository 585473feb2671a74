/* Keeps one core's state, and its images. */
#include "run/core.h"

#include <tickyard/calendar.h>

#include "library/library.h"
#include "load/sources.h"
#include "run/errors.h"
#include "run/saved.h"
#include "run/selves.h"

#define SLICE_MAX TYD_MS(2)

static uint64_t any_bits(lua_State *L) {
    return tyd_random(ctx_of(L), 0);
}

static tyd_wall_time wall_now(lua_State *L) {
    return tyd_wall_now(ctx_of(L));
}

/* The top of a file runs on every core, and once before those. */
static void print_line(lua_State *L, const char *line, size_t size) {
    const struct lua_core *core = core_of(L);
    if (core->running && (!core->declaring || core->shard->core == 0))
        tyd_log(core->running->ctx, TYD_LOG_INFO, "%.*s", (int)MIN(size, INT32_MAX), line);
}

static int open_state(lua_State *L) {
    static const struct library_host host = {any_bits, wall_now, print_line};
    for (kept_table each = 0; each < KEPT_TABLES; each++) {
        each == KEPT_LIBRARY ? library_push(L, &host) : lua_newtable(L);
        if (each == KEPT_ERROR) errors_open(L);
        core_of(L)->kept[each] = luaL_ref(L, LUA_REGISTRYINDEX);
    }
    saved_open(L);
    return 0;
}

static void drop_image(struct lua_core *self, struct image *image) {
    struct lua_build *build = image->build;
    for (size_t i = 0; i < build->type_count; i++)
        luaL_unref(self->vm.main, LUA_REGISTRYINDEX, image->types[i]);
    luaL_unref(self->vm.main, LUA_REGISTRYINDEX, image->declared);
    build->images[self->shard->core] = NULL;
    list_remove(&image->link);
    free(image);
    lua_build_release(build);
}

void lua_core_prune(struct lua_core *self) {
    LIST_FOR_EACH (image, &self->images, struct image, link) {
        if (atomic_load(&image->build->is_closed)) drop_image(self, image);
    }
}

static void collect(struct interpreter *interpreter) {
    struct lua_core *self = CONTAINER_OF(interpreter, struct lua_core, interpreter);
    if (!self->collector.is_under_way) lua_core_prune(self);
    tyd_duration slice = MIN(SLICE_MAX, shard_limits(self->shard)->slow_step / 5);
    counter_add(&self->shard->metrics.lua_collections,
                collector_work(&self->collector, &self->vm, slice));
    lua_core_note_heap(self);
}

static void free_runs(list *runs) {
    LIST_FOR_EACH (run, runs, struct run, link) {
        free(run->buffer.data);
        free(run->saved_buffer.data);
        free(run);
    }
}

void lua_core_free(struct lua_core *self) {
    LIST_FOR_EACH (image, &self->images, struct image, link) drop_image(self, image);
    free_runs(&self->spare_runs);
    free_runs(&self->busy_runs);
    vm_close(&self->vm);
    free(self);
}

static void free_interpreter(struct interpreter *interpreter) {
    lua_core_free(CONTAINER_OF(interpreter, struct lua_core, interpreter));
}

struct lua_core *lua_core_new(struct shard *shard, vm_def def) {
    struct lua_core *self = calloc(1, sizeof *self);
    if (!self || !vm_open(&self->vm, def)) {
        free(self);
        return NULL;
    }
    self->interpreter.collect = collect;
    self->interpreter.free = free_interpreter;
    self->shard = shard;
    list_init(&self->images);
    list_init(&self->spare_runs);
    list_init(&self->busy_runs);
    collector_init(&self->collector, &self->vm);
    lua_pushcfunction(self->vm.main, open_state);
    if (lua_pcall(self->vm.main, 0, 0, 0) == LUA_OK) return self;
    lua_core_free(self);
    return NULL;
}

static void push_globals(lua_State *L, const struct lua_build *build) {
    lua_newtable(L);
    push_kept(L, KEPT_LIBRARY);
    for (lua_pushnil(L); lua_next(L, -2); lua_rawset(L, -5)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
    lua_pop(L, 1);
    lua_newtable(L);
    for (const struct lua_binding *const *each = build->bindings; *each; each++) (*each)->open(L);
    lua_setfield(L, -2, "tickyard");
}

void lua_core_declare(lua_State *L, struct lua_build *build) {
    struct lua_core *self = core_of(L);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    self->declaring = luaL_ref(L, LUA_REGISTRYINDEX);
    push_globals(L, build);
    sources_run(L, build);
    luaL_unref(L, LUA_REGISTRYINDEX, self->declaring);
    self->declaring = 0;
}

/* Leaves each type's metatable at its index in the table on the top of the stack. */
static void make_metatables(lua_State *L, const struct lua_build *build) {
    for (size_t i = 0; i < build->type_count; i++) {
        if (lua_getfield(L, -2, "types") != LUA_TTABLE ||
            lua_getfield(L, -1, build->types[i]->name) != LUA_TTABLE)
            vm_raise(L, "the module has declared \"%s\" in one run of its code, and not in another",
                     build->types[i]->name);
        lua_getfield(L, -1, "value");
        selves_push_metatable(L);
        lua_rawseti(L, -5, (lua_Integer)i);
        lua_pop(L, 3);
    }
}

void lua_core_add_image(lua_State *L, struct lua_build *build) {
    struct lua_core *self = core_of(L);
    lua_core_prune(self);
    lua_core_declare(L, build);
    lua_newtable(L);
    make_metatables(L, build);
    struct image *image = calloc(1, sizeof *image + build->type_count * sizeof *image->types);
    if (!image) vm_raise(L, "not enough memory");
    for (size_t i = 0; i < build->type_count; i++) {
        lua_rawgeti(L, -1, (lua_Integer)i);
        image->types[i] = luaL_ref(L, LUA_REGISTRYINDEX);
    }
    lua_pop(L, 1);
    image->declared = luaL_ref(L, LUA_REGISTRYINDEX);
    image->build = build;
    atomic_fetch_add(&build->holds, 1);
    list_append(&self->images, &image->link);
    build->images[self->shard->core] = image;
}
