/* A file is renamed into place, so servers may share a folder. It is not synced, since its digest
 * tells whether a crash has torn it, and it is then made again. */
#include "level/mesh/bake_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "level/digest.h"

/* Change it whenever the same mesh would bake differently. */
#define FORMAT "tyd bake 1 " TYD_VERSION

typedef struct {
    uint64_t key;
    uint64_t digest; /* of the tiles, which follow */
} heading;

uint64_t bake_key(const struct solid *solid, wall_list walls, const level_measures *measures) {
    uint64_t key = digest_add(DIGEST_START, FORMAT, sizeof FORMAT);
    key = digest_add(key, measures, sizeof *measures);
    key = digest_add(key, walls.items, walls.count * sizeof *walls.items);
    return digest_add(key, solid->triangles, solid->count * sizeof *solid->triangles);
}

bool bake_file_read(const char *path, uint64_t key, baked_tiles *tiles) {
    struct stat facts;
    heading found;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    size_t size = (size_t)facts.st_size - sizeof found;
    bool is_ours = facts.st_size > (off_t)sizeof found &&
                   fread(&found, sizeof found, 1, file) == 1 && found.key == key;
    unsigned char *bytes = is_ours ? malloc(size) : NULL;
    bool is_whole = bytes && fread(bytes, size, 1, file) == 1 &&
                    digest_add(DIGEST_START, bytes, size) == found.digest;
    fclose(file);
    if (is_whole) *tiles = (baked_tiles){bytes, size};
    if (!is_whole) free(bytes);
    return is_whole;
}

static bool write_all(int descriptor, uint64_t key, baked_tiles tiles) {
    FILE *file = fchmod(descriptor, 0644) == 0 ? fdopen(descriptor, "wb") : NULL;
    if (!file) {
        close(descriptor);
        return false;
    }
    heading made = {key, digest_add(DIGEST_START, tiles.bytes, tiles.size)};
    bool is_written =
        fwrite(&made, sizeof made, 1, file) == 1 && fwrite(tiles.bytes, tiles.size, 1, file) == 1;
    return fclose(file) == 0 && is_written;
}

void bake_file_write(const char *path, uint64_t key, baked_tiles tiles, problems *faults) {
    char draft[PATH_MAX + sizeof ".XXXXXX"];
    const char *slash = strrchr(path, '/');
    snprintf(draft, sizeof draft, "%.*s", slash ? (int)(slash - path) : 0, path);
    mkdir(draft, 0777);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor >= 0 && write_all(descriptor, key, tiles) && rename(draft, path) == 0) return;
    problems_warn(faults, (place){path, 0},
                  "can't keep the bake, so each run will make it again: %s; give the module game "
                  "the setting \"bakes\", a folder that it can write to",
                  strerror(errno));
    if (descriptor >= 0) unlink(draft);
}
