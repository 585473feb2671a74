/* Each core's wheel, and the next timers. The wheel's own slots still hold cancelled and postponed
 * entries, so each live timer is counted where it belongs instead. */
#include <stdio.h>

#include "monitor/rows.h"

enum { LABELS_ROOM = 2048 };

_Static_assert((int)LEVELS == WHEEL_LEVELS && (int)LEVEL_SLOTS == WHEEL_SLOTS,
               "a row has the whole wheel");

static const tyd_duration horizons[HORIZONS - 1] = {TYD_SEC(1), TYD_MINUTES(1), TYD_HOURS(1),
                                                    TYD_DAYS(1)};

typedef enum { UNKNOWN, MATCHES, DIFFERS } verdict;

typedef struct {
    char search[SEARCH_SIZE];
    uint64_t searched_number;
    uint32_t next;
    uint8_t label_verdicts[LABELS_ROOM];
    const struct actor_type *last_type;
    bool last_type_matches;
    wheel_row wheel;
    ranking best;
} query_data;

static bool is_searched_for(query_data *self, const struct shard *shard,
                            const struct actor_timer *timer, uint32_t index) {
    uint8_t *known = &self->label_verdicts[timer->label % LABELS_ROOM];
    const struct label *label = &shard->timers->labels.items[timer->label];
    if (*known == UNKNOWN)
        *known =
            strcasestr(label->text, self->search) || strcasestr(label->module->name, self->search)
                ? MATCHES
                : DIFFERS;
    if (*known == MATCHES) return true;
    const struct actor *owner = actor_at(shard, timer->owner);
    if (owner->type->original != self->last_type) {
        self->last_type = owner->type->original;
        self->last_type_matches = strcasestr(owner->type->def.name, self->search) != NULL;
    }
    uint64_t number = self->searched_number;
    return self->last_type_matches ||
           (number && (owner->id == number || timer_opcode(shard, timer) == number ||
                       timers_id(&shard->timers->all, &timer->base, index).bits == number));
}

static void count(query_data *self, const wheel *clock, tyd_duration left) {
    size_t horizon = 0;
    for (size_t i = 0; i < COUNT_OF(horizons); i++) horizon += left > horizons[i];
    self->wheel.due[horizon]++;
    uint64_t tick = clock->now_tick + divide((uint64_t)left, clock->by_tick);
    for (unsigned level = 0; level < WHEEL_LEVELS; level++) {
        uint64_t ahead =
            (tick >> WHEEL_LEVEL_BITS * level) - (clock->now_tick >> WHEEL_LEVEL_BITS * level);
        if (ahead >= WHEEL_SLOTS) continue;
        self->wheel.slots[level][ahead]++;
        return;
    }
}

static bool scan(struct shard *shard, void *given) {
    query_data *self = given;
    self->wheel.core = shard->core;
    const wheel *clock = &shard->timers->all.wheel;
    for (uint32_t stop = MIN(clock->timers.highest, self->next + SLICE_ITEMS); self->next < stop;) {
        const struct actor_timer *timer = registry_live(&clock->timers, ++self->next);
        if (!timer || timer_is_internal(timer)) continue;
        if (timer->base.state == TIMER_PAUSED) {
            self->wheel.paused++;
        } else {
            count(self, clock, time_left(shard, timer));
        }
        if (is_searched_for(self, shard, timer, self->next))
            timer_offer(&self->best, shard, timer, self->next);
    }
    return self->next >= clock->timers.highest;
}

tyd_status tyd_monitor_timers(tyd_runtime *runtime, const char *search, row_list *soonest,
                              row_sink wheels) {
    query_data asked = {.searched_number = strtoull(search, NULL, 10),
                        .best = ranking_of(sizeof(timer_row), soonest->limit)};
    snprintf(asked.search, sizeof asked.search, "%s", search);
    answers all;
    tyd_status status = query_for_list(&all, runtime, scan, TYD_BODY(asked), soonest);
    for (uint32_t core = 0; core < all.core_count; core++) {
        const query_data *seen = answer_of(&all, core);
        if (seen) wheels.take(wheels.context, &seen->wheel);
    }
    answers_free(&all);
    return status;
}
