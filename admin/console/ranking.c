/* A heap of the rows' numbers, with the worst on top. */
#include "ranking.h"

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

uint64_t rankings_write(const ranking *const *all, size_t count, json array, row_writer *write) {
    size_t limit = count > 0 ? all[0]->limit : 0, used = 0;
    const row_head **rows = calloc(count * limit + 1, sizeof(row_head *));
    *array.has_failed |= !rows;
    if (!rows) return 0;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += all[i]->total;
        for (size_t number = 0; number < all[i]->count; number++)
            rows[used++] = row_at(all[i], number);
    }
    qsort(rows, used, sizeof(row_head *), by_rank_then_id);
    for (size_t i = 0; i < MIN(used, limit); i++) write(array, rows[i]);
    free(rows);
    return total;
}

void rankings_list(exchange *asker, const survey *taken, size_t offset, const char *name,
                   row_writer *write) {
    const ranking *all[TYD_CORES_MAX];
    size_t count = 0;
    for (uint32_t core = 0; core < taken->core_count; core++) {
        const char *papers = survey_papers(taken, core);
        if (papers) all[count++] = (const ranking *)(const void *)(papers + offset);
    }
    json_integer(asker->body, "total",
                 rankings_write(all, count, json_array(asker->body, name), write));
}
