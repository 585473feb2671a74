/* The columns of the tables zones, walls, portals, camps and hints, and the rules across rows. */
#include <strings.h>

#include "combat.h"

#define COLUMN(type, field, ...) \
    { .name = #field, TYD_FIELD(type, field), __VA_ARGS__ }
#define KEY(type) COLUMN(type, name, .kind = TYD_COLUMN_NAME)
#define ROW_OF(type, field, other) \
    COLUMN(type, field, .kind = TYD_COLUMN_NAME, .table = (other), .is_required = true)
#define LENGTH(type, field, least)                                          \
    COLUMN(type, field, .kind = TYD_COLUMN_DOUBLE, .min = TYD_FIXED(least), \
           .max = TYD_FIXED(LIMIT__ZONE_HALF_SIZE))
#define PLACE(type, field) LENGTH(type, field, -LIMIT__ZONE_HALF_SIZE)

const tyd_table_def zones_table = {
    .row_size = sizeof(zone_row),
    .columns = TYD_COLUMNS(KEY(zone_row), COLUMN(zone_row, core, .kind = TYD_COLUMN_INTEGER)),
};

const tyd_table_def walls_table = {
    .row_size = sizeof(wall_row),
    .is_optional = true,
    .columns = TYD_COLUMNS(KEY(wall_row), ROW_OF(wall_row, zone, "zones"), PLACE(wall_row, x0),
                           PLACE(wall_row, y0), PLACE(wall_row, x1), PLACE(wall_row, y1)),
};

const tyd_table_def portals_table = {
    .row_size = sizeof(portal),
    .columns = TYD_COLUMNS(KEY(portal), ROW_OF(portal, zone, "zones"), PLACE(portal, x),
                           PLACE(portal, y), ROW_OF(portal, leads_to, "zones")),
};

const tyd_table_def camps_table = {
    .row_size = sizeof(camp),
    .columns = TYD_COLUMNS(
        KEY(camp), ROW_OF(camp, zone, "zones"), PLACE(camp, x), PLACE(camp, y),
        LENGTH(camp, spread, 0), ROW_OF(camp, monster, "monsters"),
        COLUMN(camp, count, .kind = TYD_COLUMN_INTEGER, .fallback = "1", .max = ZONE_MONSTERS_MAX)),
};

const tyd_table_def hints_table = {
    .row_size = sizeof(hint),
    .is_optional = true,
    .columns = TYD_COLUMNS(COLUMN(hint, buff, .kind = TYD_COLUMN_NAME),
                           COLUMN(hint, text, .kind = TYD_COLUMN_TEXT, .is_required = true)),
};

/* Tables can be swapped while the server runs, so these keep to the bounds as well. */

static const tyd_skill_row *players_skill(tyd_ctx *ctx, size_t index) {
    const tyd_table *skills = tyd_table_get(ctx, TYD_SKILLS_TABLE);
    const tyd_skill_row *each;
    for (size_t i = 0; (each = tyd_table_row(skills, i)); i++) {
        if (each->for_players && index-- == 0) break;
    }
    return each;
}

const tyd_skill_row *skill_at(tyd_ctx *ctx, size_t index) {
    return index < LIMIT__SKILLS ? players_skill(ctx, index) : NULL;
}

const portal *portal_at(tyd_ctx *ctx, size_t index) {
    return index < LIMIT__PORTALS ? tyd_table_row(tyd_table_get(ctx, "portals"), index) : NULL;
}

const hint *hint_at(tyd_ctx *ctx, size_t index) {
    const hint *row = tyd_table_row(tyd_table_get(ctx, "hints"), index);
    return row && index < LIMIT__HINTS && strlen(row->text) <= LIMIT__HINT_BYTES ? row : NULL;
}

size_t walls_of(tyd_ctx *ctx, const char *zone, tyd_wall found[LIMIT__WALLS]) {
    const tyd_table *walls = tyd_table_get(ctx, "walls");
    size_t count = 0;
    const wall_row *each;
    for (size_t i = 0; i < LIMIT__WALLS && (each = tyd_table_row(walls, i)); i++) {
        if (strcasecmp(each->zone, zone) == 0)
            found[count++] = (tyd_wall){each->x0, each->y0, each->x1, each->y1};
    }
    return count;
}

static bool has_rows(tyd_ctx *ctx, const char *name, size_t least, size_t most) {
    const tyd_table *table = tyd_table_get(ctx, name);
    size_t count = tyd_table_count(table);
    if (count >= least && count <= most) return true;
    tyd_log(ctx, TYD_LOG_ERROR, "%s: found %zu rows; expected %zu to %zu",
            tyd_table_path(table) ? tyd_table_path(table) : name, count, least, most);
    return false;
}

static bool has_skills(tyd_ctx *ctx) {
    if (players_skill(ctx, 0) && !players_skill(ctx, LIMIT__SKILLS)) return true;
    const char *path = tyd_table_path(tyd_table_get(ctx, TYD_SKILLS_TABLE));
    tyd_log(ctx, TYD_LOG_ERROR, "%s: expected 1 to %d rows with for_players",
            path ? path : TYD_SKILLS_TABLE, LIMIT__SKILLS);
    return false;
}

static bool has_short_hints(tyd_ctx *ctx) {
    const tyd_table *hints = tyd_table_get(ctx, "hints");
    const hint *each;
    for (size_t i = 0; (each = tyd_table_row(hints, i)); i++) {
        if (strlen(each->text) <= LIMIT__HINT_BYTES) continue;
        tyd_log(ctx, TYD_LOG_ERROR, "the hint for \"%s\" has %zu bytes; expected up to %d",
                each->buff, strlen(each->text), LIMIT__HINT_BYTES);
        return false;
    }
    return true;
}

static bool has_buff(tyd_ctx *ctx, const char *name) {
    if (tyd_table_find(tyd_table_get(ctx, "buffs"), name)) return true;
    tyd_log(ctx, TYD_LOG_ERROR, "the table of buffs has no \"%s\", which players are given", name);
    return false;
}

static bool has_room_for_camps(tyd_ctx *ctx, const char *zone) {
    const tyd_table *camps = tyd_table_get(ctx, "camps");
    int monsters = 0;
    const camp *each;
    for (size_t i = 0; (each = tyd_table_row(camps, i)); i++) {
        if (strcasecmp(each->zone, zone) == 0) monsters += each->count;
    }
    if (monsters <= ZONE_MONSTERS_MAX) return true;
    tyd_log(ctx, TYD_LOG_ERROR, "%s: \"%s\" has %d monsters; a zone holds %d",
            tyd_table_path(camps), zone, monsters, ZONE_MONSTERS_MAX);
    return false;
}

tyd_status tables_check(tyd_ctx *ctx) {
    bool is_sound =
        has_skills(ctx) && has_rows(ctx, "zones", 1, LIMIT__PORTALS) &&
        has_rows(ctx, "walls", 0, LIMIT__WALLS) && has_rows(ctx, "portals", 0, LIMIT__PORTALS) &&
        has_rows(ctx, "hints", 0, LIMIT__HINTS) && has_short_hints(ctx) &&
        has_buff(ctx, BUFF_ALWAYS) && has_buff(ctx, BUFF_REVIVED) && has_buff(ctx, BUFF_NEW_DAY);
    const zone_row *zone;
    for (size_t i = 0; is_sound && (zone = tyd_table_row(tyd_table_get(ctx, "zones"), i)); i++)
        is_sound = has_room_for_camps(ctx, zone->name);
    return is_sound ? TYD_OK : TYD_INVALID;
}
