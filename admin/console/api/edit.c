/* An edit of one part of a saved state. The body is JSON as a person may have saved it:
 * {"type", "key", "module", "stamp", "state"}. */
#include <stdio.h>

#include "api/api.h"
#include "api/keys.h"
#include "api/referrals.h"
#include "api/saved_state.h"
#include "common/input/hint.h"
#include "common/input/text_file.h"
#include "protobuf/from_json.h"
#include "protobuf/json_form.h"

enum { COMPLAINTS_MAX = 20, MESSAGE_SIZE = 8192 };
enum { TYPE, KEY, MODULE, STAMP, STATE, MEMBERS };

static const char *const member_names[MEMBERS] = {"type", "key", "module", "stamp", "state"};

/* Its problems start with this, and are then told as "Line 3: ". */
#define PATH "edit"

typedef struct {
    problems faults;
    char complaints[MESSAGE_SIZE];
    cJSON *root;
    const cJSON *members[MEMBERS];
    char key[TYD_ACTOR_KEY_MAX];
    bool has_part;
    void *encoded;
    part_edit edit;
} editing;

static void note_complaint(void *context, bool is_warning, const char *text) {
    editing *self = context;
    if (is_warning || self->faults.count > COMPLAINTS_MAX + 1) return;
    const char *rest = text + strlen(PATH ":");
    bool has_line = rest[0] != ' ';
    size_t used = strlen(self->complaints);
    if (self->faults.count > COMPLAINTS_MAX) {
        snprintf(self->complaints + used, MESSAGE_SIZE - used, "\nThere are more.");
    } else {
        snprintf(self->complaints + used, MESSAGE_SIZE - used, "%s%s%s", used ? "\n" : "",
                 has_line ? "Line " : "", rest + !has_line);
    }
}

#define COMPLAIN(self, value, ...) \
    problems_add(&(self)->faults, (place){PATH, json_line(value)}, __VA_ARGS__)

static void read_member(editing *self, const cJSON *member) {
    hint advice = hint_for(member->string, &self->faults);
    for (size_t i = 0; i < MEMBERS; i++) {
        hint_offer(&advice, member_names[i]);
        if (strcmp(member_names[i], member->string) != 0) continue;
        if (self->members[i]) COMPLAIN(self, member, "\"%s\" is given twice", member->string);
        if (i != STATE && !cJSON_IsString(member))
            COMPLAIN(self, member, "%s: found %s; expected text in quotes", member->string,
                     json_kind(member));
        self->members[i] = member;
        return;
    }
    COMPLAIN(self, member, "unknown key \"%.80s\"; %s", member->string, hint_text(&advice));
}

static void read_members(editing *self) {
    for (const cJSON *each = cJSON_IsObject(self->root) ? self->root->child : NULL; each;
         each = each->next)
        read_member(self, each);
    for (size_t i = 0; i < MEMBERS; i++) {
        if (self->members[i]) continue;
        COMPLAIN(self, self->root, "\"%s\" is missing; start from what `tickyard ctl show` prints",
                 member_names[i]);
        return;
    }
    if (self->faults.count > 0) return;
    const char *stamp = json_text(self->members[STAMP]);
    part_edit *edit = &self->edit;
    *edit = (part_edit){{json_text(self->members[TYPE]), .key.data = self->key},
                        .module = json_text(self->members[MODULE])};
    snprintf(edit->stamp.text, sizeof edit->stamp.text, "%s", stamp);
    if (strlen(stamp) != sizeof edit->stamp.text - 1 || stamp[strspn(stamp, "0123456789abcdef")])
        COMPLAIN(self, self->members[STAMP], "stamp: leave it as it was shown");
    if (!printable_read(json_text(self->members[KEY]), self->key, sizeof self->key,
                        &edit->state.key.size))
        COMPLAIN(self, self->members[KEY], "key: expected up to %d bytes of %s", TYD_ACTOR_KEY_MAX,
                 KEY_RULE);
}

/* With a tree, all that the parser can have found is keys that are repeated. The readers meet those
 * again, and know their paths. */
static void parse(editing *self, tyd_bytes body) {
    char *text = text_read((text_source){PATH, .bytes = body}, &self->faults);
    self->root = json_parse(text, PATH, &self->faults);
    free(text);
    if (!self->root) return;
    self->faults.count = 0;
    self->complaints[0] = '\0';
    read_members(self);
}

static void refuse_hidden(editing *self, const char *name, const char *why) {
    const cJSON *given = cJSON_GetObjectItemCaseSensitive(self->members[STATE], name);
    if (given) COMPLAIN(self, given, "%s: %s; leave it out, and it stays as it is", name, why);
}

/* The descriptor is its build's, and so lasts only as long as the row. */
static void encode_part(void *context, const void *given) {
    editing *self = context;
    const part_row *row = given;
    if (self->has_part || strcmp(row->module, self->edit.module) != 0) return;
    self->has_part = true;
    if (part_obstacle(row)) {
        COMPLAIN(self, self->members[MODULE], "this part can't be edited, as it %s",
                 part_obstacle(row));
        return;
    }
    for (size_t i = 0; i < row->secret_count; i++)
        refuse_hidden(self, row->secret[i], "it is secret, so it can't be edited");
    refuse_hidden(self, UNKNOWN_FIELDS, "another build's top-level fields can't be edited");
    if (self->faults.count > 0) return;
    message_source source = {row->descriptor, self->members[STATE], PATH, row->shown};
    self->encoded = message_from_json(source, &self->edit.message.size, &self->faults);
    self->edit.message.data = self->encoded;
}

static void encode(exchange *request, editing *self) {
    saved_state *state = &self->edit.state;
    if (refer_by_key(request, state->type, state->key)) return;
    if (!read_saved_state(request, state, (row_sink){encode_part, self}, (row_sink){0})) return;
    if (state->is_damaged) {
        refuse(request, HTTP_CONFLICT, "not_edited",
               "Its record is damaged, so it can't be edited. Restore it from a backup.");
    } else if (!self->has_part) {
        COMPLAIN(self, self->members[MODULE], "module: \"%.80s\" has no part in this actor",
                 self->edit.module);
    }
}

static void submit(exchange *request, part_edit *edit) {
    tyd_status status =
        edit->message.size > TYD_VALUE_MAX ? TYD_LIMIT : tyd_monitor_edit(request->runtime, edit);
    char what[MESSAGE_SIZE];
    snprintf(what, sizeof what, "%s \"%s\", in the part of %s: %s", edit->state.type,
             printable_of(edit->state.key).text, edit->module, edit->changed);
    bool may_happen = status == TYD_TIMEOUT || status == TYD_STOPPED || status == TYD_NO_MEMORY;
    if (status == TYD_OK && !edit->changed[0]) {
        json_string(request->body, "message", "It is like that already, so nothing was changed.");
    } else if (status == TYD_OK) {
        put_done(request, "Edited %s.", what);
    } else if (status == TYD_CONFLICT) {
        refuse(request, HTTP_CONFLICT, "changed",
               "The state has changed since it was shown, so nothing was edited. Show it again, "
               "and make the change in that.");
    } else if (may_happen && edit->changed[0]) {
        put_done(request, "Sent an edit, which is unconfirmed, to %s.", what);
        refuse(request, HTTP_UNAVAILABLE, "unconfirmed",
               "The actor or the disk has not answered. The edit may still be saved; show the "
               "state again to see.");
    } else {
        snprintf(what, sizeof what, "Nothing was edited: %s.",
                 status == TYD_LIMIT          ? "a saved state may have 4 MiB at most"
                 : status == TYD_STORE_FAILED ? "the store is failing"
                 : status == TYD_UNSUPPORTED  ? "the actor can't be loaded, and the log says why"
                                              : tyd_status_text(status));
        refuse(request, HTTP_CONFLICT, "not_edited", what);
    }
}

static void take_edit(exchange *request) {
    editing self = {.faults = {.sink = note_complaint, .context = &self}};
    parse(&self, request->upload);
    if (self.root && self.faults.count == 0) encode(request, &self);
    if (self.faults.count > 0) refuse(request, HTTP_BAD_REQUEST, "bad_edit", self.complaints);
    if (self.encoded) submit(request, &self.edit);
    request->lacks_memory |= self.faults.lacked_memory;
    free(self.encoded);
    cJSON_Delete(self.root);
}

void api_edit(exchange *self) {
    run_with_deep_stack(self, take_edit);
}
