/* Spells keys and values. An entry's key is as in "leaderboard/5:kills/3/ann", where 5 is the size
 * of the board's name and 3 the season. Its value is the cost, the revision and the name. */
#include "storage.h"

#include <inttypes.h>
#include <stdio.h>

enum { LOAD_SLICE = TYD_BATCH_MAX, DELETE_SLICE = 500 };
enum { VALUE_MAX = 2 * sizeof(uint64_t) + TYD_LOGIN_NAME_MAX };

typedef char key_room[TYD_KEY_MAX];

static tyd_bytes board_key(key_room room, const char *name) {
    snprintf(room, sizeof(key_room), "leaderboard/boards/%s", name);
    return tyd_text(room);
}

static tyd_bytes entry_key(const tyd_ctx *ctx, key_room room, uint32_t season,
                           const char *account) {
    tyd_bytes board = tyd_actor_key(ctx);
    snprintf(room, sizeof(key_room), "leaderboard/%zu:%.*s/%" PRIu32 "/%s", board.size,
             (int)board.size, (const char *)board.data, season, account);
    return tyd_text(room);
}

tyd_status storage_find_board(tyd_ctx *ctx, const char *name) {
    key_room room;
    tyd_entry found;
    return tyd_store_get(ctx, board_key(room, name), &found);
}

tyd_status storage_announce_board(tyd_ctx *ctx, const char *name) {
    key_room room;
    return tyd_store_put(ctx, board_key(room, name), TYD_NO_BODY);
}

tyd_status storage_put(tyd_ctx *ctx, uint32_t season, const entry *fresh) {
    key_room room;
    uint8_t bytes[VALUE_MAX];
    tyd_writer value = tyd_writer_of(bytes, sizeof bytes);
    tyd_write_u64(&value, fresh->cost);
    tyd_write_u64(&value, fresh->reached);
    tyd_write_bytes(&value, tyd_text(entry_name(fresh)));
    return tyd_store_put(ctx, entry_key(ctx, room, season, fresh->account), tyd_written(&value));
}

tyd_status storage_delete(tyd_ctx *ctx, uint32_t season, const char *account) {
    key_room room;
    return tyd_store_delete(ctx, entry_key(ctx, room, season, account));
}

typedef struct {
    tyd_bytes entries;
    size_t prefix_size;
} slice;

static tyd_status scan(tyd_ctx *ctx, uint32_t season, const char *last, uint16_t limit,
                       slice *found) {
    key_room prefix, after;
    tyd_store_def def = {.op = TYD_STORE_SCAN,
                         .key = entry_key(ctx, prefix, season, ""),
                         .after = entry_key(ctx, after, season, last),
                         .limit = limit};
    found->prefix_size = def.key.size;
    return tyd_store_call(ctx, &def, &found->entries);
}

static tyd_bytes bytes_after(tyd_bytes whole, size_t count) {
    return tyd_bytes_of((const char *)whole.data + count, whole.size - count);
}

static bool is_text_within(tyd_bytes text, size_t size_max) {
    return text.size == 0 || (text.size <= size_max && !memchr(text.data, '\0', text.size));
}

static tyd_status load_entry(tyd_ctx *ctx, standings *table, const tyd_entry *stored,
                             size_t prefix_size) {
    tyd_reader value = tyd_reader_of(stored->value);
    uint64_t cost = tyd_read_u64(&value), reached = tyd_read_u64(&value);
    tyd_bytes account = bytes_after(stored->key, prefix_size);
    tyd_bytes name = tyd_read_bytes(&value, value.left);
    if (!tyd_reader_check(&value, is_text_within(account, TYD_NAME_MAX) &&
                                      is_text_within(name, TYD_LOGIN_NAME_MAX))) {
        tyd_log(ctx, TYD_LOG_ERROR, "the key \"%.*s\" is no leaderboard's entry; delete it",
                (int)stored->key.size, (const char *)stored->key.data);
        return TYD_INVALID;
    }
    entry *fresh = entry_new(table, account, name, cost, reached);
    if (!fresh || !standings_replace(table, NULL, fresh)) {
        entry_free(table, fresh);
        return TYD_NO_MEMORY;
    }
    memcpy(table->loaded_to, fresh->account, account.size + 1);
    return TYD_OK;
}

tyd_status storage_load_slice(tyd_ctx *ctx, standings *table) {
    slice found;
    TYD_TRY(scan(ctx, table->season, table->loaded_to, LOAD_SLICE, &found));
    table->is_whole = found.entries.size == 0;
    tyd_entry stored;
    for (tyd_bytes rest = found.entries; tyd_store_next(&rest, &stored);)
        TYD_TRY(load_entry(ctx, table, &stored, found.prefix_size));
    return table->is_whole ? TYD_OK : tyd_release(ctx, found.entries);
}

tyd_status storage_delete_slice(tyd_ctx *ctx, uint32_t season, char **last) {
    slice found;
    TYD_TRY(scan(ctx, season, *last, DELETE_SLICE, &found));
    tyd_change changes[DELETE_SLICE];
    size_t count = 0;
    for (tyd_entry stored; tyd_store_next(&found.entries, &stored);)
        changes[count++] = (tyd_change){.key = stored.key, .kind = TYD_DELETE};
    if (count == 0) return TYD_NOT_FOUND;
    TYD_TRY(tyd_set_text(ctx, last, bytes_after(changes[count - 1].key, found.prefix_size)));
    tyd_store_def def = {.op = TYD_STORE_WRITE, .changes = {changes, count}};
    return tyd_store_call(ctx, &def, NULL);
}
