/* Reads what a core has run. */
#include "scheduler/activity.h"

#include <inttypes.h>
#include <stdio.h>

activity_entry activity_recall(const struct activity *self, unsigned age) {
    uint64_t at = (counter_get(&self->count) - 1 - age) % ACTIVITY_RECORDS;
    return (activity_entry){counter_get(&self->records[at].actor),
                            atomic_load(&self->records[at].handler)};
}

const char *activity_describe(activity_entry entry, char text[ACTIVITY_TEXT_SIZE]) {
    const struct handler *handler = entry.handler;
    const char *module = handler->module->name;
    char opcode[sizeof "opcode 65535"];
    snprintf(opcode, sizeof opcode, "opcode %u", handler->opcode);
    const char *what = handler->hook ? handler->hook : opcode;
    if (handler->type) {
        snprintf(text, ACTIVITY_TEXT_SIZE, "%s of %s %" PRIu64 ", in module \"%s\"", what,
                 handler->type->def.name, entry.actor, module);
    } else {
        snprintf(text, ACTIVITY_TEXT_SIZE, "%s of module \"%s\"", what, module);
    }
    return text;
}
