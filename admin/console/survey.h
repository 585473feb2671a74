/* Puts one query to some cores at once, and waits for them as long as they are making headway. */
#pragma once

#include "exchange.h"

typedef struct {
    uint32_t core_count;
    /* NULL for a core that was not asked, or did not answer. */
    struct core_query *answers[TYD_CORES_MAX];
} survey;

/* Each core's papers are `size` bytes, which start as a copy of the first `given` and are otherwise
 * zero. They must hold no pointer to the asker's memory, nor to themselves. */
typedef struct {
    query_slice *slice;
    const void *papers;
    size_t given;
    size_t size;
} question;

/* Asks one core or ANY_CORE, unless the request has been refused. Free the survey either way. */
void survey_take(survey *self, exchange *asker, uint32_t core, question asked);
void survey_free(survey *self);

/* The same, and adds `unavailable` and the run's times to the body. */
void survey_for_list(survey *self, exchange *asker, uint32_t core, question asked);

/* For a route about one thing: the papers, or NULL after a refusal. */
void *survey_one(survey *self, exchange *asker, uint32_t core, question asked);

static inline void *survey_papers(const survey *self, uint32_t core) {
    return self->answers[core] ? self->answers[core]->data : NULL;
}
