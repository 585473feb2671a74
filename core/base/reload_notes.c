/* Keeps a short list, under a lock that is held only to link and to copy. */
#include "base/reload_notes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

struct kept_note {
    struct kept_note *older;
    reload_note note; /* its texts are NULL, so that this can be copied */
    char name[RELOAD_NAME_SIZE];
    char fault[RELOAD_FAULT_SIZE];
};

void reload_notes_init(struct reload_notes *self) {
    *self = (struct reload_notes){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static void drop(struct kept_note **link) {
    struct kept_note *dropped = *link;
    *link = dropped->older;
    free(dropped);
}

void reload_notes_free(struct reload_notes *self) {
    while (self->newest) drop(&self->newest);
}

static bool replaces(const reload_note *note, const struct kept_note *kept) {
    if (kept->note.kind == RELOAD_OF_STRANGER)
        return note->kind == RELOAD_OF_STRANGER ||
               (note->kind == RELOAD_OF_MODULE && note->outcome != RELOAD_FAILED);
    return kept->note.kind == note->kind &&
           strncmp(kept->name, note->name, sizeof kept->name - 1) == 0;
}

/* When the list is full, the oldest success goes before any failure does. */
static void make_room(struct reload_notes *self, const reload_note *note) {
    size_t count = 0;
    struct kept_note **spare = NULL;
    for (struct kept_note **link = &self->newest; *link;) {
        if (replaces(note, *link)) {
            drop(link);
            continue;
        }
        if (!spare || (*link)->note.outcome == RELOAD_DONE || (*spare)->note.outcome != RELOAD_DONE)
            spare = link;
        count++;
        link = &(*link)->older;
    }
    if (count == RELOAD_NOTES_MAX) drop(spare);
}

void reload_notes_add(struct reload_notes *self, reload_note note) {
    struct kept_note *added = malloc(sizeof *added);
    if (added) {
        added->note =
            (reload_note){note.kind, .outcome = note.outcome, .at = clock_read(CLOCK_REALTIME)};
        snprintf(added->name, sizeof added->name, "%s", note.name);
        snprintf(added->fault, sizeof added->fault, "%s", note.fault ? note.fault : "");
    }
    pthread_mutex_lock(&self->lock);
    make_room(self, &note);
    self->successes += note.outcome == RELOAD_DONE;
    if (added) {
        added->older = self->newest;
        self->newest = added;
    }
    pthread_mutex_unlock(&self->lock);
}

/* A core may be waiting to add one, so the visitor gets copies. */
uint64_t reload_notes_visit(struct reload_notes *self,
                            void (*take)(void *context, const void *note), void *context) {
    struct kept_note *copies = malloc(RELOAD_NOTES_MAX * sizeof *copies);
    size_t count = 0;
    pthread_mutex_lock(&self->lock);
    for (const struct kept_note *each = self->newest; each && copies; each = each->older)
        copies[count++] = *each;
    uint64_t successes = self->successes;
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < count; i++) {
        reload_note note = copies[i].note;
        note.name = copies[i].name;
        note.fault = note.outcome == RELOAD_DONE ? NULL : copies[i].fault;
        take(context, &note);
    }
    free(copies);
    return successes;
}
