/* Times and legs are written as they were set, not as they are now, so a part changes only when
 * something has happened, and is right whenever it is sent. */
#include "view/describe.h"

#include <tickyard/skill.h>

#include "buff/view.h"
#include "zone/line.h"

enum { BUFFS_MAX = 32, COOLDOWNS_MAX = 64, NEWS_MAX = 128, NEWS_LIFE_MS = 500 };
enum { ENTRY_MAX = 1 + TYD_NAME_MAX + 2 * VARINT_MAX, PART_MAX = COOLDOWNS_MAX * ENTRY_MAX };

#define HIDDEN_TAG "hidden"

typedef struct {
    tyd_ctx *ctx;
    const tyd_unit *unit;
    const struct viewed_zone *zone;
    tyd_writer out;
} subject;

static void write_name(subject *self, const char *name) {
    write_sized(&self->out, tyd_text(name ? name : ""));
}

static void write_time(subject *self, tyd_time time) {
    write_signed(&self->out, time == TYD_FOREVER ? -1 : zone_time(self->zone, time));
}

static void write_identity(subject *self) {
    const tyd_monster_row *row = tyd_monster_row_of(self->unit);
    tyd_write_u64(&self->out, self->unit->id.bits);
    write_name(self, row ? row->name : NULL);
}

static void write_motion(subject *self) {
    const struct body *body = self->unit->body;
    const struct leg *leg = &body->leg;
    bool moves = body->is_moving && leg->ends != TYD_FOREVER;
    tyd_time began = moves ? leg->began : replica_of(self->unit)->moved_at;
    spot from = body_spot(body, began);
    const double start[] = {from.at.x, from.at.y, from.height};
    write_time(self, began);
    for (size_t i = 0; i < COUNT_OF(start); i++) write_signed(&self->out, tyd_fixed_of(start[i]));
    if (!moves) return;
    const double end[] = {leg->to.x, leg->to.y, body_height_ahead(body)};
    write_varint(&self->out,
                 (uint64_t)(zone_time(self->zone, leg->ends) - zone_time(self->zone, began)));
    for (size_t i = 0; i < COUNT_OF(end); i++)
        write_signed(&self->out, tyd_fixed_of(end[i]) - tyd_fixed_of(start[i]));
}

static void write_health(subject *self) {
    const struct buffs *buffs = &self->unit->buffs;
    int64_t shield = 0;
    for (size_t i = 0; i < buffs->count; i++)
        shield += buff_is_live(&buffs->items[i]) ? buff_shield(&buffs->items[i]) : 0;
    write_varint(&self->out, (uint64_t)self->unit->hp);
    write_varint(&self->out, (uint64_t)self->unit->max_hp);
    write_varint(&self->out, (uint64_t)shield);
}

static void write_mind(subject *self) {
    write_name(self, tyd_monster_state(self->unit));
    write_name(self, tyd_monster_phase(self->unit));
}

static void write_target(subject *self) {
    tyd_write_u64(&self->out, self->unit->body->target.bits);
}

static bool is_hidden(const struct buff_core *core, const struct kind *kind) {
    return kind->tags.count > 0 &&
           symbol_list_has(kind->tags, symbols_find(&core->names, HIDDEN_TAG));
}

static void write_buffs(subject *self) {
    const struct buffs *buffs = &self->unit->buffs;
    for (size_t i = 0, shown = 0; i < buffs->count && shown < BUFFS_MAX; i++) {
        const struct buff *each = &buffs->items[i];
        if (!buff_is_live(each) || is_hidden(buffs->core, each->kind)) continue;
        write_name(self, each->kind->text);
        write_varint(&self->out, each->stacks);
        write_time(self, buff_last_end(each));
        shown++;
    }
}

static void write_cast(subject *self) {
    tyd_cast cast;
    if (tyd_unit_cast(self->unit, &cast) != TYD_OK) return;
    write_name(self, cast.name);
    write_time(self, cast.began);
    write_time(self, cast.ends);
    tyd_write_u64(&self->out, cast.target.bits);
    write_signed(&self->out, tyd_fixed_of(cast.at.x));
    write_signed(&self->out, tyd_fixed_of(cast.at.y));
}

static void write_cooldowns(subject *self) {
    tyd_cooldown each;
    for (size_t i = 0;
         i < COOLDOWNS_MAX && tyd_unit_cooldown(self->ctx, self->unit, i, &each) == TYD_OK; i++) {
        write_name(self, each.name);
        write_time(self, each.began);
        write_time(self, each.ends);
    }
}

static bool is_blank(tyd_bytes content) {
    const uint8_t *bytes = content.data;
    while (content.size > 0 && bytes[content.size - 1] == 0) content.size--;
    return content.size == 0;
}

/* Keeps what has been written. A client takes a part that it lacks as blank. */
static bool keep(subject *self, struct parts *parts, struct part part) {
    tyd_bytes content = tyd_written(&self->out);
    self->out.size = 0;
    part.round = self->zone->round;
    if (!content.data) return false; /* never, as there is room for the largest part */
    return (is_blank(content) && !parts_find(parts, part.key)) || parts_set(parts, part, content);
}

static bool keep_stats(subject *self, struct parts *parts) {
    for (size_t i = 0; i < self->unit->stat_count; i++) {
        const char *name = tyd_unit_stat_name(self->unit, i);
        if (name[0] == '_') continue;
        write_name(self, name);
        write_signed(&self->out, self->unit->stats[i].value);
        if (!keep(self, parts, part_of(PART_STAT, i, true))) return false;
    }
    return true;
}

void describe_state(tyd_ctx *ctx, tyd_unit *unit) {
    static void (*const writers[])(subject *) = {
        [PART_IDENTITY] = write_identity, [PART_MOTION] = write_motion,
        [PART_HEALTH] = write_health,     [PART_MIND] = write_mind,
        [PART_TARGET] = write_target,     [PART_BUFFS] = write_buffs,
        [PART_CAST] = write_cast,         [PART_COOLDOWNS] = write_cooldowns};
    struct replica *replica = replica_of(unit);
    uint8_t room[PART_MAX];
    subject self = {ctx, unit, viewed_zone_of(unit), tyd_writer_of(room, sizeof room)};
    for (part_kind kind = PART_IDENTITY; kind <= (replica->view ? PART_COOLDOWNS : PART_CAST);
         kind++) {
        writers[kind](&self);
        if (!keep(&self, &replica->parts, part_of(kind, 0, kind == PART_COOLDOWNS))) return;
    }
    if (replica->teleported_at) write_time(&self, replica->teleported_at);
    if (!keep(&self, &replica->parts, part_of(PART_TELEPORT, 0, false))) return;
    if (replica->view && replica->has_stale_stats && !keep_stats(&self, &replica->parts)) return;
    replica->is_stale = replica->has_stale_stats = false;
}

/* A piece of news has its time in its key, above a count that tells those of one time apart. */
static bool is_older(const struct part *news, uint64_t time) {
    return news->key >> 8 < time;
}

static void forget_old_news(tyd_ctx *ctx, tyd_unit *unit) {
    int64_t now = zone_time(viewed_zone_of(unit), tyd_now(ctx));
    parts_drop(&replica_of(unit)->news, is_older, (uint64_t)MAX(now - NEWS_LIFE_MS, 0));
}

static void write_handle(subject *self, tyd_actor id) {
    const tyd_unit *other = id.bits ? unit_find(self->ctx, id) : NULL;
    write_varint(&self->out,
                 other && viewed_zone_of(other) == self->zone ? other->body->arrival : 0);
}

/* One whose row a reload has taken away counts as hidden. */
static bool may_name_buff(const subject *self, const char *name) {
    struct buff_core *core = self->unit->buffs.core;
    struct kind *kind;
    return name[0] && kinds_find(self->ctx, &core->kinds, &core->names, name, &kind) == TYD_OK &&
           !is_hidden(core, kind);
}

/* PART_END if it is no news. */
static part_kind write_news(subject *self, const tyd_unit_event *event) {
    if (event->event == TYD_MONSTER_CAST && !may_name_buff(self, event->name)) return PART_END;
    switch (event->event) {
    case TYD_UNIT_DAMAGED:
    case TYD_UNIT_HEALED:
        write_handle(self, event->other);
        write_signed(&self->out, event->event == TYD_UNIT_HEALED ? event->amount : -event->amount);
        write_varint(&self->out, (uint64_t)event->shield);
        write_name(self, may_name_buff(self, event->name) ? event->name : NULL);
        return PART_BLOW;
    case TYD_MONSTER_CAST:
    case TYD_SKILL_LANDED:
    case TYD_SKILL_INTERRUPTED:
        write_name(self, event->name);
        write_handle(self, event->event == TYD_SKILL_INTERRUPTED ? (tyd_actor){0} : event->other);
        write_varint(&self->out, event->event == TYD_SKILL_INTERRUPTED);
        return PART_SKILL;
    default: return PART_END;
    }
}

void describe_news(tyd_ctx *ctx, tyd_unit *unit, const tyd_unit_event *event) {
    uint8_t room[2 * ENTRY_MAX];
    subject self = {ctx, unit, viewed_zone_of(unit), tyd_writer_of(room, sizeof room)};
    part_kind kind = write_news(&self, event);
    if (kind == PART_END) return;
    forget_old_news(ctx, unit);
    uint64_t key = (uint64_t)zone_time(self.zone, tyd_now(ctx)) << 8;
    struct parts *news = &replica_of(unit)->news;
    if (news->count > 0) key = MAX(key, news->items[news->count - 1].key + 1);
    if (news->count < NEWS_MAX) keep(&self, news, (struct part){key, .kind = (uint8_t)kind});
}

void describe_since(tyd_ctx *ctx, tyd_unit *unit, uint64_t told, bool is_owner, tyd_writer *out) {
    const struct replica *replica = replica_of(unit);
    write_varint(out, unit->body->arrival);
    parts_write(&replica->parts, told, is_owner, out);
    if (told > 0 && replica->news.rounds[0] > told) {
        forget_old_news(ctx, unit);
        parts_write(&replica->news, told, false, out);
    }
    tyd_write_u8(out, PART_END);
}
