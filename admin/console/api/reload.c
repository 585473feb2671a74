/* Reloads modules, or the tables. The console does not link the gameplay library, so it posts to
 * that library's service, and reads the outcome from what the service shows. */
#include <inttypes.h>
#include <stdio.h>

#include "api/api.h"
#include "api/rows.h"
#include "survey.h"

#define TABLES_SERVICE "tables"
#define TABLES_PATIENCE TYD_SEC(15)

enum { NAMES_SIZE = 4096, NAMES_MAX = 64 };
enum { OP_RELOAD_TABLES = 300, OUTCOME_LINES = 101, OUTCOME_ROOM = 64 << 10 };

static bool find_module(tyd_runtime *runtime, const char *name, tyd_module_info *info) {
    for (size_t i = 0; tyd_module_read(runtime, i, info) == TYD_OK; i++) {
        if (strcmp(info->name, name) == 0) return true;
    }
    return false;
}

static void put_reloaded(exchange *self, const tyd_reload_def *defs, size_t count,
                         tyd_reload_result result) {
    char text[200];
    tyd_module_info info;
    if (result.actors_failed > 0 || result.cores_behind > 0) {
        snprintf(text, sizeof text,
                 "The new code is in. Actors that could not migrate: %" PRIu64
                 ". Cores that are stuck, and have yet to switch: %" PRIu64 ".",
                 result.actors_failed, result.cores_behind);
        refuse(self, HTTP_INTERNAL_ERROR, "partly_reloaded", text);
    } else if (count == 1 && find_module(self->console->runtime, defs->name, &info)) {
        put_deed(self, "Reloaded %s, as build %s.", info.name, info.build);
    } else {
        put_deed(self, "Reloaded %zu modules together.", count);
    }
}

void api_reload(exchange *self) {
    char names[NAMES_SIZE], *rest = names;
    tyd_reload_def defs[NAMES_MAX] = {0};
    size_t count = 0;
    bool is_given = http_query_text(self->request, "name", names, sizeof names) && names[0];
    while (is_given && rest && count < NAMES_MAX) defs[count++].name = strsep(&rest, ",");
    if (rest) {
        refuse(self, HTTP_BAD_REQUEST, "bad_parameter",
               "The parameter name must name 1 to 64 modules, with commas between them.");
        return;
    }
    tyd_runtime *runtime = self->console->runtime;
    if (strcmp(names, TABLES_SERVICE) == 0 && !find_module(runtime, names, &(tyd_module_info){0})) {
        refuse(self, HTTP_CONFLICT, "not_reloaded",
               "No module is named tables. For the tables, use: tickyard ctl reload-tables");
        return;
    }
    tyd_error error;
    tyd_reload_result result;
    if (tyd_runtime_reload(runtime, defs, count, &result, &error) == TYD_OK) {
        put_reloaded(self, defs, count, result);
    } else {
        refuse(self, HTTP_CONFLICT, "not_reloaded", error.message);
    }
}

typedef struct {
    uint64_t id;
    transcript shown;
} papers;

static bool read_outcome(struct core *core, void *given) {
    papers *self = given;
    struct actor *actor = actor_find(core->shard, self->id);
    return !actor || !actor_is_live(actor) ||
           tyd_private_backstage()->inspect(core->shard, actor, &self->shown.inspection);
}

/* The first line that it shows is the outcome, and its errors and warnings follow. */
static void put_outcome(exchange *self, const transcript *shown) {
    size_t offset = 0, size;
    shown_line line;
    bool is_done = transcript_next(shown, &offset, &line) && strcmp(line.value, "reloaded") == 0;
    char *text = NULL;
    FILE *out = open_memstream(&text, &size);
    self->lacks_memory |= !out;
    if (!out) return;
    fputs("The tables stay as they were.", out);
    while (transcript_next(shown, &offset, &line) && strcmp(line.name, "problem") == 0)
        fprintf(out, "\n%s", line.value);
    if (fclose(out) != 0) {
        self->lacks_memory = true;
    } else if (!is_done) {
        refuse(self, HTTP_CONFLICT, "not_reloaded", text);
    } else {
        put_deed(self, "Reloaded the tables%s.",
                 strchr(text, '\n') ? ", with warnings: see the log" : "");
    }
    free(text);
}

void api_reload_tables(exchange *self) {
    tyd_runtime *runtime = self->console->runtime;
    tyd_actor tables = tyd_runtime_find(runtime, TABLES_SERVICE);
    if (!tables.bits || !find_module(runtime, "game", &(tyd_module_info){0})) {
        refuse(self, HTTP_NOT_FOUND, "not_found", "There are no tables without the module game.");
        return;
    }
    tyd_status status = tyd_post(runtime, tables, OP_RELOAD_TABLES, TYD_NO_BODY);
    if (status == TYD_OK) status = tyd_runtime_drain(runtime, tables, TABLES_PATIENCE);
    if (status != TYD_OK) {
        refuse(self, HTTP_UNAVAILABLE, "core_unavailable",
               "The tables' service has not answered. The log will say if it reloads them.");
        return;
    }
    papers asked = {tables.bits, transcript_of("", OUTCOME_LINES, OUTCOME_ROOM)};
    survey taken;
    const papers *found =
        survey_one(&taken, self, id_core(tables.bits),
                   (question){read_outcome, &asked, sizeof asked, sizeof asked + OUTCOME_ROOM});
    if (found) put_outcome(self, &found->shown);
    survey_free(&taken);
}
