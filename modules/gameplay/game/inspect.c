/* Shows a unit's stats, buffs and threat, and a zone's figures and map. */
#include "game/inspect.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/input/decimal.h"
#include "game/inspect_level.h"
#include "view/state.h"

enum { TEXT_SIZE = 400, UNITS_PER_CALL = 256, STAGE_SHIFT = 48 };

/* As tyd_show, with a link at the end of the line, or with no name at its start. */
static TYD_PRINTF(5, 6) void show_linked(tyd_inspection *out, const char *section, const char *name,
                                         tyd_actor actor, const char *format, ...) {
    char text[TEXT_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    tyd_field line = {name, actor.bits ? TYD_FIELD_ACTOR : TYD_FIELD_TEXT, text, .id = actor.bits};
    tyd_show_fields(out, section, &line, 1);
}

static void show_buff(tyd_inspection *out, const tyd_buff *buff) {
    char left[TEXT_SIZE / 8] = "until removed", shield[TEXT_SIZE / 8] = "";
    if (buff->remaining != TYD_FOREVER)
        snprintf(left, sizeof left, "%s s left", decimal_format(buff->remaining / TYD_MS(1)).text);
    if (buff->shield > 0) snprintf(shield, sizeof shield, ", shield %" PRId64, buff->shield);
    show_linked(out, "Buffs", buff->name, buff->source, "%u stack%s, %s%s%s", buff->stacks,
                buff->stacks == 1 ? "" : "s", left, shield, buff->source.bits ? ", from " : "");
}

static double seconds_of(tyd_duration duration) {
    return (double)duration / (double)TYD_SEC(1);
}

static void show_skills(tyd_ctx *ctx, const tyd_unit *unit, tyd_inspection *out) {
    tyd_cast cast;
    if (tyd_unit_cast(unit, &cast) == TYD_OK)
        tyd_show(out, "Skills", cast.name, "casting, with %.1f s to go",
                 seconds_of(MAX(cast.ends - tyd_now(ctx), 0)));
    tyd_cooldown each;
    for (size_t i = 0; tyd_unit_cooldown(ctx, unit, i, &each) == TYD_OK; i++) {
        bool is_shared = strcmp(each.name, TYD_SHARED_COOLDOWN) == 0;
        tyd_show(out, "Skills", is_shared ? "shared cooldown" : each.name, "ready in %.1f s",
                 seconds_of(each.ends - tyd_now(ctx)));
    }
}

static void show_rules(tyd_ctx *ctx, const tyd_unit *unit, tyd_inspection *out) {
    tyd_rule each;
    for (size_t i = 0; tyd_monster_rule(ctx, unit, i, &each) == TYD_OK; i++) {
        char last[TEXT_SIZE / 4] = "";
        if (each.last != TYD_FOREVER)
            snprintf(last, sizeof last, ", last %.1f s ago with %" PRId64 " hp",
                     seconds_of(tyd_now(ctx) - each.last), each.last_hp);
        tyd_show(out, "Rules", key_of_integer((int64_t)i + 1).text,
                 "%s. Followed %u time%s in this fight%s. Not now, since %s", each.text, each.times,
                 each.times == 1 ? "" : "s", last, each.why_not);
    }
}

static void show_monster(tyd_ctx *ctx, const tyd_unit *unit, tyd_inspection *out) {
    static const char *const drives[] = {"managed", "self", "event", "hybrid"};
    const tyd_monster_row *row = tyd_monster_row_of(unit);
    const char *state = tyd_monster_state(unit);
    tyd_show(out, "Monster", "row", "%s, with the brain %s and the drive %s", row->name, row->brain,
             drives[row->drive]);
    tyd_show(out, "Monster", "state", "%s, %s", state ? state : "none",
             tyd_monster_is_awake(unit) ? "awake" : "asleep");
    tyd_show(out, "Monster", tyd_monster_target(unit).bits ? "why this target" : "why no target",
             "%s", tyd_monster_why(unit));
    if (tyd_monster_phase(unit)) tyd_show(out, "Monster", "phase", "%s", tyd_monster_phase(unit));
    tyd_field master = {"called by", TYD_FIELD_ACTOR, .id = tyd_monster_master(unit).bits};
    if (master.id) tyd_show_fields(out, "Monster", &master, 1);
    tyd_threat each;
    for (size_t i = 0; tyd_monster_threat(ctx, unit, i, &each) == TYD_OK; i++)
        show_linked(out, "Threat", NULL, each.foe, "%s, %.1f away, %s%s",
                    decimal_format(each.amount).text, each.distance,
                    each.needed ? "needs " : "the target",
                    each.needed ? decimal_format(each.needed).text : "");
}

static void show_view(tyd_ctx *ctx, const struct view *view, tyd_inspection *out) {
    const char *state =
        view->awaits_zone                    ? "empty, with no zone"
        : pacing_has_given_up(&view->pacing) ? "resting, as the client has long been silent"
        : pacing_is_stalled(&view->pacing, tyd_now(ctx)) ? "held back until the client answers"
        : view->is_behind                                ? "behind, at its rate"
                                                         : "up to date";
    tyd_show_fields(out, "View", &(tyd_field){"client", TYD_FIELD_CLIENT, .id = view->client.bits},
                    1);
    tyd_show(out, "View", "state", "%s", state);
    tyd_show(out, "View", "rate", "up to %" PRId64 " bytes a second, of %" PRId64,
             view->pacing.rate, view->pacing.budget);
}

void inspect_unit(tyd_ctx *ctx, const void *state, tyd_inspection *out) {
    const tyd_unit *unit = state;
    if (words_match(tyd_inspection_view(out), "path")) inspect_path(ctx, unit, out);
    if (tyd_inspection_view(out)[0]) return;
    tyd_show(out, "Unit", "hp", "%" PRId64 " of %" PRId64, unit->hp, unit->max_hp);
    tyd_point at = tyd_unit_position(ctx, unit);
    if (tyd_unit_zone(unit).bits)
        show_linked(out, "Unit", "place", tyd_unit_zone(unit), "%.2f, %.2f in zone ", at.x, at.y);
    if (tyd_unit_height(ctx, unit) != 0)
        tyd_show(out, "Unit", "height", "%.2f", tyd_unit_height(ctx, unit));
    if (tyd_unit_zone(unit).bits && unit->body->sight > 0)
        tyd_show(out, "Unit", "sees", "%u within %g%s", unit->body->seen.count, unit->body->sight,
                 body_is_crowded(unit->body) ? ", in a crowd" : "");
    if (view_of(unit)) show_view(ctx, view_of(unit), out);
    if (tyd_monster_row_of(unit)) show_monster(ctx, unit, out);
    show_rules(ctx, unit, out);
    show_skills(ctx, unit, out);
    tyd_buff buff;
    for (size_t i = 0; tyd_unit_buff(ctx, unit, i, &buff) == TYD_OK; i++) show_buff(out, &buff);
    const char *stat;
    char text[TEXT_SIZE];
    for (size_t i = 0; (stat = tyd_unit_stat_name(unit, i)); i++)
        tyd_show(out, "Stats", stat, "%s", tyd_unit_explain(unit, stat, text, sizeof text));
}

void describe_unit(tyd_ctx *ctx, const void *state, tyd_description *out) {
    const tyd_unit *unit = state;
    const tyd_monster_row *row = tyd_monster_row_of(unit);
    if (row) tyd_describe_name(out, row->name);
    if (view_of(unit)) tyd_describe_client(out, view_of(unit)->client);
    tyd_describe_link(out, "zone", tyd_unit_zone(unit));
}

/* The map has room for only so many, so those that matter come first. */
typedef enum { PASS_PLAYERS, PASS_AWAKE, PASS_ASLEEP, PASSES } map_pass;

typedef struct {
    tyd_ctx *ctx;
    tyd_inspection *out;
    map_pass pass;
} mapping;

static void map_unit(void *context, struct grid_item *item) {
    const mapping *self = context;
    struct body *body = body_at(item);
    const struct monster *monster = monster_of(body);
    if (monster && monster->is_awake != (self->pass == PASS_AWAKE)) return;
    const tyd_unit *unit = body->unit;
    const char *state = monster ? tyd_monster_state(unit) : unit->hp > 0 ? "alive" : "dead";
    tyd_point at = tyd_unit_position(self->ctx, unit);
    const tyd_field fields[] = {
        {"id", TYD_FIELD_ID, .id = unit->id.bits},
        {"x", TYD_FIELD_NUMBER, .number = in_thousandths(at.x)},
        {"y", TYD_FIELD_NUMBER, .number = in_thousandths(at.y)},
        {"kind", .text = monster ? "monster" : "player"},
        {"is_awake", TYD_FIELD_FLAG, .flag = self->pass != PASS_ASLEEP},
        {"state", .text = state ? state : "none"},
    };
    tyd_show_fields(self->out, "Map", fields, COUNT_OF(fields));
}

/* A stage is one tier in one pass. The cursor has that, and where in its grid to go on. */
static void show_map(tyd_ctx *ctx, const struct managed_zone *self, tyd_inspection *out) {
    uint64_t *cursor = tyd_inspection_cursor(out);
    size_t first = *cursor % (UINT64_C(1) << STAGE_SHIFT);
    for (size_t stage = *cursor >> STAGE_SHIFT; stage < (size_t)PASSES * TIERS; stage++) {
        mapping slice = {ctx, out, (map_pass)(stage / TIERS)};
        side shown = slice.pass == PASS_PLAYERS ? SIDE_PLAYERS : SIDE_MONSTERS;
        const struct grid *grid = &self->zone.sides[shown].tiers[stage % TIERS].grid;
        bool has_any = grid->count > 0 && (slice.pass != PASS_AWAKE || self->awake > 0);
        size_t next = has_any ? grid_visit_some(grid, first, UNITS_PER_CALL, map_unit, &slice) : 0;
        if (next) {
            *cursor = (uint64_t)stage << STAGE_SHIFT | next;
            return;
        }
        first = 0;
    }
    *cursor = 0;
}

void inspect_zone(tyd_ctx *ctx, const void *state, tyd_inspection *out) {
    const struct managed_zone *self = state;
    if (words_match(tyd_inspection_view(out), "map")) show_map(ctx, self, out);
    if (words_match(tyd_inspection_view(out), "level")) inspect_level(&self->zone, out);
    if (tyd_inspection_view(out)[0]) return;
    const tyd_field fields[] = {
        {"half_size", TYD_FIELD_NUMBER, .number = in_thousandths(self->zone.def.half_size)},
        {"players", TYD_FIELD_NUMBER, .number = (double)self->zone.sides[SIDE_PLAYERS].count},
        {"monsters", TYD_FIELD_NUMBER, .number = (double)self->zone.sides[SIDE_MONSTERS].count},
        {"awake", TYD_FIELD_NUMBER, .number = (double)self->awake},
    };
    tyd_show_fields(out, "Zone", fields, COUNT_OF(fields));
}
