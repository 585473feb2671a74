/* Each core's wheel, and the next timers. The wheel's own slots still hold cancelled and postponed
 * entries, so each live timer is counted where it belongs instead. */
#include "api/api.h"
#include "api/rows.h"
#include "wheel/levels.h"

enum { HORIZONS = 4, LABELS_ROOM = 2048 };

static const struct {
    const char *name;
    tyd_duration length;
} horizons[HORIZONS] = {{"second", TYD_SEC(1)},
                        {"minute", TYD_MINUTES(1)},
                        {"hour", TYD_HOURS(1)},
                        {"day", TYD_DAYS(1)}};

typedef enum { UNKNOWN, MATCHES, DIFFERS } verdict;

typedef struct {
    char search[SEARCH_SIZE];
    uint64_t searched_number;
    uint32_t next;
    uint8_t label_verdicts[LABELS_ROOM];
    const struct actor_type *last_type;
    bool last_type_matches;
    uint64_t due[HORIZONS + 1];
    uint64_t paused;
    uint32_t slots[WHEEL_LEVELS][WHEEL_SLOTS];
    ranking best;
} papers;

static bool is_searched_for(papers *self, const struct shard *shard,
                            const struct actor_timer *timer) {
    uint8_t *known = &self->label_verdicts[timer->label % LABELS_ROOM];
    const struct label *label = &shard->labels.items[timer->label];
    if (*known == UNKNOWN) {
        *known =
            strcasestr(label->text, self->search) || strcasestr(label->module->name, self->search)
                ? MATCHES
                : DIFFERS;
    }
    if (*known == MATCHES) return true;
    const struct actor *owner = actor_at(shard, timer->owner);
    if (owner->type->original != self->last_type) {
        self->last_type = owner->type->original;
        self->last_type_matches = strcasestr(owner->type->def.name, self->search) != NULL;
    }
    uint64_t number = self->searched_number;
    return self->last_type_matches ||
           (number && (owner->id == number || timer_opcode(shard, timer) == number));
}

static void count(papers *self, const wheel *clock, tyd_duration left) {
    size_t horizon = 0;
    for (size_t i = 0; i < HORIZONS; i++) horizon += left > horizons[i].length;
    self->due[horizon]++;
    uint64_t tick = clock->now_tick + divide((uint64_t)left, clock->by_tick);
    for (unsigned level = 0; level < WHEEL_LEVELS; level++) {
        uint64_t ahead =
            (tick >> WHEEL_LEVEL_BITS * level) - (clock->now_tick >> WHEEL_LEVEL_BITS * level);
        if (ahead >= WHEEL_SLOTS) continue;
        self->slots[level][ahead]++;
        return;
    }
}

static bool scan(struct core *core, void *given) {
    papers *self = given;
    const struct shard *shard = core->shard;
    const wheel *clock = &shard->timers.wheel;
    for (uint32_t stop = MIN(clock->timers.highest, self->next + SLICE_ITEMS); self->next < stop;) {
        const struct actor_timer *timer = registry_live(&clock->timers, ++self->next);
        if (!timer || timer_is_internal(timer)) continue;
        if (timer->base.state == TIMER_PAUSED) {
            self->paused++;
        } else {
            count(self, clock, time_left(shard, timer));
        }
        if (is_searched_for(self, shard, timer)) timer_offer(&self->best, shard, timer, self->next);
    }
    return self->next >= clock->timers.highest;
}

static void put_wheel(json object, const papers *seen, const tyd_runtime *runtime, uint32_t core) {
    json_integer(object, "index", core);
    json levels = json_array(object, "levels");
    const wheel *clock = &runtime->shared.shards[core]->timers.wheel;
    for (unsigned i = 0; i < WHEEL_LEVELS; i++) {
        json item = json_object(levels, NULL);
        json_signed(item, "slot_ns", level_slot_time(clock, i));
        json slots = json_array(item, "slots");
        uint32_t any = 0;
        for (size_t slot = 0; slot < WHEEL_SLOTS; slot++) any |= seen->slots[i][slot];
        for (size_t slot = 0; any && slot < WHEEL_SLOTS; slot++)
            json_integer(slots, NULL, seen->slots[i][slot]);
    }
    json due = json_object(object, "due");
    uint64_t so_far = 0;
    for (size_t i = 0; i < HORIZONS; i++)
        json_integer(due, horizons[i].name, so_far += seen->due[i]);
    json_integer(due, "later", seen->due[HORIZONS]);
    json_integer(due, "paused", seen->paused);
}

void api_upcoming(exchange *self) {
    papers asked = {.best = ranking_of(sizeof(timer_row), ask_limit(self, LIST_DEFAULT, LIST_MAX))};
    ask_text(self, "q", asked.search);
    asked.searched_number = strtoull(asked.search, NULL, 10);
    survey taken;
    survey_for_list(
        &taken, self, ask_core(self),
        (question){scan, &asked, sizeof asked, sizeof asked + ranking_room(&asked.best)});
    json cores = json_array(self->body, "cores");
    for (uint32_t core = 0; core < taken.core_count; core++) {
        if (survey_papers(&taken, core))
            put_wheel(json_object(cores, NULL), survey_papers(&taken, core), self->console->runtime,
                      core);
    }
    rankings_list(self, &taken, offsetof(papers, best), "timers", timer_row_write);
    survey_free(&taken);
}
