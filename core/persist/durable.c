/* Starts, cancels and arms durable timers. */
#include "persist/durable.h"

#include "common/time_math.h"
#include "common/utf8.h"
#include "scheduler/again.h"

#define FOR_EACH_TIMER(record)                    \
    for (durable_timer *timer = (record)->timers; \
         timer && timer < (record)->timers + (record)->timer_count; timer++)

durable_timer *durable_find(const struct record *record, const char *name) {
    FOR_EACH_TIMER(record) {
        if (name && strcmp(timer->name.text, name) == 0) return timer;
    }
    return NULL;
}

durable_timer *durable_earliest(const struct record *record) {
    durable_timer *best = NULL;
    FOR_EACH_TIMER(record) {
        if (!best || durable_timer_next(timer) < durable_timer_next(best)) best = timer;
    }
    return best;
}

tyd_wall_time durable_next_wake(const struct record *record) {
    tyd_wall_time wake = TYD_FOREVER;
    FOR_EACH_TIMER(record) {
        if (!timer->catches_up) wake = MIN(wake, durable_timer_next(timer));
    }
    return wake;
}

const struct handler *durable_handler(const struct actor_type *type, const durable_timer *timer) {
    if (timer->handler.text[0]) return type_find_handler(type, timer->handler.text);
    uint16_t index = type_handler(type, timer->opcode);
    return index == NO_HANDLER ? NULL : &type->catalog->handlers[index];
}

static bool make_room(struct record *record, size_t count) {
    if (count <= record->timer_count) return true;
    durable_timer *grown = realloc(record->timers, count * sizeof *grown);
    if (grown) record->timers = grown;
    return grown != NULL;
}

void durable_drop(struct record *record, durable_timer *timer) {
    const durable_timer *end = record->timers + --record->timer_count;
    memmove(timer, timer + 1, (size_t)(end - timer) * sizeof *timer);
    durable_note_change(record);
}

tyd_status durable_read_all(struct record *record, image_reader *reader) {
    if (reader->rest.status == TYD_OK && !make_room(record, reader->timers_left))
        return TYD_NO_MEMORY;
    record->needs_arming |= record->timer_count > 0 || reader->timers_left > 0;
    record->timer_count = 0;
    for (durable_timer each; image_next_timer(reader, &each);) {
        const struct handler *handler =
            each.handler.text[0] ? NULL : durable_handler(record->actor->type, &each);
        if (handler) name_from_text(&each.handler, handler->name);
        record->timers[record->timer_count++] = each;
    }
    return TYD_OK;
}

void durable_arm(struct shard *shard, struct record *record) {
    tyd_ctx ctx = record_context(shard, record);
    if (record->alarm.bits) tyd_timer_cancel(&ctx, record->alarm);
    record->alarm.bits = 0;
    record->needs_arming = false;
    const durable_timer *first = durable_earliest(record);
    if (!first || first->due == TYD_FOREVER || record->actor->flags & ACTOR_ENDING) return;
    tyd_calendar_def alarm = {.at = MAX(durable_timer_next(first), 1),
                              .opcode = OPCODE_DURABLE_ALARM,
                              .label = "durable"};
    ctx.starts_alarm = true;
    tyd_status status = tyd_calendar_start(&ctx, &alarm, &record->alarm);
    if (status == TYD_OK) return;
    record->needs_arming = true;
    shard_warn(shard, record->actor->type->module,
               "the durable timers of %s \"%s\" are held up: %s", RECORD_NAME(shard, record),
               tyd_status_text(status));
}

void durable_catch_up(struct shard *shard, struct record *record, bool has_new_code) {
    tyd_wall_time now = record->timer_count > 0 ? shard_wall_now(shard) : 0;
    uint16_t alarm = type_runtime_handler(record->actor->type, OPCODE_DURABLE_ALARM);
    FOR_EACH_TIMER(record) {
        if (has_new_code) timer->retry_at = 0;
        if (durable_timer_next(timer) > now) continue;
        record->needs_arming = true;
        struct envelope *firing = again_new(shard, record->actor, alarm, &(tyd_msg){0});
        if (firing) mailbox_put_first(shard, record->actor, firing);
    }
    if (record->needs_arming) durable_arm(shard, record);
}

tyd_status durable_next_due(tyd_ctx *ctx, const durable_timer *timer, tyd_wall_time after,
                            tyd_wall_time *next) {
    const recurrence *rule = &timer->rule;
    if (rule->every > 0) {
        *next = time_after(after, rule->every - (after - timer->due) % rule->every);
        return TYD_OK;
    }
    tyd_calendar_def def = {(tyd_recurrence)rule->repeat,
                            .day = rule->day,
                            rule->hour,
                            rule->minute,
                            rule->second,
                            .time_zone = rule->zone.text[0] ? rule->zone.text : NULL};
    return tyd_calendar_next(ctx, &def, after, next);
}

static bool is_sound(const tyd_durable_def *def) {
    uint32_t calendar = def->day | def->hour | def->minute | def->second | (uint32_t)def->repeat;
    if (def->at < 0 || def->after < 0 || (def->every && def->every < DURABLE_PERIOD_MIN) ||
        calendar > UINT8_MAX)
        return false;
    bool has_interval = def->after || def->every;
    if (def->repeat != TYD_ONCE) return !def->at && !has_interval;
    return !calendar && !def->time_zone && !(def->at && has_interval);
}

static tyd_status choose_handler(tyd_ctx *ctx, const tyd_durable_def *def, durable_timer *made) {
    const struct actor_type *type = ctx->actor->type;
    const struct handler *handler = def->handler
                                        ? type_find_handler(type, def->handler)
                                        : &type->catalog->handlers[type_handler(type, def->opcode)];
    if (!handler || !handler->name || (def->opcode && def->opcode != handler->opcode)) {
        shard_warn(
            ctx->shard, ctx->handler->module,
            "the durable timer \"%s\" needs a handler of %s that has a `name`, to be saved with",
            def->name, type->def.name);
        return TYD_UNKNOWN_OPCODE;
    }
    name_from_text(&made->handler, handler->name);
    return def->body.size <= TYD_TIMER_BODY_MAX && handler_accepts(handler, def->body.size)
               ? TYD_OK
               : TYD_BAD_SIZE;
}

static tyd_status make_timer(tyd_ctx *ctx, const tyd_durable_def *def, durable_timer *made) {
    *made = (durable_timer){.rule = {def->every, (uint8_t)def->repeat, (uint8_t)def->day,
                                     (uint8_t)def->hour, (uint8_t)def->minute,
                                     .second = (uint8_t)def->second},
                            .catches_up = def->catches_up,
                            .size = (uint8_t)def->body.size};
    if (!is_sound(def) || !name_from_text(&made->name, def->name) || !utf8_is_valid(def->name) ||
        (def->time_zone && !name_from_text(&made->rule.zone, def->time_zone)) ||
        !body_is_valid(def->body)) {
        shard_warn(ctx->shard, ctx->handler->module,
                   "a durable timer needs a name, and one of `at`, `after` with an `every` of 1 s "
                   "or more, or `repeat`");
        return TYD_INVALID;
    }
    TYD_TRY(choose_handler(ctx, def, made));
    if (def->body.size > 0) memcpy(made->body, def->body.data, def->body.size);
    if (def->repeat != TYD_ONCE) return durable_next_due(ctx, made, tyd_wall_now(ctx), &made->due);
    made->due =
        def->at ? def->at : time_after(tyd_wall_now(ctx), def->after ? def->after : def->every);
    return TYD_OK;
}

/* An `on_inspect`, say, has no transaction that could save a change. */
static struct record *record_to_change(const tyd_ctx *ctx) {
    return ctx->output ? record_of(ctx) : NULL;
}

tyd_status tyd_durable_start(tyd_ctx *ctx, const tyd_durable_def *def) {
    struct record *record = record_to_change(ctx);
    durable_timer made;
    TYD_TRY(record && def ? make_timer(ctx, def, &made) : TYD_INVALID);
    durable_timer *timer = durable_find(record, def->name);
    if (timer && durable_repeats(&made) &&
        memcmp(&timer->rule, &made.rule, sizeof made.rule) == 0) {
        made.due = timer->due;
        made.failures = timer->failures;
        made.retry_at = timer->retry_at;
    }
    if (!timer && record->timer_count == TYD_DURABLE_TIMERS_MAX) return TYD_LIMIT;
    if (!timer && !make_room(record, record->timer_count + 1U)) return TYD_NO_MEMORY;
    *(timer ? timer : &record->timers[record->timer_count++]) = made;
    durable_note_change(record);
    return TYD_OK;
}

tyd_status tyd_durable_cancel(tyd_ctx *ctx, const char *name) {
    struct record *record = record_to_change(ctx);
    durable_timer *timer = record ? durable_find(record, name) : NULL;
    if (!timer) return record ? TYD_NOT_FOUND : TYD_INVALID;
    durable_drop(record, timer);
    return TYD_OK;
}

tyd_status tyd_durable_due(tyd_ctx *ctx, const char *name, tyd_wall_time *due) {
    const struct record *record = record_of(ctx);
    if (!record || !due) return TYD_INVALID;
    const durable_timer *timer = durable_find(record, name);
    *due = timer ? timer->due : TYD_FOREVER;
    return timer ? TYD_OK : TYD_NOT_FOUND;
}
