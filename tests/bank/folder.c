/* Makes, copies and removes stores' folders. */
#include "folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/check.h"

static int open_file(const char *folder, size_t index, int flags) {
    static const char *const names[STORE_FILES] = {"store.db", "store.db-wal"};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, names[index]);
    int file = open(path, flags, S_IRUSR | S_IWUSR);
    CHECK(file >= 0);
    return file;
}

disk_image image_take(const char *folder) {
    disk_image image;
    for (size_t i = 0; i < STORE_FILES; i++) {
        int file = open_file(folder, i, O_RDONLY);
        struct stat facts;
        CHECK(fstat(file, &facts) == 0);
        image.size[i] = (size_t)facts.st_size;
        CHECK((image.data[i] = malloc(image.size[i] + 1)));
        CHECK(read(file, image.data[i], image.size[i]) == facts.st_size);
        close(file);
    }
    return image;
}

void image_free(disk_image *self) {
    for (size_t i = 0; i < STORE_FILES; i++) free(self->data[i]);
}

void image_restore(const disk_image *self, const char *folder) {
    folder_empty(folder);
    for (size_t i = 0; i < STORE_FILES && self->data[i]; i++) {
        int file = open_file(folder, i, O_WRONLY | O_CREAT);
        CHECK(write(file, self->data[i], self->size[i]) == (ssize_t)self->size[i]);
        close(file);
    }
}

void folder_make(char folder[PATH_MAX], const char *parent) {
    if (!parent) parent = getenv("TMPDIR");
    snprintf(folder, PATH_MAX, "%s/tickyard-bank-XXXXXX", parent ? parent : "/tmp");
    CHECK(mkdtemp(folder));
}

void folder_empty(const char *folder) {
    DIR *listing = opendir(folder);
    CHECK(listing);
    for (const struct dirent *each; (each = readdir(listing));)
        CHECK(each->d_name[0] == '.' || unlinkat(dirfd(listing), each->d_name, 0) == 0);
    closedir(listing);
}

void folder_remove(const char *folder) {
    folder_empty(folder);
    CHECK(rmdir(folder) == 0);
}
