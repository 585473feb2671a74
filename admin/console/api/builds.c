/* Checks, loads and reloads modules, and puts their previous builds back. */
#include <inttypes.h>
#include <stdio.h>

#include "api/api.h"
#include "api/every_node.h"
#include "common/bump_allocator.h"
#include "common/module_path.h"

enum { MODULES_MAX = 64, SETTINGS_MAX = 256, QUERY_SIZE = 16 << 10 };

/* What a request's parameters ask for. */
typedef struct {
    exchange *exchange;
    bool is_dry_run;
    size_t count;
    tyd_reload_def defs[MODULES_MAX];
    tyd_setting settings[SETTINGS_MAX];
    bump_allocator memory;
} order;

bool find_module(tyd_runtime *runtime, const char *name, tyd_module_info *info) {
    for (size_t i = 0; tyd_module_read(runtime, i, info) == TYD_OK; i++) {
        if (strcmp(info->name, name) == 0) return true;
    }
    return false;
}

/* NULL past its last value. */
static char *value_of(order *self, const char *name, size_t index) {
    char text[QUERY_SIZE];
    if (!http_query_value(self->exchange->request, name, index, text, sizeof text)) return NULL;
    char *copy = bump_copy(&self->memory, text, strlen(text));
    self->exchange->lacks_memory |= !copy;
    return copy;
}

static void read_names(order *self) {
    char *rest = value_of(self, "name", 0);
    if (!rest) return;
    while (rest && rest[0] && self->count < MODULES_MAX)
        self->defs[self->count++].name = strsep(&rest, ",");
    if (rest) refuse_parameter(self->exchange, "name", "1 to 64 names, with commas between them");
}

/* The server's working folder means nothing to whoever asks. */
static void read_paths(order *self) {
    size_t count = 0;
    for (const char *path; (path = value_of(self, "path", count)); count++) {
        if (count == MODULES_MAX || !path[0] || (module_is_path(path) && path[0] != '/')) {
            refuse_parameter(self->exchange, "path",
                             "an absolute path or an installed module's name, 64 times at most");
            return;
        }
        self->defs[count].path = path;
    }
    if (count > 0 && self->count > 0 && count != self->count)
        refuse_parameter(self->exchange, "path", "given once for each module that is named");
    self->count = MAX(self->count, count);
}

static void read_settings(order *self) {
    tyd_reload_def *def = self->defs;
    def->settings.items = self->settings;
    for (char *value; (value = value_of(self, "set", def->settings.count));) {
        const char *name = strsep(&value, "=");
        if (!value || self->count > 1 || def->settings.count == SETTINGS_MAX) {
            refuse_parameter(self->exchange, "set",
                             "NAME=VALUE, for a single module, and 256 times at most");
            return;
        }
        self->settings[def->settings.count++] = (tyd_setting){.name = name, .value = value};
    }
    def->folder = value_of(self, "folder", 0);
    if (def->folder && def->folder[0] != '/')
        refuse_parameter(self->exchange, "folder", "an absolute path");
}

static void serve(exchange *asked, void (*carry_out)(order *)) {
    order self = {asked, .is_dry_run = is_dry_run(asked)};
    read_names(&self);
    read_paths(&self);
    read_settings(&self);
    const char *refusal = refusal_passed_on(asked);
    if (refusal) {
        tyd_monitor_note_refused_modules(asked->runtime, self.defs, self.count, refusal);
    } else if (!asked->is_refused && !asked->lacks_memory) {
        carry_out(&self);
    }
    bump_free(&self.memory);
}

/* False once it has answered, as it has for a refusal or a dry run. */
static bool is_made(const order *self, tyd_status status, const tyd_error *error) {
    if (status != TYD_OK) {
        refuse(self->exchange, HTTP_CONFLICT, "not_reloaded", error->message);
    } else if (self->is_dry_run) {
        json_string(self->exchange->body, "message", "It would be accepted. Nothing is changed.");
    }
    return status == TYD_OK && !self->is_dry_run;
}

/* As is_made. */
static bool is_switched(const order *self) {
    tyd_runtime *runtime = self->exchange->runtime;
    tyd_error error;
    tyd_reload_result result = {0};
    tyd_status status = self->is_dry_run
                            ? tyd_runtime_check_reload(runtime, self->defs, self->count, &error)
                            : tyd_runtime_reload(runtime, self->defs, self->count, &result, &error);
    if (!is_made(self, status, &error)) return false;
    if (result.actors_failed == 0 && result.cores_behind == 0) return true;
    snprintf(error.message, sizeof error.message,
             "The new code is in. Actors that could not migrate: %" PRIu64
             ". Cores that are stuck, and have yet to switch: %" PRIu64 ".",
             result.actors_failed, result.cores_behind);
    refuse(self->exchange, HTTP_INTERNAL_ERROR, "partly_reloaded", error.message);
    return false;
}

static void reload(order *self) {
    exchange *asked = self->exchange;
    const tyd_reload_def *first = self->defs;
    tyd_module_info info;
    bool is_known = first->name && find_module(asked->runtime, first->name, &info);
    if (!first->name) {
        refuse_parameter(asked, "name", "given");
    } else if (!is_known && strcmp(first->name, "tables") == 0) {
        refuse(asked, HTTP_CONFLICT, "not_reloaded",
               "No module is named tables. For the tables, use: tickyard ctl reload-tables");
    } else if (is_switched(self)) {
        if (self->count == 1 && find_module(asked->runtime, first->name, &info)) {
            put_done(asked, "Reloaded %s, as build %s.", info.name, info.build);
            json_string(asked->body, "build", info.build);
        } else {
            put_done(asked, "Reloaded %zu modules together.", self->count);
        }
        if (first->path || first->settings.count > 0)
            json_string(asked->body, "note",
                        "A path or a setting that is given here lasts until a restart. To keep it, "
                        "put it in the configuration.");
    }
}

static void roll_back(order *self) {
    exchange *asked = self->exchange;
    const tyd_reload_def *first = self->defs;
    for (size_t i = 0; i < self->count; i++) self->defs[i].previous = true;
    if (!first->name || first->path || first->settings.count > 0)
        refuse_parameter(asked, "name", "given, with no path or setting");
    if (asked->is_refused || !is_switched(self)) return;
    tyd_module_info info;
    if (self->count == 1 && find_module(asked->runtime, first->name, &info)) {
        put_done(asked, "Rolled %s back, to build %s.", info.name, info.build);
        json_string(asked->body, "build", info.build);
    } else {
        put_done(asked, "Rolled %zu modules back together.", self->count);
    }
    json_string(asked->body, "note",
                "No file is changed, so a restart or a reload takes what is on the disk.");
}

static void load(order *self) {
    exchange *asked = self->exchange;
    const tyd_reload_def *only = self->defs;
    if (self->count != 1 || only->name) {
        refuse_parameter(asked, "path", "given once, with no name");
        return;
    }
    tyd_load_def def = {.path = only->path,
                        .settings = {only->settings.items, only->settings.count},
                        .folder = only->folder};
    tyd_error error;
    tyd_status status = self->is_dry_run ? tyd_runtime_check_load(asked->runtime, &def, &error)
                                         : tyd_runtime_load(asked->runtime, &def, &error);
    if (!is_made(self, status, &error)) return;
    tyd_module_info last = {0}, each;
    for (size_t i = 0; tyd_module_read(asked->runtime, i, &each) == TYD_OK; i++) last = each;
    put_done(asked, "Loaded %s, as build %s.", last.name, last.build);
    json_string(asked->body, "build", last.build);
    json_string(asked->body, "note",
                "It stays until a restart. To keep it, add it to the configuration's modules.");
}

static void check(order *self) {
    self->is_dry_run = true;
    if (self->defs->path) {
        is_switched(self);
    } else {
        refuse_parameter(self->exchange, "path", "given");
    }
}

static void check_here(exchange *self) {
    serve(self, check);
}

static void load_here(exchange *self) {
    serve(self, load);
}

static void reload_here(exchange *self) {
    serve(self, reload);
}

static void roll_back_here(exchange *self) {
    serve(self, roll_back);
}

void api_check(exchange *self) {
    check_on_every_node(self, check_here);
}

void api_load(exchange *self) {
    run_on_every_node(self, load_here);
}

void api_reload(exchange *self) {
    run_on_every_node(self, reload_here);
}

void api_rollback(exchange *self) {
    run_on_every_node(self, roll_back_here);
}
