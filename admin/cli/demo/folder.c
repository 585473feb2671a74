/* Makes, fills and removes the folder. Root works in it as its owner, nobody, so that a link put
 * there by another process of that user leads nowhere that it could not go itself. */
#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "child.h"
#include "support/must.h"
#include "support/report.h"

static bool act_as(uid_t user) {
    if (getuid() != 0) return true;
    return user ? setegid(user) == 0 && seteuid(user) == 0 : seteuid(0) == 0 && setegid(0) == 0;
}

static char *make_in(const char *parent) {
    char *path = must_format("%s/tickyard-demo-XXXXXX", parent);
    if (mkdtemp(path)) return path;
    free(path);
    return NULL;
}

char *demo_folder_create(void) {
    const char *wished = getenv("TMPDIR");
    char *path = NULL;
    if (act_as(NOBODY)) {
        if (wished && *wished == '/') path = make_in(wished);
        if (!path) path = make_in("/tmp");
    }
    if (!path) report("can't make a folder in /tmp: %s", strerror(errno));
    act_as(0);
    return path;
}

bool demo_folder_write(const char *folder, const char *name, const char *text) {
    char *path = must_format("%s/%s", folder, name);
    int fd = act_as(NOBODY) ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    bool is_written = fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text);
    if (!is_written) report("can't write %s: %s", path, strerror(errno));
    if (fd >= 0) close(fd);
    act_as(0);
    free(path);
    return is_written;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

void demo_folder_remove(const char *folder) {
    enum { OPEN_FOLDERS_MAX = 16 };
    if (!act_as(NOBODY) || nftw(folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS) != 0)
        report("can't remove %s: %s", folder, strerror(errno));
    act_as(0);
}
