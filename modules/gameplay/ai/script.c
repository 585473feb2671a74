/* Makes and frees scripts, and lets game code read a monster's phase and master. */
#include "ai/script.h"

struct script *script_create(tyd_ctx *ctx, const tyd_monster_row *row) {
    size_t count = rulebook_of(row)->rule_count;
    struct script *self = malloc(sizeof *self + count * sizeof *self->rules);
    if (!self) return NULL;
    *self = (struct script){.began = TYD_FOREVER, .dice = tyd_random(ctx, 0)};
    for (size_t i = 0; i < count; i++) self->rules[i] = (struct rule_state){.last = TYD_FOREVER};
    return self;
}

void script_replace(struct monster *monster, struct script *script) {
    struct caster *caster = monster_unit(monster)->caster;
    free(script_of(monster));
    if (caster) caster->script = script;
    monster->is_scripted = script != NULL;
}

static const struct script *script_of_unit(const tyd_unit *unit) {
    return unit && unit->caster ? unit->caster->script : NULL;
}

const char *tyd_monster_phase(const tyd_unit *unit) {
    const struct script *self = script_of_unit(unit);
    return self && self->phase_name ? symbols_text(&unit->buffs.core->names, self->phase_name)
                                    : NULL;
}

tyd_actor tyd_monster_master(const tyd_unit *unit) {
    return script_of_unit(unit) ? script_of_unit(unit)->master : (tyd_actor){0};
}
