/* Shows a level's outlines, and a unit's path. */
#include "game/inspect_level.h"

enum { TRACES_PER_CALL = 128, PATH_SHOWN = 256 };

static void show_bounds(const struct level *level, tyd_inspection *out) {
    const tyd_level_info *info = &level->info;
    const tyd_field fields[] = {
        {"kind", .text = level->ops->kind == LEVEL_MESH ? "mesh"
                         : level->is_tiled              ? "map"
                                                        : "walls"},
        {"summary", .text = info->summary},
        {"x0", TYD_FIELD_NUMBER, .number = in_thousandths(info->low.x)},
        {"y0", TYD_FIELD_NUMBER, .number = in_thousandths(info->low.y)},
        {"x1", TYD_FIELD_NUMBER, .number = in_thousandths(info->high.x)},
        {"y1", TYD_FIELD_NUMBER, .number = in_thousandths(info->high.y)},
    };
    tyd_show_fields(out, "Level", fields, COUNT_OF(fields));
}

static void show_outline(const outline *shape, tyd_inspection *out) {
    tyd_field fields[2 + 2 * OUTLINE_CORNERS_MAX] = {
        {"height", TYD_FIELD_NUMBER, .number = in_thousandths(shape->height)},
        {"is_see_through", TYD_FIELD_FLAG, .flag = shape->is_see_through}};
    size_t count = 2;
    for (const tyd_point *each = shape->corners; each < shape->corners + shape->count; each++) {
        fields[count++] = (tyd_field){"x", TYD_FIELD_NUMBER, .number = in_thousandths(each->x)};
        fields[count++] = (tyd_field){"y", TYD_FIELD_NUMBER, .number = in_thousandths(each->y)};
    }
    tyd_show_fields(out, "Outline", fields, count);
}

void inspect_level(const struct zone *zone, tyd_inspection *out) {
    const struct level *level = zone->level;
    uint64_t *cursor = tyd_inspection_cursor(out);
    if (!level) return;
    if (*cursor == 0) show_bounds(level, out);
    for (int i = 0; i == 0 || (i < TRACES_PER_CALL && *cursor != 0); i++) {
        outline found;
        *cursor = level->ops->trace(level, *cursor, &found);
        if (found.count > 0) show_outline(&found, out);
    }
}

void inspect_path(tyd_ctx *ctx, const tyd_unit *unit, tyd_inspection *out) {
    tyd_point points[1 + PATH_SHOWN] = {tyd_unit_position(ctx, unit)};
    size_t legs = tyd_unit_path(unit, points + 1, PATH_SHOWN);
    for (size_t i = 0; legs > 0 && i <= MIN(legs, PATH_SHOWN); i++) {
        const tyd_field fields[] = {{"x", TYD_FIELD_NUMBER, .number = in_thousandths(points[i].x)},
                                    {"y", TYD_FIELD_NUMBER, .number = in_thousandths(points[i].y)}};
        tyd_show_fields(out, "Path", fields, COUNT_OF(fields));
    }
}
