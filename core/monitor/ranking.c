/* A heap of the rows' numbers, with the worst on top. */
#include "monitor/ranking.h"

static row_head *row_at(const ranking *self, size_t number) {
    return (row_head *)(void *)((char *)(self + 1) + number * self->row_size);
}

static uint32_t *heap_of(const ranking *self) {
    return (uint32_t *)row_at(self, self->limit);
}

static uint64_t rank_at(const ranking *self, size_t place) {
    return row_at(self, heap_of(self)[place])->rank;
}

void *ranking_insert(ranking *self, uint64_t rank, uint64_t id) {
    uint32_t *places = heap_of(self);
    bool is_full = self->count == self->limit;
    uint32_t number = is_full ? places[0] : (uint32_t)self->count++;
    size_t at = is_full ? 0 : number;
    for (; at > 0 && rank_at(self, (at - 1) / 2) < rank; at = (at - 1) / 2)
        places[at] = places[(at - 1) / 2];
    for (size_t child; is_full && (child = 2 * at + 1) < self->count; at = child) {
        if (child + 1 < self->count && rank_at(self, child + 1) > rank_at(self, child)) child++;
        if (rank_at(self, child) <= rank) break;
        places[at] = places[child];
    }
    places[at] = number;
    *row_at(self, number) = (row_head){rank, id};
    self->worst = rank_at(self, 0);
    return row_at(self, number);
}

static int by_rank_then_id(const void *left, const void *right) {
    const row_head *a = *(const row_head *const *)left, *b = *(const row_head *const *)right;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

tyd_status rankings_merge(const answers *all, size_t offset, row_list *into) {
    const row_head **rows = calloc(all->core_count * into->limit + 1, sizeof(row_head *));
    if (!rows) return TYD_NO_MEMORY;
    size_t count = 0;
    for (uint32_t core = 0; core < all->core_count; core++) {
        const char *data = answer_of(all, core);
        into->is_unavailable[core] = !data && (into->core == TYD_ALL_CORES || into->core == core);
        if (!data) continue;
        const ranking *best = (const ranking *)(const void *)(data + offset);
        into->total += best->total;
        for (size_t number = 0; number < best->count; number++)
            rows[count++] = row_at(best, number);
    }
    qsort(rows, count, sizeof(row_head *), by_rank_then_id);
    for (size_t i = 0; i < MIN(count, into->limit); i++)
        into->rows.take(into->rows.context, rows[i]);
    free(rows);
    return TYD_OK;
}

tyd_status query_for_list(answers *kept, tyd_runtime *runtime, query_slice *slice, tyd_bytes given,
                          row_list *into) {
    size_t offset = given.size - sizeof(ranking);
    size_t room = ranking_room((const ranking *)(const void *)((const char *)given.data + offset));
    answers own, *all = kept ? kept : &own;
    tyd_status status =
        query_all(all, runtime, into->core, (question){slice, given, given.size + room});
    if (status == TYD_OK) status = rankings_merge(all, offset, into);
    if (!kept) answers_free(all);
    return status;
}
