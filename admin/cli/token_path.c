/* Finds, or makes, the folder for tokens. */
#include "token_path.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/must.h"

char *token_path_for(const char *name) {
    const char *own = getenv("XDG_RUNTIME_DIR");
    char *folder = must_format("%s/tickyard-%u", own && own[0] == '/' ? own : "/tmp", geteuid());
    mkdir(folder, S_IRWXU);
    /* Anyone can make a name in /tmp first. */
    struct stat facts;
    bool is_ours = lstat(folder, &facts) == 0 && S_ISDIR(facts.st_mode) &&
                   facts.st_uid == geteuid() && !(facts.st_mode & (S_IRWXG | S_IRWXO));
    char *path = is_ours ? must_format("%s/%s.token", folder, name) : NULL;
    free(folder);
    return path;
}
