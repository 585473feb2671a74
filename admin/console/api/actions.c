/* What the console can change. Each is logged where it happens, so none is done unrecorded. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "api/api.h"
#include "api/rows.h"
#include "persist/durable.h"
#include "survey.h"

enum { DEED_SIZE = 400, PEER_SIZE = 48 };

typedef struct {
    uint64_t id;
    char peer[PEER_SIZE];
    char deed[DEED_SIZE]; /* "" until it is done */
    bool is_durable;      /* a timer that only its actor can cancel */
} papers;

static TYD_PRINTF(2, 3) void log_always(struct runtime_shared *shared, const char *format, ...) {
    va_list values;
    va_start(values, format);
    tyd_private_backstage()->log(&shared->log, TYD_LOG_WARNING, (log_source){.core = LOG_NO_CORE},
                                 format, values);
    va_end(values);
}

static TYD_PRINTF(3, 4) void record(papers *self, struct runtime_shared *shared, const char *format,
                                    ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(self->deed, sizeof self->deed, format, values);
    va_end(values);
    log_always(shared, "console, from %s: %s", self->peer, self->deed);
}

static bool stop_actor(struct core *core, void *given) {
    papers *self = given;
    struct actor *actor = actor_find(core->shard, self->id);
    if (!actor || !actor_is_live(actor)) return true;
    record(self, core->shard->shared, "Stopped %s %" PRIu64 ".", actor->type->def.name, self->id);
    tyd_private_backstage()->stop_actor(core->shard, actor);
    return true;
}

static bool cancel_timer(struct core *core, void *given) {
    papers *self = given;
    struct actor_timer *timer = actor_timer_find(core->shard, (tyd_timer){self->id});
    if (!timer || timer_is_internal(timer)) return true;
    self->is_durable = timer_opcode(core->shard, timer) == OPCODE_DURABLE_ALARM;
    if (self->is_durable) return true;
    const struct actor *owner = actor_at(core->shard, timer->owner);
    record(self, core->shard->shared, "Cancelled timer %" PRIu64 " of %s %" PRIu64 ".", self->id,
           owner->type->def.name, owner->id);
    tyd_private_backstage()->cancel_timer(core->shard, timer, handle_index(self->id));
    return true;
}

static bool disconnect_client(struct core *core, void *given) {
    papers *self = given;
    struct client *client = client_find(&core->gateway, self->id);
    if (!client || client->has_ended) return true;
    record(self, core->shard->shared, "Disconnected client %" PRIu64 ".", self->id);
    tyd_private_backstage()->end_client(&core->gateway, client, TYD_PARTED_KICKED, TYD_OK);
    return true;
}

static papers papers_for(const exchange *self) {
    papers made = {.id = self->id};
    snprintf(made.peer, sizeof made.peer, "%s", self->request->peer);
    return made;
}

void put_deed(exchange *self, const char *format, ...) {
    char deed[DEED_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(deed, sizeof deed, format, values);
    va_end(values);
    papers done = papers_for(self);
    record(&done, self->shared, "%s", deed);
    json_string(self->body, "message", deed);
}

static void act(exchange *self, uint32_t core, query_slice *action) {
    papers asked = papers_for(self);
    survey taken;
    const papers *done =
        survey_one(&taken, self, core, (question){action, &asked, sizeof asked, sizeof asked});
    if (done && done->deed[0]) {
        json_string(self->body, "message", done->deed);
    } else if (done && done->is_durable) {
        refuse(self, HTTP_CONFLICT, "durable",
               "That stands for its actor's durable timers, which only the actor can cancel.");
    } else {
        refuse(self, HTTP_NOT_FOUND, "not_found", "Nothing has that id now.");
    }
    survey_free(&taken);
}

void api_stop_actor(exchange *self) {
    act(self, id_core(self->id), stop_actor);
}

void api_cancel_timer(exchange *self) {
    act(self, (uint32_t)(self->id >> (HANDLE_INDEX_BITS + HANDLE_GENERATION_BITS)), cancel_timer);
}

void api_disconnect_client(exchange *self) {
    act(self, id_core(self->id), disconnect_client);
}

/* This thread makes the copy, so no core waits for it. */
void api_backup(exchange *self) {
    char path[PATH_MAX];
    if (!http_query_text(self->request, "path", path, sizeof path) || path[0] != '/') {
        refuse(self, HTTP_BAD_REQUEST, "bad_parameter",
               "The parameter path must be a file's absolute path, under 4,096 bytes long.");
        return;
    }
    tyd_error error;
    tyd_status status = tyd_runtime_back_up(self->console->runtime, path, &error);
    if (status == TYD_OK) {
        put_deed(self, "Backed up the store to %s.", path);
    } else if (status == TYD_EXISTS) {
        refuse(self, HTTP_CONFLICT, "exists", error.message);
    } else if (status == TYD_NOT_FOUND) {
        refuse(self, HTTP_NOT_FOUND, "not_found", error.message);
    } else {
        refuse(self, HTTP_INTERNAL_ERROR, "store_failed", error.message);
    }
}

void api_log_level(exchange *self) {
    size_t choice = ask_choice(self, "level", log_level_names, true);
    if (self->is_refused) return;
    atomic_store(&self->shared->log.level, (tyd_log_level)((int)choice + TYD_LOG_DEBUG));
    put_deed(self, "Set the log level to %s.", log_level_names[choice]);
}
