/* Tells a client what its skills and the buffs do. */
#include "combat.h"

static tyd_status describe_skill(tyd_ctx *ctx, Skill *shown, const tyd_skill_row *row) {
    if (!shown) return TYD_NO_MEMORY;
    shown->name = (char *)row->name;
    shown->cooldown_ms = (uint32_t)(row->cooldown / TYD_MS(1));
    shown->cast_ms = (uint32_t)(row->cast / TYD_MS(1));
    shown->range = (float)row->range;
    shown->radius = (float)row->radius;
    shown->power = (float)tyd_fixed_to_double(row->power);
    shown->interrupts = row->interrupts;
    shown->n_buffs = row->buffs.count;
    shown->buffs = (char **)row->buffs.items;
    return TYD_OK;
}

tyd_status skills_show(tyd_ctx *ctx, tyd_client client) {
    Skills all = SKILLS__INIT;
    const tyd_skill_row *skill;
    for (size_t i = 0; (skill = skill_at(ctx, i)); i++)
        TYD_TRY(describe_skill(ctx, TYD_APPEND(ctx, &all, skills), skill));
    const hint *each;
    for (size_t i = 0; (each = hint_at(ctx, i)); i++) {
        BuffHint *shown = TYD_APPEND(ctx, &all, hints);
        if (!shown) return TYD_NO_MEMORY;
        shown->buff = (char *)each->buff;
        shown->text = (char *)each->text;
    }
    return skills_push(ctx, client, &all);
}
