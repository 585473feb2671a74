/* Bare Detour, on the same bake: the nearest polygon at each end, a corridor, and its corners. */
#include <DetourAlloc.h>
#include <DetourCommon.h>
#include <DetourNavMeshQuery.h>
#include <stdio.h>

#include "common/bench.h"
#include "common/stopwatch.h"
#include "path/town.h"

namespace {

constexpr int LEGS_MAX = 256, NODES = 2048, BAKE_HEADING = 16;
constexpr float TILE_SIDE = 51.2F;

void load(dtNavMesh &mesh, const char *path) {
    dtNavMeshParams layout = {{0, -1, 0}, TILE_SIDE, TILE_SIDE, 4, 1 << 16};
    FILE *file = fopen(path, "rbe");
    REQUIRE(file && fseek(file, BAKE_HEADING, SEEK_SET) == 0 &&
            dtStatusSucceed(mesh.init(&layout)));
    for (uint32_t size; fread(&size, sizeof size, 1, file) == 1;) {
        auto *data = static_cast<unsigned char *>(dtAlloc(size, DT_ALLOC_PERM));
        REQUIRE(data && fread(data, size, 1, file) == 1);
        REQUIRE(dtStatusSucceed(
            mesh.addTile(data, static_cast<int>(size), DT_TILE_FREE_DATA, 0, nullptr)));
    }
    fclose(file);
}

void find_path(const dtNavMeshQuery &query, const dtQueryFilter &filter, tyd_point start,
               tyd_point goal) {
    const float extents[] = {0.1F, 1, 0.1F};
    const float from[] = {static_cast<float>(start.x), 0, static_cast<float>(start.y)};
    const float to[] = {static_cast<float>(goal.x), 0, static_cast<float>(goal.y)};
    dtPolyRef first, last, corridor[LEGS_MAX];
    float corners[LEGS_MAX][3];
    int length, count;
    query.findNearestPoly(from, extents, &filter, &first, nullptr);
    query.findNearestPoly(to, extents, &filter, &last, nullptr);
    REQUIRE(query.findPath(first, last, from, to, &filter, corridor, &length, LEGS_MAX) ==
            DT_SUCCESS);
    query.findStraightPath(from, to, corridor, length, corners[0], nullptr, nullptr, &count,
                           LEGS_MAX);
    REQUIRE(count > 2 && dtVequal(corners[count - 1], to));
}

} // namespace

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    town place;
    tyd_sim *sim = town_open(&place, nullptr);
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    load(mesh, place.bake_path);
    town_close(&place, sim);
    REQUIRE(dtStatusSucceed(query.init(&mesh, NODES)));
    stopwatch watch = stopwatch_for(bench_number("ms"));
    while (stopwatch_wants_more(&watch)) {
        stopwatch_start(&watch);
        for (tyd_point start : place.starts) {
            for (tyd_point goal : place.goals) find_path(query, filter, start, goal);
        }
        stopwatch_stop(&watch, uint64_t{JOURNEY_ENDS} * JOURNEY_ENDS);
    }
    bench_report(stopwatch_mean(&watch));
    return 0;
}
