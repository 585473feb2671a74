/* Reads a level's files, and notes a digest of each. A file's times would miss a quick edit. */
#include "level/source.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/array.h"
#include "common/input/text_file.h"
#include "level/digest.h"

enum { FILES_MAX = 1024, BLOCK_SIZE = 16 << 10, DIGESTED_MAX = 65 << 20, NO_FILE = 0 };

struct file_note {
    char *path;
    uint64_t digest;
};

/* With NO_FILE, errno says why. */
static uint64_t digest_of_file(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0) return NO_FILE;
    errno = S_ISDIR(facts.st_mode) ? EISDIR : EINVAL;
    FILE *file = S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file) return NO_FILE;
    uint64_t digest = DIGEST_START;
    char block[BLOCK_SIZE];
    for (size_t total = 0; total < DIGESTED_MAX && !feof(file) && !ferror(file);
         total += sizeof block)
        digest = digest_add(digest, block, fread(block, 1, sizeof block, file));
    fclose(file);
    return digest == NO_FILE ? DIGEST_START : digest;
}

/* The digest comes first, so that an edit between the two makes the level seem old, not new. */
char *file_notes_read(file_notes *self, wanted_file wanted, problems *faults) {
    if (self->count == FILES_MAX) {
        problems_add(faults, wanted.asker, "a level is made of %d files at most", FILES_MAX);
        return NULL;
    }
    char *path = ARRAY_EXTEND(self->items, self->count) ? strdup(wanted.path) : NULL;
    if (!problems_need(faults, wanted.asker, path)) return NULL;
    uint64_t digest = digest_of_file(path);
    self->items[self->count++] = (struct file_note){path, digest};
    if (digest != NO_FILE)
        return text_read((text_source){path, .encoding = wanted.encoding}, faults);
    if (errno == ENOENT && wanted.is_optional) return NULL;
    const char *why = errno == EINVAL ? "it is not a regular file" : strerror(errno);
    if (wanted.asker.file) {
        problems_add(faults, wanted.asker, "can't read %.1000s: %s", path, why);
    } else {
        problems_add(faults, (place){path, 0}, "can't read the file: %s", why);
    }
    return NULL;
}

bool file_notes_hold(const file_notes *self) {
    for (size_t i = 0; i < self->count; i++) {
        if (digest_of_file(self->items[i].path) != self->items[i].digest) return false;
    }
    return true;
}

void file_notes_free(file_notes *self) {
    for (size_t i = 0; i < self->count; i++) free(self->items[i].path);
    free(self->items);
}

char *path_beside(const char *file, const char *name) {
    const char *slash = name[0] == '/' ? NULL : strrchr(file, '/');
    char *path;
    int size = asprintf(&path, "%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, name);
    return size < 0 ? NULL : path;
}
