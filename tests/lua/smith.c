/* A service that mirrors and relays, an anvil that is saved, and some work. */
#include "smith.h"

#include <ctype.h>
#include <tickyard/tickyard.h>

#include "lab.tyd.h"
#include "smith.tyd.h"

static tyd_status mirror(tyd_ctx *ctx, void *state, const Kinds *request, Kinds *reply) {
    *reply = *request;
    return TYD_OK;
}

static tyd_status relay(tyd_ctx *ctx, void *state, const Kinds *request, Kinds *reply) {
    const Kinds *echoed;
    TYD_TRY(lab_echo_call(ctx, (tyd_actor){request->u64}, request, &echoed));
    *reply = *echoed;
    return TYD_OK;
}

static tyd_status strike(tyd_ctx *ctx, void *state, const Item *blow, Item *total) {
    Item *saved = tyd_saved(ctx);
    total->count = saved->count += blow->count;
    return saved->count > 100 ? TYD_REFUSED : TYD_OK;
}

static tyd_status shout(tyd_job *job, tyd_bytes input) {
    char loud[16];
    for (size_t i = 0; i < input.size; i++) loud[i] = (char)toupper(((const char *)input.data)[i]);
    return tyd_job_reply(job, tyd_bytes_of(loud, input.size));
}

static const tyd_actor_def smith_actor = {
    .name = "smith",
    .route = TYD_SERVICE,
    .handlers = TYD_HANDLERS({SMITH_MIRROR(mirror)}, {SMITH_RELAY(relay), .awaits = true}),
};

static const tyd_actor_def anvil_actor = {
    .name = "anvil",
    .is_persistent = true,
    .saved = &item__descriptor,
    .handlers = TYD_HANDLERS({SMITH_STRIKE(strike)}),
};

const tyd_module_def smith = TYD_MODULE_DEF(.name = "smith", .opcodes = TYD_OPCODES({7000, 7099}),
                                            .schemas = TYD_SCHEMAS(&smith_schema),
                                            .actors = TYD_ACTORS(&smith_actor, &anvil_actor),
                                            .exports = TYD_EXPORTS(TYD_WORK("shout", shout)));
