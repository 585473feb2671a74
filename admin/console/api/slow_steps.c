/* The latest steps that ran over the limit. */
#include "api/api.h"
#include "api/rows.h"

static void write_step(void *rows, const void *written) {
    named_rows *list = rows;
    const step_row *row = written;
    json item = next_item(&list->array);
    json_integer(item, "core", row->head.id);
    json_signed(item, "unix_ms", row->ended / TYD_MS(1));
    json_signed(item, "duration_ns", row->input + row->handlers + row->output);
    json_signed(item, "input_ns", row->input);
    json_signed(item, "handlers_ns", row->handlers);
    json_signed(item, "output_ns", row->output);
    json handlers = json_array(item, "handlers");
    for (const culprit_row *each = row->culprits; each < row->culprits + row->culprit_count;
         each++) {
        json culprit = json_object(handlers, NULL);
        put_code(list->exchange, culprit, &each->code);
        json_id(culprit, "actor", each->actor);
        json_signed(culprit, "time_ns", each->time);
        json_boolean(culprit, "is_exact", each->is_exact);
    }
}

void api_slow_steps(exchange *self) {
    named_rows steps = {self, json_array(self->body, "steps")};
    row_list list = ask_list(self, (row_sink){write_step, &steps});
    json_signed(self->body, "threshold_ns", tyd_monitor_server(self->runtime).slow_step);
    if (!self->is_refused) put_list(self, &list, tyd_monitor_slow_steps(self->runtime, &list));
}
