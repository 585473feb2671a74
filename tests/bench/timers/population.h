/* A crowd of timer owners with random delays, and the passes that the workloads make over it. */
#pragma once

#include "base/random.h"
#include "timers/subject.h"

typedef struct {
    uint32_t index;
    uint32_t later_ms; /* the delay that a re-arm gives it */
} visit;

typedef struct {
    uint32_t count;
    uint32_t span_ms; /* delays are uniform from 1 to this */
    random_source random;
    char *owners;
    size_t owner_size;
    uint32_t *delays_ms;
    visit *visits;     /* every owner once, in random order */
    uint32_t *due_ms;  /* the distinct delays, ascending, then 0 */
    uint64_t began_ms; /* when the timers were started */
} population;

/* It lasts until the process ends. */
population population_create(uint32_t count, uint32_t span_ms);

/* Opens the subject at a fixed time, and prepares every owner. */
void population_open(population *self);

/* Draws new delays and a new order, so that no round teaches the branch predictor the next. */
void population_draw(population *self);

void population_start(population *self);
void population_cancel(population *self);
void population_rearm(population *self);

/* Expects the firings that population_rearm asked for. */
void population_expect_later(population *self);

void population_advance(const population *self, uint32_t elapsed_ms);

/* Advances to each tick that has something due, as a loop that sleeps between them would. */
void population_expire(const population *self);

/* Each timer fired exactly once and on its tick; or none fired. */
void population_check_fired(population *self);
void population_check_silent(const population *self);
