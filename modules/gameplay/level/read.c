/* Chooses a level's reader by the name of its file. */
#include "level/read.h"

#include <stdio.h>
#include <string.h>

#include "common/input/words.h"
#include "common/part.h"
#include "level/flat/build.h"
#include "level/mesh/part.h"
#include "level/tiled/map.h"

static bool has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(path, '.');
    return dot && list_position(extensions, span_of(dot + 1)) >= 0;
}

static bool read_settings(level_settings *settings, const char *level_path, bool is_mesh,
                          file_notes *files, problems *faults) {
    char *path;
    if (asprintf(&path, "%s" SETTINGS_SUFFIX, level_path) < 0) {
        problems_lack_memory(faults, (place){level_path, 0});
        return false;
    }
    size_t earlier_faults = faults->count;
    char *text = file_notes_read(files, (wanted_file){path, .is_optional = true}, faults);
    level_settings_read(settings, is_mesh, text, path, faults);
    free(text);
    free(path);
    return faults->count == earlier_faults;
}

static struct level *read_mesh(const level_source *source, const level_settings *settings,
                               const char *text, problems *faults) {
    tyd_error error;
    const struct mesh_part *part = part_load("mesh.so", &error);
    if (!part) problems_add(faults, (place){source->path, 0}, "%s", error.message);
    return part ? part->read(source, settings, text, faults) : NULL;
}

struct level *level_read(const level_source *source, file_notes *files, problems *faults) {
    const char *path = source->path;
    if (!path) return flat_of_walls(source->half_size, source->walls, faults);
    bool is_mesh = has_extension(path, "obj");
    if (!is_mesh && !has_extension(path, "tmj|tmx|json|xml")) {
        problems_add(
            faults, (place){path, 0},
            "a level is a Tiled map, named .tmj or .tmx, or a mesh, named .obj%s",
            has_extension(path, "fbx|glb|gltf|blend|dae|stl|ply|usd|usdz|unity|bin|navmesh")
                ? "; export its triangles as Wavefront OBJ"
                : "");
        return NULL;
    }
    level_settings settings;
    if (!read_settings(&settings, path, is_mesh, files, faults)) return NULL;
    /* Only a mesh's numbers are read, so its names may be in any encoding. */
    char *text =
        file_notes_read(files, (wanted_file){path, .encoding = is_mesh ? "LATIN1" : NULL}, faults);
    struct level *level = !text     ? NULL
                          : is_mesh ? read_mesh(source, &settings, text, faults)
                                    : tiled_read(source, &settings, text, files, faults);
    free(text);
    return level;
}
