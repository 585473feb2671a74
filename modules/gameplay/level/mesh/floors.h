/* What the C++ of a mesh shares. */
#pragma once

#include <DetourNavMesh.h>
#include <DetourNavMeshQuery.h>
#include <math.h>
#include <stdlib.h>

extern "C" {
#include "common/check.h"
#include "level/mesh/mesh.h"
}

/* What is known of each polygon. */
struct patch {
    uint32_t region; /* from 1, or 0 inside an obstacle */
    bool is_roof;    /* on top of one */
    float height;    /* or NaN unless it is level */
};

struct mesh {
    struct level level;
    struct solid solid;
    level_measures measures;
    dtNavMesh *polygons;
    dtNavMeshQuery *query; /* for calls that change nothing, which any thread may make */
    patch *patches;
    uint32_t *first_patches; /* of each tile, and then their count */
    int tile_count;
};

extern const dtQueryFilter open_floor;

inline const mesh &mesh_of(const level *level) {
    return *reinterpret_cast<const mesh *>(level);
}

/* Tiles are numbered in the order that they were added. */
inline const dtMeshTile *tile_of(const mesh &self, int index) {
    return static_cast<const dtNavMesh *>(self.polygons)->getTile(index);
}

inline patch &patch_of(const mesh &self, dtPolyRef polygon) {
    return self.patches[self.first_patches[self.polygons->decodePolyIdTile(polygon)] +
                        self.polygons->decodePolyIdPoly(polygon)];
}

struct position {
    float numbers[3];
};

inline position position_of(spot at) {
    return {
        {static_cast<float>(at.at.x), static_cast<float>(at.height), static_cast<float>(at.at.y)}};
}

inline spot spot_of(const float *numbers) {
    return {{numbers[0], numbers[2]}, numbers[1]};
}

/* A polygon, and the triangles that give its heights. */
struct surface {
    const dtMeshTile *tile;
    const dtPoly *polygon;
    const dtPolyDetail *detail;

    surface(const mesh &owner, dtPolyRef reference) {
        owner.polygons->getTileAndPolyByRefUnsafe(reference, &tile, &polygon);
        detail = &tile->detailMeshes[polygon - tile->polys];
    }

    /* The polygon's own come first. */
    int vertex_count() const {
        return polygon->vertCount + detail->vertCount;
    }

    const float *vertex(int index) const {
        size_t at = static_cast<size_t>(index), own = polygon->vertCount;
        return at < own ? &tile->verts[size_t{3} * polygon->verts[at]]
                        : &tile->detailVerts[3 * (detail->vertBase + at - own)];
    }

    const unsigned char *corners_of(int triangle) const {
        return &tile->detailTris[4 * (detail->triBase + static_cast<size_t>(triangle))];
    }
};

struct footing {
    spot at;
    dtPolyRef polygon;  /* or 0 for none */
    int64_t considered; /* polygons, to find it */
};

enum : uint32_t { ANY_REGION = 0 };

/* The most that being on another floor than the one asked for adds to a place's distance. */
constexpr double WRONG_FLOOR = 1;

/* The nearest place to stand in a region, or none if that is not `within` such a distance. If
 * `wanted` has no height, `usual` chooses among floors. */
footing mesh_locate(const mesh &self, spot wanted, double usual, uint32_t region,
                    double within = INFINITY);

/* Sets each patch's region, and the level's count of them. False if memory runs out. */
bool mesh_find_regions(mesh &self);

/* As a level's operations. */
bool mesh_begin_search(const level *level, search **search, spot from, spot wanted);
bool mesh_resume_search(search *search, int64_t *budget, path *path);
