/* The ids that actors go by in a scenario: those of its units, and of the adds that they call. */
#pragma once

#include "common/bump_allocator.h"
#include "sim/scenario.h"

typedef struct {
    tyd_actor *items; /* in the order of their calling */
    size_t count;
} called_adds;

typedef struct {
    const scenario *story;
    word_index by_actor; /* from an actor's digits to its place among these */
    unit_ref *named;
    size_t count;
    called_adds *adds; /* of each of its units */
    bump_allocator memory;
} roll;

typedef struct {
    char text[TYD_NAME_MAX + sizeof ".4294967295"];
} unit_id;

/* Once the units have their actors. */
void roll_open(roll *self, const scenario *story);
void roll_close(roll *self);

void roll_add(roll *self, tyd_actor master, tyd_actor add);

/* None for no unit, or for an add that has not been called. */
tyd_actor roll_find(const roll *self, unit_ref unit);

unit_id roll_id(unit_ref unit);

/* A unit that a module has made has no id of the scenario's, so it goes by its actor's. */
unit_id roll_name(const roll *self, tyd_actor actor);
