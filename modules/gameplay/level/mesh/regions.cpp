/* Groups polygons into regions. Recast sees only surfaces, so it leaves floors inside obstacles and
 * on top of them, which this picks out. */
#include "level/mesh/floors.h"

namespace {

constexpr uint32_t UNSEEN = 0;
constexpr uint32_t SAMPLES = 8;
constexpr int NEIGHBOURS_MAX = 64;

struct region {
    uint32_t first; /* of its polygons, in the order that they were found */
    uint32_t count;
    double area;
};

double area_of(const surface &shape) {
    double doubled = 0;
    for (int i = 2; i < shape.polygon->vertCount; i++) {
        vector first = vector_of(shape.vertex(0));
        doubled += vector_cross(vector_minus(vector_of(shape.vertex(i - 1)), first),
                                vector_minus(vector_of(shape.vertex(i)), first))
                       .y;
    }
    return fabs(doubled) / 2;
}

region flood(const mesh &self, dtPolyRef start, uint32_t number, dtPolyRef *order, uint32_t first) {
    region found = {first, 1, 0};
    patch_of(self, order[first] = start).region = number;
    for (uint32_t i = 0; i < found.count; i++) {
        surface shape(self, order[first + i]);
        found.area += area_of(shape);
        for (unsigned link = shape.polygon->firstLink; link != DT_NULL_LINK;
             link = shape.tile->links[link].next) {
            dtPolyRef next = shape.tile->links[link].ref;
            if (patch_of(self, next).region == UNSEEN)
                patch_of(self, order[first + found.count++] = next).region = number;
        }
    }
    return found;
}

bool sees_back(const mesh &self, vector from, vector way) {
    vector size = vector_minus(vector_of(self.solid.high), vector_of(self.solid.low));
    double far = size.x + size.y + size.z;
    hit first;
    return solid_cast(&self.solid, from,
                      {from.x + way.x * far, from.y + way.y * far, from.z + way.z * far}, &first) &&
           !first.is_front;
}

/* It sees the back of a face above it, and on three sides or four. */
bool is_enclosed(const mesh &self, dtPolyRef polygon) {
    surface shape(self, polygon);
    vector eye = {0, self.measures.height / 2, 0};
    for (int i = 0; i < 3; i++) {
        vector corner = vector_of(shape.vertex(shape.corners_of(0)[i]));
        eye = {eye.x + corner.x / 3, eye.y + corner.y / 3, eye.z + corner.z / 3};
    }
    return sees_back(self, eye, {0, 1, 0}) &&
           sees_back(self, eye, {1, 0, 0.1}) + sees_back(self, eye, {-1, 0, -0.1}) +
                   sees_back(self, eye, {-0.1, 0, 1}) + sees_back(self, eye, {0.1, 0, -1}) >=
               3;
}

/* Whether a far larger region lies just below one of its corners. */
bool overlooks(const mesh &self, dtPolyRef polygon, const region *regions) {
    surface shape(self, polygon);
    double area = regions[patch_of(self, polygon).region - 1].area;
    auto reach = static_cast<float>(2 * self.measures.radius + 6 * self.measures.cell);
    for (int i = 0; i < shape.polygon->vertCount; i++) {
        const float *corner = shape.vertex(i);
        const float extents[] = {reach, self.solid.high[1] - self.solid.low[1], reach};
        dtPolyRef near[NEIGHBOURS_MAX];
        int count = 0;
        self.query->queryPolygons(corner, extents, &open_floor, near, &count, NEIGHBOURS_MAX);
        while (count-- > 0) {
            float below[3];
            self.query->closestPointOnPoly(near[count], corner, below, nullptr);
            if (regions[patch_of(self, near[count]).region - 1].area > 2 * area &&
                below[1] < corner[1] - self.measures.climb &&
                is_within(spot_of(below).at, spot_of(corner).at, reach))
                return true;
        }
    }
    return false;
}

void judge(mesh &self, const region *regions, const region &each, const dtPolyRef *order,
           bool is_largest) {
    const dtPolyRef *own = order + each.first;
    bool is_inside = !is_largest, is_roof = false;
    for (uint32_t i = 0; i < each.count && !is_largest; i += each.count / SAMPLES + 1) {
        is_inside = is_inside && is_enclosed(self, own[i]);
        is_roof = is_roof || overlooks(self, own[i], regions);
    }
    self.level.info.regions += !is_inside && !is_roof;
    for (uint32_t i = 0; i < each.count; i++) {
        patch_of(self, own[i]).is_roof = is_roof;
        if (!is_inside) continue;
        patch_of(self, own[i]).region = 0;
        self.polygons->setPolyFlags(own[i], 0);
    }
}

} // namespace

bool mesh_find_regions(mesh &self) {
    uint32_t total = self.first_patches[self.tile_count], found = 0, count = 0, largest = 0;
    auto *order = static_cast<dtPolyRef *>(calloc(total + 1, sizeof(dtPolyRef)));
    auto *regions = static_cast<region *>(calloc(total + 1, sizeof(region)));
    bool has_memory = order && regions;
    for (int i = 0; i < self.tile_count && has_memory; i++) {
        dtPolyRef base = self.polygons->getPolyRefBase(tile_of(self, i));
        for (uint32_t each = 0; each < self.first_patches[i + 1] - self.first_patches[i]; each++) {
            if (patch_of(self, base | each).region != UNSEEN) continue;
            regions[count] = flood(self, base | each, count + 1, order, found);
            if (regions[count].area > regions[largest].area) largest = count;
            found += regions[count++].count;
        }
    }
    for (uint32_t i = 0; i < count; i++) judge(self, regions, regions[i], order, i == largest);
    free(order);
    free(regions);
    return has_memory;
}
