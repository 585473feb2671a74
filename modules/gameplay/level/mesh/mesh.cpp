/* Opens a bake as a level, and answers what needs no search. */
#include <DetourAlloc.h>
#include <stdio.h>
#include <string.h>

#include "level/mesh/floors.h"

namespace {

/* Of a unit's height. */
constexpr double EYE_SHARE = 0.75;

/* The most that the heights of a level polygon differ. */
constexpr float LEVEL_ERROR = 0.001F;

vector eye_of(const mesh &self, spot at) {
    return {at.at.x, at.height + EYE_SHARE * self.measures.height, at.at.y};
}

/* The ends are put in order, so that rounding can't make a line clear one way only. */
bool has_line(const level *level, spot a, spot b) {
    const mesh &self = mesh_of(level);
    if (isnan(b.height)) b.height = mesh_locate(self, b, a.height, ANY_REGION).at.height;
    bool is_in_order = a.at.x != b.at.x   ? a.at.x < b.at.x
                       : a.at.y != b.at.y ? a.at.y < b.at.y
                                          : a.height < b.height;
    return !solid_cast(&self.solid, eye_of(self, is_in_order ? a : b),
                       eye_of(self, is_in_order ? b : a), nullptr);
}

bool has_straight_way(const level *level, spot from, tyd_point to) {
    const mesh &self = mesh_of(level);
    dtRaycastHit end{};
    return dtStatusSucceed(self.query->raycast(
               mesh_locate(self, from, 0, ANY_REGION).polygon, position_of(from).numbers,
               position_of({to, from.height}).numbers, &open_floor, 0, &end)) &&
           end.t >= 1;
}

spot place_on(const level *level, spot wanted, double usual) {
    return mesh_locate(mesh_of(level), wanted, usual, ANY_REGION).at;
}

spot approach(const level *level, spot from, spot wanted, double within) {
    const mesh &self = mesh_of(level);
    uint32_t region = patch_of(self, mesh_locate(self, from, 0, ANY_REGION).polygon).region;
    footing found = mesh_locate(self, wanted, from.height, region, within + WRONG_FLOOR + SLACK);
    return found.polygon ? found.at : from;
}

/* The cursor is a polygon's tile, above its own number. */
size_t trace(const level *level, size_t cursor, outline *found) {
    const mesh &self = mesh_of(level);
    *found = {};
    size_t index = cursor >> 32, each = cursor & UINT32_MAX;
    const dtMeshTile *tile = tile_of(self, static_cast<int>(index));
    dtPolyRef polygon = self.polygons->getPolyRefBase(tile) | static_cast<dtPolyRef>(each);
    surface shape(self, polygon);
    const patch &known = patch_of(self, polygon);
    for (int i = 0; i < shape.polygon->vertCount && known.region != 0 && !known.is_roof; i++) {
        found->corners[found->count++] = spot_of(shape.vertex(i)).at;
        found->height += static_cast<double>(shape.vertex(i)[1]) / shape.polygon->vertCount;
    }
    if (static_cast<int>(each) + 1 < tile->header->polyCount) return cursor + 1;
    return static_cast<int>(index) + 1 < self.tile_count ? (index + 1) << 32 : 0;
}

void free_mesh(level *level) {
    mesh *self = reinterpret_cast<mesh *>(level);
    dtFreeNavMeshQuery(self->query);
    dtFreeNavMesh(self->polygons);
    solid_free(&self->solid);
    free(self->patches);
    free(self->first_patches);
    free(self);
}

const level_ops mesh_ops = {LEVEL_MESH,         has_line, has_straight_way,
                            place_on,           approach, mesh_begin_search,
                            mesh_resume_search, trace,    free_mesh};

bool add_tiles(mesh &self, baked_tiles tiles, tiling plan) {
    dtNavMeshParams layout = {{self.solid.low[0], self.solid.low[1], self.solid.low[2]},
                              static_cast<float>(plan.side),
                              static_cast<float>(plan.side),
                              static_cast<int>(plan.columns * plan.rows),
                              static_cast<int>(plan.polygons_max)};
    if (dtStatusFailed(self.polygons->init(&layout))) return false;
    for (size_t at = 0; at < tiles.size; self.tile_count++) {
        uint32_t size;
        memcpy(&size, tiles.bytes + at, sizeof size);
        auto *data = static_cast<unsigned char *>(dtAlloc(size, DT_ALLOC_PERM));
        if (data) memcpy(data, tiles.bytes + at + sizeof size, size);
        if (!data || dtStatusFailed(self.polygons->addTile(data, static_cast<int>(size),
                                                           DT_TILE_FREE_DATA, 0, nullptr))) {
            dtFree(data);
            return false;
        }
        self.first_patches[self.tile_count + 1] =
            self.first_patches[self.tile_count] +
            static_cast<uint32_t>(tile_of(self, self.tile_count)->header->polyCount);
        at += sizeof size + size;
    }
    return true;
}

/* Recast's heights are those of its voxels. These are the mesh's own. */
void settle_vertices(const mesh &self, float *vertices, int count) {
    double reach = MAX(self.measures.climb, 3 * self.measures.cell);
    for (float *each = vertices; count-- > 0; each += 3) {
        vector above = {each[0], each[1] + self.measures.cell, each[2]};
        hit floor;
        if (solid_cast(&self.solid, above, {above.x, each[1] - reach, above.z}, &floor))
            each[1] = static_cast<float>(above.y - floor.share * (self.measures.cell + reach));
    }
}

void measure_heights(const mesh &self, const dtMeshTile *tile) {
    settle_vertices(self, tile->verts, tile->header->vertCount);
    settle_vertices(self, tile->detailVerts, tile->header->detailVertCount);
    for (int i = 0; i < tile->header->polyCount; i++) {
        dtPolyRef polygon = self.polygons->getPolyRefBase(tile) | static_cast<dtPolyRef>(i);
        surface shape(self, polygon);
        float height = roundf(shape.vertex(0)[1] * 4096) / 4096 + 0.0F;
        for (int each = 1; each < shape.vertex_count(); each++) {
            if (fabsf(shape.vertex(each)[1] - height) > LEVEL_ERROR) height = NAN;
        }
        patch_of(self, polygon).height = height;
    }
}

bool fill(mesh &self, baked_tiles tiles) {
    tiling plan = tiling_of(&self.solid, &self.measures);
    self.polygons = dtAllocNavMesh();
    self.query = dtAllocNavMeshQuery();
    self.first_patches =
        static_cast<uint32_t *>(calloc(size_t{plan.columns} * plan.rows + 1, sizeof(uint32_t)));
    if (!self.polygons || !self.query || !self.first_patches || !add_tiles(self, tiles, plan) ||
        dtStatusFailed(self.query->init(self.polygons, 4)))
        return false;
    uint32_t count = self.first_patches[self.tile_count];
    self.patches = static_cast<patch *>(calloc(count + 1, sizeof(patch)));
    if (!self.patches) return false;
    for (int i = 0; i < self.tile_count; i++) measure_heights(self, tile_of(self, i));
    tyd_level_info &info = self.level.info;
    info.low = spot_of(self.solid.low).at;
    info.high = spot_of(self.solid.high).at;
    snprintf(info.summary, sizeof info.summary,
             "a mesh of %.4g by %.4g, whose floors have %u polygon%s", info.high.x - info.low.x,
             info.high.y - info.low.y, count, count == 1 ? "" : "s");
    return mesh_find_regions(self);
}

} // namespace

level *mesh_open(solid solid, baked_tiles tiles, const level_measures *measures) {
    auto *self = static_cast<mesh *>(calloc(1, sizeof(mesh)));
    if (!self) {
        solid_free(&solid);
        return nullptr;
    }
    self->level.ops = &mesh_ops;
    self->solid = solid;
    self->measures = *measures;
    if (fill(*self, tiles)) return &self->level;
    free_mesh(&self->level);
    return nullptr;
}
