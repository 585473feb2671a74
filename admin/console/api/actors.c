/* The list of actors, and one actor's page. */
#include <inttypes.h>
#include <stdio.h>

#include "api/api.h"
#include "api/keys.h"
#include "api/referrals.h"
#include "api/rows.h"

static tyd_duration ask_ms(exchange *self, const char *name) {
    uint64_t ms = ask_number(self, name, 0);
    return TYD_MS((int64_t)MIN(ms, INT64_MAX / TYD_MS(1)));
}

static void put_actor(exchange *self, json object, const actor_row *row) {
    json_id(object, "id", row->head.id);
    put_place(self, object, row->head.id);
    json_string(object, "type", row->type);
    json_string(object, "module", row->module);
    json_optional(object, "name", row->name);
    json_optional(object, "display_name", row->display_name);
    json_string(object, "state", row->state);
    json_integer(object, "depth", row->depth);
    json_integer(object, "mailbox_limit", row->mailbox);
    json_signed(object, "oldest_ns", row->oldest);
    json_signed(object, "busy_ns", row->busy);
}

static void write_actor(void *rows, const void *row) {
    named_rows *list = rows;
    put_actor(list->exchange, next_item(&list->array), row);
}

static void write_type(void *array, const void *written) {
    const type_row *row = written;
    json item = next_item(array);
    json_string(item, "type", row->type);
    json_string(item, "module", row->module);
    json_integer(item, "actors", row->actors);
}

void api_actors(exchange *self) {
    static const char *const orders[] = {"depth", "age", "busy", "type", "core", "match", NULL};
    if (refer_by_parameter(self)) return;
    named_rows actors = {self, json_array(self->body, "actors")};
    json types = json_array(self->body, "types");
    row_list list = ask_list(self, (row_sink){write_actor, &actors});
    actor_filter filter = {.sort = (actor_order)ask_choice(self, "sort", orders, false)};
    filter.min_depth = ask_number(self, "min_depth", 0);
    filter.min_age = ask_ms(self, "min_age_ms");
    filter.min_busy = ask_ms(self, "min_busy_ms");
    ask_text(self, "q", filter.search);
    ask_text(self, "type", filter.type);
    list.core = ask_core(self);
    if (!self->is_refused)
        put_list(self, &list,
                 tyd_monitor_actors(self->runtime, &filter, &list, (row_sink){write_type, &types}));
}

static void put_wait(exchange *self, const wait_row *wait) {
    json body = self->body;
    if (!wait->kind) {
        json_null(body, "wait");
        return;
    }
    json item = json_object(body, "wait");
    json_string(item, "kind", wait->kind);
    put_opcode(self, item, wait->code.hook ? -1 : wait->code.opcode);
    json_optional(item, "hook", wait->code.hook);
    json_id(item, "actor", wait->actor);
    json_optional(item, "work", wait->work);
    json_optional_integer(item, "timeout_in_ns", wait->timeout);
}

static void put_mail(exchange *self, const mail_summary *mail) {
    json body = self->body;
    json_integer(body, "parked", mail->parked);
    json_boolean(body, "mail_is_partial", mail->is_partial);
    json array = json_array(body, "mail");
    for (const mail_row *each = mail->rows; each < mail->rows + mail->count; each++) {
        json item = json_object(array, NULL);
        json_string(item, "sender_kind", each->kind);
        json_id(item, "sender", each->sender);
        json_optional(item, "sender_type", each->sender_type);
        json_optional(item, "sender_name", each->sender_name);
        put_opcode(self, item, each->opcode);
        json_integer(item, "count", each->count);
        json_signed(item, "oldest_ns", each->oldest);
    }
}

/* A link's line has the id in its text too, for readers that show no links. */
static void put_line(json item, const tyd_field *field) {
    bool is_link = field->kind == TYD_FIELD_ACTOR || field->kind == TYD_FIELD_CLIENT;
    char figure[sizeof "-1.23456789012345e-308"] = "", value[SHOWN_TEXT_MAX + sizeof figure];
    if (field->kind == TYD_FIELD_NUMBER) snprintf(figure, sizeof figure, "%.15g", field->number);
    if (field->kind == TYD_FIELD_FLAG)
        snprintf(figure, sizeof figure, "%s", field->flag ? "yes" : "no");
    if (field->kind == TYD_FIELD_ID || is_link)
        snprintf(figure, sizeof figure, "%" PRIu64, field->id);
    bool is_heading = is_link && !field->name[0];
    snprintf(value, sizeof value, "%s%s", field->text ? field->text : "", is_heading ? "" : figure);
    json_string(item, "name", is_heading ? figure : field->name);
    json_string(item, "value", value);
    if (is_link) json_id(item, field->kind == TYD_FIELD_ACTOR ? "actor" : "client", field->id);
}

static void write_lines(void *array, const void *written) {
    const shown_row *row = written;
    for (const tyd_field *each = row->fields; each < row->fields + row->count; each++) {
        json item = next_item(array);
        json_string(item, "module", row->module);
        json_string(item, "section", row->section);
        put_line(item, each);
    }
}

static void show_actor(exchange *self, const char *absence) {
    static const char *const routes[] = {"none", "per_client", "service", "bound"};
    enum { SHOWN_LINES_MAX = 1000, SHOWN_ROOM = 128 << 10 };
    named_rows timers = {self, json_array(self->body, "timers")};
    json shown = json_array(self->body, "shown");
    actor_page page;
    tyd_status status =
        tyd_monitor_actor(self->runtime, self->subject.id, &page, (row_sink){write_timer, &timers});
    if (status == TYD_OK)
        status = tyd_monitor_inspect(self->runtime, self->subject.id,
                                     &(view_request){"", SHOWN_LINES_MAX, .room = SHOWN_ROOM},
                                     (row_sink){write_lines, &shown});
    if (!is_answered(self, status, absence)) return;
    put_run(self);
    put_actor(self, json_object(self->body, "actor"), &page.actor);
    put_key(self->body, "key", tyd_bytes_of(page.key, page.key_size));
    json_string(self->body, "route", routes[page.route]);
    json_boolean(self->body, "starts_again", page.starts_again);
    put_links(self->body, &page.description);
    put_mail(self, &page.mail);
    put_wait(self, &page.wait);
    json_integer(self->body, "timer_total", page.timer_total);
}

void api_actor(exchange *self) {
    if (!refer_by_actor(self)) show_actor(self, "No actor has that id now.");
}

static void pass_over(void *context, const void *row) {}

static bool may_be_loaded(exchange *self) {
    actor_page page;
    return tyd_monitor_actor(self->runtime, self->subject.id, &page,
                             (row_sink){.take = pass_over}) != TYD_NOT_FOUND;
}

/* Each type's key may be another node's, which goes on from the type that it is referred with. */
static bool refer_by_key_of_any_type(exchange *self, tyd_bytes key) {
    const actor_place first = self->subject;
    for (const char *type = first.type[0] ? first.type
                                          : tyd_monitor_persistent_type_after(self->runtime, "");
         type; type = tyd_monitor_persistent_type_after(self->runtime, type)) {
        if (refer_by_key(self, type, key)) return true;
        if (self->subject.id && may_be_loaded(self)) break;
    }
    return false;
}

/* A name goes before an id, as it may be all digits. A persistent actor's name is its key. */
void api_find_actor(exchange *self) {
    char type[SEARCH_SIZE], text[SEARCH_SIZE], room[TYD_ACTOR_KEY_MAX];
    ask_text(self, "type", type);
    if (type[0]) {
        tyd_bytes key = ask_key(self, "q", room, sizeof room);
        if (key.size == 0) refuse_parameter(self, "q", "given");
        if (!refer_by_key(self, type, key))
            show_actor(self, "No actor with that type and key is loaded now.");
        return;
    }
    ask_text(self, "q", text);
    if (!text[0]) refuse_parameter(self, "q", "given");
    uint64_t id = tyd_monitor_find_name(self->runtime, text);
    if (!id) id = id_from_text(text);
    size_t size;
    bool is_key = id < ID_INDEXES && printable_read(text, room, sizeof room, &size);
    if (!self->subject.type[0]) self->subject.id = id;
    if (self->is_refused ||
        (is_key ? refer_by_key_of_any_type(self, tyd_bytes_of(room, size)) : refer_by_actor(self)))
        return;
    show_actor(self, "No actor has that id or name now.");
}
