/* Has Detour find a corridor of polygons and pull it straight, and then breaks each straight line
 * wherever the ground's slope changes. */
#include <DetourNode.h>
#include <algorithm>
#include <float.h>

#include "level/mesh/floors.h"

namespace {

constexpr int CORRIDOR_MAX = 4096, CORNERS_MAX = 1024, CROSSINGS_MAX = 1024, NODES_MAX = 65535;

/* The most that a leg's height differs from the floor's. */
constexpr double HEIGHT_ERROR = 0.1;

constexpr double ON_LINE = 0.02;

/* What is too little to count against the budget: a look this far round the goal, and a straight
 * line over so many polygons. */
constexpr double GLANCE = 2;
constexpr int STROLL = 32;

/* To consider so many polygons for the goal costs about as much as to visit a node. */
constexpr int POLYGONS_PER_NODE = 4;

/* Where a straight line crosses an edge of the ground's triangles. */
struct crossing {
    double share;
    double height;
};

struct mesh_search {
    struct search search;
    const mesh *owner;
    dtNavMeshQuery *query;
    spot wanted;
    footing from, to; /* the second has no polygon until it is found */
    int length;       /* of the corridor, once it is known */
    dtPolyRef corridor[CORRIDOR_MAX];
    float corners[CORNERS_MAX][3];
    dtPolyRef entered[CORNERS_MAX]; /* at each corner */
    crossing crossings[CROSSINGS_MAX];
};

void free_search(search *search) {
    dtFreeNavMeshQuery(reinterpret_cast<mesh_search *>(search)->query);
    free(search);
}

mesh_search *make_search() {
    auto *self = static_cast<mesh_search *>(calloc(1, sizeof(mesh_search)));
    if (!self) return nullptr;
    self->search.free = free_search;
    return self;
}

/* A polygon has a node for each side of a tile that it is entered from. */
bool attach(mesh_search &self, const mesh &owner) {
    int nodes =
        static_cast<int>(MIN(2 * owner.first_patches[owner.tile_count] + 64, uint32_t{NODES_MAX}));
    self.owner = &owner;
    if (self.query && self.query->getAttachedNavMesh() == owner.polygons &&
        self.query->getNodePool()->getMaxNodes() >= nodes)
        return true;
    if (!self.query) self.query = dtAllocNavMeshQuery();
    if (self.query && dtStatusSucceed(self.query->init(owner.polygons, nodes))) return true;
    dtFreeNavMeshQuery(self.query);
    self.query = nullptr;
    return false;
}

/* A* goes by the middles of edges, and so would bend a walk across open ground. */
bool is_straight(mesh_search &self, const position &from, const position &to) {
    float share = 0, normal[3];
    dtStatus status =
        self.query->raycast(self.from.polygon, from.numbers, to.numbers, &open_floor, &share,
                            normal, self.corridor, &self.length, CORRIDOR_MAX);
    return status == DT_SUCCESS && share == FLT_MAX && self.length > 0 &&
           self.corridor[self.length - 1] == self.to.polygon;
}

/* Makes one straight line into as few legs as keep near the ground. */
class leg_cutter {
    spot from, to;
    double length = distance(from.at, to.at);
    path *legs;
    crossing start, latest;
    double least_slope = -INFINITY, most_slope = INFINITY;

  public:
    leg_cutter(spot a, spot b, path *out)
        : from(a), to(b), legs(out), start{0, a.height}, latest(start) {}

    void pass(crossing next) {
        if ((next.share - latest.share) * length < ON_LINE / 2) return;
        double slope = (next.height - start.height) / (next.share - start.share);
        if (slope < least_slope || slope > most_slope) {
            path_add(legs, {point_between(from.at, to.at, latest.share), latest.height});
            start = latest;
            least_slope = -INFINITY, most_slope = INFINITY;
        }
        double run = next.share - start.share, rise = next.height - start.height;
        least_slope = MAX(least_slope, (rise - HEIGHT_ERROR) / run);
        most_slope = MIN(most_slope, (rise + HEIGHT_ERROR) / run);
        latest = next;
    }
};

/* A vertex that is all but on the line counts too, since a path often runs along an edge. */
int find_crossings(const surface &shape, spot from, spot to, crossing *found) {
    double length = distance(from.at, to.at);
    tyd_point along = {(to.at.x - from.at.x) / length, (to.at.y - from.at.y) / length};
    crossing beside[UINT8_MAX + DT_VERTS_PER_POLYGON];
    double sides[UINT8_MAX + DT_VERTS_PER_POLYGON];
    int count = 0;
    auto add = [&](crossing each) {
        if (each.share > 0 && (1 - each.share) * length > ON_LINE) found[count++] = each;
    };
    for (int i = 0; i < shape.vertex_count(); i++) {
        double x = shape.vertex(i)[0] - from.at.x, y = shape.vertex(i)[2] - from.at.y;
        beside[i] = {(x * along.x + y * along.y) / length, shape.vertex(i)[1]};
        sides[i] = x * along.y - y * along.x;
        if (fabs(sides[i]) < ON_LINE) sides[i] = 0, add(beside[i]);
    }
    for (int triangle = 0; triangle < shape.detail->triCount; triangle++) {
        const unsigned char *corners = shape.corners_of(triangle);
        for (int i = 0; i < 3; i++) {
            int a = corners[i], b = corners[(i + 1) % 3];
            if (sides[a] * sides[b] >= 0) continue;
            double part = sides[a] / (sides[a] - sides[b]);
            add({beside[a].share + (beside[b].share - beside[a].share) * part,
                 beside[a].height + (beside[b].height - beside[a].height) * part});
        }
    }
    std::sort(found, found + count, [](crossing a, crossing b) {
        return a.share != b.share ? a.share < b.share : a.height < b.height;
    });
    return count;
}

bool is_level_with(const mesh_search &self, int index, double height) {
    return fabs(patch_of(*self.owner, self.corridor[index]).height - height) < HEIGHT_ERROR / 4;
}

/* The line goes over the corridor's polygons from `first` to `last`. */
void add_line(mesh_search &self, spot from, spot to, int first, int last, path *path) {
    if (points_match(from.at, to.at)) return;
    int bumpy = first;
    while (bumpy <= last && is_level_with(self, bumpy, from.height)) bumpy++;
    leg_cutter cutter(from, to, path);
    for (int i = MAX(first, bumpy - 1); i <= last && bumpy <= last; i++) {
        int count =
            find_crossings(surface(*self.owner, self.corridor[i]), from, to, self.crossings);
        for (int each = 0; each < count; each++) cutter.pass(self.crossings[each]);
    }
    cutter.pass({1, to.height});
    path_add(path, to);
}

void add_corridor(mesh_search &self, bool is_cut, path *path) {
    spot from = self.from.at, end = self.to.at;
    position goal = position_of(end);
    dtPolyRef final = self.corridor[self.length - 1];
    if (final != self.to.polygon) {
        self.query->closestPointOnPoly(final, position_of(end).numbers, goal.numbers, nullptr);
        end = spot_of(goal.numbers);
    }
    int count = 0;
    self.query->findStraightPath(position_of(from).numbers, goal.numbers, self.corridor,
                                 self.length, self.corners[0], nullptr, self.entered, &count,
                                 CORNERS_MAX);
    int first = 0, last = 0;
    for (int i = 1; i < count && self.entered[i] != 0; i++, first = last) {
        while (last + 1 < self.length && self.corridor[last] != self.entered[i]) last++;
        spot corner = spot_of(self.corners[i]);
        add_line(self, from, corner, first, MAX(first, last - 1), path);
        from = corner;
    }
    if (count < CORNERS_MAX) add_line(self, from, end, first, self.length - 1, path);
    path->is_cut |= is_cut || count == CORNERS_MAX;
}

/* Does nothing unless there is a place to go to `within` that distance of what is wanted. */
void aim(mesh_search &self, double within) {
    self.to = mesh_locate(*self.owner, self.wanted, self.from.at.height,
                          patch_of(*self.owner, self.from.polygon).region, within);
    position start = position_of(self.from.at), goal = position_of(self.to.at);
    if (!self.to.polygon || is_straight(self, start, goal)) return;
    self.length = 0;
    self.query->initSlicedFindPath(self.from.polygon, self.to.polygon, start.numbers, goal.numbers,
                                   &open_floor);
}

} // namespace

bool mesh_begin_search(const level *level, search **search, spot from, spot wanted) {
    const mesh &owner = mesh_of(level);
    auto *self = *search ? reinterpret_cast<mesh_search *>(*search) : make_search();
    if (!self) return false;
    *search = &self->search;
    if (!attach(*self, owner)) return false;
    self->from = {from, mesh_locate(owner, from, 0, ANY_REGION).polygon, 0};
    self->wanted = wanted;
    aim(*self, GLANCE);
    return true;
}

bool mesh_resume_search(search *search, int64_t *budget, path *path) {
    mesh_search &self = *reinterpret_cast<mesh_search *>(search);
    if (!self.to.polygon) {
        if (*budget <= 0) return false;
        aim(self, INFINITY);
        *budget -= 1 + self.to.considered / POLYGONS_PER_NODE;
        if (!self.to.polygon) return true;
    }
    if (self.length > 0) {
        if (self.length > STROLL && *budget <= 0) return false;
        if (self.length > STROLL) *budget -= self.length;
        add_line(self, self.from.at, self.to.at, 0, self.length - 1, path);
        return true;
    }
    int visited = 0;
    if (*budget <= 0) return false;
    dtStatus status = self.query->updateSlicedFindPath(static_cast<int>(*budget), &visited);
    *budget -= visited + 1;
    if (dtStatusInProgress(status)) return false;
    status = self.query->finalizeSlicedFindPath(self.corridor, &self.length, CORRIDOR_MAX);
    if (self.length > 0) add_corridor(self, dtStatusDetail(status, DT_BUFFER_TOO_SMALL), path);
    *budget -= self.length;
    return true;
}
