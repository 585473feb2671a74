/* What one test runs on. The harness, which is in Lua, reaches it through the table `native`. */
#pragma once

#include <tickyard/sim.h>

#include "base/random.h"
#include "codec/codec.h"
#include "config.h"
#include "requests/vocabulary.h"

struct stage {
    struct vm vm;
    config *settings;
    uint64_t seed;
    const char *data;
    tyd_duration stalls;
    tyd_sim *sim;              /* NULL while no server runs */
    tyd_wall_time wall_origin; /* the wall clock at that one's time 0 */
    bool has_bad_input;        /* the modules have not started */
    random_source random;
    vocabulary known;
    codec_buffer buffer;
};

static inline struct stage *stage_of(lua_State *L) {
    return CONTAINER_OF(vm_of(L), struct stage, vm);
}

static inline tyd_sim *sim_of(lua_State *L) {
    if (!stage_of(L)->sim) vm_raise(L, "there is a server only inside a test's function");
    return stage_of(L)->sim;
}

static inline tyd_runtime *runtime_of(lua_State *L) {
    return tyd_sim_runtime(sim_of(L));
}

static inline tyd_wall_time stage_wall_now(const struct stage *self) {
    return self->wall_origin + tyd_sim_now(self->sim);
}
