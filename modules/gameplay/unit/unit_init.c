/* Saves, starts and stops a unit. */
#include "unit/unit_init.h"

#include <stdlib.h>
#include <tickyard/calendar.h>

#include "buff/save.h"
#include "common/defs.h"
#include "unit/cooldowns.h"
#include "unit/orders.h"
#include "unit/stats.h"

enum { SAVE_MARK = 'T' << 16 | 'Y' << 8 | 'U', DEFAULT_HP = 100 };

/* The versions of a save. The second has cooldowns after its buffs. */
enum { SAVE_PLAIN = 1, SAVE_WITH_COOLDOWNS };

void unit_write(const tyd_ctx *ctx, const tyd_unit *self, bool is_passage, tyd_writer *writer) {
    bool has_cooldowns = cooldowns_running(ctx, self) > 0;
    tyd_write_u32(writer, SAVE_MARK << 8 | (has_cooldowns ? SAVE_WITH_COOLDOWNS : SAVE_PLAIN));
    tyd_write_i64(writer, is_passage ? tyd_now(ctx) : tyd_wall_now(ctx));
    tyd_write_i64(writer, self->hp);
    tyd_write_u16(writer, self->stat_count);
    for (size_t i = 0; i < self->stat_count; i++) {
        tyd_write_text(writer, tyd_unit_stat_name(self, i));
        tyd_write_i64(writer, self->stats[i].base);
    }
    buffs_write(ctx, &self->buffs, self->id, is_passage, writer);
    if (has_cooldowns) cooldowns_write(ctx, self, writer);
}

size_t tyd_unit_save(const tyd_ctx *ctx, const tyd_unit *unit, void *buffer, size_t room) {
    tyd_writer writer = tyd_writer_of(buffer, room);
    if (unit) unit_write(ctx, unit, false, &writer);
    return writer.size;
}

tyd_status unit_on_save(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    size_t size = tyd_unit_save(ctx, state, NULL, 0);
    void *saved = malloc(MAX(size, 1));
    if (!saved) return TYD_NO_MEMORY;
    tyd_status status =
        tyd_reply(ctx, msg, tyd_bytes_of(saved, tyd_unit_save(ctx, state, saved, size)));
    free(saved);
    return status;
}

/* With no unit, these two only check what they read. */

static void read_bases(tyd_unit *self, tyd_reader *reader) {
    uint16_t count = tyd_read_u16(reader);
    for (tyd_reader_check(reader, count <= TYD_STATS_MAX); count > 0; count--) {
        char name[TYD_NAME_MAX + 1];
        tyd_read_text(reader, name, sizeof name);
        tyd_fixed base = tyd_read_i64(reader);
        if (!tyd_reader_check(reader, stat_is_valid(name, base))) return;
        if (self) reader->status = stat_set_base(NULL, self, name, base);
    }
}

typedef struct {
    int64_t at;
    int64_t hp;
    bool has_cooldowns;
} save_head;

static save_head read_head(tyd_unit *self, tyd_reader *reader) {
    uint32_t mark = tyd_read_u32(reader);
    save_head head = {.has_cooldowns = (mark & UINT8_MAX) == SAVE_WITH_COOLDOWNS};
    if (tyd_reader_check(reader, mark >> 8 == SAVE_MARK) && (mark & UINT8_MAX) != SAVE_PLAIN &&
        !head.has_cooldowns)
        reader->status = TYD_UNSUPPORTED;
    head.at = tyd_read_i64(reader);
    head.hp = tyd_read_i64(reader);
    tyd_reader_check(reader, head.at >= 0 && amount_is_valid(head.hp));
    read_bases(self, reader);
    return head;
}

tyd_status unit_init_check(tyd_ctx *ctx, const tyd_unit_def *def) {
    if (!amount_is_valid(def->hp) || !LIST_IS_SOUND(def->stats)) return TYD_INVALID;
    if (def->stats.count >= TYD_STATS_MAX) return TYD_LIMIT;
    for (size_t i = 0; i < def->stats.count; i++) {
        tyd_stat stat = def->stats.items[i];
        if (!stat_is_valid(stat.name, stat.value)) return TYD_INVALID;
    }
    if (def->saved.size == 0) return TYD_OK;
    if (!def->saved.data) return TYD_INVALID;
    tyd_reader reader = tyd_reader_of(def->saved);
    save_head head = read_head(NULL, &reader);
    buffs_read(ctx, NULL, &reader, 0, false);
    if (head.has_cooldowns) cooldowns_read(ctx, NULL, &reader, 0);
    tyd_status status = tyd_reader_finish(&reader);
    return status == TYD_BAD_SIZE ? TYD_INVALID : status;
}

void unit_init_write(const tyd_unit_def *def, const tyd_stat *defaults, size_t default_count,
                     bool is_passage, tyd_writer *writer) {
    tyd_write_u8(writer, is_passage);
    tyd_write_u64(writer, def->saved.size);
    tyd_write_bytes(writer, def->saved);
    tyd_write_i64(writer, def->hp);
    tyd_write_u16(writer, (uint16_t)(default_count + def->stats.count));
    for (size_t i = 0; i < default_count + def->stats.count; i++) {
        tyd_stat stat = i < default_count ? defaults[i] : def->stats.items[i - default_count];
        tyd_write_text(writer, stat.name);
        tyd_write_i64(writer, stat.value);
    }
}

tyd_status unit_start(tyd_ctx *ctx, tyd_unit *self, tyd_reader *init, unit_init_rest *rest) {
    self->role = ROLE_UNIT;
    self->id = tyd_self(ctx);
    self->stats_searched = TYD_STATS_MAX; /* not until all its buffs are back */
    self->buffs.core = tyd_module_state(ctx);
    TYD_TRY(stat_set_base(NULL, self, "max_hp", TYD_FIXED(DEFAULT_HP)));

    bool is_passage = tyd_read_u8(init);
    tyd_reader saved = tyd_reader_of(tyd_read_bytes(init, tyd_read_u64(init)));
    bool is_saved = saved.left > 0;
    save_head head = is_saved ? read_head(self, &saved) : (save_head){0};
    int64_t hp = tyd_read_i64(init);
    if (tyd_reader_check(init, amount_is_valid(hp)) && hp > 0)
        stat_set_base(NULL, self, "max_hp", hp * TYD_FIXED(1));
    read_bases(self, init);
    TYD_TRY(saved.status);
    TYD_TRY(init->status);

    if (hp == 0) hp = is_saved ? head.hp : self->max_hp;
    *rest = (unit_init_rest){saved, head.at, hp, is_passage, head.has_cooldowns};
    self->hp = MIN(hp, self->max_hp);
    self->buffs.is_dead = hp == 0;
    return TYD_OK;
}

/* The saved hp may be above the base of max_hp, so it waits for the buffs that allow that. */
void unit_restore_buffs(tyd_ctx *ctx, tyd_unit *self, unit_init_rest *rest) {
    if (rest->buffs.left == 0) return;
    tyd_duration elapsed = (rest->is_passage ? tyd_now(ctx) : tyd_wall_now(ctx)) - rest->saved_at;
    buffs_open(&self->buffs);
    buffs_read(ctx, &self->buffs, &rest->buffs, elapsed, rest->is_passage);
    if (rest->has_cooldowns) cooldowns_read(ctx, self, &rest->buffs, elapsed);
    if (!self->buffs.is_dead && rest->hp > 0) self->hp = MIN(rest->hp, self->max_hp);
    buffs_close(&self->buffs);
}

void unit_stop(tyd_unit *self) {
    caster_free(self);
    free(self->stats);
    self->stats = NULL;
    self->stat_count = 0;
    self->role = ROLE_NONE;
}
