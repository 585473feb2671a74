/* The lists of the game's keys, and of persistent actors. */
#include "api/keys.h"

#include <stdio.h>

#include "api/api.h"
#include "api/referrals.h"
#include "api/rows.h"
#include "common/utf8.h"

enum { KEY_TEXT_SIZE = PRINTABLE_ROOM(TYD_KEY_MAX) };

void put_key(json object, const char *name, tyd_bytes key) {
    char text[KEY_TEXT_SIZE];
    printable_write(key, text, sizeof text);
    json_optional(object, name, text);
}

tyd_bytes ask_key(exchange *self, const char *name, char *room, size_t most) {
    char text[KEY_TEXT_SIZE];
    size_t size;
    if (http_query_text(self->request, name, text, sizeof text) &&
        printable_read(text, room, most, &size))
        return tyd_bytes_of(room, size);
    snprintf(text, sizeof text, "up to %zu bytes of %s", most, KEY_RULE);
    refuse_parameter(self, name, text);
    return tyd_bytes_of(room, 0);
}

bool is_read(exchange *self, tyd_status status, const tyd_error *error, const char *absence) {
    if (status == TYD_STORE_FAILED)
        refuse(self, HTTP_INTERNAL_ERROR, "store_failed", error->message);
    return is_answered(self, status, absence);
}

typedef struct {
    key_page page;
    row_list list;
    char prefix[TYD_KEY_MAX], search[TYD_KEY_MAX], after[TYD_KEY_MAX];
} page_request;

static void ask_page(exchange *self, page_request *asked, size_t key_max, row_sink rows) {
    asked->page = (key_page){.prefix = ask_key(self, "prefix", asked->prefix, key_max)};
    asked->page.search = ask_key(self, "q", asked->search, key_max);
    asked->page.after = ask_key(self, "after", asked->after, sizeof asked->after);
    asked->list = ask_list(self, rows);
    if (asked->list.limit == 0) refuse_parameter(self, "limit", "1 or more");
}

static void put_page(exchange *self, const page_request *asked, tyd_status status) {
    if (!is_read(self, status, &asked->page.error, "No persistent type has that name.")) return;
    put_run(self);
    put_key(self->body, "next", tyd_bytes_of(asked->page.next, asked->page.next_size));
    put_unavailable(self, &asked->list);
}

/* With spaces, tabs and line breaks. A character that the view has cut in two is left out. */
static bool make_text(const key_row *row, char text[VALUE_SHOWN_MAX + 1]) {
    enum { CHARACTER_MAX = 4 };
    size_t size = row->start.size, end = 0;
    if (size > 0) memcpy(text, row->start.data, size);
    text[size] = '\0';
    uint32_t character;
    for (size_t step; end < size && (step = utf8_decode(text + end, &character)); end += step) {
        if (character == 0 || (character < ' ' && !strchr("\t\r\n", (int)character))) return false;
    }
    text[end] = '\0';
    return end == size || (size < row->size && size - end < CHARACTER_MAX);
}

static void write_key(void *array, const void *written) {
    const key_row *row = written;
    json item = next_item(array);
    put_key(item, "key", row->key);
    json_integer(item, "size_bytes", row->size);
    json_id(item, "version", row->version);
    json_boolean(item, "is_damaged", row->is_damaged);
    char text[2 * VALUE_SHOWN_MAX + 1];
    bool is_text = make_text(row, text);
    for (size_t i = 0; !is_text && i < row->start.size; i++)
        snprintf(text + 2 * i, sizeof "ff", "%02x", ((const unsigned char *)row->start.data)[i]);
    json_string(item, "form", is_text ? "text" : "hex");
    json_string(item, "value", text);
    json_boolean(item, "is_cut", row->start.size < row->size);
}

void api_keys(exchange *self) {
    json keys = json_array(self->body, "keys");
    page_request asked;
    ask_page(self, &asked, TYD_KEY_MAX, (row_sink){write_key, &keys});
    if (!self->is_refused)
        put_page(self, &asked, tyd_monitor_keys(self->runtime, &asked.page, &asked.list));
}

/* Only a key's own node knows whether it is loaded. */
static void write_saved(void *rows, const void *written) {
    named_rows *list = rows;
    tyd_runtime *runtime = list->exchange->runtime;
    const saved_row *row = written;
    actor_place place = place_of_key(row->type, row->key);
    uint32_t own = tyd_monitor_node(runtime), node = own ? tyd_monitor_locate(runtime, &place) : 0;
    json item = next_item(&list->array);
    json_string(item, "type", row->type);
    put_key(item, "key", row->key);
    json_integer(item, "size_bytes", row->size);
    json_id(item, "actor", row->actor);
    put_node(list->exchange, item, node);
    if (node == own) {
        json_boolean(item, "is_loaded", row->actor != 0);
    } else {
        json_null(item, "is_loaded");
    }
    json_boolean(item, "is_damaged", row->is_damaged);
}

static void write_type(void *array, const void *written) {
    const type_row *row = written;
    json item = next_item(array);
    json_string(item, "type", row->type);
    json_string(item, "module", row->module);
}

void api_saved(exchange *self) {
    named_rows actors = {self, json_array(self->body, "actors")};
    json types = json_array(self->body, "types");
    page_request asked;
    char type[SEARCH_SIZE];
    ask_page(self, &asked, TYD_ACTOR_KEY_MAX, (row_sink){write_saved, &actors});
    ask_text(self, "type", type);
    if (!self->is_refused)
        put_page(self, &asked,
                 tyd_monitor_saved(self->runtime, type, &asked.page, &asked.list,
                                   (row_sink){write_type, &types}));
}
