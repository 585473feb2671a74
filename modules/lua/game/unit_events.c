/* Turns the body of a unit's event into a table. */
#include "game/unit_events.h"

#include "game/quantities.h"

static void push_event(lua_State *L, tyd_bytes body);

#define EVENT(name, number) [(number)-TYD_BUFF_APPLIED] = {(name), (number), push_event}

const struct lua_event unit_events[] = {EVENT("buff_applied", TYD_BUFF_APPLIED),
                                        EVENT("buff_resisted", TYD_BUFF_RESISTED),
                                        EVENT("buff_ticked", TYD_BUFF_TICKED),
                                        EVENT("buff_shrank", TYD_BUFF_SHRANK),
                                        EVENT("buff_ended", TYD_BUFF_ENDED),
                                        EVENT("stat_changed", TYD_STAT_CHANGED),
                                        EVENT("unit_damaged", TYD_UNIT_DAMAGED),
                                        EVENT("unit_healed", TYD_UNIT_HEALED),
                                        EVENT("unit_died", TYD_UNIT_DIED),
                                        EVENT("unit_revived", TYD_UNIT_REVIVED),
                                        EVENT("unit_moved", TYD_UNIT_MOVED),
                                        EVENT("sight_entered", TYD_SIGHT_ENTERED),
                                        EVENT("sight_left", TYD_SIGHT_LEFT),
                                        EVENT("unit_passed", TYD_UNIT_PASSED),
                                        EVENT("unit_barred", TYD_UNIT_BARRED),
                                        EVENT("unit_stranded", TYD_UNIT_STRANDED),
                                        EVENT("monster_state", TYD_MONSTER_STATE),
                                        EVENT("monster_target", TYD_MONSTER_TARGET),
                                        EVENT("monster_hit", TYD_MONSTER_HIT),
                                        EVENT("monster_cast", TYD_MONSTER_CAST),
                                        EVENT("monster_woke", TYD_MONSTER_WOKE),
                                        EVENT("monster_slept", TYD_MONSTER_SLEPT),
                                        EVENT("skill_began", TYD_SKILL_BEGAN),
                                        EVENT("skill_landed", TYD_SKILL_LANDED),
                                        EVENT("skill_interrupted", TYD_SKILL_INTERRUPTED),
                                        EVENT("skill_refused", TYD_SKILL_REFUSED),
                                        EVENT("monster_phase", TYD_MONSTER_PHASE),
                                        EVENT("monster_rule", TYD_MONSTER_RULE),
                                        EVENT("monster_called", TYD_MONSTER_CALLED),
                                        EVENT("monster_dismissed", TYD_MONSTER_DISMISSED),
                                        EVENT("unit_targeted", TYD_UNIT_TARGETED),
                                        {0}};

/* Any code can publish under these numbers. */
static bool is_sound(tyd_bytes body) {
    const tyd_unit_event *event = body.data;
    return body.size == sizeof *event && event->event >= TYD_BUFF_APPLIED &&
           event->event < TYD_BUFF_APPLIED + COUNT_OF(unit_events) - 1 &&
           memchr(event->name, '\0', sizeof event->name);
}

static void put_amount(lua_State *L, const tyd_unit_event *event) {
    if (event->event == TYD_UNIT_BARRED) {
        status_push(L, (tyd_status)event->amount);
        lua_setfield(L, -2, "reason");
    } else if (event->event == TYD_STAT_CHANGED || event->event == TYD_UNIT_MOVED) {
        put_fixed(L, "amount", event->amount);
    } else {
        put_integer(L, "amount", event->amount);
    }
}

static void push_event(lua_State *L, tyd_bytes body) {
    if (!is_sound(body)) vm_raise(L, "a unit's event has been published with another body");
    const tyd_unit_event *event = body.data;
    lua_createtable(L, 0, 16);
    put_name(L, "event", unit_events[event->event - TYD_BUFF_APPLIED].name);
    put_seconds(L, "time", event->time);
    set_id_field(L, "unit", event->unit.bits);
    set_id_field(L, "other", event->other.bits);
    put_name(L, "name", event->name);
    put_amount(L, event);
    put_integer(L, "shield", event->shield);
    put_integer(L, "hp", event->hp);
    put_seconds(L, "remaining", event->remaining);
    put_integer(L, "stacks", event->stacks);
    put_name(L, "reason", tyd_unit_event_reason(event));
    if (!event->zone.bits) return;
    set_id_field(L, "zone", event->zone.bits);
    put_point(L, "position", event->position);
    put_point(L, "heading_for", event->heading_for);
}
