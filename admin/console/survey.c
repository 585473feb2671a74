/* Submits queries, and waits with a deadline. */
#include "survey.h"

#include "base/clock.h"
#include "base/thread.h"

#define PATIENCE TYD_MS(500) /* for a core that has done no slice */
#define LONGEST TYD_SEC(15)

static struct core_query *submit(exchange *asker, uint32_t core, question asked) {
    tyd_runtime *runtime = asker->console->runtime;
    if (tyd_stuck_read(runtime, core, &(tyd_stuck){0}) == TYD_OK) return NULL;
    struct core_query *made = calloc(1, sizeof *made + asked.size);
    asker->lacks_memory |= !made;
    if (!made) return NULL;
    made->slice = asked.slice;
    atomic_init(&made->holders, 1);
    sem_init(&made->done, 0, 0);
    if (asked.given > 0) memcpy(made->data, asked.papers, asked.given);
    if (tyd_private_backstage()->submit(&runtime->cores[core], made)) return made;
    free(made);
    return NULL;
}

static bool await(struct core_query *query, const counter *slices, uint64_t seen, tyd_time began) {
    for (tyd_time until = began + PATIENCE; !semaphore_wait_until(&query->done, until);
         until = clock_monotonic() + PATIENCE) {
        if (counter_get(slices) == seen || until > began + LONGEST) return false;
        seen = counter_get(slices);
    }
    return true;
}

void survey_take(survey *self, exchange *asker, uint32_t core, question asked) {
    const struct core *cores = asker->console->runtime->cores;
    uint64_t slices[TYD_CORES_MAX] = {0};
    *self = (survey){.core_count = asker->shared->core_count};
    for (uint32_t i = 0; i < self->core_count && !asker->is_refused; i++) {
        slices[i] = counter_get(&cores[i].queries.slices);
        if (core == ANY_CORE || core == i) self->answers[i] = submit(asker, i, asked);
    }
    tyd_time began = clock_monotonic();
    for (uint32_t i = 0; i < self->core_count; i++) {
        if (!self->answers[i] ||
            await(self->answers[i], &cores[i].queries.slices, slices[i], began))
            continue;
        core_query_release(self->answers[i]);
        self->answers[i] = NULL;
    }
}

void survey_free(survey *self) {
    for (uint32_t i = 0; i < self->core_count; i++) core_query_release(self->answers[i]);
}

void survey_for_list(survey *self, exchange *asker, uint32_t core, question asked) {
    survey_take(self, asker, core, asked);
    put_run(asker);
    json unavailable = json_array(asker->body, "unavailable");
    for (uint32_t i = 0; i < self->core_count; i++) {
        if ((core == ANY_CORE || core == i) && !self->answers[i])
            json_integer(unavailable, NULL, i);
    }
}

void *survey_one(survey *self, exchange *asker, uint32_t core, question asked) {
    if (core >= asker->shared->core_count)
        refuse(asker, HTTP_NOT_FOUND, "not_found", "Nothing has that id.");
    survey_take(self, asker, core, asked);
    if (!asker->is_refused && self->answers[core]) return self->answers[core]->data;
    refuse(asker, HTTP_UNAVAILABLE, "core_unavailable", "Its core did not answer in time.");
    return NULL;
}
