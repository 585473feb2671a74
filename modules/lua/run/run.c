/* Lends threads to runs. A handler waits inside a call to C, on its fiber, so its thread is simply
 * left as it is while the state's others run. */
#include "run/run.h"

#include <tickyard/await.h>

#include "base/thread.h"
#include "run/core.h"
#include "run/errors.h"
#include "run/saved.h"
#include "run/selves.h"
#include "scheduler/fiber.h"

enum { SPARE_RUNS_MAX = 1024, SPARE_BUFFER_MAX = 64 << 10, STACK_MIN = 256 << 10 };

/* The top of a file has passed a smaller budget once already. */
enum { LOADING_SCALE = 100 };

typedef struct {
    run_body *body;
    void *data;
    tyd_status status;
} task;

/* A sanitizer holds a signal back until the thread enters code that it knows. */
static NOINLINE struct lua_core *make_core(struct shard *shard) {
    const tyd_limits *limits = shard_limits(shard);
    bool is_simulated = shard->shared->log.virtual_now != NULL;
    vm_def def = {limits->lua_timeout, (size_t)limits->lua_bytes,
                  .counts = is_simulated || shard->shared->leaves_signals || HAS_THREAD_SANITIZER,
                  .is_replayed = is_simulated, .seed = shard->random.state};
    struct lua_core *core = lua_core_new(shard, def);
    if (core) shard->interpreter = &core->interpreter;
    return core;
}

static int make_thread(lua_State *L) {
    struct run *run = lua_touserdata(L, 1);
    lua_createtable(L, SLOT_SAVED_PARTS, 0);
    run->thread = lua_newthread(L);
    lua_rawseti(L, -2, SLOT_THREAD);
    run->slots = luaL_ref(L, LUA_REGISTRYINDEX);
    lua_pushcfunction(run->thread, errors_trace);
    return 0;
}

static NOINLINE struct run *make_run(struct lua_core *core) {
    struct run *run = calloc(1, sizeof *run);
    if (!run) return NULL;
    run->core = core;
    list_init(&run->link);
    lua_pushcfunction(core->vm.main, make_thread);
    lua_pushlightuserdata(core->vm.main, run);
    if (lua_pcall(core->vm.main, 1, 0, 0) == LUA_OK) return run;
    lua_pop(core->vm.main, 1);
    free(run);
    return NULL;
}

static struct run *take_run(struct lua_core *core) {
    bool has_spare = !list_is_empty(&core->spare_runs);
    struct run *run =
        has_spare ? CONTAINER_OF(core->spare_runs.previous, struct run, link) : make_run(core);
    if (!run) return NULL;
    core->spare_count -= has_spare;
    list_remove(&run->link);
    list_append(&core->busy_runs, &run->link);
    return run;
}

static void give_run(struct lua_core *core, struct run *run) {
    list_remove(&run->link);
    if (UNLIKELY(run->buffer.room + run->saved_buffer.room > SPARE_BUFFER_MAX ||
                 core->spare_count == SPARE_RUNS_MAX)) {
        free(run->buffer.data);
        free(run->saved_buffer.data);
        run->buffer = run->saved_buffer = (codec_buffer){0};
    }
    if (UNLIKELY(core->spare_count == SPARE_RUNS_MAX)) {
        luaL_unref(core->vm.main, LUA_REGISTRYINDEX, run->slots);
        free(run);
        return;
    }
    list_append(&core->spare_runs, &run->link);
    core->spare_count++;
}

static uintptr_t stack_bottom(const tyd_ctx *ctx) {
    const struct fiber *fiber = ctx->shard->fibers.running;
    if (fiber) return (uintptr_t)fiber->coroutine.own.bottom;
    uintptr_t floor = thread_stack_floor(), here = (uintptr_t)__builtin_frame_address(0);
    return floor < here ? floor : here - STACK_MIN; /* a simulation may have a stack of its own */
}

static const struct lua_type *running_type(const tyd_ctx *ctx) {
    if (!ctx->actor || ctx->handler->part == NO_PART) return NULL;
    const tyd_handler_def *defs = ctx->actor->type->parts[ctx->handler->part].def.handlers.items;
    return CONTAINER_OF(defs, const struct lua_type, defs);
}

static int do_task(lua_State *L) {
    task *self = lua_touserdata(L, 1);
    struct run *run = core_of(L)->running;
    lua_pop(L, 1);
    vm_check_stack(L);
    self->status = self->body(L, run, self->data);
    if (run->has_saved_fields && self->status == TYD_OK) saved_write_back(L, run);
    return 0;
}

/* The runtime keeps a persistent actor in memory while its unsaved state is not all zero. */
static int tidy_persistent(lua_State *L) {
    struct run *run = lua_touserdata(L, 1);
    saved_forget(L, run, false);
    lua_rawgeti(L, LUA_REGISTRYINDEX, run->slots);
    for (int slot = SLOT_SAVED; slot <= SLOT_SAVED_PARTS; slot++) {
        lua_pushnil(L);
        lua_rawseti(L, -2, slot);
    }
    bool *has_fields = tyd_state_of(run->ctx, tyd_self(run->ctx));
    if (has_fields && selves_get(L, run, KEPT_SELVES) == LUA_TTABLE) {
        lua_pushnil(L);
        *has_fields = lua_next(L, -2);
    }
    return 0;
}

static tyd_status call_protected(struct run *run, task *work) {
    lua_State *L = run->thread;
    lua_pushcfunction(L, do_task);
    lua_pushlightuserdata(L, work);
    if (UNLIKELY(lua_pcall(L, 1, 0, 1) != LUA_OK)) {
        work->status = errors_outcome(L);
        errors_report(L, run);
        lua_settop(L, 1);
        luaL_unref(L, LUA_REGISTRYINDEX, run->core->declaring ? run->core->declaring : LUA_NOREF);
        run->core->declaring = 0;
    }
    if (run->type && run->type->def.saved) {
        lua_pushcfunction(L, tidy_persistent);
        lua_pushlightuserdata(L, run);
        lua_pcall(L, 1, 0, 0);
        lua_settop(L, 1);
    }
    return work->status;
}

/* A hook that never ends is no fault of the handler whose order has set it off. That goes on, but
 * only once, as it may be the one that loops. */
static void return_to(struct lua_core *core, const tyd_ctx *ctx, lua_State *thread) {
    if (LIKELY(!vm_is_doomed(thread)) || core->has_spared) {
        vm_switch(thread);
        return;
    }
    core->has_spared = true;
    vm_begin(&core->vm, thread, stack_bottom(ctx), 1);
}

static tyd_status perform(struct lua_core *core, tyd_ctx *ctx, const struct lua_build *build,
                          task *work) {
    struct run *run = take_run(core), *outer = core->running;
    if (UNLIKELY(!run)) return TYD_NO_MEMORY;
    run->ctx = ctx;
    run->build = build;
    run->image = build->images[ctx->shard->core];
    run->type = run->image ? running_type(ctx) : NULL;
    run->self = run->saved = run->subject = run->function = NULL;
    run->has_saved_fields = run->only_reads = false;
    run->is_guest = !ctx->handler->awaits && !ctx->handler->fn;

    lua_State *outer_thread = core->vm.budget.thread;
    core->running = run;
    if (!outer) core->has_spared = false;
    outer ? vm_switch(run->thread)
          : vm_begin(&core->vm, run->thread, stack_bottom(ctx), run->image ? 1 : LOADING_SCALE);
    tyd_status status = call_protected(run, work);
    outer ? return_to(core, ctx, outer_thread) : vm_end(&core->vm);
    core->running = outer;
    give_run(core, run);
    lua_core_note_heap(core);
    return status;
}

static tyd_status add_image(lua_State *L, struct run *run, void *build) {
    if (shard_limits(run->core->shard)->stack_bytes < STACK_MIN)
        vm_raise(L, "Lua needs a stack_bytes limit of %d or more", STACK_MIN);
    lua_core_add_image(L, build);
    return TYD_OK;
}

tyd_status run_lua(tyd_ctx *ctx, run_body *body, void *data) {
    struct shard *shard = ctx->shard;
    struct lua_core *core = LIKELY(shard->interpreter)
                                ? CONTAINER_OF(shard->interpreter, struct lua_core, interpreter)
                                : make_core(shard);
    if (UNLIKELY(!core)) return TYD_NO_MEMORY;
    struct lua_build *build = build_of_script(context_script(ctx));
    if (UNLIKELY(!build->images[shard->core]))
        TYD_TRY(perform(core, ctx, build, &(task){add_image, build, TYD_OK}));
    return perform(core, ctx, build, &(task){body, data, TYD_OK});
}

void run_suspend(struct run *run) {
    run->paused_at = counter_get(&run->core->shard->activity.count);
    run->core->running = NULL;
    vm_end(&run->core->vm);
    lua_core_note_heap(run->core);
}

/* A wait may commit what the handler has done so far, or find that it has changed nothing. */
void run_pause(lua_State *L, struct run *run) {
    if (run->has_saved_fields) saved_write_back(L, run);
    vm_spend(L, 0);
    if (!run->is_guest) tyd_release_all(run->ctx);
    run_suspend(run);
}

/* A call that fails at once renews no budget, or a loop of those would never be stopped. */
void run_go_on(lua_State *L, struct run *run) {
    struct lua_core *core = run->core;
    core->running = run;
    if (counter_get(&core->shard->activity.count) == run->paused_at) {
        vm_switch(L);
    } else {
        core->has_spared = false;
        vm_begin(&core->vm, L, stack_bottom(run->ctx), 1);
    }
}

tyd_status run_call(lua_State *L, int count) {
    lua_pushvalue(L, -1 - count);
    lua_insert(L, 1);
    lua_call(L, count, 2);
    tyd_status status = lua_toboolean(L, -2) || lua_isnil(L, -1) ? TYD_OK : status_at(L, -1);
    lua_pop(L, 1);
    return status;
}

void run_refuse_result(lua_State *L) {
    vm_raise(L, "it has returned only %s; to refuse, write `return nil, \"refused\"`",
             luaL_tolstring(L, -1, NULL));
}
