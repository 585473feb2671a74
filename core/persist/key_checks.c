/* Matches reads with the writes before them. */
#include "persist/key_checks.h"

#include "base/printable.h"
#include "persist/reports.h"

static bool covers(const change *check, const change *written) {
    if (check->space != written->space) return false;
    if (check->kind != CHANGE_CHECK_SCAN) return keys_compare(check->key, written->key) == 0;
    key_range range = scan_check_range(check, &(uint32_t){0});
    return key_starts_with(written->key, range.prefix) &&
           keys_compare(written->key, range.after) > 0;
}

bool key_checks_find_write(struct envelope_list reports, const struct envelope *end,
                           const change *check, change *found) {
    bool is_found = false;
    for (const struct envelope *report = reports.first; report != end; report = report->next) {
        tyd_bytes rest = report->handler & REPORT_WRITES_KEY ? envelope_body(report) : TYD_NO_BODY;
        for (change each; change_next(&rest, &each);) {
            if (!covers(check, &each)) continue;
            *found = each;
            is_found = true;
        }
    }
    return is_found;
}

tyd_status key_checks_refuse(tyd_ctx *ctx, const change *written) {
    shard_warn(
        ctx->shard, ctx->handler->module,
        "a transaction of a %s has written the key \"%s\", which it can then neither scan nor "
        "get in another actor; pass the value in a message instead",
        ctx->actor->type->def.name, printable_of(written->key).text);
    return TYD_INVALID;
}

tyd_status key_checks_find_stale(tyd_ctx *ctx, struct envelope_list reports) {
    for (const struct envelope *report = reports.first; report; report = report->next) {
        tyd_bytes body = report->handler & REPORT_READS_KEY ? envelope_body(report) : TYD_NO_BODY;
        change check, written;
        if (change_next(&body, &check) && key_checks_find_write(reports, report, &check, &written))
            return key_checks_refuse(ctx, &written);
    }
    return TYD_OK;
}
