/* Reads the store for the console, a little at a time, so that commits are not held up. */
#pragma once

#include "monitor/query_all.h"

/* As store_transact, to read. Where there is no store yet it runs nothing, and so makes none. */
tyd_status store_peek(tyd_runtime *runtime, store_task *task, void *context, tyd_error *error);

/* Whether it starts with the one, and has the other anywhere. */
bool key_matches(tyd_bytes key, tyd_bytes prefix, tyd_bytes search);

void key_page_set_next(key_page *page, tyd_bytes key);

/* Visits the entries of a range until the visitor declines one, or the request has read its share.
 * If any may be left, the page's `next` is the last that was taken. */
tyd_status key_page_scan(key_page *page, tyd_runtime *runtime, key_range range,
                         entry_visitor *visit, void *context);
