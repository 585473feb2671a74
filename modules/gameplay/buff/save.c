/* Writes and restores buffs and diminishing returns. */
#include "buff/save.h"

#include "buff/buff.h"
#include "buff/hooks.h"

enum { HAS_OWN_AMOUNT = 1 << 0, IS_FROM_BEARER = 1 << 1, KNOWN_FLAGS = (1 << 2) - 1 };

/* Each is looked for among the others, so a save with no bound would hold its core for minutes. */
enum { TOLERANCES_RESTORED_MAX = 1024 };

static void write_time_until(tyd_writer *writer, tyd_time time, tyd_time now) {
    tyd_write_i64(writer, time == TYD_FOREVER ? TYD_FOREVER : MAX(time - now, 0));
}

static tyd_duration read_duration(tyd_reader *reader) {
    tyd_duration duration = tyd_read_i64(reader);
    bool is_valid = duration == TYD_FOREVER || (duration >= 0 && duration <= 2 * BUFF_TIME_MAX);
    return tyd_reader_check(reader, is_valid) ? duration : 0;
}

static bool is_kept(const struct buff *buff, tyd_actor bearer, bool is_passage) {
    const buff_rules *rules = &buff->kind->rules;
    bool needs_other =
        rules->ends_with_source && buff->source.bits && buff->source.bits != bearer.bits;
    return buff_is_live(buff) && (is_passage || (rules->offline != OFFLINE_DROP && !needs_other));
}

static void write_buff(const struct buff *buff, tyd_actor bearer, bool is_passage, tyd_time now,
                       tyd_writer *writer) {
    tyd_write_text(writer, buff->kind->text);
    tyd_write_u8(writer, (uint8_t)((buff->has_own_amount ? HAS_OWN_AMOUNT : 0) |
                                   (buff->source.bits == bearer.bits ? IS_FROM_BEARER : 0)));
    if (is_passage) tyd_write_u64(writer, buff->source.bits);
    tyd_write_i64(writer, buff->amount);
    tyd_write_i64(writer, buff_shield(buff));
    write_time_until(writer, buff->next_tick, now);
    tyd_write_u16(writer, buff->stacks);
    uint16_t ends = buff_expires_each(buff) ? buff->stacks : 1;
    tyd_write_u16(writer, ends);
    for (size_t i = 0; i < ends; i++)
        write_time_until(writer, i ? buff->extras->ends[i] : buff->end, now);
}

void buffs_write(const tyd_ctx *ctx, const struct buffs *self, tyd_actor bearer, bool is_passage,
                 tyd_writer *writer) {
    tyd_time now = tyd_now(ctx);
    tyd_write_u32(writer, self->tolerance_count);
    for (size_t i = 0; i < self->tolerance_count; i++) {
        const struct tolerance *each = &self->tolerances[i];
        bool is_held = tolerance_level(self, each, TYD_FOREVER) > 0; /* by a live buff */
        tyd_write_text(writer, symbols_text(&self->core->names, each->category));
        tyd_write_u8(writer, (uint8_t)each->level);
        write_time_until(writer, is_held ? now + self->core->diminish_reset : each->fades_at, now);
    }

    uint16_t count = 0;
    for (size_t i = 0; i < self->count; i++) count += is_kept(&self->items[i], bearer, is_passage);
    tyd_write_u16(writer, count);
    for (size_t i = 0; i < self->count; i++) {
        if (is_kept(&self->items[i], bearer, is_passage))
            write_buff(&self->items[i], bearer, is_passage, now, writer);
    }
}

typedef struct {
    char name[TYD_NAME_MAX + 1];
    uint8_t flags;
    tyd_actor source;
    int64_t amount;
    int64_t shield;
    tyd_duration until_tick;
    uint16_t stacks;
    uint16_t end_count;
    tyd_duration until_ends[TYD_STACKS_MAX]; /* the earliest first */
} saved_buff;

static bool read_buff(tyd_reader *reader, bool is_passage, saved_buff *saved) {
    tyd_read_text(reader, saved->name, sizeof saved->name);
    saved->flags = tyd_read_u8(reader);
    saved->source.bits = is_passage ? tyd_read_u64(reader) : 0;
    saved->amount = tyd_read_i64(reader);
    saved->shield = tyd_read_i64(reader);
    saved->until_tick = read_duration(reader);
    saved->stacks = tyd_read_u16(reader);
    saved->end_count = tyd_read_u16(reader);
    if (!tyd_reader_check(reader, saved->flags <= KNOWN_FLAGS &&
                                      saved->amount <= TYD_AMOUNT_LIMIT &&
                                      saved->amount >= -TYD_AMOUNT_LIMIT && saved->shield >= 0 &&
                                      saved->stacks >= 1 && saved->stacks <= TYD_STACKS_MAX &&
                                      (saved->end_count == 1 || saved->end_count == saved->stacks)))
        return false;
    for (size_t i = 0; i < saved->end_count; i++) {
        saved->until_ends[i] = read_duration(reader);
        tyd_reader_check(reader, i == 0 || saved->until_ends[i] >= saved->until_ends[i - 1]);
    }
    return reader->status == TYD_OK;
}

/* The row may have changed since the save, so what was saved is fitted to it. */
static void restore_timing(struct buff *buff, const saved_buff *saved, tyd_time then, tyd_time now,
                           bool skips_missed) {
    const buff_rules *rules = &buff->kind->rules;
    for (int i = MAX(saved->stacks - rules->max_stacks, 0); i < saved->stacks; i++) {
        tyd_duration left = saved->until_ends[MIN(i, saved->end_count - 1)];
        tyd_time end = left == TYD_FOREVER ? left : then + left;
        if (end > now || !skips_missed) buff_push_stack(buff, end);
    }
    if (rules->period == 0) return;
    buff->next_tick = then + MIN(saved->until_tick, rules->period);
    if (skips_missed && buff->next_tick < now)
        buff->next_tick +=
            (now - buff->next_tick + rules->period - 1) / rules->period * rules->period;
}

static tyd_status restore(tyd_ctx *ctx, struct buffs *self, const saved_buff *saved,
                          tyd_duration elapsed, bool is_passage) {
    struct kind *kind;
    TYD_TRY(kinds_find(ctx, &self->core->kinds, &self->core->names, saved->name, &kind));
    if (!is_passage && kind->rules.offline == OFFLINE_DROP) return TYD_OK;
    bool has_run = !is_passage && kind->rules.offline == OFFLINE_RUN;
    tyd_duration left = saved->until_ends[saved->end_count - 1];
    if (has_run && left != TYD_FOREVER && left <= elapsed) return TYD_OK;
    TYD_TRY(buff_add(ctx, self, kind, saved->until_ends[0]));

    size_t index = self->count - 1U;
    struct buff *buff = &self->items[index];
    restore_timing(buff, saved, tyd_now(ctx) - (has_run || is_passage ? elapsed : 0), tyd_now(ctx),
                   has_run);
    buff->has_own_amount = (saved->flags & HAS_OWN_AMOUNT) != 0;
    if (buff->has_own_amount) buff->amount = saved->amount;
    buff_set_shield(buff, saved->shield);
    buff_reschedule(ctx, buff);
    buff_set_source(ctx, self, index,
                    saved->flags & IS_FROM_BEARER ? tyd_self(ctx) : saved->source);
    buff_announce_change(ctx, self, index, TYD_BUFF_APPLIED, TYD_REASON_NONE);
    hooks_run(ctx, self, index, HOOK_RESTORE, NULL);
    return TYD_OK;
}

static void read_tolerance(tyd_ctx *ctx, struct buffs *self, tyd_reader *reader,
                           tyd_duration elapsed) {
    char name[TYD_NAME_MAX + 1];
    tyd_read_text(reader, name, sizeof name);
    uint8_t level = tyd_read_u8(reader);
    tyd_duration left = read_duration(reader);
    if (!tyd_reader_check(reader, left != TYD_FOREVER) || !self) return;
    if (self->tolerance_count >= TOLERANCES_RESTORED_MAX) return;
    symbol category = symbols_add(&self->core->names, span_of(name));
    struct tolerance *restored = category ? tolerance_need(self, category) : NULL;
    if (restored) *restored = (struct tolerance){category, level, tyd_now(ctx) + left - elapsed};
}

void buffs_read(tyd_ctx *ctx, struct buffs *self, tyd_reader *reader, tyd_duration elapsed,
                bool is_passage) {
    elapsed = MIN(MAX(elapsed, 0), 2 * BUFF_TIME_MAX);
    for (uint32_t left = tyd_read_u32(reader); left > 0 && reader->status == TYD_OK; left--)
        read_tolerance(ctx, self, reader, elapsed);
    saved_buff saved;
    for (uint16_t left = tyd_read_u16(reader); left > 0 && read_buff(reader, is_passage, &saved);
         left--) {
        tyd_status status = self ? restore(ctx, self, &saved, elapsed, is_passage) : TYD_OK;
        if (status == TYD_OK) continue;
        buff_core_warn(ctx, self->core, "the saved buff \"%s\" is left out: %s", saved.name,
                       status == TYD_NOT_FOUND ? "the table has no such row"
                                               : tyd_status_text(status));
    }
}
