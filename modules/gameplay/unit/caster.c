/* Lets game code read a unit's cast and cooldowns. */
#include "unit/caster.h"

#include <tickyard/monster.h>

tyd_status tyd_unit_cast(const tyd_unit *unit, tyd_cast *cast) {
    if (!cast) return TYD_INVALID;
    if (!unit || !unit->caster || !unit->caster->cast.row) return TYD_NOT_FOUND;
    const struct cast *own = &unit->caster->cast;
    *cast = (tyd_cast){symbols_text(&unit->buffs.core->names, own->name), own->target, own->at,
                       own->began, own->ends};
    return TYD_OK;
}

tyd_status tyd_unit_cooldown(const tyd_ctx *ctx, const tyd_unit *unit, size_t index,
                             tyd_cooldown *cooldown) {
    if (!cooldown) return TYD_INVALID;
    for (size_t i = 0; unit && unit->caster && i < unit->caster->cooldown_count; i++) {
        const struct cooldown *each = &unit->caster->cooldowns[i];
        if (each->ends <= tyd_now(ctx) || index-- > 0) continue;
        *cooldown = (tyd_cooldown){symbols_text(&unit->buffs.core->names, each->name), each->began,
                                   each->ends};
        return TYD_OK;
    }
    return TYD_NOT_FOUND;
}

const char *tyd_monster_phase(const tyd_unit *unit) {
    symbol phase = unit && unit->caster ? unit->caster->phase : NO_SYMBOL;
    return phase ? symbols_text(&unit->buffs.core->names, phase) : NULL;
}
