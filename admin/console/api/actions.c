/* What the console can change. Each is logged, with who asked for it. */
#include <limits.h>
#include <stdio.h>

#include "api/api.h"
#include "api/referrals.h"
#include "api/rows.h"

static console_action action_for(const exchange *self, action_kind kind) {
    console_action made = {kind, .id = self->subject.id};
    snprintf(made.peer, sizeof made.peer, "%s", self->request->peer);
    return made;
}

void put_done(exchange *self, const char *format, ...) {
    console_action done = action_for(self, 0);
    va_list values;
    va_start(values, format);
    vsnprintf(done.done, sizeof done.done, format, values);
    va_end(values);
    tyd_monitor_record(self->runtime, &done);
    json_string(self->body, "message", done.done);
}

static void act(exchange *self, action_kind kind) {
    console_action asked = action_for(self, kind);
    tyd_status status = tyd_monitor_act(self->runtime, &asked);
    if (status == TYD_REFUSED) {
        refuse(self, HTTP_CONFLICT, "durable",
               "That stands for its actor's durable timers, which only the actor can cancel.");
    } else if (is_answered(self, status, "Nothing has that id now.")) {
        json_string(self->body, "message", asked.done);
    }
}

void api_stop_actor(exchange *self) {
    if (!refer_by_actor(self)) act(self, STOP_ACTOR);
}

/* A timer's id has no node in it, and each node may have one with the same. */
void api_cancel_timer(exchange *self) {
    char node[SEARCH_SIZE];
    ask_text(self, "node", node);
    if (!node[0] && tyd_monitor_node(self->runtime))
        refuse_parameter(self, "node", "given in a cluster, where each node has its own timer ids");
    if (!refer_by_parameter(self)) act(self, CANCEL_TIMER);
}

void api_disconnect_client(exchange *self) {
    if (!refer_by_id(self, self->subject.id)) act(self, DISCONNECT_CLIENT);
}

static void back_up(exchange *self) {
    char path[PATH_MAX];
    if (!http_query_text(self->request, "path", path, sizeof path) || path[0] != '/') {
        refuse(self, HTTP_BAD_REQUEST, "bad_parameter",
               "The parameter path must be a file's absolute path, under 4,096 bytes long.");
        return;
    }
    tyd_error error;
    tyd_status status = tyd_runtime_back_up(self->runtime, path, &error);
    if (status == TYD_OK) {
        put_done(self, "Backed up the store to %s.", path);
    } else if (status == TYD_EXISTS) {
        refuse(self, HTTP_CONFLICT, "exists", error.message);
    } else if (status == TYD_NOT_FOUND) {
        refuse(self, HTTP_NOT_FOUND, "not_found", error.message);
    } else {
        refuse(self, HTTP_INTERNAL_ERROR, "store_failed", error.message);
    }
}

/* No core waits for the copy. From a database, it has two back ends and libpq on its stack. */
void api_backup(exchange *self) {
    run_with_deep_stack(self, back_up);
}

void api_log_level(exchange *self) {
    size_t choice = ask_choice(self, "level", log_level_names, true);
    if (self->is_refused) return;
    tyd_monitor_set_log_level(self->runtime, (tyd_log_level)((int)choice + TYD_LOG_DEBUG));
    put_done(self, "Set the log level to %s.", log_level_names[choice]);
}
