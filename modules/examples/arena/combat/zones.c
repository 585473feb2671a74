/* Opens a realm's zones, each when a player first needs it. They stay until their node stops: with
 * nobody near, their monsters sleep. */
#include <strings.h>

#include "combat.h"

tyd_status zone_pitch_camps(tyd_ctx *ctx) {
    tyd_bytes name = tyd_zone_argument(ctx);
    if (name.size != sizeof(row_name)) return TYD_OK; /* another module's zone */
    const camp *each;
    for (size_t i = 0; (each = tyd_table_row(tyd_table_get(ctx, "camps"), i)); i++) {
        if (strcasecmp(each->zone, name.data) != 0) continue;
        for (int32_t made = 0; made < each->count; made++) {
            tyd_point home = scatter(ctx, (tyd_point){each->x, each->y}, each->spread);
            tyd_unit_def monster = {.monster = each->monster, .zone = tyd_self(ctx), .at = home};
            TYD_TRY(tyd_unit_spawn(ctx, &monster, NULL));
        }
    }
    return TYD_OK;
}

tyd_status zone_open(tyd_ctx *ctx, uint16_t realm, const char *name, tyd_actor *zone) {
    const zone_row *row = tyd_table_find(tyd_table_get(ctx, "zones"), name);
    if (!row) return TYD_NOT_FOUND;
    row_name title, argument = "";
    row_name_set(argument, row->name);
    snprintf(title, sizeof title, "%u %s", realm, row->name);
    tyd_wall walls[LIMIT__WALLS];
    tyd_zone_def def = {.name = title,
                        .half_size = LIMIT__ZONE_HALF_SIZE,
                        .place = TYD_ON_CORE,
                        .core = (realm + (uint32_t)row->core) % tyd_core_count(ctx),
                        .by_load = true,
                        .argument = TYD_BODY(argument),
                        .walls = {walls, walls_of(ctx, row->name, walls)}};
    return tyd_zone_open(ctx, &def, zone);
}
