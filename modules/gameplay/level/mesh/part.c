/* From the text of a mesh to a level: read it, look it over, and bake it unless that is on disk. */
#include "level/mesh/part.h"

#include "common/check.h"
#include "common/part.h"
#include "level/mesh/bake_file.h"
#include "level/mesh/mesh.h"
#include "level/mesh/survey.h"

/* Its four sides block sight, from the lowest floor to over the head of one on the highest. */
static bool add_wall(struct solid *solid, tyd_wall wall, float bottom, float top) {
    box area = box_of_wall(wall);
    if (area.low.x > solid->high[0] || area.high.x < solid->low[0] || area.low.y > solid->high[2] ||
        area.high.y < solid->low[2])
        return true;
    float x0 = (float)MAX(area.low.x, solid->low[0]), x1 = (float)MIN(area.high.x, solid->high[0]);
    float z0 = (float)MAX(area.low.y, solid->low[2]), z1 = (float)MIN(area.high.y, solid->high[2]);
    const float xs[] = {x0, x0, x1, x1, x0}, zs[] = {z0, z1, z1, z0, z0};
    for (int i = 0; i < 4; i++) {
        float xa = xs[i], za = zs[i], xb = xs[i + 1], zb = zs[i + 1];
        if (xa == xb && za == zb) continue;
        if (!solid_add(solid, (triangle){{{xa, bottom, za}, {xb, bottom, zb}, {xb, top, zb}}}) ||
            !solid_add(solid, (triangle){{{xa, bottom, za}, {xb, top, zb}, {xa, top, za}}}))
            return false;
    }
    return true;
}

static bool add_walls(struct solid *solid, wall_list walls, double height) {
    float bottom = solid->low[1], top = solid->high[1] + (float)height;
    for (size_t i = 0; i < walls.count; i++) {
        if (!add_wall(solid, walls.items[i], bottom, top)) return false;
    }
    return walls.count == 0 || solid_index(solid);
}

static bool make_solid(struct solid *solid, const level_source *source,
                       const level_settings *settings, const char *text, problems *faults) {
    normals_tally tally = {0, 0};
    if (!obj_read(text, source->path, settings, solid, &tally, faults)) return false;
    bool has_memory = solid_index(solid);
    if (has_memory && !survey_mesh(solid, tally, settings, source->path, faults)) return false;
    if (has_memory && add_walls(solid, source->walls, settings->measures.height)) return true;
    problems_lack_memory(faults, (place){source->path, 0});
    return false;
}

static bool get_tiles(const struct solid *solid, const level_source *source,
                      const level_measures *measures, baked_tiles *tiles, problems *faults) {
    uint64_t key = bake_key(solid, source->walls, measures);
    if (source->bake_path && bake_file_read(source->bake_path, key, tiles)) return true;
    if (!bake(solid, source, measures, tiles, faults)) return false;
    if (tiles->size == 0) survey_lack_of_floor(solid, measures, source->path, faults);
    if (tiles->size > 0 && source->bake_path)
        bake_file_write(source->bake_path, key, *tiles, faults);
    return tiles->size > 0;
}

static struct level *read_mesh(const level_source *source, const level_settings *settings,
                               const char *text, problems *faults) {
    struct solid solid = {0};
    baked_tiles tiles = {0};
    struct level *level = NULL;
    if (make_solid(&solid, source, settings, text, faults) &&
        get_tiles(&solid, source, &settings->measures, &tiles, faults)) {
        level = problems_need(faults, (place){source->path, 0},
                              mesh_open(solid, tiles, &settings->measures));
    } else {
        solid_free(&solid);
    }
    free(tiles.bytes);
    return level;
}

PART(struct mesh_part) = {read_mesh};
