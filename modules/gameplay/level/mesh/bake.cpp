/* Takes each tile through Recast's stages: voxels, regions, contours, polygons and heights. */
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>
#include <math.h>
#include <memory>
#include <stdlib.h>
#include <string.h>

extern "C" {
#include "level/mesh/bake.h"
}

namespace {

/* In cells. */
constexpr int TILE_SIDE = 256, ISLAND_MIN = 8 * 8, MERGED_MAX = 20 * 20, EDGE_MAX = 60;
constexpr float CONTOUR_ERROR = 1.3F, SAMPLE_GAP = 6, HEIGHT_ERROR = 0.75F;

double cell_height_of(const level_measures *measures) {
    return measures->cell / 2;
}

/* Rounding must not turn 0.4 / 0.2 into 3. */
int cells_in(double length, double cell) {
    return static_cast<int>(ceil(length / cell - SLACK));
}

template <typename T> using owned = std::unique_ptr<T, void (*)(T *)>;

struct oven {
    const solid *shape;
    wall_list walls;
    const level_measures *measures;
    float cell = static_cast<float>(measures->cell);
    float cell_height = static_cast<float>(cell_height_of(measures));
    int radius = cells_in(measures->radius, measures->cell);
    int height = cells_in(measures->height, cell_height_of(measures));
    int climb = static_cast<int>(measures->climb / cell_height_of(measures) + SLACK);
    int border = radius + 3;
    double least_rise = cos(measures->slope * M_PI / 180) - SLACK;

    rcContext context{false};
    owned<rcHeightfield> voxels{rcAllocHeightfield(), rcFreeHeightField};
    owned<rcCompactHeightfield> spaces{rcAllocCompactHeightfield(), rcFreeCompactHeightfield};
    owned<rcContourSet> contours{rcAllocContourSet(), rcFreeContourSet};
    owned<rcPolyMesh> polygons{rcAllocPolyMesh(), rcFreePolyMesh};
    owned<rcPolyMeshDetail> heights{rcAllocPolyMeshDetail(), rcFreePolyMeshDetail};
    bool is_sound = voxels && spaces && contours && polygons && heights;
    bool has_floor = false;
};

void rasterize(void *context, const triangle *each) {
    oven &self = *static_cast<oven *>(context);
    vector normal = triangle_normal(each);
    bool is_floor = normal.y >= self.least_rise * sqrt(vector_dot(normal, normal));
    self.has_floor |= is_floor;
    self.is_sound &=
        rcRasterizeTriangle(&self.context, each->corners[0], each->corners[1], each->corners[2],
                            is_floor ? RC_WALKABLE_AREA : RC_NULL_AREA, *self.voxels, self.climb);
}

bool make_voxels(oven &self, uint32_t column, uint32_t row) {
    const float *origin = self.shape->low;
    const uint32_t place[] = {column, 0, row};
    float low[3], high[3];
    int sides[3];
    for (int axis = 0; axis < 3; axis += 2) {
        int before = static_cast<int>(place[axis]) * TILE_SIDE;
        int left = cells_in(self.shape->high[axis] - origin[axis], self.cell) + 1 - before;
        sides[axis] = rcClamp(left, 1, TILE_SIDE) + 2 * self.border;
        low[axis] = origin[axis] + static_cast<float>(before - self.border) * self.cell;
        high[axis] = low[axis] + static_cast<float>(sides[axis]) * self.cell;
    }
    low[1] = origin[1] - self.cell_height;
    high[1] = self.shape->high[1] + self.cell_height;
    if (!rcCreateHeightfield(&self.context, *self.voxels, sides[0], sides[2], low, high, self.cell,
                             self.cell_height))
        return false;
    solid_visit(self.shape, low, high, rasterize, &self);
    return self.is_sound;
}

bool make_spaces(oven &self) {
    rcFilterLowHangingWalkableObstacles(&self.context, self.climb, *self.voxels);
    rcFilterLedgeSpans(&self.context, self.height, self.climb, *self.voxels);
    rcFilterWalkableLowHeightSpans(&self.context, self.height, *self.voxels);
    if (!rcBuildCompactHeightfield(&self.context, self.height, self.climb, *self.voxels,
                                   *self.spaces))
        return false;
    for (size_t i = 0; i < self.walls.count; i++) {
        box area = box_of_wall(self.walls.items[i]);
        const float low[] = {static_cast<float>(area.low.x), self.spaces->bmin[1],
                             static_cast<float>(area.low.y)};
        const float high[] = {static_cast<float>(area.high.x), self.spaces->bmax[1],
                              static_cast<float>(area.high.y)};
        rcMarkBoxArea(&self.context, low, high, RC_NULL_AREA, *self.spaces);
    }
    return rcErodeWalkableArea(&self.context, self.radius, *self.spaces);
}

bool make_polygons(oven &self) {
    rcContext *context = &self.context;
    return rcBuildDistanceField(context, *self.spaces) &&
           rcBuildRegions(context, *self.spaces, self.border, ISLAND_MIN, MERGED_MAX) &&
           rcBuildContours(context, *self.spaces, CONTOUR_ERROR, EDGE_MAX, *self.contours) &&
           (self.contours->nconts == 0 ||
            (rcBuildPolyMesh(context, *self.contours, DT_VERTS_PER_POLYGON, *self.polygons) &&
             rcBuildPolyMeshDetail(context, *self.polygons, *self.spaces, SAMPLE_GAP * self.cell,
                                   HEIGHT_ERROR * self.cell, *self.heights)));
}

bool append(baked_tiles *tiles, const unsigned char *data, uint32_t size) {
    void *grown = realloc(tiles->bytes, tiles->size + sizeof size + size);
    if (!grown) return false;
    tiles->bytes = static_cast<unsigned char *>(grown);
    memcpy(mempcpy(tiles->bytes + tiles->size, &size, sizeof size), data, size);
    tiles->size += sizeof size + size;
    return true;
}

bool keep(const oven &self, uint32_t column, uint32_t row, baked_tiles *tiles) {
    const rcPolyMesh &polygons = *self.polygons;
    for (int i = 0; i < polygons.npolys; i++) polygons.flags[i] = 1;
    dtNavMeshCreateParams made{};
    made.verts = polygons.verts, made.vertCount = polygons.nverts;
    made.polys = polygons.polys, made.polyCount = polygons.npolys, made.nvp = polygons.nvp;
    made.polyFlags = polygons.flags, made.polyAreas = polygons.areas;
    made.detailMeshes = self.heights->meshes;
    made.detailVerts = self.heights->verts, made.detailVertsCount = self.heights->nverts;
    made.detailTris = self.heights->tris, made.detailTriCount = self.heights->ntris;
    made.tileX = static_cast<int>(column), made.tileY = static_cast<int>(row);
    rcVcopy(made.bmin, polygons.bmin);
    rcVcopy(made.bmax, polygons.bmax);
    made.walkableHeight = static_cast<float>(self.measures->height);
    made.walkableRadius = static_cast<float>(self.measures->radius);
    made.walkableClimb = static_cast<float>(self.measures->climb) + self.cell_height;
    made.cs = self.cell, made.ch = self.cell_height;
    made.buildBvTree = true;
    unsigned char *data = nullptr;
    int size = 0;
    bool is_kept = dtCreateNavMeshData(&made, &data, &size) &&
                   append(tiles, data, static_cast<uint32_t>(size));
    dtFree(data);
    return is_kept;
}

} // namespace

tiling tiling_of(const solid *solid, const level_measures *measures) {
    double side = TILE_SIDE * measures->cell;
    tiling plan = {side, static_cast<uint32_t>((solid->high[0] - solid->low[0]) / side) + 1,
                   static_cast<uint32_t>((solid->high[2] - solid->low[2]) / side) + 1,
                   (RC_SPAN_MAX_HEIGHT - 2) * cell_height_of(measures) - 2 * measures->height,
                   UINT16_MAX + 1};
    while (static_cast<uint64_t>(plan.polygons_max) * plan.columns * plan.rows >
           1 << REFERENCE_BITS)
        plan.polygons_max /= 2;
    return plan;
}

bool bake(const solid *solid, const level_source *source, const level_measures *measures,
          baked_tiles *tiles, problems *faults) {
    tiling plan = tiling_of(solid, measures);
    for (uint32_t i = 0; i < plan.columns * plan.rows; i++) {
        if (source->job &&
            (!tyd_job_is_wanted(source->job) || tyd_job_is_shutting_down(source->job)))
            return false;
        uint32_t column = i % plan.columns, row = i / plan.columns;
        oven tile{solid, source->walls, measures};
        bool is_baked = tile.is_sound && make_voxels(tile, column, row) &&
                        (!tile.has_floor || (make_spaces(tile) && make_polygons(tile)));
        auto count = static_cast<uint32_t>(is_baked ? tile.polygons->npolys : 0);
        if (is_baked && count <= plan.polygons_max &&
            (count == 0 || keep(tile, column, row, tiles)))
            continue;
        problems_add(faults, {source->path, 0},
                     "the mesh is too intricate to bake near x = %.0f, z = %.0f, or memory has run "
                     "out; simplify it there, or raise its \"cell\"",
                     solid->low[0] + (column + 0.5) * plan.side,
                     solid->low[2] + (row + 0.5) * plan.side);
        return false;
    }
    return true;
}
