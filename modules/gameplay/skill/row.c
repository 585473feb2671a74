/* The columns of the table "unit_skills", and the rules between them. */
#include "skill/row.h"

#include <math.h>
#include <string.h>
#include <tickyard/zone.h>

#include "table/row_check.h"
#include "unit/pools.h"
#include "unit/stats.h"

static void settle_affects(tyd_row_check *check, tyd_skill_row *row) {
    bool reaches_others = row->range > 0 || row->radius > 0;
    if (row->affects == TYD_AFFECTS_USUAL) {
        if (!reaches_others && row->power > 0 && row->healing == 0)
            tyd_row_error(check, "range",
                          "with none, its power would heal the caster; give it a range or a "
                          "radius, or write self under affects");
        row->affects = !reaches_others                        ? TYD_AFFECTS_SELF
                       : row->healing > 0 && row->damage == 0 ? TYD_AFFECTS_FRIENDS
                                                              : TYD_AFFECTS_FOES;
    }
    if (row->affects == TYD_AFFECTS_SELF && reaches_others) {
        tyd_row_error(check, "affects", "a skill for the caster alone has no range or radius");
    } else if (row->affects != TYD_AFFECTS_SELF && !reaches_others) {
        tyd_row_error(check, "range", "a skill for others needs a range or a radius");
    }
}

static void settle_area(tyd_row_check *check, skill_row *self) {
    tyd_skill_row *row = &self->row;
    bool is_cone = row->arc < FULL_CIRCLE;
    if (row->radius == 0 && (is_cone || row->area != TYD_AREA_TARGET))
        tyd_row_error(check, "radius", "a skill with an %s needs one", is_cone ? "arc" : "area");
    if (row->area == TYD_AREA_GROUND && is_cone)
        tyd_row_error(check, "arc", "an arc starts from the caster, so area can't be ground");
    if (row->area == TYD_AREA_GROUND && row->range == 0)
        tyd_row_error(check, "range", "a skill that is aimed at the ground needs one");
    if (row->radius > 0 && (is_cone || row->range == 0)) row->area = TYD_AREA_CASTER;
    /* Rounded, so that every machine's library gives the same. */
    self->least_cosine = floor(cos(row->arc * M_PI / FULL_CIRCLE) * 1e6) / 1e6;
}

static void check_effects(tyd_row_check *check, const tyd_skill_row *row) {
    bool is_for_foes = row->affects == TYD_AFFECTS_FOES;
    const char *hostile = row->damage > 0   ? "damage"
                          : row->taunt > 0  ? "taunt_ms"
                          : row->interrupts ? "interrupts"
                                            : NULL;
    if (hostile && !is_for_foes) {
        tyd_row_error(check, hostile, "that is for foes, and this skill affects %s",
                      row->affects == TYD_AFFECTS_SELF
                          ? "only its caster; give it a range or a radius"
                          : "friends");
    }
    if (row->healing > 0 && is_for_foes) {
        tyd_row_error(check, "healing",
                      "that is for friends, and this skill affects foes; a buff in self_buffs "
                      "can heal the caster");
    }
    if (row->cast == 0 && row->ends_on_damage)
        tyd_row_warning(check, "ends_on_damage", "with no cast_ms there is no cast to end");
}

/* A bare 150 is far more likely to be meant as 150% than as 150 times. */
static void check_power(tyd_row_check *check, const tyd_skill_row *row) {
    span typed = check->cells[column_named(check, "power")].text;
    if (row->power <= TYD_FIXED(10) || memchr(typed.at, '%', typed.size)) return;
    tyd_row_error(check, "power", "found %.*s; write a percentage such as 150%%, or its share, 1.5",
                  QUOTED(typed));
}

static void check_pool(tyd_row_check *check, const tyd_skill_row *row) {
    if (!row->pool[0] || (stat_is_valid(row->pool, 0) && strlen(row->pool) <= POOL_NAME_MAX))
        return;
    tyd_row_error(check, "pool", "found \"%s\"; expected a stat other than hp, of up to %d bytes",
                  row->pool, POOL_NAME_MAX);
}

/* The row is still being built, so what follows from its cells is filled in here. */
static void check_row(tyd_row_check *check, const void *fields) {
    skill_row *self = (skill_row *)fields;
    if (words_match(self->row.name, TYD_SHARED_COOLDOWN))
        tyd_row_error(check, "name", "\"%s\" stands for the shared cooldown", self->row.name);
    settle_affects(check, &self->row);
    settle_area(check, self);
    check_effects(check, &self->row);
    check_power(check, &self->row);
    check_pool(check, &self->row);
}

#define COLUMN(field, column_kind) \
    .name = #field, TYD_FIELD(tyd_skill_row, field), .kind = TYD_COLUMN_##column_kind
#define LENGTH(field) COLUMN(field, DOUBLE), .max = TYD_FIXED(TYD_LENGTH_MAX)
#define AMOUNT(field) COLUMN(field, INTEGER), .max = TYD_AMOUNT_LIMIT
#define DELAY(field)                                                                        \
    .name = #field "_ms", TYD_FIELD(tyd_skill_row, field), .kind = TYD_COLUMN_MILLISECONDS, \
    .max = BUFF_TIME_MAX

const tyd_table_def skills_table = {
    .row_size = sizeof(skill_row),
    .check = check_row,
    .is_optional = true,
    .columns = TYD_COLUMNS(
        {COLUMN(name, NAME)}, {COLUMN(for_players, BOOLEAN)}, {COLUMN(needs, NAMES)},
        {COLUMN(blocked_by, NAMES)},
        {COLUMN(affects, CHOICE), .choices = "usual|foes|friends|self"}, {LENGTH(range)},
        {LENGTH(radius)}, {COLUMN(area, CHOICE), .choices = "target|caster|ground"},
        {COLUMN(arc, DOUBLE), .fallback = "360", .min = TYD_FIXED(1),
         .max = TYD_FIXED(FULL_CIRCLE)},
        {COLUMN(max_targets, INTEGER), .fallback = "16", .min = 1, .max = TYD_SKILL_TARGETS_MAX},
        {DELAY(cooldown), .fallback = "1000"}, {DELAY(shared_cooldown)}, {DELAY(cast)},
        {COLUMN(while_moving, BOOLEAN)}, {COLUMN(ends_on_damage, BOOLEAN)},
        {COLUMN(uninterruptible, BOOLEAN)},
        {COLUMN(cost, FIXED), .min = -TYD_STAT_LIMIT, .max = TYD_STAT_LIMIT},
        {COLUMN(pool, NAME), .fallback = "mana"}, {AMOUNT(damage)}, {AMOUNT(healing)},
        {COLUMN(power, FIXED), .max = TYD_FIXED(10000)},
        {COLUMN(power_stat, NAME), .fallback = "damage"}, {COLUMN(damage_kind, INTEGER)},
        {COLUMN(buffs, NAMES), .table = BUFFS_TABLE},
        {COLUMN(self_buffs, NAMES), .table = BUFFS_TABLE}, {COLUMN(dispels, NAME)},
        {COLUMN(interrupts, BOOLEAN)}, {DELAY(taunt)}),
};
