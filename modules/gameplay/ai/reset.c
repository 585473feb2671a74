/* Undoes what a fight has done to a monster. */
#include "ai/reset.h"

#include <string.h>

#include "buff/buff.h"
#include "unit/health.h"

void reset_give_born_buffs(tyd_ctx *ctx, struct monster *self) {
    tyd_unit *unit = monster_unit(self);
    tyd_names buffs = self->row->buffs;
    self->is_being_born = true;
    for (size_t i = 0; i < buffs.count; i++) {
        if (tyd_unit_stacks(unit, buffs.items[i]) > 0) continue;
        int64_t hp = unit->hp;
        bool was_full = hp == unit->max_hp;
        tyd_buff_apply(ctx, unit->id, &(tyd_buff_def){buffs.items[i], .source = unit->id});
        if (was_full && unit->hp == hp && hp > 0) unit->hp = unit->max_hp;
    }
    self->is_being_born = false;
}

/* Such a one ends too, to be given afresh. */
static bool is_born_but_worn(const struct monster *self, const struct buff *buff) {
    bool is_worn = buff->end != TYD_FOREVER ||
                   (buff->kind->effect == EFFECT_SHIELD && buff_shield(buff) < buff_total(buff));
    for (size_t i = 0; is_worn && i < self->row->buffs.count; i++) {
        if (strcmp(self->row->buffs.items[i], buff->kind->text) == 0) return true;
    }
    return false;
}

void reset_shed_fight(tyd_ctx *ctx, struct monster *self) {
    struct buffs *buffs = &monster_unit(self)->buffs;
    buffs_open(buffs);
    for (size_t i = 0, count = buffs->count; i < count; i++) {
        if (buffs->items[i].is_from_fight || is_born_but_worn(self, &buffs->items[i]))
            buff_end(ctx, buffs, i, TYD_REASON_RESET, tyd_now(ctx));
    }
    for (size_t i = 0; i < buffs->tolerance_count; i++) buffs->tolerances[i].level = 0;
    buffs_close(buffs);
}

void reset_recover(tyd_ctx *ctx, struct monster *self) {
    reset_shed_fight(ctx, self);
    reset_give_born_buffs(ctx, self);
    self->ready_at = 0;
    unit_heal(ctx, monster_unit(self), TYD_AMOUNT_LIMIT, (tyd_actor){0});
}
