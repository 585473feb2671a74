/* A program's own signal handlers still run, on the terms that it installed them with. */
#include <signal.h>
#include <tickyard/tickyard.h>

#include "common/check.h"

static volatile sig_atomic_t calls;

static void count(int number) {
    calls++;
}

int main(void) {
    struct sigaction once = {.sa_handler = count, .sa_flags = (int)SA_RESETHAND};
    CHECK(sigaction(SIGURG, &once, NULL) == 0);
    tyd_runtime *runtime;
    CHECK(tyd_runtime_create(&(tyd_runtime_def){.cores = 1}, &runtime, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    raise(SIGURG);
    raise(SIGURG);
    CHECK(calls == 1);
    tyd_runtime_destroy(runtime);
    return 0;
}
