/* What the routes that write the runtime's rows share. */
#pragma once

#include "base/id.h"
#include "exchange.h"

/* For a sink whose context is an array. */
static inline json next_item(void *array) {
    return json_object(*(json *)array, NULL);
}

void write_timer(void *array, const void *written);

/* `module`, `actor_type`, `opcode` and `hook`. */
void put_code(json object, const code_name *code);

/* Of all the cores, with the request's limit. */
row_list ask_list(exchange *self, row_sink rows);

/* Adds `total`, `unavailable` and the run's times, unless `status` is a failure. */
void put_list(exchange *self, const row_list *list, tyd_status status);
void put_unavailable(exchange *self, const row_list *list);

/* For a route about one thing. If not, it has refused, with `absence` for TYD_NOT_FOUND. */
bool is_answered(exchange *self, tyd_status status, const char *absence);
