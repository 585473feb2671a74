/* Opens a realm's zones, each when a player first needs it. They stay until the server stops: with
 * nobody near, their monsters sleep. */
#include <strings.h>

#include "combat.h"

static tyd_status pitch_camps(tyd_ctx *ctx, const char *name, tyd_actor zone) {
    const camp *each;
    for (size_t i = 0; (each = tyd_table_row(tyd_table_get(ctx, "camps"), i)); i++) {
        if (strcasecmp(each->zone, name) != 0) continue;
        for (int32_t made = 0; made < each->count; made++) {
            tyd_point home = scatter(ctx, (tyd_point){each->x, each->y}, each->spread);
            tyd_unit_def monster = {.monster = each->monster, .zone = zone, .at = home};
            TYD_TRY(tyd_unit_spawn(ctx, &monster, NULL));
        }
    }
    return TYD_OK;
}

/* Only one actor can have a name, so if players on two cores open a zone at once, one finds it. */
tyd_status zone_open(tyd_ctx *ctx, uint16_t realm, const char *name, tyd_actor *zone) {
    const zone_row *row = tyd_table_find(tyd_table_get(ctx, "zones"), name);
    if (!row) return TYD_NOT_FOUND;
    row_name title;
    snprintf(title, sizeof title, "%u %s", realm, row->name);
    tyd_zone_def def = {.name = title,
                        .half_size = LIMIT__ZONE_HALF_SIZE,
                        .place = TYD_ON_CORE,
                        .core = (realm + (uint32_t)row->core) % tyd_core_count(ctx)};
    tyd_status status = tyd_zone_spawn(ctx, &def, zone);
    if (status == TYD_OK) return pitch_camps(ctx, name, *zone);
    *zone = tyd_find(ctx, title);
    return zone->bits ? TYD_OK : status;
}
