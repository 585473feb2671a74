/* One core's Lua: its state, its images of builds, and the runs of code that are under way. */
#pragma once

#include "codec/codec.h"
#include "load/build.h"
#include "scheduler/context.h"
#include "vm/collector.h"

/* A build's code as one state has run it. Its numbers are references in the registry. */
struct image {
    list link;
    struct lua_build *build;
    int declared; /* the table that `tickyard.type` and the like fill in */
    int types[];  /* for each, the metatable of its actors. Item 1 of that has its functions */
};

/* The tables that a core keeps in the registry. */
typedef enum {
    KEPT_LIBRARY,
    KEPT_SELVES,    /* see selves.h */
    KEPT_CALLBACKS, /* laid out as those are */
    KEPT_MODULE_STATES,
    KEPT_MIGRATED, /* the ids of those that have yet to start */
    KEPT_ERROR,    /* this and the rest are metatables */
    KEPT_REFERENCE,
    KEPT_SAVED,
    KEPT_STALE,
    KEPT_TABLES,
} kept_table;

struct lua_core {
    struct interpreter interpreter;
    struct shard *shard; /* NULL for the state that first reads a build */
    struct vm vm;
    struct collector collector;
    struct run *running; /* NULL while all wait */
    bool has_spared;     /* that one has had a new budget, after an inner run spent the first */
    int declaring;       /* the `declared` of an image that is being made, or 0 */
    int kept[KEPT_TABLES];
    list images;
    list spare_runs;
    list busy_runs;
    size_t spare_count;
    uint64_t last_tag; /* of an ask */
    log_ration errors;
};

/* What a run keeps in its table in the registry. */
enum { SLOT_THREAD = 1, SLOT_SAVED, SLOT_SAVED_FIELDS, SLOT_SAVED_PARTS };

/* A call of Lua by the runtime. It has a Lua thread of its own, on which it can wait. */
struct run {
    list link;
    struct lua_core *core;
    lua_State *thread;
    int slots;
    codec_buffer buffer;
    codec_buffer saved_buffer; /* apart, since a call writes that back once its body is made */

    tyd_ctx *ctx;
    const struct lua_build *build;
    const struct image *image;
    const struct lua_type *type; /* NULL unless the module has a part in the running actor */
    const void *self;            /* its table, once that has been looked up */
    const char *function;        /* the name of the outermost, for a traceback; or NULL */
    const void *saved;           /* the table that is `self.saved`, or NULL */
    const void *subject; /* what the brain or the pathfinder that it runs was given, or NULL */
    bool has_saved_fields;
    bool only_reads; /* it is in no transaction, so nothing would save a change */
    bool is_guest;   /* it may be inside other code's handler, whose replies are not its to free */
    uint64_t paused_at; /* the core's count of activity */
};

static inline struct lua_core *core_of(lua_State *L) {
    return CONTAINER_OF(vm_of(L), struct lua_core, vm);
}

static inline void push_kept(lua_State *L, kept_table which) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, core_of(L)->kept[which]);
}

/* Sets a field of the table on the top of the stack. */
static inline void put_integer(lua_State *L, const char *field, int64_t value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, field);
}

static inline bool has_kept_metatable(lua_State *L, int index, kept_table which) {
    if (!lua_getmetatable(L, index)) return false;
    push_kept(L, which);
    bool is_same = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return is_same;
}

/* For a function of the API. It raises an error at the top of a file. */
static inline struct run *run_of(lua_State *L) {
    struct lua_core *core = core_of(L);
    if (UNLIKELY(!core->running || core->declaring))
        vm_raise(L, "this can't be used while the module loads; move it into a function, such as "
                    "on_start");
    return core->running;
}

static inline tyd_ctx *ctx_of(lua_State *L) {
    return run_of(L)->ctx;
}

/* As run_of, for what needs an actor that the module has a part in. */
static inline struct run *actor_run_of(lua_State *L) {
    struct run *run = run_of(L);
    if (UNLIKELY(!run->type)) vm_raise(L, "this can be used only in one of the module's actors");
    return run;
}
