/* Loads, shares and reloads the tables. */
#include "table/tables.h"

#include <stdlib.h>
#include <string.h>
#include <tickyard/await.h>

#include "common/input/text_file.h"
#include "table/folder.h"
#include "table/sources.h"

enum { REPORT_SIZE_MAX = 60 << 10, LINES_LOGGED = 100 };

/* One change of the library, from its draft to its sharing. */
typedef struct {
    struct schemas schemas;
    struct library *draft;
    problems faults;
    bool is_only_checked;
} change;

static void log_problem(void *ctx, bool is_warning, const char *text) {
    tyd_log(ctx, is_warning ? TYD_LOG_WARNING : TYD_LOG_ERROR, "%s", text);
}

static bool change_begin(tyd_ctx *ctx, change *self) {
    if (!schemas_gather(ctx, &self->schemas, &self->faults)) return false;
    self->schemas.encoding = tyd_setting_text(ctx, ENCODING_SETTING);
    if (!text_check_encoding(self->schemas.encoding, &self->faults)) return false;
    self->draft = library_draft(tyd_module_shared(ctx), &self->schemas, &self->faults);
    return self->draft != NULL;
}

static tyd_status change_end(tyd_ctx *ctx, change *self) {
    const struct library *present = tyd_module_shared(ctx);
    tyd_status status;
    if (!problems_finish(&self->faults) || !self->draft) {
        status = self->faults.lacked_memory ? TYD_NO_MEMORY : TYD_INVALID;
    } else if (present && present->edition + 1 != self->draft->edition) {
        status = TYD_REFUSED;
    } else {
        status = self->is_only_checked ? TYD_OK : tyd_module_share(ctx, self->draft);
    }
    if (status != TYD_OK || self->is_only_checked) library_free(self->draft);
    schemas_free(&self->schemas);
    return status;
}

tyd_status tables_prepare(tyd_ctx *ctx) {
    change self = {.faults = {.sink = log_problem, .context = ctx}};
    if (change_begin(ctx, &self)) {
        const char *folder = tyd_setting_text(ctx, TABLES_SETTING);
        library_read_files(self.draft, &self.schemas, folder, NULL, &self.faults);
        library_check(self.draft, &self.schemas, &self.faults);
    }
    return change_end(ctx, &self);
}

tyd_status tables_review(tyd_ctx *ctx) {
    change self = {.faults = {.sink = log_problem, .context = ctx}};
    if (change_begin(ctx, &self)) {
        const char *folder = tyd_setting_text(ctx, TABLES_SETTING);
        self.is_only_checked = !library_read_changed(self.draft, tyd_module_shared(ctx),
                                                     &self.schemas, folder, &self.faults);
        library_check(self.draft, &self.schemas, &self.faults);
    }
    return change_end(ctx, &self);
}

static tyd_status load(tyd_ctx *ctx, const tyd_table_source *sources, size_t count) {
    change self = {.faults = {.sink = log_problem, .context = ctx}};
    if (!change_begin(ctx, &self)) return change_end(ctx, &self);
    for (size_t i = 0; i < count; i++) {
        if (!sources[i].path && !sources[i].text.data) {
            problems_add(&self.faults, COMMAND_LINE, "a table's source needs a path or a text");
        } else {
            library_read(self.draft, &self.schemas, &sources[i], &self.faults);
        }
    }
    library_check(self.draft, &self.schemas, &self.faults);
    return change_end(ctx, &self);
}

tyd_status tyd_tables_load(tyd_ctx *ctx, const tyd_table_source *sources, size_t count) {
    if (!sources && count > 0) return TYD_INVALID;
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    if (!outer.bits) return TYD_NOT_FOUND;
    tyd_status status = load(ctx, sources, count);
    tyd_module_leave(ctx, outer);
    return status;
}

const tyd_table *tyd_table_get(tyd_ctx *ctx, const char *name) {
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    const tyd_table *table = outer.bits ? library_find(tyd_module_shared(ctx), name) : NULL;
    tyd_module_leave(ctx, outer);
    return table;
}

/* The worker has all of this until its work returns. */
typedef struct {
    change change;
    const char *folder;
    char only[TYD_NAME_MAX + 1];
    size_t report_size;
    char report[REPORT_SIZE_MAX]; /* a zero follows it */
} reload;

static void note_problem(void *context, bool is_warning, const char *text) {
    reload *self = context;
    size_t size = strlen(text);
    if (self->report_size + size + 1 >= REPORT_SIZE_MAX) return;
    *(char *)mempcpy(self->report + self->report_size, text, size) = '\n';
    self->report_size += size + 1;
}

static tyd_status read_tables(tyd_job *job, tyd_bytes input) {
    reload *self = *(reload *const *)input.data;
    change *next = &self->change;
    library_read_files(next->draft, &next->schemas, self->folder, self->only[0] ? self->only : NULL,
                       &next->faults);
    library_check(next->draft, &next->schemas, &next->faults);
    return TYD_OK;
}

const tyd_work_def read_tables_work = {read_tables};

static void log_reload(tyd_ctx *ctx, const reload *self, tyd_status status) {
    const char *line = self->report, *end = self->report + self->report_size;
    for (int count = 0; line < end && count < LINES_LOGGED; count++) {
        int size = (int)strcspn(line, "\n");
        tyd_log(ctx, status == TYD_OK ? TYD_LOG_WARNING : TYD_LOG_ERROR, "%.*s", size, line);
        line += size + 1;
    }
    if (status == TYD_OK) {
        tyd_log(ctx, TYD_LOG_INFO, "the tables are reloaded");
    } else {
        tyd_log(ctx, TYD_LOG_ERROR, "the tables stay as they were: %s", tyd_status_text(status));
    }
}

static void report_outcome(tyd_ctx *ctx, tyd_status status, const char *report) {
    const char *fault = report[0] ? report : tyd_status_text(status);
    tyd_report_reload(ctx, TYD_TABLES_SERVICE, status == TYD_OK ? NULL : fault);
}

static tyd_status on_reload(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    char only[TYD_NAME_MAX + 1] = "";
    memcpy(only, msg->body.data, msg->body.size);
    if (only[0] && !library_find(tyd_module_shared(ctx), only)) return TYD_NOT_FOUND;
    tyd_request request;
    reload *self = calloc(1, sizeof *self);
    tyd_status status = self ? tyd_request_keep(ctx, msg, &request) : TYD_NO_MEMORY;
    if (status != TYD_OK) {
        free(self);
        if (msg->opcode == TYD_OP_RELOAD_TABLES) report_outcome(ctx, status, "");
        return status;
    }
    self->change.faults = (problems){.sink = note_problem, .context = self};
    self->change.is_only_checked = msg->opcode == TYD_OP_CHECK_TABLES;
    self->folder = tyd_setting_text(ctx, TABLES_SETTING);
    memcpy(self->only, only, sizeof only);

    if (change_begin(ctx, &self->change)) {
        status = tyd_work_call(ctx, READ_TABLES_WORK, tyd_bytes_of(&self, sizeof(void *)),
                               TYD_FOREVER, NULL);
        if (status == TYD_CANCELLED)
            return status; /* the worker may have it still, so it is left */
        if (status == TYD_NO_MEMORY) {
            problems_lack_memory(&self->change.faults, COMMAND_LINE);
        } else if (status != TYD_OK) {
            problems_add(&self->change.faults, COMMAND_LINE, "no worker could read the tables: %s",
                         tyd_status_text(status));
        }
    }
    status = change_end(ctx, &self->change);
    if (!self->change.is_only_checked) {
        log_reload(ctx, self, status);
        report_outcome(ctx, status, self->report);
    }
    status =
        tyd_request_answer(ctx, request, status, tyd_bytes_of(self->report, self->report_size));
    free(self);
    return status;
}

static void inspect(tyd_ctx *ctx, const void *state, tyd_inspection *inspection) {
    const struct library *present = tyd_module_shared(ctx);
    for (size_t i = 0; i < present->count; i++) {
        const tyd_table *table = present->tables[i];
        tyd_show(inspection, "Tables", table->name, "%zu rows, from %s", table->count,
                 table->path ? table->path : "no file");
    }
}

const tyd_actor_def tables_actor = {
    .name = TYD_TABLES_SERVICE,
    .on_inspect = inspect,
    .route = TYD_SERVICE,
    .is_on_each_node = true, /* as the tables are */
    .handlers = TYD_HANDLERS(
        {.opcode = TYD_OP_RELOAD_TABLES, .fn = on_reload, .max_size = TYD_NAME_MAX, .awaits = true},
        {.opcode = TYD_OP_CHECK_TABLES, .fn = on_reload, .max_size = TYD_NAME_MAX, .awaits = true}),
};
