/* The columns of the table "buffs", and the rules between them. */
#include "buff/row.h"

#include <string.h>

#include "buff/modifier.h"
#include "table/cell.h"

static void check_modifiers(tyd_row_check *check, const buff_row *row) {
    size_t count = 0;
    for (span rest = cell_list(row->modifiers), item; list_next(&rest, &item); count++) {
        if (count == MODIFIERS_MAX) {
            tyd_row_error(check, "modifiers", "there may be %d at most", MODIFIERS_MAX);
            return;
        }
        const char *fault = modifier_parse(item, check->point_is_decimal, &(written_modifier){0});
        if (fault) tyd_row_error(check, "modifiers", "found \"%.*s\"; %s", QUOTED(item), fault);
    }
}

static void check_effect(tyd_row_check *check, const buff_row *row) {
    const buff_rules *rules = &row->rules;
    int effect = list_position(BUILT_IN_EFFECTS, span_of(row->effect));
    if (effect <= EFFECT_NONE) return;
    if (rules->amount < 0) {
        tyd_row_error(check, "amount", "that of %s can't be negative", row->effect);
    } else if (rules->amount == 0) {
        tyd_row_warning(check, "amount", "it is 0, so %s does nothing", row->effect);
    } else if (effect != EFFECT_SHIELD && rules->period == 0 && !rules->tick_on_apply) {
        tyd_row_warning(check, "effect", "%s never happens without period_ms or tick_on_apply",
                        row->effect);
    }
}

static void doubt_category(tyd_row_check *check, const char *column, const char *name) {
    if (list_position("0|false|no", span_of(name)) < 0) return;
    tyd_row_warning(check, column, "\"%s\" is read as a name; for none, leave it blank", name);
}

/* Only these two tags do anything by themselves. A buff that has the right one too is sound. */
static void doubt_control(tyd_row_check *check, tyd_names tags, const char *right,
                          const char *near) {
    const char *found = NULL;
    for (size_t i = 0; i < tags.count; i++) {
        if (words_match(tags.items[i], right)) return;
        if (list_position(near, span_of(tags.items[i])) >= 0) found = tags.items[i];
    }
    if (found)
        tyd_row_warning(check, "tags",
                        "\"%s\" is only a label; the tag that stops a unit is \"%s\"", found,
                        right);
}

static void doubt_names(tyd_row_check *check, const buff_row *row) {
    doubt_category(check, "group", row->group);
    doubt_category(check, "dispel", row->dispel);
    doubt_category(check, "diminish", row->diminish);
    doubt_control(check, row->tags, "stun",
                  "stunned|stuned|stunn|stuns|stunning|is_stunned|stnu|sutn");
    doubt_control(check, row->tags, "root", "rooted|rootted|rooot|roots|rooting|is_rooted|roto");
    for (size_t i = 0; i < row->tags.count; i++) {
        if (!strchr(row->tags.items[i], ' ')) continue;
        tyd_row_warning(check, "tags", "\"%s\" is read as one tag; a list has | between its names",
                        row->tags.items[i]);
    }
}

static void check_row(tyd_row_check *check, const void *fields) {
    const buff_row *row = fields;
    check_modifiers(check, row);
    if (row->hooks.count > HOOKS_MAX)
        tyd_row_error(check, "hooks", "there may be %d at most", HOOKS_MAX);
    if (row->diminish[0] && row->rules.duration == TYD_FOREVER)
        tyd_row_error(check, "duration_ms", "a buff that diminishes needs one");
    check_effect(check, row);
    doubt_names(check, row);
    if (row->rules.period > row->rules.duration)
        tyd_row_warning(check, "period_ms",
                        "it is longer than duration_ms, so no period ever ends");
}

#define COLUMN(heading, field, column_kind) \
    .name = (heading), TYD_FIELD(buff_row, field), .kind = TYD_COLUMN_##column_kind

const tyd_table_def buffs_table = {
    .row_size = sizeof(buff_row),
    .check = check_row,
    .is_optional = true,
    .columns = TYD_COLUMNS(
        {COLUMN("name", name, NAME)},
        {COLUMN("duration_ms", rules.duration, MILLISECONDS), .fallback = "never", .min = TYD_MS(1),
         .max = BUFF_TIME_MAX},
        {COLUMN("period_ms", rules.period, MILLISECONDS), .max = BUFF_TIME_MAX},
        {COLUMN("tick_on_apply", rules.tick_on_apply, BOOLEAN)},
        {COLUMN("effect", effect, NAME), .choices = BUILT_IN_EFFECTS, .export_kind = EFFECT_EXPORT},
        {COLUMN("amount", rules.amount, INTEGER), .min = -TYD_AMOUNT_LIMIT,
         .max = TYD_AMOUNT_LIMIT},
        {COLUMN("hooks", hooks, NAMES), .export_kind = EFFECT_EXPORT},
        {COLUMN("refresh", rules.refresh, CHOICE),
         .choices = "reset|ignore|restart|pandemic|extend"},
        {COLUMN("max_stacks", rules.max_stacks, INTEGER), .fallback = "1", .min = 1,
         .max = TYD_STACKS_MAX},
        {COLUMN("stack_by", rules.stack_by, CHOICE), .choices = "target|source"},
        {COLUMN("stack_expiry", rules.expiry, CHOICE), .choices = "together|each"},
        {COLUMN("modifiers", modifiers, TEXT)}, {COLUMN("group", group, NAME)},
        {COLUMN("tags", tags, NAMES)}, {COLUMN("blocked_by", blocked_by, NAMES), .column = "tags"},
        {COLUMN("removes", removes, NAMES), .column = "tags"}, {COLUMN("dispel", dispel, NAME)},
        {COLUMN("diminish", diminish, NAME)},
        {COLUMN("survives_death", rules.survives_death, BOOLEAN)},
        {COLUMN("ends_with_source", rules.ends_with_source, BOOLEAN)},
        {COLUMN("ends_on_damage", rules.ends_on_damage, BOOLEAN)},
        {COLUMN("offline", rules.offline, CHOICE), .choices = "pause|run|drop"}),
};
