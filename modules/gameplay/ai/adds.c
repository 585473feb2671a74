/* Calls, counts and dismisses adds. */
#include "ai/adds.h"

#include "ai/threat.h"
#include "rule/plural.h"
#include "table/library.h"
#include "zone/line.h"

/* One that has not started by then has failed to, or finds its slot gone and stops. */
#define START_PATIENCE TYD_SEC(1)

static bool is_living(const tyd_ctx *ctx, struct add add) {
    const tyd_unit *unit = unit_find(ctx, add.id);
    return unit ? !unit->buffs.is_dead : tyd_now(ctx) < add.called + START_PATIENCE;
}

size_t adds_living(const tyd_ctx *ctx, const struct script *script) {
    size_t count = 0;
    for (size_t i = 0; i < script->add_count; i++) count += is_living(ctx, script->adds[i]);
    return count;
}

/* A nudge may be from a foe that has stopped since, and its loss would be logged. So an add that
 * has one coming is left to find that it has no master. */
static void send_away(tyd_ctx *ctx, tyd_actor id) {
    const tyd_unit *unit = unit_find(ctx, id);
    struct monster *add = unit ? monster_of(unit->body) : NULL;
    if (add && add->is_nudged && tyd_monster_master(unit).bits) return;
    if (add) add->is_nudged = true; /* it would never hear another */
    tyd_stop(ctx, id);
}

/* While fewer than the most are living. A corpse makes way only when it must. */
static size_t free_slot(tyd_ctx *ctx, struct script *self) {
    if (self->add_count < TYD_ADDS_MAX) return self->add_count;
    size_t slot = 0;
    while (is_living(ctx, self->adds[slot])) slot++;
    send_away(ctx, self->adds[slot].id);
    return slot;
}

/* Each slot has its own spot round the master, unless an obstacle or the zone's edge is in the way.
 */
static tyd_point spot_for(tyd_ctx *ctx, const struct body *master, size_t slot) {
    static const tyd_point ring[] = {{1, 0},     {-1, 0},      {0, 1},      {0, -1},
                                     {0.7, 0.7}, {-0.7, -0.7}, {-0.7, 0.7}, {0.7, -0.7}};
    tyd_point centre = body_position(master, tyd_now(ctx)), way = ring[slot % COUNT_OF(ring)];
    double radius = slot < COUNT_OF(ring) ? 2 : 3.5;
    tyd_point at = {centre.x + way.x * radius, centre.y + way.y * radius};
    return tyd_unit_has_line_to(ctx, master->unit, at) && body_has_straight_way(ctx, master, at)
               ? at
               : centre;
}

static tyd_status call_one(tyd_ctx *ctx, struct monster *master, const char *row) {
    struct script *self = script_of(master);
    const struct body *body = &master->fighter.body;
    size_t slot = free_slot(ctx, self);
    tyd_unit_def def = {.zone = body->zone->id,
                        .at = spot_for(ctx, body, slot),
                        .monster = row,
                        .height = body_height(body, tyd_now(ctx))};
    tyd_unit_event news = {.event = TYD_MONSTER_CALLED};
    TYD_TRY(tyd_unit_spawn(ctx, &def, &news.other));
    tyd_status status = tyd_send(ctx, news.other, OP_ADOPT, TYD_NO_BODY);
    if (status != TYD_OK) {
        tyd_stop(ctx, news.other);
        return status;
    }
    self->adds[slot] = (struct add){news.other, tyd_now(ctx)};
    self->add_count = MAX(self->add_count, slot + 1);
    self->fight_had_adds = self->phase_had_adds = true;
    name_copy(news.name, row);
    unit_announce(ctx, body->unit, &news);
    return TYD_OK;
}

void adds_call(tyd_ctx *ctx, struct monster *master, const deed *call) {
    const struct script *self = script_of(master);
    if (self->master.bits) return; /* or else there would be no bound */
    const tyd_monster_row *row =
        find_singular(library_find(tyd_module_shared(ctx), MONSTERS_TABLE), call->name);
    tyd_status status = row ? TYD_OK : TYD_NOT_FOUND;
    for (int i = 0; i < call->number && status == TYD_OK; i++) {
        if (adds_living(ctx, self) < (size_t)call->most) status = call_one(ctx, master, row->name);
    }
    if (status == TYD_OK) return;
    buff_core_warn(ctx, monster_unit(master)->buffs.core, "\"%s\" can't call \"%s\": %s",
                   master->row->name, call->name, tyd_status_text(status));
}

void adds_dismiss(tyd_ctx *ctx, struct monster *master) {
    struct script *self = script_of(master);
    for (size_t i = 0; i < self->add_count; i++) {
        struct add add = self->adds[i];
        if (is_living(ctx, add))
            unit_report(ctx, monster_unit(master), TYD_MONSTER_DISMISSED, add.id, 0);
        send_away(ctx, add.id);
    }
    self->add_count = 0;
}

static struct monster *master_with(const tyd_ctx *ctx, tyd_actor id, tyd_actor add) {
    const tyd_unit *unit = unit_find(ctx, id);
    struct monster *master = unit ? monster_of(unit->body) : NULL;
    const struct script *script = master ? script_of(master) : NULL;
    for (size_t i = 0; script && i < script->add_count; i++) {
        if (script->adds[i].id.bits == add.bits) return master;
    }
    return NULL;
}

struct monster *add_master(const tyd_ctx *ctx, const struct monster *add) {
    const struct script *self = script_of(add);
    return self ? master_with(ctx, self->master, monster_unit(add)->id) : NULL;
}

tyd_status add_on_adopt(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_unit *unit = state;
    struct monster *self = monster_of(unit->body),
                   *master = master_with(ctx, msg->sender, unit->id);
    if (!self) return TYD_INVALID;
    if (!self->is_scripted && caster_need(unit))
        script_replace(self, script_create(ctx, self->row));
    if (!master || !self->is_scripted || !unit->body->zone) return tyd_stop(ctx, unit->id);
    script_of(self)->master = msg->sender;
    script_of(self)->dice = ~script_of(master)->dice + adds_living(ctx, script_of(master));
    script_roll(script_of(self));
    if (master->target) threat_join(ctx, self, master->target->foe);
    LIST_FOR_EACH (each, &master->threats, struct threat_entry, in_holder) {
        if (each->is_engaged) threat_join(ctx, self, each->foe);
    }
    return TYD_OK;
}
