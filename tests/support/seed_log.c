/* Sends standard error to a file in memory, and shows that at an abort. */
#include "seed_log.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int real_stderr;

static void show_log(int signal_number) {
    char part[4096];
    ssize_t size;
    lseek(STDERR_FILENO, 0, SEEK_SET);
    while ((size = read(STDERR_FILENO, part, sizeof part)) > 0 &&
           write(real_stderr, part, (size_t)size) == size)
        continue;
    signal(SIGABRT, SIG_DFL);
    abort();
}

void keep_log(void) {
    real_stderr = dup(STDERR_FILENO);
    if (dup2(memfd_create("log", 0), STDERR_FILENO) < 0) abort();
    signal(SIGABRT, show_log);
    signal(SIGSEGV, show_log);
}

void restore_log(void) {
    dup2(real_stderr, STDERR_FILENO);
}

void begin_log(uint64_t seed) {
    if (ftruncate(STDERR_FILENO, 0) != 0 || lseek(STDERR_FILENO, 0, SEEK_SET) != 0) abort();
    dprintf(STDERR_FILENO, "seed %llu\n", (unsigned long long)seed);
}
