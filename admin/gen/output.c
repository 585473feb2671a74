/* Opens and closes generated files. */
#include "gen/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

void output_make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

FILE *output_open(char *path) {
    output_make_folders(path);
    return fopen(path, "we");
}

void output_close(FILE *out, const char *path, problems *faults) {
    if (!out || ferror(out) | fclose(out))
        problems_add(faults, (place){path, 0}, "can't write it: %s", strerror(errno));
}
