/* Tells a mesh that is mirrored, on its side, too large or in the wrong scale. */
#include "level/mesh/survey.h"

#include <math.h>
#include <string.h>

#include "common/check.h"
#include "level/mesh/bake.h"

enum { SAMPLES_MAX = 20000 };

/* Rays start this far off their own triangle. */
#define LIFT 0.01

#define SET_SCALE "write {\"scale\": %g} in %.80s" SETTINGS_SUFFIX

static vector size_of(const struct solid *solid) {
    return vector_minus(vector_of(solid->high), vector_of(solid->low));
}

/* Areas as they are seen along an axis. */
typedef struct {
    double floors;   /* that face up, with room to stand */
    double reversed; /* that would be floors if they were turned over, and are no ceilings */
    vector facing;   /* along each axis, either way */
    double shortest_edge;
} findings;

static bool is_ceiling(const struct solid *solid, vector centre, double height) {
    vector from = {centre.x, centre.y - LIFT, centre.z}, to = {from.x, solid->low[1] - 1, from.z};
    hit floor;
    return solid_cast(solid, from, to, &floor) && floor.is_front &&
           floor.share * (from.y - to.y) >= height;
}

/* It stands for `weight` triangles. */
static void sample(findings *self, const struct solid *solid, const triangle *each, double weight,
                   const level_measures *measures) {
    vector a = vector_of(each->corners[0]), b = vector_of(each->corners[1]);
    vector c = vector_of(each->corners[2]), normal = triangle_normal(each);
    if (fabs(normal.y) < cos(measures->slope * M_PI / 180) * sqrt(vector_dot(normal, normal)))
        return;
    vector centre = {(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3, (a.z + b.z + c.z) / 3};
    if (solid_cast(solid, (vector){centre.x, centre.y + LIFT, centre.z},
                   (vector){centre.x, centre.y + measures->height, centre.z}, NULL))
        return;
    if (normal.y > 0) self->floors += weight * normal.y;
    if (normal.y < 0 && !is_ceiling(solid, centre, measures->height))
        self->reversed -= weight * normal.y;
}

/* A large triangle is never passed over, as it may be all of the floor. */
static findings look_over(const struct solid *solid, const level_measures *measures) {
    findings all = {.shortest_edge = INFINITY};
    for (const triangle *each = solid->triangles; each < solid->triangles + solid->count; each++) {
        vector normal = triangle_normal(each);
        vector edge = vector_minus(vector_of(each->corners[1]), vector_of(each->corners[0]));
        all.facing = (vector){all.facing.x + fabs(normal.x), all.facing.y + fabs(normal.y),
                              all.facing.z + fabs(normal.z)};
        all.shortest_edge = fmin(all.shortest_edge, sqrt(vector_dot(edge, edge)));
    }
    for (uint32_t i = 0, stride = solid->count / SAMPLES_MAX + 1; i < solid->count; i++) {
        const triangle *each = &solid->triangles[i];
        bool is_large = fabs(triangle_normal(each).y) * SAMPLES_MAX > all.facing.y;
        if (is_large || i % stride == 0) sample(&all, solid, each, is_large ? 1 : stride, measures);
    }
    return all;
}

static bool check_size(const struct solid *solid, const level_measures *measures, place whole,
                       problems *faults) {
    vector size = size_of(solid);
    tiling plan = tiling_of(solid, measures);
    if ((double)plan.columns * plan.rows <= TILES_MAX && size.y <= plan.tallest) return true;
    problems_add(faults, whole,
                 "the mesh is too large: it is %.0f by %.0f and %.0f high, and with a cell of %g "
                 "the limit is about %.0f square and %.0f high. If it is in the wrong scale, such "
                 "as centimetres, " SET_SCALE "; if not, raise \"cell\" there, or split it",
                 size.x, size.z, size.y, measures->cell, sqrt(TILES_MAX) * plan.side, plan.tallest,
                 measures->scale / 100, basename(whole.file));
    return false;
}

bool survey_mesh(const struct solid *solid, normals_tally tally, const level_settings *settings,
                 const char *path, problems *faults) {
    const level_measures *measures = &settings->measures;
    place whole = {path, 0};
    if (!check_size(solid, measures, whole, faults)) return false;
    findings found = look_over(solid, measures);
    vector size = size_of(solid);
    bool defies_normals = tally.opposed > 2 * tally.agreeing;
    if (!settings->flip && found.facing.z > 2 * MAX(found.facing.x, found.facing.y) &&
        size.z < MIN(size.x, size.y) / 2) {
        problems_add(faults, whole, "the mesh is on its side, with z up; export it with y up");
        return false;
    }
    if (!settings->flip && (defies_normals || found.reversed > 2 * found.floors)) {
        problems_add(faults, whole,
                     "the mesh is mirrored, or inside out: %s. An export that negates an axis must "
                     "reverse each face's winding too. Or write {\"flip\": true} in "
                     "%.80s" SETTINGS_SUFFIX " to turn the faces over, or false if they are right",
                     defies_normals ? "its faces are wound against their normals"
                                    : "most of its floors face down",
                     basename(path));
        return false;
    }
    if (MIN(size.x, size.z) >= 150 * measures->height && size.y >= 75 * measures->height &&
        found.shortest_edge >= 2 * measures->height)
        problems_warn(faults, whole,
                      "the mesh is %.0f by %.0f and %.0f high, with no fine detail, for units %g "
                      "high; if it is in the wrong scale, such as centimetres, " SET_SCALE,
                      size.x, size.z, size.y, measures->height, measures->scale / 100,
                      basename(path));
    return true;
}

void survey_lack_of_floor(const struct solid *solid, const level_measures *measures,
                          const char *path, problems *faults) {
    vector size = size_of(solid);
    if (MAX(size.x, size.z) < 12 * measures->radius) {
        problems_add(faults, (place){path, 0},
                     "the mesh is too small to stand on: it is %.3g by %.3g, and a unit is %g "
                     "wide. If it is in the wrong scale, " SET_SCALE ", or whatever is right",
                     size.x, size.z, 2 * measures->radius, measures->scale * 100, basename(path));
    } else {
        problems_add(faults, (place){path, 0},
                     "the mesh has no floor: nothing in it faces up, slopes by under %g degrees, "
                     "and has room for a unit %g wide and %g high. Is its scale right, and y up?",
                     measures->slope, 2 * measures->radius, measures->height);
    }
}
