/* Runs hooks as their own modules, and bounds what they set off. */
#include "buff/hooks.h"

#include <stdarg.h>
#include <stdio.h>

#include "buff/view.h"
#include "common/defs.h"

enum { TRIGGERED_MAX = 1000, WARNING_SIZE = 400 };

static void call(tyd_ctx *ctx, struct buff_core *core, uint32_t export_index, hook_kind hook,
                 tyd_buff buff, tyd_damage *damage) {
    const tyd_export *export = tyd_export_at(ctx, export_index);
    tyd_effect_def def = EXPORT_VALUE(tyd_effect_def, &export->def);
    tyd_buff_hook *plain = hook == HOOK_TICK  ? def.on_tick
                           : hook == HOOK_END ? def.on_end
                                              : def.on_apply;
    if (damage ? !def.on_damage : !plain) return;

    buff.effect = export->def.name;
    tyd_scope outer = tyd_module_enter(ctx, export->module);
    core->depth++;
    if (damage) {
        def.on_damage(ctx, &buff, damage);
    } else {
        plain(ctx, &buff);
    }
    core->depth--;
    tyd_module_leave(ctx, outer);
}

void hooks_run(tyd_ctx *ctx, struct buffs *all, size_t index, hook_kind hook, tyd_damage *damage) {
    const struct kind *kind = all->items[index].kind;
    for (size_t i = 0; i < kind->hook_count && buff_is_live(&all->items[index]); i++) {
        tyd_buff view = buff_view(ctx, &all->items[index]);
        view.is_restored = hook == HOOK_RESTORE;
        call(ctx, all->core, kind->hooks[i], hook, view, damage);
    }
}

void hooks_run_end(tyd_ctx *ctx, struct buff_core *core, const struct kind *kind,
                   const tyd_buff *last) {
    for (size_t i = 0; i < kind->hook_count; i++)
        call(ctx, core, kind->hooks[i], HOOK_END, *last, NULL);
}

void buffs_hook_damage(tyd_ctx *ctx, struct buffs *self, tyd_damage *damage) {
    for (size_t i = 0, count = self->count; i < count; i++)
        hooks_run(ctx, self, i, HOOK_DAMAGE, damage);
}

void buff_core_warn(tyd_ctx *ctx, struct buff_core *core, const char *format, ...) {
    if (tyd_now(ctx) < core->quiet_until) return;
    core->quiet_until = tyd_now(ctx) + TYD_SEC(1);
    char text[WARNING_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    tyd_log(ctx, TYD_LOG_WARNING, "%s", text);
}

bool buff_core_allows_order(tyd_ctx *ctx, struct buff_core *core) {
    if (core->depth == 0) {
        core->triggered = 0;
    } else if (core->depth >= TYD_TRIGGER_DEPTH_MAX) {
        buff_core_warn(ctx, core,
                       "buffs keep triggering each other, and are stopped at a depth of %d",
                       TYD_TRIGGER_DEPTH_MAX);
        return false;
    } else if (++core->triggered > TRIGGERED_MAX) {
        buff_core_warn(ctx, core,
                       "buffs' hooks have given %d orders for one event, and are stopped",
                       TRIGGERED_MAX);
        return false;
    }
    return true;
}
