/* What the routes that write the runtime's rows share. */
#pragma once

#include "base/id.h"
#include "exchange.h"

/* For a sink whose context is an array. */
static inline json next_item(void *array) {
    return json_object(*(json *)array, NULL);
}

/* The context of a sink whose rows have opcodes or nodes. */
typedef struct {
    exchange *exchange;
    json array;
} named_rows;

/* `core`, and in a cluster the node, of an actor's or a client's id. */
void put_place(exchange *self, json object, uint64_t id);

void write_timer(void *rows, const void *written);

/* `client` and `links`. */
void put_links(json object, const tyd_description *description);

/* `opcode`, and `method`, which is its name in a schema. Both are null for a negative one. */
void put_opcode(exchange *self, json object, int32_t opcode);

/* Those, and `module`, `actor_type` and `hook`. */
void put_code(exchange *self, json object, const code_name *code);

/* Of all the cores, with the request's limit. */
row_list ask_list(exchange *self, row_sink rows);

/* Adds `total`, `unavailable` and the run's times, unless `status` is a failure. */
void put_list(exchange *self, const row_list *list, tyd_status status);
void put_unavailable(exchange *self, const row_list *list);

/* Of a list that has asked one core for one thing. TYD_NOT_FOUND, TYD_TIMEOUT. */
tyd_status status_of_one(const row_list *list);

/* For a route about one thing. If not, it has refused, with `absence` for TYD_NOT_FOUND. */
bool is_answered(exchange *self, tyd_status status, const char *absence);
