/* Starts, fires, writes and reads durable timers. */
#include "persist/durable.h"

#include "base/clock.h"
#include "common/utf8.h"
#include "scheduler/fiber.h"
#include "scheduler/handler_call.h"

#define PERIOD_MIN TYD_SEC(1)

/* When it repeats. It has no padding, so two compare as bytes. */
typedef struct {
    tyd_duration every;
    uint8_t repeat;
    uint8_t day, hour, minute, second;
    uint8_t unused[3];
    actor_name zone;
} recurrence;

struct durable {
    list link;
    actor_name name;
    tyd_wall_time due;
    recurrence rule;
    bool is_firing;   /* and has not been started again by its handler */
    bool is_stranded; /* this code has no handler or zone for it, but later code may */
    uint16_t opcode;
    uint8_t size;
    alignas(max_align_t) char body[TYD_TIMER_BODY_MAX];
};

static struct durable *find(const struct record *record, const char *name) {
    LIST_FOR_EACH (each, &record->timers, struct durable, link) {
        if (name && strcmp(each->name.text, name) == 0) return each;
    }
    return NULL;
}

static struct durable *earliest(const struct record *record, bool counts_stranded) {
    struct durable *best = NULL;
    LIST_FOR_EACH (each, &record->timers, struct durable, link) {
        if ((counts_stranded || !each->is_stranded) && (!best || each->due < best->due))
            best = each;
    }
    return best;
}

tyd_wall_time durable_earliest(const struct record *record) {
    const struct durable *first = earliest(record, true);
    return first ? first->due : TYD_FOREVER;
}

static struct durable *add(struct record *record) {
    struct durable *added = calloc(1, sizeof *added);
    if (!added) return NULL;
    list_append(&record->timers, &added->link);
    record->timer_count++;
    return added;
}

static void drop(struct record *record, struct durable *timer) {
    list_remove(&timer->link);
    record->timer_count--;
    free(timer);
}

void durable_forget_all(struct record *record) {
    LIST_FOR_EACH (each, &record->timers, struct durable, link) free(each);
    list_init(&record->timers);
    record->timer_count = 0;
}

tyd_status durable_arm(tyd_ctx *ctx, struct record *record) {
    if (record->alarm.bits) tyd_timer_cancel(ctx, record->alarm);
    record->alarm.bits = 0;
    const struct durable *first = earliest(record, false);
    if (!first || first->due == TYD_FOREVER) return TYD_OK;
    tyd_calendar_def alarm = {
        .at = MAX(first->due, 1), .opcode = OPCODE_DURABLE_ALARM, .label = "durable"};
    return tyd_calendar_start(ctx, &alarm, &record->alarm);
}

void durable_retry_stranded(struct shard *shard, struct record *record) {
    bool has_any = false;
    LIST_FOR_EACH (each, &record->timers, struct durable, link) {
        has_any |= each->is_stranded;
        each->is_stranded = false;
    }
    if (!has_any) return;
    struct actor *actor = record->actor;
    tyd_ctx ctx = {shard, actor, actor->id,
                   .handler = &shard->handlers[actor->type->parts[0].hooks + HOOK_START]};
    tyd_status status = durable_arm(&ctx, record);
    if (status == TYD_OK) return;
    shard_warn(shard, actor->type->module, "a %s's durable timers are kept, but can't fire: %s",
               actor->type->def.name, tyd_status_text(status));
}

static tyd_status note_change(tyd_ctx *ctx, struct record *record) {
    record_request_snapshot(ctx->shard->records, record);
    return durable_arm(ctx, record);
}

/* The first time after now. `due` is one that has come. */
static tyd_status next_due(tyd_ctx *ctx, const recurrence *rule, tyd_wall_time due,
                           tyd_wall_time *next) {
    tyd_wall_time now = MAX(tyd_wall_now(ctx), due);
    if (rule->every > 0) {
        *next = time_after(now, rule->every - (now - due) % rule->every);
        return TYD_OK;
    }
    tyd_calendar_def def = {(tyd_recurrence)rule->repeat,
                            .day = rule->day,
                            rule->hour,
                            rule->minute,
                            rule->second,
                            .time_zone = rule->zone.text[0] ? rule->zone.text : NULL};
    return tyd_calendar_next(ctx, &def, now, next);
}

static bool repeats(const recurrence *rule) {
    return rule->every > 0 || rule->repeat != TYD_ONCE;
}

static bool is_sound(const tyd_durable_def *def) {
    uint32_t calendar = def->day | def->hour | def->minute | def->second | (uint32_t)def->repeat;
    if (def->at < 0 || def->after < 0 || (def->every && def->every < PERIOD_MIN) ||
        calendar > UINT8_MAX)
        return false;
    bool has_interval = def->after || def->every;
    if (def->repeat != TYD_ONCE) return !def->at && !has_interval;
    return !calendar && !def->time_zone && !(def->at && has_interval);
}

static tyd_status make_timer(tyd_ctx *ctx, const tyd_durable_def *def, struct durable *made) {
    *made = (struct durable){.rule = {def->every, (uint8_t)def->repeat, (uint8_t)def->day,
                                      (uint8_t)def->hour, (uint8_t)def->minute,
                                      .second = (uint8_t)def->second},
                             .opcode = def->opcode,
                             .size = (uint8_t)def->body.size};
    if (!is_sound(def) || !name_from_text(&made->name, def->name) || !utf8_is_valid(def->name) ||
        (def->time_zone && !name_from_text(&made->rule.zone, def->time_zone)) ||
        !body_is_valid(def->body)) {
        shard_warn(ctx->shard, ctx->handler->module,
                   "a durable timer needs a name, and one of `at`, `after` with an `every` of 1 s "
                   "or more, or `repeat`");
        return TYD_INVALID;
    }
    if (def->body.size > TYD_TIMER_BODY_MAX) return TYD_BAD_SIZE;
    if (def->opcode == OPCODE_DURABLE_ALARM) return TYD_UNKNOWN_OPCODE;
    TYD_TRY(catalog_match(ctx->shard->catalog, ctx->actor->type, def->opcode, def->body.size,
                          &(uint16_t){0}));
    if (def->body.size > 0) memcpy(made->body, def->body.data, def->body.size);
    if (def->repeat != TYD_ONCE) return next_due(ctx, &made->rule, 0, &made->due);
    made->due =
        def->at ? def->at : time_after(tyd_wall_now(ctx), def->after ? def->after : def->every);
    return TYD_OK;
}

tyd_status tyd_durable_start(tyd_ctx *ctx, const tyd_durable_def *def) {
    if (!def) return TYD_INVALID;
    struct record *record = record_of(ctx);
    struct durable made;
    TYD_TRY(record ? make_timer(ctx, def, &made) : TYD_INVALID);

    struct durable *timer = find(record, def->name);
    if (timer && repeats(&made.rule) && memcmp(&timer->rule, &made.rule, sizeof made.rule) == 0) {
        made.due = timer->due;
        made.is_firing = timer->is_firing;
    }
    if (!timer && record->timer_count == TYD_DURABLE_TIMERS_MAX) return TYD_LIMIT;
    if (!timer && !(timer = add(record))) return TYD_NO_MEMORY;
    made.link = timer->link;
    *timer = made;
    return note_change(ctx, record);
}

tyd_status tyd_durable_cancel(tyd_ctx *ctx, const char *name) {
    struct record *record = record_of(ctx);
    struct durable *timer = record ? find(record, name) : NULL;
    if (!timer) return record ? TYD_NOT_FOUND : TYD_INVALID;
    drop(record, timer);
    return note_change(ctx, record);
}

tyd_status tyd_durable_due(tyd_ctx *ctx, const char *name, tyd_wall_time *due) {
    const struct record *record = record_of(ctx);
    if (!record || !due) return TYD_INVALID;
    const struct durable *timer = find(record, name);
    *due = timer ? timer->due : TYD_FOREVER;
    return timer ? TYD_OK : TYD_NOT_FOUND;
}

/* The timer is used up only after its handler, so a save in the middle of that still has it. */
static void fire(tyd_ctx *ctx, struct record *record, struct durable *timer) {
    struct shard *shard = ctx->shard;
    uint16_t handler;
    tyd_wall_time next = TYD_FOREVER;
    tyd_status status =
        catalog_match(shard->catalog, ctx->actor->type, timer->opcode, timer->size, &handler);
    if (status == TYD_OK && repeats(&timer->rule))
        status = next_due(ctx, &timer->rule, timer->due, &next);
    if (status != TYD_OK) {
        timer->is_stranded = true;
        shard_warn(shard, ctx->handler->module,
                   "the durable timer \"%s\" with opcode %u is kept, but can't fire: %s",
                   timer->name.text, timer->opcode, tyd_status_text(status));
        return;
    }
    timer->is_firing = true;
    struct durable copy = *timer;
    tyd_msg msg = {.body = {copy.body, copy.size}};
    if (copy.rule.every > 0)
        msg.missed = (uint32_t)MIN((next - copy.due) / copy.rule.every - 1, UINT32_MAX);
    counter_add(&shard->metrics.durable_timers_fired, 1);
    if (is_unwinding(ctx, handler_call(ctx, &shard->handlers[handler], &msg))) return;

    timer = find(record, copy.name.text);
    if (!timer || !timer->is_firing) return;
    timer->is_firing = false;
    timer->due = next;
    if (next == TYD_FOREVER) drop(record, timer);
}

tyd_status durable_on_alarm(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct record *record = record_of(ctx);
    struct durable *first = earliest(record, false);
    if (first && first->due <= tyd_wall_now(ctx)) fire(ctx, record, first);
    return note_change(ctx, record);
}

void durable_write_all(const struct record *record, tyd_writer *writer) {
    tyd_write_u16(writer, (uint16_t)record->timer_count);
    LIST_FOR_EACH (each, &record->timers, struct durable, link) {
        const recurrence *rule = &each->rule;
        tyd_write_text(writer, each->name.text);
        tyd_write_i64(writer, each->due);
        tyd_write_i64(writer, rule->every);
        const uint8_t fields[] = {rule->repeat, rule->day, rule->hour, rule->minute, rule->second};
        tyd_write_bytes(writer, TYD_BODY(fields));
        tyd_write_text(writer, rule->zone.text);
        tyd_write_u16(writer, each->opcode);
        tyd_write_u8(writer, each->size);
        tyd_write_bytes(writer, tyd_bytes_of(each->body, each->size));
    }
}

static void read_timer(struct durable *timer, tyd_reader *reader) {
    recurrence *rule = &timer->rule;
    tyd_read_text(reader, timer->name.text, sizeof timer->name.text);
    timer->due = tyd_read_i64(reader);
    rule->every = tyd_read_i64(reader);
    uint8_t *const fields[] = {&rule->repeat, &rule->day, &rule->hour, &rule->minute,
                               &rule->second};
    for (size_t i = 0; i < COUNT_OF(fields); i++) *fields[i] = tyd_read_u8(reader);
    tyd_read_text(reader, rule->zone.text, sizeof rule->zone.text);
    timer->opcode = tyd_read_u16(reader);
    tyd_bytes body = tyd_read_bytes(reader, tyd_read_u8(reader));
    bool is_valid = timer->due >= 0 && (rule->every == 0 || rule->every >= PERIOD_MIN) &&
                    body.size <= TYD_TIMER_BODY_MAX && timer->opcode != OPCODE_DURABLE_ALARM;
    if (!tyd_reader_check(reader, is_valid) || body.size == 0) return;
    timer->size = (uint8_t)body.size;
    memcpy(timer->body, body.data, body.size);
}

tyd_status durable_read_all(struct record *record, tyd_reader *reader) {
    uint16_t count = tyd_read_u16(reader);
    for (tyd_reader_check(reader, count <= TYD_DURABLE_TIMERS_MAX);
         count > 0 && reader->status == TYD_OK; count--) {
        struct durable *timer = add(record);
        if (!timer) return TYD_NO_MEMORY;
        read_timer(timer, reader);
    }
    return TYD_OK;
}
