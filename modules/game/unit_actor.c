/* Spawns units, and routes their messages. */
#include "game/unit_actor.h"

#include <stdlib.h>

#include "common/sized.h"
#include "unit/birth.h"
#include "unit/orders.h"

tyd_status tyd_unit_spawn_sized(tyd_ctx *ctx, const tyd_unit_def *given, size_t def_size,
                                tyd_actor *unit) {
    if (unit) unit->bits = 0;
    tyd_unit_def spare;
    const tyd_unit_def *def = sized_view(&spare, sizeof spare, given, def_size);
    tyd_status status = def ? birth_check(ctx, def) : sized_failure(given);
    if (status != TYD_OK) return status;

    tyd_writer writer = tyd_writer_of(NULL, 0);
    birth_write(def, false, &writer);
    writer = tyd_writer_of(malloc(writer.size), writer.size);
    if (!writer.data) return TYD_NO_MEMORY;
    birth_write(def, false, &writer);
    tyd_spawn_def spawn = {
        .type = TYD_UNIT_TYPE, .name = def->name, .argument = tyd_written(&writer)};
    status = tyd_spawn(ctx, &spawn, unit);
    free(writer.data);
    return status;
}

static void stop(tyd_ctx *ctx, void *state) {
    unit_stop(ctx, state);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    tyd_reader birth = tyd_reader_of(tyd_start_argument(ctx));
    if (birth.left == 0)
        tyd_log(ctx, TYD_LOG_WARNING, "make a unit with tyd_unit_spawn, not tyd_spawn");
    tyd_status status = unit_start(ctx, state, &birth);
    if (status != TYD_OK) stop(ctx, state);
    return status;
}

#define ORDER(code, handler, body) \
    { .opcode = (code), .fn = (handler), .size = sizeof(body) }

const tyd_actor_def unit_actor = {
    .name = TYD_UNIT_TYPE,
    .state_size = sizeof(tyd_unit),
    .on_start = start,
    .on_stop = stop,
    .handlers = TYD_HANDLERS(
        {.opcode = TYD_OP_SAVE_UNIT, .fn = unit_on_save, .size = TYD_EMPTY},
        {.opcode = OP_BUFF_DUE, .size = sizeof(void *), .fn = unit_on_buff_due},
        {.opcode = OP_SOURCE_GONE, .fn = unit_on_source_gone},
        ORDER(OP_APPLY, unit_on_order, named_order), ORDER(OP_REMOVE, unit_on_order, remove_order),
        ORDER(OP_DAMAGE, unit_on_order, order), ORDER(OP_HEAL, unit_on_order, order),
        ORDER(OP_REVIVE, unit_on_order, order), ORDER(OP_SET_BASE, unit_on_order, named_order)),
};
