/* Finds the floor at a point, or the nearest. Detour's own search knows nothing of regions, and
 * would rather go sideways than up a hill. */
#include "level/mesh/floors.h"

const dtQueryFilter open_floor;

namespace {

/* A point this near to a floor is on it, so one that has been rounded to a float stays put. */
constexpr double TOUCHING = 0.01;

struct locator : dtPolyQuery {
    const mesh &owner;
    spot wanted;
    bool has_height;
    uint32_t region;
    footing best{};
    double least = INFINITY; /* its score, which is its distance on the plane or more */
    double least_rise = INFINITY;

    locator(const mesh &level, spot at, double usual, uint32_t within)
        : owner(level), wanted{at.at, isnan(at.height) ? usual : at.height},
          has_height(!isnan(at.height)), region(within) {}

    /* A height that was asked for is worth a short step, as from the edge of a bridge. */
    void consider(dtPolyRef polygon) {
        const patch &known = patch_of(owner, polygon);
        if (region != ANY_REGION ? known.region != region : known.is_roof && !has_height) return;
        position asked = position_of(wanted), found;
        owner.query->closestPointOnPolyBoundary(polygon, asked.numbers, found.numbers);
        spot at = spot_of(found.numbers);
        double gap = distance(at.at, spot_of(asked.numbers).at);
        if (gap <= TOUCHING) gap = 0;
        if (gap > least) return;
        if (isnan(known.height))
            owner.query->closestPointOnPoly(polygon, asked.numbers, found.numbers, nullptr);
        at = {gap == 0 ? wanted.at : at.at, isnan(known.height) ? found.numbers[1] : known.height};
        double rise = fabs(at.height - wanted.height);
        double score = gap + (has_height ? clamp((rise - 0.5) / 2, 0, WRONG_FLOOR) : 0);
        if (score > least || (score == least && rise >= least_rise)) return;
        best.at = at;
        best.polygon = polygon;
        least = score;
        least_rise = rise;
    }

    void process(const dtMeshTile *, dtPoly **, dtPolyRef *polygons, int count) override {
        best.considered += count;
        for (int i = 0; i < count; i++) consider(polygons[i]);
    }
};

} // namespace

footing mesh_locate(const mesh &self, spot wanted, double usual, uint32_t region, double within) {
    locator all(self, wanted, usual, region);
    tyd_point low = self.level.info.low, high = self.level.info.high;
    tyd_point nearest = {clamp(wanted.at.x, low.x, high.x), clamp(wanted.at.y, low.y, high.y)};
    double widest = MIN(MAX(high.x - low.x, high.y - low.y), within);
    double outside = distance(wanted.at, nearest);
    position centre = position_of({nearest, (self.solid.low[1] + self.solid.high[1]) / 2});
    double reach = TOUCHING;
    while (true) {
        auto across = static_cast<float>(reach);
        const float extents[] = {across, self.solid.high[1] - self.solid.low[1] + 1, across};
        self.query->queryPolygons(centre.numbers, extents, &open_floor, &all);
        if (all.least <= sqrt(reach * reach + outside * outside) || reach >= widest)
            return all.least <= within ? all.best : footing{};
        reach = MIN(MAX(4 * reach, 1), widest);
    }
}
