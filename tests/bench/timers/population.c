/* A crowd of timer owners with random delays, and the passes that the workloads make over it. */
#include "timers/population.h"

#include <string.h>

#include "common/bench.h"

enum { OWNER_STATE_SIZE = 64, OPENING_TIME_MS = 1000000 };

uint64_t virtual_now_ms;

static owner *owner_at(const population *self, uint32_t index) {
    return (owner *)(void *)(self->owners + index * self->owner_size);
}

/* Room for every delay that a re-arm can give, and the final 0. */
static size_t due_capacity(const population *self) {
    return 2 * (size_t)self->span_ms + 1;
}

static void list_due_ticks(population *self) {
    uint32_t *due = self->due_ms;
    memset(due, 0, due_capacity(self) * sizeof *due);
    for (uint32_t i = 0; i < self->count; i++) due[self->delays_ms[i]] = 1;

    size_t listed = 0;
    for (uint32_t delay = 1; delay < due_capacity(self); delay++) {
        if (due[delay]) due[listed++] = delay;
    }
    due[listed] = 0;
}

static uint32_t draw_delay(population *self) {
    return 1 + (uint32_t)random_below(&self->random, self->span_ms);
}

void population_draw(population *self) {
    for (uint32_t i = 0; i < self->count; i++) {
        self->delays_ms[i] = draw_delay(self);
        uint64_t place = random_below(&self->random, i + 1);
        self->visits[i] = self->visits[place];
        self->visits[place] = (visit){i, self->delays_ms[i] + draw_delay(self)};
    }
    list_due_ticks(self);
}

population population_create(uint32_t count, uint32_t span_ms) {
    population self = {.count = count, .span_ms = span_ms};
    self.owner_size = OWNER_STATE_SIZE + subject_handle_size;
    self.owners = bench_allocate(count, self.owner_size);
    self.delays_ms = bench_allocate(count, sizeof *self.delays_ms);
    self.visits = bench_allocate(count, sizeof *self.visits);
    self.due_ms = bench_allocate(due_capacity(&self), sizeof *self.due_ms);
    population_draw(&self);
    return self;
}

void population_open(population *self) {
    virtual_now_ms = OPENING_TIME_MS;
    subject_open();
    for (uint32_t i = 0; i < self->count; i++) subject_prepare(owner_at(self, i));
}

void population_start(population *self) {
    self->began_ms = virtual_now_ms;
    for (uint32_t i = 0; i < self->count; i++) subject_start(owner_at(self, i), self->delays_ms[i]);
}

void population_cancel(population *self) {
    for (uint32_t i = 0; i < self->count; i++)
        subject_cancel(owner_at(self, self->visits[i].index));
}

void population_rearm(population *self) {
    for (const visit *next = self->visits; next < self->visits + self->count; next++) {
        subject_rearm(owner_at(self, next->index), next->later_ms);
    }
}

void population_expect_later(population *self) {
    for (const visit *next = self->visits; next < self->visits + self->count; next++) {
        self->delays_ms[next->index] = next->later_ms;
    }
    list_due_ticks(self);
}

void population_advance(const population *self, uint32_t elapsed_ms) {
    virtual_now_ms = self->began_ms + elapsed_ms;
    subject_advance();
}

void population_expire(const population *self) {
    for (const uint32_t *due = self->due_ms; *due; due++) population_advance(self, *due);
}

void population_check_fired(population *self) {
    for (uint32_t i = 0; i < self->count; i++) {
        REQUIRE(owner_at(self, i)->firings == self->began_ms + self->delays_ms[i]);
        owner_at(self, i)->firings = 0;
    }
}

void population_check_silent(const population *self) {
    for (uint32_t i = 0; i < self->count; i++) REQUIRE(owner_at(self, i)->firings == 0);
}
