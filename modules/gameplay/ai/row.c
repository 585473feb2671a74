/* The columns of the table "monsters", and the rules between them. */
#include "ai/row.h"

#include <string.h>

#include "buff/row.h"
#include "common/input/decimal.h"
#include "level/geometry.h"
#include "table/cell.h"

#define LENGTH_MAX TYD_FIXED(1000000)

/* A core reads through the route for each point that it needs. */
enum { ROUTE_POINTS_MAX = 256 };

/* Two numbers with a space between them, since a comma may be a decimal point. */
static bool read_point(span text, tyd_point *point) {
    const char *space = memchr(text.at, ' ', text.size);
    if (!space) return false;
    span first = {text.at, (size_t)(space - text.at)},
         second = span_trim((span){space, text.size - first.size});
    tyd_fixed x, y;
    if (decimal_read(first, (decimal_style){3, true}, &x) ||
        decimal_read(second, (decimal_style){3, true}, &y))
        return false;
    *point = (tyd_point){tyd_fixed_to_double(x), tyd_fixed_to_double(y)};
    return !memchr(second.at, ' ', second.size) && is_inside(*point, TYD_LENGTH_MAX);
}

bool tyd_mind_route_point(const tyd_mind *mind, size_t index, tyd_point *point) {
    size_t count = 0;
    span rest = cell_list(mind->row->route), item;
    while (list_next(&rest, &item)) count++;
    if (count == 0) return false;
    rest = cell_list(mind->row->route);
    for (index %= count; list_next(&rest, &item) && index > 0;) index--;
    tyd_point offset = {0, 0};
    read_point(item, &offset);
    *point = (tyd_point){mind->home.x + offset.x, mind->home.y + offset.y};
    return true;
}

static void check_route(tyd_row_check *check, const tyd_monster_row *row) {
    size_t count = 0;
    for (span rest = cell_list(row->route), item; list_next(&rest, &item); count++) {
        if (count == ROUTE_POINTS_MAX) {
            tyd_row_error(check, "route", "there may be %d points at most", ROUTE_POINTS_MAX);
            return;
        }
        tyd_point offset;
        if (!read_point(item, &offset)) {
            tyd_row_error(check, "route",
                          "found \"%.*s\"; expected points from its home, such as 5 0|5 -2.5",
                          QUOTED(item));
        } else if (!is_within(offset, (tyd_point){0, 0}, row->leash_range)) {
            tyd_row_warning(check, "route", "%.*s is past leash_range, so it never fights there",
                            QUOTED(item));
        }
    }
}

static const struct mix_up skill_for_buff = {
    TYD_SKILLS_TABLE, "this column lists buffs for a brain to cast; for a skill, write \"use\" and "
                      "its name in the column \"rules\""};
static const struct referent a_cast_buff = {BUFFS_TABLE, tyd_table_find, NULL, &skill_for_buff};

static void check_row(tyd_row_check *check, const void *fields) {
    const tyd_monster_row *row = fields;
    if (row->states.count > EXTRA_STATES_MAX)
        tyd_row_error(check, "states", "there may be %d at most", EXTRA_STATES_MAX);
    check_route(check, row);
    cell_redirect(check, row->skills, &a_cast_buff);
    rulebook_read(&((monster_row *)fields)->book, check, row); /* the row is still being built */
    if (row->attack_range > row->chase_range)
        tyd_row_warning(check, "attack_range",
                        "it is past chase_range, beyond which foes are dropped");
    if (row->wander_radius > row->leash_range)
        tyd_row_warning(check, "wander_radius", "it is past leash_range, so it never fights there");
}

void row_stats(const tyd_monster_row *row, tyd_stat stats[MONSTER_STATS]) {
    stats[0] = (tyd_stat){"damage", row->damage};
    stats[1] = (tyd_stat){"speed", row->speed};
    stats[2] = (tyd_stat){"max_hp", row->hp * TYD_FIXED(1)};
}

#define COLUMN(field, column_kind) \
    .name = #field, TYD_FIELD(tyd_monster_row, field), .kind = TYD_COLUMN_##column_kind
#define LENGTH(field, text) COLUMN(field, DOUBLE), .fallback = (text), .max = LENGTH_MAX
#define AMOUNT(field, text) COLUMN(field, FIXED), .fallback = (text), .max = TYD_STAT_LIMIT
#define DELAY(field, text)                                                                    \
    .name = #field "_ms", TYD_FIELD(tyd_monster_row, field), .kind = TYD_COLUMN_MILLISECONDS, \
    .fallback = (text), .max = BUFF_TIME_MAX

const tyd_table_def monsters_table = {
    .row_size = sizeof(monster_row),
    .check = check_row,
    .is_optional = true,
    .columns = TYD_COLUMNS(
        {COLUMN(name, NAME)},
        {COLUMN(hp, INTEGER), .fallback = "100", .min = 1, .max = TYD_AMOUNT_LIMIT},
        {AMOUNT(damage, "10")}, {COLUMN(speed, FIXED), .fallback = "4", .max = LENGTH_MAX},
        {LENGTH(attack_range, "2")}, {LENGTH(chase_range, "10")}, {LENGTH(leash_range, "30")},
        {DELAY(attack_cooldown, "1500"), .min = TYD_MS(1)}, {LENGTH(sight_range, "8")},
        {AMOUNT(sight_threat, "5")}, {AMOUNT(engage_threat, "10")}, {LENGTH(wander_radius, "3")},
        {DELAY(respawn, "never")}, {COLUMN(drive, CHOICE), .choices = "managed|self|event|hybrid"},
        {COLUMN(brain, NAME), .fallback = "melee", .export_kind = BRAIN_EXPORT},
        {COLUMN(states, NAMES), .export_kind = STATE_EXPORT},
        {COLUMN(buffs, NAMES), .table = BUFFS_TABLE}, {COLUMN(skills, NAMES), .table = BUFFS_TABLE},
        {COLUMN(route, TEXT)}, {COLUMN(phases, NAMES), .is_new = true},
        {COLUMN(rules, TEXT), .is_new = true}, {COLUMN(pack, TEXT), .is_new = true}),
};
