/* Finds out where output goes. */
#include "privacy.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_journal(const struct stat *facts) {
    char own[2 * sizeof "18446744073709551615"];
    snprintf(own, sizeof own, "%ju:%ju", (uintmax_t)facts->st_dev, (uintmax_t)facts->st_ino);
    const char *journal = getenv("JOURNAL_STREAM");
    return journal && strcmp(journal, own) == 0;
}

static bool is_in_closed_folder(int fd) {
    char name[sizeof "/proc/self/fd/-2147483648"], path[PATH_MAX];
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    if (!realpath(name, path)) return false;
    struct stat folder;
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (stat(path, &folder) == 0 && !(folder.st_mode & (S_IXGRP | S_IXOTH))) return true;
    }
    return false;
}

bool output_is_private(int fd) {
    struct stat facts;
    if (fstat(fd, &facts) != 0 || is_journal(&facts)) return false;
    return !S_ISREG(facts.st_mode) || !(facts.st_mode & (S_IRGRP | S_IROTH)) ||
           is_in_closed_folder(fd);
}
