/* What game code can read of a unit, apart from its stats. */
#include "buff/buff.h"
#include "unit/unit.h"

const tyd_unit *tyd_unit_of(tyd_ctx *ctx, tyd_actor actor) {
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    const tyd_unit *unit = outer.bits ? unit_find(ctx, actor) : NULL;
    tyd_module_leave(ctx, outer);
    return unit;
}

int64_t tyd_unit_hp(const tyd_unit *unit) {
    return unit ? unit->hp : 0;
}

bool tyd_unit_has_tag(const tyd_unit *unit, const char *tag) {
    symbol wanted = unit ? symbols_find(&unit->buffs.core->names, tag) : NO_SYMBOL;
    for (size_t i = 0; wanted && i < unit->buffs.count; i++) {
        const struct buff *each = &unit->buffs.items[i];
        if (buff_is_live(each) && symbol_list_has(each->kind->tags, wanted)) return true;
    }
    return false;
}

uint32_t tyd_unit_stacks(const tyd_unit *unit, const char *buff) {
    symbol wanted = unit ? symbols_find(&unit->buffs.core->names, buff) : NO_SYMBOL;
    uint32_t stacks = 0;
    for (size_t i = 0; wanted && i < unit->buffs.count; i++) {
        if (unit->buffs.items[i].kind->name == wanted) stacks += unit->buffs.items[i].stacks;
    }
    return stacks;
}

tyd_status tyd_unit_buff(const tyd_ctx *ctx, const tyd_unit *unit, size_t index, tyd_buff *buff) {
    if (!buff) return TYD_INVALID;
    for (size_t i = 0; unit && i < unit->buffs.count; i++) {
        if (!buff_is_live(&unit->buffs.items[i]) || index-- > 0) continue;
        *buff = buff_view(ctx, &unit->buffs.items[i]);
        return TYD_OK;
    }
    return TYD_NOT_FOUND;
}
