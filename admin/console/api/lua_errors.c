/* The latest errors in Lua that nothing caught. */
#include "api/api.h"
#include "api/referrals.h"
#include "api/rows.h"

static void write_error(void *rows, const void *written) {
    named_rows *list = rows;
    const lua_error_row *row = written;
    json item = next_item(&list->array);
    json_integer(item, "core", row->head.id);
    put_node(list->exchange, item, tyd_monitor_node(list->exchange->runtime));
    json_signed(item, "unix_ms", row->last_at / TYD_MS(1));
    json_integer(item, "count", row->count);
    json_string(item, "module", row->module);
    json_id(item, "actor", row->actor);
    json_optional(item, "actor_type", row->actor_type);
    json_string(item, "traceback", row->traceback);
}

void api_lua_errors(exchange *self) {
    if (refer_by_parameter(self)) return;
    named_rows errors = {self, json_array(self->body, "errors")};
    row_list list = ask_list(self, (row_sink){write_error, &errors});
    if (!self->is_refused) put_list(self, &list, tyd_monitor_lua_errors(self->runtime, &list));
}
