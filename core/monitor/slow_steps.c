/* Lists the latest steps that ran over the limit. */
#include "monitor/rows.h"

static int longest_first(const void *left, const void *right) {
    const culprit_row *a = left, *b = right;
    return (a->time < b->time) - (a->time > b->time);
}

static void fill_row(step_row *row, const struct step_record *step) {
    _Static_assert(COUNT_OF(row->culprits) == CULPRITS_MAX, "a row has them all");
    *row = (step_row){row->head,      step->ended,  step->input,
                      step->handlers, step->output, .culprit_count = step->culprit_count};
    for (size_t i = 0; i < step->culprit_count; i++) {
        const struct culprit *each = &step->culprits[i];
        row->culprits[i] =
            (culprit_row){code_name_of(each->handler), each->actor, each->time, each->is_exact};
    }
    qsort(row->culprits, row->culprit_count, sizeof *row->culprits, longest_first);
}

static bool copy_steps(struct shard *shard, void *best) {
    for (size_t i = 0; i < MIN(counter_get(&shard->metrics.limit_slow_step), SLOW_STEPS_KEPT);
         i++) {
        const struct step_record *step = &shard->profile->slow_steps[i];
        step_row *row = ranking_offer(best, ~(uint64_t)step->ended, shard->core);
        if (row) fill_row(row, step);
    }
    return true;
}

tyd_status tyd_monitor_slow_steps(tyd_runtime *runtime, row_list *steps) {
    ranking asked = ranking_of(sizeof(step_row), steps->limit);
    return query_for_list(NULL, runtime, copy_steps, TYD_BODY(asked), steps);
}
