/* Writes, copies and replays records. A page is changes, and then perhaps a zero and copies.
 *
 * A record is a u8 size and the account, and a u64 `reached`. Unless that is 0, for a removal, a
 * u64 cost follows, and a u8 size and the name. */
#include "log.h"

#include <inttypes.h>

#include "seasons.h"
#include "storage.h"

enum {
    RECORD_MAX = 1 + TYD_NAME_MAX + 2 * sizeof(uint64_t) + 1 + TYD_LOGIN_NAME_MAX,
    CHANGES_IN_A_PAGE = 6,
    TAIL_MAX = CHANGES_IN_A_PAGE * RECORD_MAX,
    PAGES_IN_A_GROUP = 8, /* of which the last has copies */
    COPIES_IN_A_PAGE = 4 * PAGES_IN_A_GROUP * CHANGES_IN_A_PAGE,
};

typedef Leaderboard__Log log_state;

typedef struct {
    tyd_bytes account, name;
    uint64_t cost, reached;
} record;

static void write_short_text(tyd_writer *out, const char *text) {
    tyd_bytes bytes = tyd_text(text);
    tyd_write_u8(out, (uint8_t)bytes.size);
    tyd_write_bytes(out, bytes);
}

static void write_record(tyd_writer *out, const char *account, const entry *listed) {
    write_short_text(out, account);
    tyd_write_u64(out, listed ? listed->reached : 0);
    if (!listed) return;
    tyd_write_u64(out, listed->cost);
    write_short_text(out, entry_name(listed));
}

static tyd_bytes read_short_text(tyd_reader *in, size_t size_max) {
    tyd_bytes text = tyd_read_bytes(in, tyd_read_u8(in));
    tyd_reader_check(in, text.size == 0 ||
                             (text.size <= size_max && !memchr(text.data, '\0', text.size)));
    return text;
}

/* False at the end, after the zero, or after a fault. */
static bool read_record(tyd_reader *in, record *found) {
    if (in->left == 0) return false;
    *found = (record){.account = read_short_text(in, TYD_NAME_MAX)};
    if (found->account.size == 0) return false;
    found->reached = tyd_read_u64(in);
    if (found->reached > 0) {
        found->cost = tyd_read_u64(in);
        found->name = read_short_text(in, TYD_LOGIN_NAME_MAX);
    }
    return in->status == TYD_OK;
}

static tyd_bytes tail_of(const log_state *log) {
    return tyd_bytes_of(log->tail.data, log->tail.len);
}

/* An entry that moves behind the round is in the changes since that began, so none is missed. */
static void copy_run(log_state *log, const standings *table, tyd_writer *page) {
    uint32_t place = standings_count_below(table, log->round_cost, log->round_reached);
    uint32_t end = place + COPIES_IN_A_PAGE, count = standings_count(table);
    const entry *run[COPIES_IN_A_PAGE];
    size_t size = 0;
    for (; place < end && place < count; place++)
        __builtin_prefetch(run[size++] = standings_at(table, place));
    tyd_write_u8(page, 0);
    for (size_t i = 0; i < size; i++) write_record(page, run[i]->account, run[i]);

    const entry *next = end < count ? standings_at(table, end) : NULL;
    log->round_cost = next ? next->cost : 0;
    log->round_reached = next ? next->reached : 0;
    if (next) return;
    log->needed = log->round;
    log->round = log->next + 1;
}

tyd_status log_flush(tyd_ctx *ctx, const standings *table) {
    log_state *log = season_log(tyd_saved(ctx), table->season);
    if (log->tail.len == 0) return TYD_OK;
    uint8_t room[TAIL_MAX + 1 + COPIES_IN_A_PAGE * RECORD_MAX];
    tyd_writer page = tyd_writer_of(room, sizeof room);
    tyd_write_bytes(&page, tail_of(log));
    if (log->next % PAGES_IN_A_GROUP == PAGES_IN_A_GROUP - 1) copy_run(log, table, &page);
    TYD_TRY(storage_put(ctx, table->season, log->next++, tyd_written(&page)));
    for (int i = 0; i < 2 && log->stored < log->needed; i++)
        TYD_TRY(storage_delete(ctx, table->season, log->stored++));
    return tyd_set_bytes(ctx, &log->tail, TYD_NO_BODY);
}

static size_t count_records(tyd_bytes records) {
    tyd_reader in = tyd_reader_of(records);
    size_t count = 0;
    for (record each; read_record(&in, &each);) count++;
    return count;
}

tyd_status log_append(tyd_ctx *ctx, const standings *table, const char *account,
                      const entry *fresh) {
    const saved_board *saved = tyd_saved(ctx);
    log_state *log = season_log(saved, table->season);
    uint8_t room[TAIL_MAX];
    tyd_writer tail = tyd_writer_of(room, sizeof room);
    tyd_write_bytes(&tail, tail_of(log));
    write_record(&tail, account, fresh);
    TYD_TRY(tyd_set_bytes(ctx, &log->tail, tyd_written(&tail)));
    bool is_due = log != saved->log || count_records(tail_of(log)) >= CHANGES_IN_A_PAGE;
    return is_due ? log_flush(ctx, table) : TYD_OK;
}

static tyd_status replay_record(standings *table, const record *found) {
    entry *fresh = entry_new(table, found->account, found->name, found->cost, found->reached);
    if (!fresh) return TYD_NO_MEMORY;
    entry *old = standings_find(table, fresh->account);
    bool is_done = standings_replace(table, old, fresh->reached > 0 ? fresh : NULL);
    if (is_done) entry_free(table, old);
    if (!is_done || fresh->reached == 0) entry_free(table, fresh);
    return is_done ? TYD_OK : TYD_NO_MEMORY;
}

static tyd_status replay(standings *table, tyd_reader *in) {
    for (record each; read_record(in, &each);) TYD_TRY(replay_record(table, &each));
    return in->status;
}

static tyd_status report_damage(tyd_ctx *ctx, const standings *table) {
    tyd_bytes name = tyd_actor_key(ctx);
    tyd_log(ctx, TYD_LOG_ERROR,
            "page %" PRIx64 " of season %" PRIu32 " of the board \"%.*s\" is missing or has been "
            "changed; restore a backup",
            table->pages_loaded, table->season, (int)name.size, (const char *)name.data);
    return TYD_INVALID;
}

static tyd_status load_pages(tyd_ctx *ctx, standings *table, const log_state *log) {
    tyd_bytes pages;
    TYD_TRY(storage_scan(ctx, table->season, table->pages_loaded, &pages));
    if (pages.size == 0) return report_damage(ctx, table);
    tyd_entry page;
    for (tyd_bytes rest = pages; tyd_store_next(&rest, &page); table->pages_loaded++) {
        if (storage_page_number(&page) != table->pages_loaded) return report_damage(ctx, table);
        tyd_reader in = tyd_reader_of(page.value);
        tyd_status status = replay(table, &in);
        /* The copies of an unfinished round say nothing new. */
        if (status == TYD_OK && table->pages_loaded < log->round) status = replay(table, &in);
        if (status != TYD_OK) return status == TYD_NO_MEMORY ? status : report_damage(ctx, table);
    }
    return tyd_release(ctx, pages);
}

tyd_status log_load_slice(tyd_ctx *ctx, standings *table) {
    const log_state *log = season_log(tyd_saved(ctx), table->season);
    if (table->pages_loaded < log->needed) table->pages_loaded = log->needed;
    if (table->pages_loaded < log->next) return load_pages(ctx, table, log);
    tyd_reader tail = tyd_reader_of(tail_of(log));
    TYD_TRY(replay(table, &tail));
    table->is_whole = true;
    return TYD_OK;
}
