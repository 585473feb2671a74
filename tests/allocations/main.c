/* Plays a game once for each allocation in it, with that one failing, and once more with a shortage
 * that begins there. Each is a process of its own.
 *
 *     allocations [EVERY [FIRST [LAST]]]
 *     allocations sample      only the last allocation of each line of code
 */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/check.h"
#include "game.h"
#include "scarcity.h"

enum { SECONDS_MAX = 60, FILES_MAX = 64, SAMPLED_SHORTAGES = 8 /* one in */ };

static char folder[] = "/tmp/tickyard-allocations-XXXXXX";

/* No store here has to survive a crash, and waiting for the disk would be most of the time. */
__attribute__((visibility("default"))) int fsync(int fd) {
    return 0;
}

__attribute__((visibility("default"))) int fdatasync(int fd) {
    return 0;
}

static int remove_inner(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    return place->level > 0 ? remove(path) : 0;
}

static void empty_folder(void) {
    CHECK(nftw(folder, remove_inner, FILES_MAX, FTW_DEPTH | FTW_PHYS) == 0);
}

static int open_files(void) {
    int count = 0;
    for (int fd = 0; fd < FILES_MAX; fd++) count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

static void play_and_check(uint64_t number, bool lasts) {
    int files = open_files();
    alarm(SECONDS_MAX);
    scarcity_begin(number, lasts);
    bool has_stopped = play_game(folder);
    scarcity_end();
    while (dlerror()) continue; /* which frees its last text */
    /* Only a shortage that outlasts the shutdown's timeout may keep modules from freeing. */
    CHECK(has_stopped ? !scarcity_report_leaks() : lasts);
    CHECK(open_files() == files);
    CHECK(number == 0 || scarcity_has_struck());
}

static void print_file(int fd) {
    off_t start = 0;
    sendfile(STDOUT_FILENO, fd, &start, 1 << 16);
}

static bool survives(uint64_t number, bool lasts) {
    int report = memfd_create("report", 0), log = memfd_create("log", 0), status;
    pid_t child = fork();
    CHECK(report >= 0 && log >= 0 && child >= 0);
    if (child == 0) {
        CHECK(dup2(report, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0);
        play_and_check(number, lasts);
        CHECK(number > 0 || lseek(log, 0, SEEK_END) == 0);
        _exit(EXIT_SUCCESS);
    }
    CHECK(waitpid(child, &status, 0) == child);
    if (status != 0) {
        dprintf(STDOUT_FILENO, "\nFAILED with signal %d: allocation %" PRIu64 "%s\n",
                WTERMSIG(status), number, lasts ? " and those after it" : "");
        print_file(report);
        print_file(log);
    }
    close(report);
    close(log);
    empty_folder();
    return status == 0;
}

/* The first game has the libraries make what they keep for good. Each later one leaves a build
 * loaded, which changes what the loader allocates, so they all start from there. */
static uint64_t count_allocations(void) {
    scarcity_prepare();
    play_game(folder);
    empty_folder();
    CHECK(survives(0, false));
    return scarcity_total();
}

static uint64_t argument(int count, char **words, int place, uint64_t fallback) {
    return place < count ? strtoull(words[place], NULL, 10) : fallback;
}

int main(int count, char **words) {
    CHECK(mkdtemp(folder) && setenv("TMPDIR", folder, true) == 0);
    mallopt(M_MMAP_THRESHOLD, 64 << 10); /* or each game would clear megabytes for calloc */
    /* All the zones in it are read, and a few show as much as hundreds would. */
    CHECK(setenv("TZDIR", "/usr/share/zoneinfo/Australia", true) == 0);
    uint64_t total = count_allocations(), games = 0, failures = 0;
    bool is_sample = count > 1 && strcmp(words[1], "sample") == 0;
    uint64_t every = MAX(argument(count, words, 1, 1), 1);
    uint64_t last = MIN(argument(count, words, 3, total), total);
    for (uint64_t number = argument(count, words, 2, 1); number <= last; number += every) {
        if (is_sample && !scarcity_is_landmark(number)) continue;
        failures += !survives(number, false);
        games++;
        if (is_sample && number % SAMPLED_SHORTAGES != 0) continue;
        failures += !survives(number, true);
        games++;
    }
    rmdir(folder);
    printf("%" PRIu64 " allocations, %" PRIu64 " games, %" PRIu64 " failed\n", total, games,
           failures);
    return failures > 0 || games == 0;
}
