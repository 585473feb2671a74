/* One table of every limit: its configuration key, default and range. */
#include "base/limits.h"

#include "common/check.h"
#include "common/error.h"

#define KI(n) (INT64_C(n) << 10)
#define MI(n) (INT64_C(n) << 20)
#define AMOUNT(field, ...) \
    { #field, offsetof(tyd_limits, field), false, __VA_ARGS__ }
#define DURATION(field, ...) \
    { #field "_ms", offsetof(tyd_limits, field), true, __VA_ARGS__ }

/* Room for a frame's header, rounded up. */
enum { FRAME_ALLOWANCE = 64 };

static const limit_info table[] = {
    DURATION(tick, TYD_MS(1), TYD_US(10), TYD_SEC(1)),
    AMOUNT(mailbox, 1000, 1, MI(1024)),
    AMOUNT(turn, 200, 1, MI(1)),
    AMOUNT(actors, MI(4), 1, MI(16)),
    AMOUNT(timers, MI(16), 1, MI(48)),
    AMOUNT(requests, MI(1), 1, MI(16)),
    DURATION(request_timeout, TYD_SEC(5), TYD_MS(1), TYD_FOREVER),
    AMOUNT(names, KI(128), 1, MI(16)),
    AMOUNT(crossing, KI(64), 1, MI(16)),
    AMOUNT(posts, KI(4), 2, MI(1)),
    AMOUNT(workers, 4, 1, KI(1)),
    AMOUNT(jobs, KI(4), 1, MI(1)),
    AMOUNT(store_requests, KI(4), 1, MI(1)),
    AMOUNT(persistent_actors, KI(256), 1, MI(16)),
    DURATION(save_interval, TYD_SEC(5), TYD_MS(1), TYD_DAYS(1)),
    AMOUNT(awaits, KI(16), 16, MI(1)),
    AMOUNT(stack_bytes, KI(256), KI(64), MI(64)),
    AMOUNT(subscriptions, MI(4), 1, MI(16)),
    AMOUNT(clients, KI(64), 1, MI(16)),
    AMOUNT(address_clients, KI(1), 1, MI(16)),
    AMOUNT(client_rate, 1000, 1, MI(1024)),
    AMOUNT(client_burst, 100, 1, MI(1)),
    AMOUNT(client_requests, KI(1), 1, MI(1)),
    AMOUNT(frame_bytes, KI(64), 1, (int64_t)TYD_BODY_MAX),
    AMOUNT(input_bytes, KI(32), 1, MI(64)),
    AMOUNT(output_bytes, MI(1), KI(1), MI(1024)),
    AMOUNT(resume_bytes, KI(256), 1, MI(512)),
    AMOUNT(memberships, MI(4), 1, MI(16)),
    DURATION(resume_timeout, TYD_SEC(30), TYD_MS(1), TYD_DAYS(1)),
    DURATION(login_timeout, TYD_SEC(60), TYD_MS(1), TYD_FOREVER),
    DURATION(idle_timeout, TYD_SEC(60), TYD_MS(1), TYD_FOREVER),
    DURATION(frame_timeout, TYD_SEC(10), TYD_MS(1), TYD_FOREVER),
    DURATION(handler_timeout, TYD_SEC(1), TYD_MS(10), TYD_FOREVER),
    DURATION(slow_step, TYD_MS(10), TYD_US(100), TYD_FOREVER),
    DURATION(start_timeout, TYD_SEC(60), TYD_MS(1), TYD_FOREVER),
    DURATION(shutdown_timeout, TYD_SEC(10), TYD_MS(1), TYD_FOREVER),
    DURATION(spin, TYD_US(20), TYD_US(1), TYD_MS(1)),
    AMOUNT(event_bytes, MI(256), KI(1), MI(65536)),
    AMOUNT(address_rate, 20000, 1, MI(1024)),
    AMOUNT(dropped_bytes, MI(256), KI(1), MI(65536)),
    AMOUNT(uncommitted_bytes, MI(64), KI(1), MI(65536)),
    AMOUNT(mail_bytes, MI(256), KI(1), MI(65536)),
    DURATION(hold_timeout, TYD_SEC(1), TYD_MS(1), TYD_FOREVER),
    DURATION(lease, TYD_SEC(6), TYD_MS(600), TYD_SEC(600)),
    AMOUNT(link_bytes, MI(64), KI(1), MI(512)),
    AMOUNT(accounts, KI(256), 1, MI(16)),
    AMOUNT(far_spawns, KI(1), 1, KI(16)),
    DURATION(lua_timeout, TYD_MS(100), TYD_MS(10), TYD_SEC(3600)),
    AMOUNT(lua_bytes, MI(1024), MI(4), MI(65536)),
};

_Static_assert(COUNT_OF(table) == sizeof(tyd_limits) / sizeof(int64_t), "a limit has no row");

const limit_info *limit_at(size_t index) {
    return index < COUNT_OF(table) ? &table[index] : NULL;
}

tyd_status limits_resolve(tyd_limits *limits, tyd_error *error) {
    bool output_is_default = limits->output_bytes == 0;
    bool resume_is_default = limits->resume_bytes == 0;
    for (const limit_info *info = table; info < table + COUNT_OF(table); info++) {
        int64_t *value = limit_field(limits, info);
        if (*value == 0) *value = info->fallback;
        if (*value >= info->min && *value <= info->max) continue;

        double unit = info->is_duration ? (double)TYD_MS(1) : 1;
        return FAIL(error, TYD_INVALID, "the limit %s is %.15g; it must be from %.15g to %.15g",
                    info->key, (double)*value / unit, (double)info->min / unit,
                    (double)info->max / unit);
    }
    if (output_is_default)
        limits->output_bytes =
            MAX(limits->output_bytes, 2 * (limits->frame_bytes + FRAME_ALLOWANCE));
    /* What a client has missed is queued all at once, and must leave room for what follows. */
    if (resume_is_default)
        limits->resume_bytes = MIN(limits->resume_bytes, limits->output_bytes / 2);
    if (limits->resume_bytes > limits->output_bytes / 2)
        return FAIL(error, TYD_INVALID,
                    "the limit resume_bytes may be half of output_bytes at most");
    return TYD_OK;
}
