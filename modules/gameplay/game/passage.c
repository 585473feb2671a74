/* Takes a player from one zone to another. */
#include "game/passage.h"

#include <stdlib.h>

#include "ai/life.h"
#include "ai/spawn.h"
#include "unit/unit_init.h"
#include "view/binding.h"
#include "zone/zone.h"

/* The zone may be baking its level. */
#define ADMISSION_PATIENCE TYD_MINUTES(10)

static size_t size_of(const pass_order *self) {
    return offsetof(pass_order, argument) + (size_t)self->head.amount;
}

static tyd_status bar(tyd_ctx *ctx, tyd_unit *unit, tyd_actor zone, tyd_status why) {
    unit_report(ctx, unit, TYD_UNIT_BARRED, zone, why);
    return TYD_REFUSED;
}

static tyd_status pass(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    const pass_order *full = (const pass_order *)given;
    tyd_actor id = given->source;
    if (monster_of(unit->body) || unit->buffs.is_leaving) return TYD_INVALID;
    tyd_status status = unit->body ? TYD_OK : player_create(unit, 0);
    if (status == TYD_OK && unit->body->is_passing) status = TYD_EXISTS;
    if (status != TYD_OK) return bar(ctx, unit, id, status);

    struct zone *near = zone_find(ctx, id);
    if (near) {
        status = body_enter(ctx, unit->body, near, spot_near(full->at, full->height));
        if (status == TYD_OK) unit_report(ctx, unit, TYD_UNIT_PASSED, unit->id, 0);
    } else {
        status =
            tyd_ask(ctx, &(tyd_ask_def){id, OP_ADMIT, OP_ADMITTED, .body = {full, size_of(full)},
                                        .timeout = ADMISSION_PATIENCE});
        unit->body->is_passing = status == TYD_OK;
    }
    return status == TYD_OK ? TYD_OK : bar(ctx, unit, id, status);
}

tyd_status passage_on_order(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return size_of(msg->body.data) == msg->body.size ? order_obey(ctx, state, msg, pass)
                                                     : TYD_BAD_SIZE;
}

tyd_status tyd_unit_pass(tyd_ctx *ctx, tyd_actor unit, tyd_actor zone, tyd_point at,
                         tyd_bytes argument) {
    return tyd_unit_pass_3d(ctx, unit, zone, at, 0, argument);
}

tyd_status tyd_unit_pass_3d(tyd_ctx *ctx, tyd_actor unit, tyd_actor zone, tyd_point at,
                            double height, tyd_bytes argument) {
    if (!is_inside(at, TYD_LENGTH_MAX) || !is_height(height) || !zone.bits ||
        (argument.size > 0 && !argument.data))
        return TYD_INVALID;
    if (argument.size > PASS_ARGUMENT_MAX) return TYD_BAD_SIZE;
    pass_order made = {
        {.source = zone, .amount = (int64_t)argument.size}, .at = at, .height = height};
    if (argument.size > 0) memcpy(made.argument, argument.data, argument.size);
    return order_give(ctx, unit, OP_PASS, pass, &made.head, size_of(&made));
}

tyd_status passage_on_admit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const struct zone *zone = state;
    const pass_order *asked = msg->body.data;
    return is_inside(asked->at, zone->def.half_size) ? tyd_reply(ctx, msg, msg->body) : TYD_INVALID;
}

/* Returns the size of the save, which the binding follows. */
static size_t write_heritage(tyd_ctx *ctx, const tyd_unit *unit, tyd_writer *writer) {
    unit_write(ctx, unit, true, writer);
    size_t size = writer->size;
    binding_write(unit, writer);
    return size;
}

static tyd_status hand_over(tyd_ctx *ctx, tyd_unit *unit, const pass_order *admitted) {
    tyd_writer writer = tyd_writer_of(NULL, 0);
    write_heritage(ctx, unit, &writer);
    writer = tyd_writer_of(malloc(writer.size), writer.size);
    if (!writer.data) return TYD_NO_MEMORY;
    size_t save_size = write_heritage(ctx, unit, &writer);
    tyd_bytes binding = {writer.data + save_size, writer.size - save_size};
    tyd_unit_def def = {.saved = {writer.data, save_size},
                        .argument = {admitted->argument, (size_t)admitted->head.amount},
                        .zone = admitted->head.source,
                        .at = admitted->at,
                        .height = admitted->height,
                        .sight = unit->body->sight,
                        .party = unit->body->party};
    tyd_actor successor;
    tyd_status status = unit_launch(ctx, &def, NULL, binding, &successor);
    free(writer.data);
    if (status != TYD_OK) {
        binding_reclaim(ctx, unit);
        return status;
    }
    unit->buffs.has_passed = true;
    unit_report(ctx, unit, TYD_UNIT_PASSED, successor, 0);
    return TYD_OK;
}

tyd_status passage_on_admitted(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_unit *unit = state;
    if (!unit->body || !unit->body->is_passing) return TYD_INVALID;
    unit->body->is_passing = false;
    if (msg->status == TYD_OK && zone_find(ctx, msg->sender)) {
        return order_obey(ctx, unit, msg, pass); /* it is on this core, and had yet to start */
    }
    tyd_status status = msg->status == TYD_OK ? hand_over(ctx, unit, msg->body.data) : msg->status;
    if (status != TYD_OK && status != TYD_CANCELLED) bar(ctx, unit, msg->sender, status);
    return TYD_OK;
}
