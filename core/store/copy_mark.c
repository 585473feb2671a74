/* Looks for the mark. */
#include "store/copy_mark.h"

#include "common/error.h"

static bool note_mark(void *is_marked, const tyd_entry *entry, bool is_intact) {
    *(bool *)is_marked = true;
    return false;
}

bool copy_mark_find(struct backend *backend, bool *is_marked) {
    *is_marked = false;
    return backend->ops->begin(backend, false) &&
           backend->ops->get(backend, SPACE_COPYING, COPY_MARK_KEY, note_mark, is_marked) &&
           backend->ops->commit(backend);
}

struct backend *copy_mark_refuse(struct backend *backend, tyd_error *error) {
    bool is_marked = false;
    if (!backend || (copy_mark_find(backend, &is_marked) && !is_marked)) return backend;
    backend->ops->roll_back(backend);
    if (backend->is_damaged) return backend; /* for what can still be read */
    error_write(error, "%s",
                is_marked ? "the store has only part of a world, since a copy into it was cut "
                            "short; run tickyard store copy again"
                          : backend->fault.message);
    backend->ops->close(backend);
    return NULL;
}
