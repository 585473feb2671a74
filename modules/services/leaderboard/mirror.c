/* Loads, changes, rolls back and frees the copy, each in steps that are short. */
#include "mirror.h"

#include <stdlib.h>

#include "log.h"
#include "module.h"
#include "seasons.h"

/* No transaction makes more, so older ones have been decided. */
enum { CHANGES_MAX = TYD_TRANSACTION_STEPS_MAX };

typedef struct change {
    uint64_t revision;
    standings *table;
    entry *old, *fresh;
} change;

static change *change_at(const mirror *self, uint32_t place) {
    return &self->changes[(self->first_change + place) % CHANGES_MAX];
}

static void forget_oldest_change(mirror *self) {
    const change *oldest = change_at(self, 0);
    entry_free(oldest->table, oldest->old);
    self->first_change = (self->first_change + 1) % CHANGES_MAX;
    self->change_count--;
}

static tyd_status roll_back(tyd_ctx *ctx, mirror *self, const saved_board *saved) {
    for (; self->change_count > 0; self->change_count--) {
        const change *last = change_at(self, self->change_count - 1);
        if (last->revision <= saved->revision) break;
        if (!standings_replace(last->table, last->fresh, last->old)) return TYD_NO_MEMORY;
        entry_free(last->table, last->fresh);
        tyd_metric_add(ctx, METRIC_UNDONE, 1);
    }
    return TYD_OK;
}

/* NULL if memory has run out. */
static standings *table_of(tyd_ctx *ctx, mirror *self, uint32_t season, bool is_new) {
    standings *table = self->tables;
    while (table && table->season != season) table = table->next;
    if (table || !(table = malloc(sizeof *table))) return table;
    *table = (standings){.next = self->tables, .season = season, .is_whole = is_new};
    for (size_t i = 0; i < 2; i++) table->salt[i] = tyd_random(ctx, 0);
    return self->tables = table;
}

tyd_status mirror_open(tyd_ctx *ctx, mirror *self, uint32_t season, standings **table) {
    const saved_board *saved = tyd_saved(ctx);
    if (season == 0) season = season_running(saved);
    if (season < season_oldest(saved) || season > season_running(saved))
        return LEADERBOARD__REFUSAL__NO_SUCH_SEASON;
    TYD_TRY(roll_back(ctx, self, saved));
    /* The start has made a table for each season that could have entries then. */
    *table = table_of(ctx, self, season, true);
    if (!*table) return TYD_NO_MEMORY;
    while (!(*table)->is_whole) TYD_TRY(log_load_slice(ctx, *table));
    return TYD_OK;
}

tyd_status mirror_tidy_soon(tyd_ctx *ctx, mirror *self) {
    tyd_duration left;
    if (tyd_timer_remaining(ctx, self->tidying, &left) == TYD_OK) return TYD_OK;
    tyd_timer_def beat = {.every = TYD_SEC(1), .opcode = OP_TIDY, .label = "leaderboard"};
    return tyd_timer_start(ctx, &beat, &self->tidying);
}

tyd_status mirror_change(tyd_ctx *ctx, mirror *self, standings *table, entry *old, entry *fresh) {
    saved_board *saved = tyd_saved(ctx);
    if (!self->changes) self->changes = calloc(CHANGES_MAX, sizeof *self->changes);
    if (!self->changes || !standings_replace(table, old, fresh)) {
        entry_free(table, fresh);
        return TYD_NO_MEMORY;
    }
    if (self->change_count == CHANGES_MAX) forget_oldest_change(self);
    *change_at(self, self->change_count++) = (change){++saved->revision, table, old, fresh};
    TYD_TRY(mirror_tidy_soon(ctx, self));
    return log_append(ctx, table, (fresh ? fresh : old)->account, fresh);
}

static void update_gauges(tyd_ctx *ctx, mirror *self) {
    int64_t entries = 0, bytes = 0;
    for (const standings *each = self->tables; each; each = each->next) {
        entries += standings_count(each);
        bytes += (int64_t)each->memory.bytes;
    }
    tyd_metric_add(ctx, METRIC_ENTRIES, entries - self->entries_counted);
    tyd_metric_add(ctx, METRIC_BYTES, bytes - self->bytes_counted);
    self->entries_counted = entries;
    self->bytes_counted = bytes;
}

/* Takes it off the list with its last slice. */
static void free_slice(standings **link) {
    standings *table = *link;
    if (pool_free_slice(&table->memory)) return;
    *link = table->next;
    free(table);
}

/* A timer's handler is inside nobody's transaction, so all that came before it is decided. */
tyd_status mirror_tidy(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    mirror *self = state;
    const saved_board *saved = tyd_saved(ctx);
    TYD_TRY(roll_back(ctx, self, saved));
    while (self->change_count > 0) forget_oldest_change(self);
    free(self->changes);
    self->changes = NULL;

    uint32_t oldest = season_oldest(saved);
    standings **link = &self->tables;
    while (*link && (*link)->is_whole && (*link)->season >= oldest) link = &(*link)->next;
    if (!*link) {
        update_gauges(ctx, self);
        return tyd_timer_cancel(ctx, self->tidying);
    }
    if ((*link)->season < oldest) {
        free_slice(link);
    } else {
        TYD_TRY(log_load_slice(ctx, *link));
    }
    return tyd_timer_rearm(ctx, self->tidying, TYD_NEXT_TICK);
}

static tyd_status load(tyd_ctx *ctx, mirror *self) {
    const saved_board *saved = tyd_saved(ctx);
    if (saved->n_past > saved->seasons_ended) return TYD_INVALID; /* an operator's edit */
    if (!saved->log) return TYD_OK;
    for (uint32_t season = season_oldest(saved); season <= season_running(saved); season++) {
        if (!season_log(saved, season)) return TYD_INVALID;
        if (!table_of(ctx, self, season, false)) return TYD_NO_MEMORY;
    }
    standings *running;
    TYD_TRY(mirror_open(ctx, self, 0, &running));
    update_gauges(ctx, self);
    return mirror_tidy_soon(ctx, self);
}

tyd_status mirror_start(tyd_ctx *ctx, void *state) {
    tyd_status status = load(ctx, state);
    if (status != TYD_OK) mirror_stop(ctx, state);
    return status;
}

void mirror_stop(tyd_ctx *ctx, void *state) {
    mirror *self = state;
    free(self->changes);
    while (self->tables) {
        free_slice(&self->tables);
        if (self->tables) tyd_sleep(ctx, 0); /* if that is cut short, so be it */
    }
    update_gauges(ctx, self);
}
