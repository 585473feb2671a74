/* How the latest reload of each thing went, whoever asked for it. Any thread may use them. */
#pragma once

#include <pthread.h>
#include <tickyard/base.h>

enum { RELOAD_NOTES_MAX = 64, RELOAD_NAME_SIZE = 256, RELOAD_FAULT_SIZE = 4096 };

typedef enum {
    RELOAD_OF_MODULE,
    RELOAD_OF_STRANGER, /* which is not running, as after a failed load. All share one note */
    RELOAD_OF_DATA,     /* that a module reads, such as the tables */
    RELOAD_OF_CERTIFICATE,
} reload_kind;

typedef enum { RELOAD_DONE, RELOAD_DONE_IN_PART, RELOAD_FAILED } reload_outcome;

typedef struct {
    reload_kind kind;
    const char *name;
    reload_outcome outcome;
    const char *fault; /* NULL if it is done */
    tyd_wall_time at;  /* filled in */
} reload_note;

struct reload_notes {
    pthread_mutex_t lock;
    struct kept_note *newest;
    uint64_t successes;
};

void reload_notes_init(struct reload_notes *self);
void reload_notes_free(struct reload_notes *self);

/* Copies it, with its texts cut to size, in place of the last about the same thing. A module's
 * success also ends a stranger's note. */
void reload_notes_add(struct reload_notes *self, reload_note note);

/* Gives each reload_note, the newest first, and returns how many reloads have ever succeeded. */
uint64_t reload_notes_visit(struct reload_notes *self,
                            void (*take)(void *context, const void *note), void *context);
