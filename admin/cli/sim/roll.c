/* Finds a scenario's ids from actors, and its actors from ids. */
#include "sim/roll.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/array.h"
#include "support/must.h"

static unit_id digits_of(tyd_actor actor) {
    unit_id id;
    snprintf(id.text, sizeof id.text, "#%" PRIu64, actor.bits);
    return id;
}

static void enrol(roll *self, tyd_actor actor, unit_ref unit) {
    unit_id digits = digits_of(actor);
    const char *key = must_have(bump_copy(&self->memory, digits.text, strlen(digits.text)));
    if (!ARRAY_EXTEND(self->named, self->count)) must_have(NULL);
    self->named[self->count++] = unit;
    if (!word_index_add(&self->by_actor, key, (uint32_t)self->count)) must_have(NULL);
}

void roll_open(roll *self, const scenario *story) {
    *self = (roll){story, .adds = must_allocate(story->unit_count, sizeof *self->adds)};
    for (size_t i = 0; i < story->unit_count && story->units[i].actor.bits; i++)
        enrol(self, story->units[i].actor, (unit_ref){&story->units[i], 0});
}

void roll_close(roll *self) {
    for (size_t i = 0; self->adds && i < self->story->unit_count; i++) free(self->adds[i].items);
    free(self->adds);
    free(self->named);
    word_index_free(&self->by_actor);
    bump_free(&self->memory);
    *self = (roll){0};
}

static const unit_ref *look_up(const roll *self, tyd_actor actor) {
    uint32_t number = word_index_get(&self->by_actor, digits_of(actor).text);
    return number ? &self->named[number - 1] : NULL;
}

void roll_add(roll *self, tyd_actor master, tyd_actor add) {
    const unit_ref *caller = look_up(self, master);
    if (!caller) return;
    called_adds *adds = &self->adds[caller->unit - self->story->units];
    if (!ARRAY_EXTEND(adds->items, adds->count)) must_have(NULL);
    adds->items[adds->count++] = add;
    enrol(self, add, (unit_ref){caller->unit, (uint32_t)adds->count});
}

tyd_actor roll_find(const roll *self, unit_ref unit) {
    if (!unit.unit || unit.add == 0) return unit.unit ? unit.unit->actor : (tyd_actor){0};
    const called_adds *adds = &self->adds[unit.unit - self->story->units];
    return unit.add <= adds->count ? adds->items[unit.add - 1] : (tyd_actor){0};
}

unit_id roll_id(unit_ref unit) {
    unit_id id;
    snprintf(id.text, sizeof id.text, "%s%s%.0u", unit.unit->id, unit.add ? "." : "", unit.add);
    return id;
}

unit_id roll_name(const roll *self, tyd_actor actor) {
    const unit_ref *found = look_up(self, actor);
    return found ? roll_id(*found) : digits_of(actor);
}
