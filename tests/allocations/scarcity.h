/* This program's malloc and mmap, which fail on demand and know what has not been given back. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Counts allocations from 1, and fails this one, or none for 0. If the shortage lasts, so do all
 * that follow it, until scarcity_relieve. */
void scarcity_begin(uint64_t first_failure, bool lasts);

/* False if there was no shortage to end. */
bool scarcity_relieve(void);

void scarcity_end(void);

/* After the first, a child's game with no failure gives the count of its allocations. */
void scarcity_prepare(void);
uint64_t scarcity_total(void);

bool scarcity_has_struck(void);

/* Whether this allocation was the last to be asked for by its line of code. */
bool scarcity_is_landmark(uint64_t number);

/* Prints what has been allocated since the beginning, and not freed. False if there is nothing. */
bool scarcity_report_leaks(void);

/* For pools.h. Each counts as an allocation. A slab's items count only when first reached. */
__attribute__((visibility("default"))) bool scarcity_strikes(void);
__attribute__((visibility("default"))) bool scarcity_strikes_slab(const void *slab, uint32_t index);
