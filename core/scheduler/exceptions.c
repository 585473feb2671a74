/* Sets exceptions aside for a switch of stacks. */
#include "scheduler/exceptions.h"

/* __cxa_eh_globals, in the Itanium ABI that x86-64 and aarch64 follow. */
typedef struct {
    void *caught;
    unsigned uncaught;
} exception_state;

/* A module may bring its own C++ runtime, so each gets a frame here. Most share one. */
static void set_aside(const struct catalog *catalog, size_t first, resume_point *from,
                      resume_point *to) {
    for (size_t i = first; i < catalog->module_count; i++) {
        const struct build *build = catalog->builds[i];
        exception_state *state = build->exception_state ? build->exception_state() : NULL;
        if (!state || (!state->caught && state->uncaught == 0)) continue;
        exception_state own = *state;
        *state = (exception_state){0};
        set_aside(catalog, i + 1, from, to);
        *state = own;
        return;
    }
    transfer(from, to);
}

NOINLINE void exceptions_transfer(const struct catalog *catalog, resume_point *from,
                                  resume_point *to) {
    set_aside(catalog, 0, from, to);
}
