/* Sets the process up, and hides its secrets. */
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/must.h"
#include "support/report.h"

#define AGAIN_VARIABLE "TICKYARD_STARTED_AGAIN"

static char **own_words;

/* A closed stream's number would go to a socket, which would then be sent the log. */
static void fill_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return;
    }
}

static void raise_file_limit(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static void hide_credentials(char **words) {
    for (; *words; words++) {
        char *scheme_end = strstr(*words, "://");
        if (!scheme_end) continue;
        char *user = scheme_end + strlen("://"), *at_sign = strrchr(user, '@');
        char *parameter = strstr(user, "password=");
        if (at_sign || parameter) *words = must_format("%s", *words);
        if (parameter) memset(parameter, '*', strlen(parameter));
        if (at_sign) memset(user, '*', (size_t)(at_sign - user));
    }
}

void process_prepare(char **words) {
    fill_standard_streams();
    raise_file_limit();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is reported */
    hide_credentials(words);
    own_words = words;
}

void process_start_again(void) {
    const char *program =
        (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    fflush(NULL);
    if (setenv(AGAIN_VARIABLE, "1", true) == 0) execv(program, own_words);
    report("can't start %s again: %s", program, strerror(errno));
}

bool process_has_started_again(void) {
    return getenv(AGAIN_VARIABLE) != NULL;
}
