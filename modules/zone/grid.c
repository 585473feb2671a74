/* Files items by cell, and finds those near a point. */
#include "zone/grid.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 16 };

typedef struct {
    int64_t x;
    int64_t y;
} cell;

/* Shifted to be positive, where a cast rounds down. */
static int64_t line_of(const struct grid *self, double coordinate) {
    return (int64_t)((MIN(MAX(coordinate, -TYD_LENGTH_MAX), TYD_LENGTH_MAX) + TYD_LENGTH_MAX) /
                     self->cell_size);
}

static cell cell_of(const struct grid *self, tyd_point at) {
    return (cell){line_of(self, at.x), line_of(self, at.y)};
}

/* The cells of one row have buckets side by side, so a search reads few lines of the cache. */
static list *bucket_of(const struct grid *self, cell at) {
    uint64_t row = (uint64_t)at.y * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &self->buckets[(row + (uint64_t)at.x) & (self->bucket_count - 1)];
}

bool grid_make_room(struct grid *self) {
    if (self->count < self->bucket_count) return true;
    struct grid grown = *self;
    grown.bucket_count = MAX(2 * self->bucket_count, FIRST_BUCKETS);
    if (!(grown.buckets = malloc(grown.bucket_count * sizeof *grown.buckets)))
        return self->buckets != NULL;
    for (size_t i = 0; i < grown.bucket_count; i++) list_init(&grown.buckets[i]);
    for (size_t i = 0; i < self->bucket_count; i++) {
        for (struct grid_item *item;
             (item = LIST_FIRST(&self->buckets[i], struct grid_item, link));) {
            list_remove(&item->link);
            list_append(bucket_of(&grown, cell_of(self, item->at)), &item->link);
        }
    }
    free(self->buckets);
    *self = grown;
    return true;
}

void grid_add(struct grid *self, struct grid_item *item, tyd_point at) {
    item->at = at;
    list_append(bucket_of(self, cell_of(self, at)), &item->link);
    self->count++;
}

void grid_remove(struct grid *self, struct grid_item *item) {
    list_remove(&item->link);
    self->count--;
}

void grid_move(struct grid *self, struct grid_item *item, tyd_point at) {
    bool stays = bucket_of(self, cell_of(self, at)) == bucket_of(self, cell_of(self, item->at));
    item->at = at;
    if (stays) return;
    grid_remove(self, item);
    grid_add(self, item, at);
}

void grid_free(struct grid *self) {
    free(self->buckets);
    *self = (struct grid){.cell_size = self->cell_size};
}

typedef struct {
    tyd_point centre;
    double radius;
    grid_visitor *visit;
    void *context;
} search;

/* Other cells share the bucket, and the search may come to those too. `only` is NULL for all. */
static void search_bucket(const struct grid *self, const search *wanted, const list *bucket,
                          const cell *only) {
    for (list *each = bucket->next, *next; each != bucket; each = next) {
        next = each->next;
        struct grid_item *item = CONTAINER_OF(each, struct grid_item, link);
        if (!is_within(item->at, wanted->centre, wanted->radius)) continue;
        cell own = cell_of(self, item->at);
        if (!only || (own.x == only->x && own.y == only->y)) wanted->visit(wanted->context, item);
    }
}

void grid_visit(const struct grid *self, tyd_point centre, double radius, grid_visitor *visit,
                void *context) {
    if (self->count == 0) return;
    search wanted = {centre, radius, visit, context};
    double reach = radius + SLACK;
    cell first = cell_of(self, (tyd_point){centre.x - reach, centre.y - reach});
    cell last = cell_of(self, (tyd_point){centre.x + reach, centre.y + reach});
    if ((uint64_t)((last.x - first.x + 1) * (last.y - first.y + 1)) > self->bucket_count) {
        for (size_t i = 0; i < self->bucket_count; i++)
            search_bucket(self, &wanted, &self->buckets[i], NULL);
        return;
    }
    for (cell at = first; at.y <= last.y; at.y++) {
        for (at.x = first.x; at.x <= last.x; at.x++)
            search_bucket(self, &wanted, bucket_of(self, at), &at);
    }
}
