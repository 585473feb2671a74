/* Runs actors' `on_inspect` hooks, and carries what they show from their cores. */

#include "monitor/rows.h"
#include "scheduler/inspection.h"

enum { FIELDS_MAX = 64, SUMMARY_ROOM = 256, SUMMARIES_PER_SLICE = 64 };

/* Its rows follow it: each a module, a section and fields, with a zero after each text. */
typedef struct {
    tyd_inspection inspection;
    size_t room;
    size_t used;
    size_t rows_left;
} transcript;

static void write_text(tyd_writer *writer, const char *text) {
    tyd_write_bytes(writer, tyd_bytes_of(text, text ? strnlen(text, SHOWN_TEXT_MAX) : 0));
    tyd_write_u8(writer, 0);
}

static const char *read_text(tyd_reader *reader) {
    return tyd_read_bytes(reader, strlen((const char *)reader->at) + 1).data;
}

static bool take_row(tyd_inspection *inspection, const char *section, const tyd_field *fields,
                     size_t count) {
    transcript *self = CONTAINER_OF(inspection, transcript, inspection);
    tyd_writer writer = tyd_writer_of((char *)(self + 1) + self->used, self->room - self->used);
    count = MIN(count, FIELDS_MAX);
    write_text(&writer, inspection->module);
    write_text(&writer, section);
    tyd_write_u8(&writer, (uint8_t)count);
    for (const tyd_field *each = fields; each < fields + count; each++) {
        tyd_field_kind kind =
            (unsigned)each->kind <= TYD_FIELD_CLIENT ? each->kind : TYD_FIELD_TEXT;
        write_text(&writer, each->name);
        tyd_write_u8(&writer, (uint8_t)kind);
        switch (kind) {
        case TYD_FIELD_TEXT: write_text(&writer, each->text); break;
        case TYD_FIELD_NUMBER: tyd_write_f64(&writer, each->number); break;
        case TYD_FIELD_FLAG: tyd_write_u8(&writer, each->flag); break;
        case TYD_FIELD_ACTOR:
        case TYD_FIELD_CLIENT: write_text(&writer, each->text); __attribute__((fallthrough));
        case TYD_FIELD_ID: tyd_write_u64(&writer, each->id); break;
        }
    }
    if (self->rows_left == 0 || writer.size > writer.room) return false;
    self->used += writer.size;
    self->rows_left--;
    return true;
}

static transcript transcript_of(const char *view, size_t rows, size_t room) {
    return (transcript){{view, .take = take_row}, room, 0, rows};
}

static tyd_reader rows_of(const transcript *self) {
    return tyd_reader_of(tyd_bytes_of(self + 1, self->used));
}

static shown_row read_row(tyd_reader *reader, tyd_field fields[FIELDS_MAX]) {
    shown_row row = {.fields = fields};
    row.module = read_text(reader);
    row.section = read_text(reader);
    row.count = tyd_read_u8(reader);
    for (tyd_field *each = fields; each < fields + row.count; each++) {
        *each = (tyd_field){.name = read_text(reader)};
        switch (each->kind = tyd_read_u8(reader)) {
        case TYD_FIELD_TEXT: each->text = read_text(reader); break;
        case TYD_FIELD_NUMBER:
            memcpy(&each->number, &(uint64_t){tyd_read_u64(reader)}, sizeof each->number);
            break;
        case TYD_FIELD_FLAG: each->flag = tyd_read_u8(reader); break;
        case TYD_FIELD_ACTOR:
        case TYD_FIELD_CLIENT: each->text = read_text(reader); __attribute__((fallthrough));
        case TYD_FIELD_ID: each->id = tyd_read_u64(reader); break;
        }
    }
    return row;
}

typedef struct {
    uint64_t id;
    bool is_found;
    transcript shown;
} view_data;

static bool inspect(struct shard *shard, void *given) {
    view_data *self = given;
    struct actor *actor = actor_asked_for(shard, self->id);
    if (!actor) return true;
    self->is_found = true;
    return inspection_run(shard, actor, &self->shown.inspection);
}

tyd_status tyd_monitor_inspect(tyd_runtime *runtime, uint64_t actor, view_request *request,
                               row_sink shown) {
    view_data asked = {actor, .shown = transcript_of(request->view, request->limit, request->room)};
    answers all;
    tyd_status status =
        query_one(&all, runtime, id_core(actor),
                  (question){inspect, TYD_BODY(asked), sizeof asked + request->room});
    const view_data *seen = answer_of(&all, id_core(actor));
    if (status == TYD_OK && !seen->is_found) status = TYD_NOT_FOUND;
    if (status == TYD_OK) {
        request->is_partial = seen->shown.inspection.is_full;
        for (tyd_reader rows = rows_of(&seen->shown); rows.left > 0;) {
            tyd_field fields[FIELDS_MAX];
            shown_row row = read_row(&rows, fields);
            shown.take(shown.context, &row);
        }
    }
    answers_free(&all);
    return status;
}

typedef struct {
    row_head head;
    actor_name name;
    char display_name[DISPLAY_NAME_SIZE];
    transcript shown;
    char room[SUMMARY_ROOM];
} packed_summary;

typedef struct {
    const struct actor_type *type; /* the original, or NULL */
    uint64_t id;
    uint32_t next;
    ranking best;
} summaries_data;

static bool is_wanted(const summaries_data *self, const struct actor *actor) {
    return actor_is_live(actor) && actor->type->original == self->type &&
           (!self->id || actor->id == self->id) && actor->parts_started > 0 &&
           !(actor->flags & ACTOR_ENDING);
}

static bool summarise(struct shard *shard, void *given) {
    summaries_data *self = given;
    uint32_t end = self->type ? actor_table_end(&shard->actors) : 0;
    if (self->id) end = MIN(end, id_index(self->id) + 1);
    for (uint32_t stop = MIN(end, self->next + SLICE_ITEMS), left = SUMMARIES_PER_SLICE;
         self->next < stop && left > 0; self->next++) {
        struct actor *actor = actor_at(shard, self->next);
        packed_summary *row =
            is_wanted(self, actor) ? ranking_offer(&self->best, self->next, actor->id) : NULL;
        if (!row) continue;
        *row = (packed_summary){row->head, .shown = transcript_of("", 1, SUMMARY_ROOM)};
        if (actor->extras) row->name = actor_extras(shard, actor)->name;
        tyd_description description;
        actor_describe(shard, actor, &description);
        memcpy(row->display_name, description.name, sizeof row->display_name);
        inspection_run(shard, actor, &row->shown.inspection);
        left--;
    }
    return self->next >= end;
}

static void unpack_summary(void *context, const void *given) {
    const row_sink *sink = context;
    const packed_summary *packed = given;
    tyd_reader rows = rows_of(&packed->shown);
    tyd_field fields[FIELDS_MAX];
    summary_row row = {packed->head, packed->name.text, .display_name = packed->display_name};
    if (rows.left > 0) row.shown = read_row(&rows, fields);
    sink->take(sink->context, &row);
}

tyd_status tyd_monitor_summaries(tyd_runtime *runtime, const char *module, const char *type,
                                 uint64_t id, row_list *summaries) {
    const struct actor_type *found = loaded_code_find_type(&runtime->loaded_code, type);
    summaries_data asked = {found && strcmp(found->module->name, module) == 0 ? found : NULL, id,
                            MAX(id_index(id), 1),
                            ranking_of(sizeof(packed_summary), summaries->limit)};
    row_sink rows = summaries->rows;
    summaries->rows = (row_sink){unpack_summary, &rows};
    tyd_status status = query_for_list(NULL, runtime, summarise, TYD_BODY(asked), summaries);
    summaries->rows = rows;
    return status;
}
