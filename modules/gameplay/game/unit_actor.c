/* Starts and stops units, and routes their messages. */
#include "game/unit_actor.h"

#include <inttypes.h>
#include <tickyard/await.h>

#include "ai/adds.h"
#include "ai/drive.h"
#include "ai/life.h"
#include "ai/mind.h"
#include "ai/spawn.h"
#include "ai/threat.h"
#include "game/inspect.h"
#include "game/passage.h"
#include "skill/use.h"
#include "unit/pools.h"
#include "unit/unit_init.h"
#include "view/binding.h"
#include "view/fields.h"
#include "view/replica.h"
#include "zone/movement.h"
#include "zone/orders.h"
#include "zone/regard.h"
#include "zone/searches.h"
#include "zone/zone.h"

static tyd_status take_place(tyd_ctx *ctx, tyd_unit *unit, const placement *where) {
    if (!where->zone.bits && where->sight == 0 && where->party == 0) return TYD_OK;
    tyd_status status = where->monster[0] ? monster_create(ctx, unit, where->monster, where->sight)
                                          : player_create(unit, where->sight);
    if (status != TYD_OK) return status;
    unit->body->party = where->party;
    if (!where->zone.bits) return TYD_OK;
    struct zone *zone = zone_find(ctx, where->zone);
    TYD_TRY(zone ? body_enter(ctx, unit->body, zone, where->at) : TYD_NOT_FOUND);
    struct monster *monster = monster_of(unit->body);
    if (monster) monster->home = unit->body->place.at, monster->home_height = unit->body->height;
    return TYD_OK;
}

static bool lacks_zone(const tyd_ctx *ctx) {
    tyd_bytes given = tyd_start_argument(ctx);
    const placement *where = given.size >= sizeof *where ? given.data : NULL;
    return where && where->zone.bits && !zone_find(ctx, where->zone);
}

/* A zone answers once it has its level. Meanwhile the unit's orders wait in its mailbox. */
static tyd_status await_zone(tyd_ctx *ctx, tyd_actor zone) {
    tyd_status status = tyd_call_within(ctx, zone, OP_READY, TYD_NO_BODY, TYD_FOREVER, NULL);
    if (status == TYD_OK || status == TYD_CANCELLED) return status;
    return tyd_is_shutting_down(ctx) ? TYD_CANCELLED : TYD_NOT_FOUND;
}

/* Its buffs end first, so that their hooks see where it stood. */
static void stop(tyd_ctx *ctx, void *state) {
    tyd_unit *unit = state;
    if (monster_of(unit->body)) monster_of(unit->body)->is_nudged = true; /* it would never hear */
    buffs_leave(ctx, &unit->buffs);
    fighter_destroy(ctx, unit);
    replica_free(ctx, unit);
    unit_stop(unit);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    tyd_unit *unit = state;
    tyd_reader init = tyd_reader_of(tyd_start_argument(ctx));
    const placement *where = tyd_read_bytes(&init, sizeof *where).data;
    if (!where) {
        tyd_log(ctx, TYD_LOG_WARNING, "make a unit with tyd_unit_spawn, not tyd_spawn");
        return TYD_INVALID;
    }
    if (lacks_zone(ctx)) TYD_TRY(await_zone(ctx, where->zone));
    tyd_read_bytes(&init, where->argument_size);
    tyd_bytes binding = tyd_read_bytes(&init, where->binding_size);
    unit_init_rest rest;
    tyd_status status = unit_start(ctx, unit, &init, &rest);
    if (status == TYD_OK && binding.size > 0) status = binding_inherit(ctx, unit, binding);
    if (status == TYD_OK) status = take_place(ctx, unit, where);
    if (status != TYD_OK) {
        stop(ctx, unit);
        return status;
    }
    struct monster *monster = monster_of(unit->body);
    if (monster && unit->buffs.is_dead) unit->observer->died(ctx, unit, NULL);
    unit_restore_buffs(ctx, unit, &rest);
    if (monster && !unit->buffs.is_dead) monster_begin_life(ctx, monster);
    if (!monster) pools_open(ctx, unit);
    return TYD_OK;
}

/* Units, subscribers and clients come and go, so it is no fault that a message finds one gone, or
 * that a broadcast finds a node gone. For an actor, no opcode means a unit that failed to start,
 * which is.
 */
void game_on_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    bool has_gone = notice->reason == TYD_STOPPED || notice->reason == TYD_NOT_FOUND;
    bool has_lost_node = notice->reason == TYD_TIMEOUT || notice->reason == TYD_UNAVAILABLE;
    if (notice->to.bits ? has_gone && notice->opcode != 0 : has_gone || has_lost_node) return;
    buff_core_warn(ctx, tyd_module_state(ctx), "opcode %u did not reach %" PRIu64 ": %s",
                   notice->opcode, notice->to.bits, tyd_status_text(notice->reason));
}

#define ORDER(code, handler, body) \
    { .opcode = (code), .fn = (handler), .size = sizeof(body) }

const tyd_actor_def unit_actor = {
    .name = TYD_UNIT_TYPE,
    .state_size = sizeof(tyd_unit),
    .route = TYD_BOUND,
    .on_start = start,
    .start_needs_stack = lacks_zone,
    .start_awaits = true,
    .on_stop = stop,
    .on_inspect = inspect_unit,
    .on_describe = describe_unit,
    .on_undelivered = game_on_undelivered,
    .handlers = TYD_HANDLERS(
        {.opcode = TYD_OP_SAVE_UNIT, .fn = unit_on_save, .size = TYD_EMPTY},
        ORDER(OP_BUFF_DUE, unit_on_buff_due, void *),
        {.opcode = OP_SOURCE_GONE, .fn = unit_on_source_gone},
        ORDER(OP_APPLY, unit_on_order, named_order), ORDER(OP_REMOVE, unit_on_order, remove_order),
        ORDER(OP_DAMAGE, unit_on_order, order), ORDER(OP_HEAL, unit_on_order, order),
        ORDER(OP_REVIVE, unit_on_order, order), ORDER(OP_SET_BASE, unit_on_order, named_order),
        ORDER(OP_STEP, body_on_step, void *), ORDER(OP_WALK, body_on_order, move_order),
        ORDER(OP_HALT, body_on_order, move_order), ORDER(OP_TELEPORT, body_on_order, move_order),
        ORDER(OP_SET_PARTY, regard_on_order, order), ORDER(OP_SET_TARGET, regard_on_order, order),
        ORDER(OP_BIND, binding_on_order, order), ORDER(OP_UNBIND, binding_on_order, order),
        {.opcode = OP_SHOW, .fn = fields_on_order, .min_size = sizeof(order)},
        {.opcode = TYD_OP_VIEW_ANSWER,
         .fn = binding_on_answer,
         .from_client = true,
         .before_login = true,
         .size = VIEW_ANSWER_SIZE},
        {.opcode = OP_SEARCH, .fn = body_on_search},
        {.opcode = OP_PASS,
         .fn = passage_on_order,
         .min_size = offsetof(pass_order, argument),
         .max_size = sizeof(pass_order)},
        {.opcode = OP_ADMITTED, .fn = passage_on_admitted, .awaits = true},
        {.opcode = OP_NUDGE, .fn = drive_on_message},
        ORDER(OP_RETRY_NUDGE, drive_on_retry, tyd_actor),
        {.opcode = OP_HEARTBEAT, .fn = drive_on_message},
        {.opcode = OP_ALARM, .fn = drive_on_message},
        {.opcode = OP_OBEY, .fn = drive_on_message, .min_size = offsetof(commands, items)},
        ORDER(OP_THREAT, threat_on_order, order), ORDER(OP_TAUNT, threat_on_order, order),
        {.opcode = OP_ADOPT, .fn = add_on_adopt, .size = TYD_EMPTY},
        ORDER(OP_USE_SKILL, skill_on_order, skill_order),
        ORDER(OP_INTERRUPT, skill_on_order, order),
        {.opcode = OP_CAST_DUE, .fn = skill_on_cast_due},
        {.opcode = OP_REGENERATE, .fn = pools_on_regenerate}),
};
