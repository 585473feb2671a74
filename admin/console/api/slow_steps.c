/* The latest steps that ran over the limit. */
#include "api/api.h"
#include "ranking.h"

typedef struct {
    row_head head; /* its id is the core */
    struct step_record step;
} step_row;

static bool copy_steps(struct core *core, void *given) {
    const struct shard *shard = core->shard;
    for (size_t i = 0; i < MIN(counter_get(&shard->metrics.limit_slow_step), SLOW_STEPS_KEPT);
         i++) {
        const struct step_record *step = &shard->profile.slow_steps[i];
        step_row *row = ranking_offer(given, ~(uint64_t)step->ended, shard->core);
        if (row) row->step = *step;
    }
    return true;
}

static int longest_first(const void *left, const void *right) {
    const struct culprit *a = left, *b = right;
    return (a->time < b->time) - (a->time > b->time);
}

static void write_row(json array, const void *written) {
    const step_row *row = written;
    struct step_record step = row->step;
    json item = json_object(array, NULL);
    json_integer(item, "core", row->head.id);
    json_signed(item, "unix_ms", step.ended / TYD_MS(1));
    json_signed(item, "duration_ns", step.input + step.handlers + step.output);
    json_signed(item, "input_ns", step.input);
    json_signed(item, "handlers_ns", step.handlers);
    json_signed(item, "output_ns", step.output);
    qsort(step.culprits, step.culprit_count, sizeof *step.culprits, longest_first);
    json handlers = json_array(item, "handlers");
    for (const struct culprit *each = step.culprits; each < step.culprits + step.culprit_count;
         each++) {
        json culprit = json_object(handlers, NULL);
        put_code(culprit, each->handler);
        json_id(culprit, "actor", each->actor);
        json_signed(culprit, "time_ns", each->time);
        json_boolean(culprit, "is_exact", each->is_exact);
    }
}

void api_slow_steps(exchange *self) {
    ranking asked = ranking_of(sizeof(step_row), ask_limit(self, LIST_DEFAULT, LIST_MAX));
    survey taken;
    survey_for_list(
        &taken, self, ANY_CORE,
        (question){copy_steps, &asked, sizeof asked, sizeof asked + ranking_room(&asked)});
    json_signed(self->body, "threshold_ns", self->shared->limits.slow_step);
    rankings_list(self, &taken, 0, "steps", write_row);
    survey_free(&taken);
}
