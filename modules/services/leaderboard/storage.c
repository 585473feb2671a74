/* Spells keys. A page's is as in "leaderboard/5:kills/3/00000000002a", where 5 is the size of the
 * board's name and 3 the season. */
#include "storage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A slice has about 1,200 entries, which take a millisecond or two to load. */
enum { SLICE_PAGES = 48, PAGE_DIGITS = 12 };

typedef char key_room[TYD_KEY_MAX];

static tyd_bytes board_key(key_room room, const char *name) {
    snprintf(room, sizeof(key_room), "leaderboard/boards/%s", name);
    return tyd_text(room);
}

static tyd_bytes page_key(const tyd_ctx *ctx, key_room room, uint32_t season, uint64_t page) {
    tyd_bytes board = tyd_actor_key(ctx);
    snprintf(room, sizeof(key_room), "leaderboard/%zu:%.*s/%" PRIu32 "/%0*" PRIx64, board.size,
             (int)board.size, (const char *)board.data, season, PAGE_DIGITS, page);
    return tyd_text(room);
}

uint64_t storage_page_number(const tyd_entry *page) {
    char digits[PAGE_DIGITS + 1] = "";
    memcpy(digits, (const char *)page->key.data + page->key.size - PAGE_DIGITS, PAGE_DIGITS);
    return strtoull(digits, NULL, 16);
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

tyd_status storage_put(tyd_ctx *ctx, uint32_t season, uint64_t page, tyd_bytes value) {
    key_room room;
    return tyd_store_put(ctx, page_key(ctx, room, season, page), value);
}

tyd_status storage_delete(tyd_ctx *ctx, uint32_t season, uint64_t page) {
    key_room room;
    return tyd_store_delete(ctx, page_key(ctx, room, season, page));
}

tyd_status storage_scan(tyd_ctx *ctx, uint32_t season, uint64_t first, tyd_bytes *pages) {
    key_room room;
    tyd_bytes before = page_key(ctx, room, season, first > 0 ? first - 1 : 0);
    tyd_store_def def = {.op = TYD_STORE_SCAN,
                         .key = tyd_bytes_of(before.data, before.size - PAGE_DIGITS),
                         .after = first > 0 ? before : TYD_NO_BODY,
                         .limit = SLICE_PAGES};
    return tyd_store_call(ctx, &def, pages);
}

tyd_status storage_delete_slice(tyd_ctx *ctx, uint32_t season, uint64_t *first) {
    tyd_bytes pages;
    TYD_TRY(storage_scan(ctx, season, *first, &pages));
    if (pages.size == 0) return TYD_NOT_FOUND;
    for (tyd_entry page; tyd_store_next(&pages, &page);) {
        TYD_TRY(tyd_store_delete(ctx, page.key));
        *first = storage_page_number(&page) + 1;
    }
    return TYD_OK;
}
