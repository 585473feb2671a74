/* Starts, reads, saves and restores cooldowns. */
#include "unit/cooldowns.h"

#include "common/array.h"

/* One use starts its own, and the shared one. */
enum { COOLDOWNS_OF_A_USE = 2 };

tyd_time cooldowns_end(const tyd_ctx *ctx, const tyd_unit *unit, const tyd_skill_row *row) {
    if (!unit->caster) return 0;
    const symbols *names = &unit->buffs.core->names;
    symbol own = symbols_find(names, row->name),
           shared = row->shared_cooldown ? symbols_find(names, TYD_SHARED_COOLDOWN) : NO_SYMBOL;
    tyd_time end = 0, soonest = TYD_FOREVER;
    size_t running = 0;
    for (size_t i = 0; i < unit->caster->cooldown_count; i++) {
        const struct cooldown *each = &unit->caster->cooldowns[i];
        if (each->ends <= tyd_now(ctx)) continue;
        if (each->name == own || each->name == shared) end = MAX(end, each->ends);
        soonest = MIN(soonest, each->ends);
        running++;
    }
    return running + COOLDOWNS_OF_A_USE > TYD_COOLDOWNS_MAX ? MAX(end, soonest) : end;
}

/* The entry of that name, or else one that is over, or else a new one. */
static struct cooldown *entry_for(struct caster *self, symbol name, tyd_time now) {
    struct cooldown *spare = NULL;
    for (size_t i = 0; i < self->cooldown_count; i++) {
        if (self->cooldowns[i].name == name) return &self->cooldowns[i];
        if (self->cooldowns[i].ends <= now) spare = &self->cooldowns[i];
    }
    if (spare) return spare;
    return ARRAY_EXTEND(self->cooldowns, self->cooldown_count)
               ? &self->cooldowns[self->cooldown_count++]
               : NULL;
}

static void keep(tyd_ctx *ctx, tyd_unit *unit, const char *name, tyd_time began, tyd_time ends) {
    if (ends <= tyd_now(ctx)) return;
    symbol number = symbols_add(&unit->buffs.core->names, span_of(name));
    struct cooldown *entry =
        number && caster_need(unit) ? entry_for(unit->caster, number, tyd_now(ctx)) : NULL;
    if (entry) {
        *entry = (struct cooldown){number, began, ends};
    } else {
        buff_core_warn(ctx, unit->buffs.core, "there is no memory for the cooldown of \"%s\"",
                       name);
    }
}

void cooldown_start(tyd_ctx *ctx, tyd_unit *unit, const char *name, tyd_duration length) {
    keep(ctx, unit, name, tyd_now(ctx), tyd_now(ctx) + length);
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

size_t cooldowns_running(const tyd_ctx *ctx, const tyd_unit *unit) {
    size_t count = 0;
    for (size_t i = 0; unit->caster && i < unit->caster->cooldown_count; i++)
        count += unit->caster->cooldowns[i].ends > tyd_now(ctx);
    return count;
}

void cooldowns_write(const tyd_ctx *ctx, const tyd_unit *unit, tyd_writer *writer) {
    tyd_write_u16(writer, (uint16_t)cooldowns_running(ctx, unit));
    tyd_cooldown each;
    for (size_t i = 0; tyd_unit_cooldown(ctx, unit, i, &each) == TYD_OK; i++) {
        tyd_write_text(writer, each.name);
        tyd_write_i64(writer, each.ends - each.began);
        tyd_write_i64(writer, each.ends - tyd_now(ctx));
    }
}

void cooldowns_read(tyd_ctx *ctx, tyd_unit *unit, tyd_reader *reader, tyd_duration elapsed) {
    elapsed = MIN(MAX(elapsed, 0), BUFF_TIME_MAX);
    uint16_t count = tyd_read_u16(reader);
    for (tyd_reader_check(reader, count <= TYD_COOLDOWNS_MAX); count > 0; count--) {
        char name[TYD_NAME_MAX + 1];
        tyd_read_text(reader, name, sizeof name);
        tyd_duration length = tyd_read_i64(reader);
        tyd_duration left = tyd_read_i64(reader);
        if (!tyd_reader_check(reader, left > 0 && left <= length && length <= BUFF_TIME_MAX))
            return;
        tyd_time ends = tyd_now(ctx) + left - elapsed;
        if (unit) keep(ctx, unit, name, ends - length, ends);
    }
}
