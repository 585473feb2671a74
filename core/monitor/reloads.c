/* Gives the console the runtime's notes of reloads, and takes those of a cluster's. */
#include "host/reload.h"
#include "monitor/query_all.h"

uint64_t tyd_monitor_reloads(tyd_runtime *runtime, row_sink notes) {
    return reload_notes_visit(&runtime->shared.reloads, notes.take, notes.context);
}

void tyd_monitor_note_refused_modules(tyd_runtime *runtime, const tyd_reload_def *defs,
                                      size_t count, const char *fault) {
    reload_note_refusal(runtime, defs, count, fault);
}

void tyd_monitor_note_refused_data(tyd_runtime *runtime, const char *what, const char *fault) {
    reload_notes_add(&runtime->shared.reloads,
                     (reload_note){RELOAD_OF_DATA, what, RELOAD_FAILED, .fault = fault});
}
