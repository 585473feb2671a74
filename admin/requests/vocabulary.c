/* Looks methods up by name and opcode, and turns lines into bodies. */
#include "requests/vocabulary.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/array.h"
#include "common/input/hint.h"
#include "common/input/text_file.h"
#include "protobuf/from_json.h"
#include "protobuf/to_json.h"
#include "saved/fields.h"
#include "schema/descriptors.h"
#include "schema/names.h"
#include "support/must.h"

#define BLANKS " \t"

static const ProtobufCMessageDescriptor *descriptor_of(const schema *all, const void **descriptors,
                                                       const schema_type *type) {
    return type && type->message ? descriptors[type - all->types] : descriptor_of_no_fields();
}

void vocabulary_add(vocabulary *self, tyd_bytes descriptors, problems *faults) {
    must_have(ARRAY_EXTEND(self->schemas, self->schema_count) ? self->schemas : NULL);
    schema *all = &self->schemas[self->schema_count++];
    *all = (schema){0};
    if (!schema_read(all, descriptors, faults)) return;
    const void **made = descriptors_make(all);
    for (size_t i = 0; i < all->method_count; i++) {
        const schema_method *method = &all->methods[i];
        if (vocabulary_find(self, method->opcode)) continue; /* two files import it */
        if (method_is_services_own(method)) continue;
        must_have(ARRAY_EXTEND(self->terms, self->term_count) ? self->terms : NULL);
        self->terms[self->term_count++] =
            (term){method, descriptor_of(all, made, method->request),
                   descriptor_of(all, made, method->reply), method_full_title(all, method)};
    }
}

void vocabulary_free(vocabulary *self) {
    while (self->schema_count > 0) schema_free(&self->schemas[--self->schema_count]);
    free(self->schemas);
    free(self->terms);
}

const term *vocabulary_find(const vocabulary *self, uint16_t opcode) {
    for (size_t i = 0; i < self->term_count; i++) {
        if (self->terms[i].method->opcode == opcode) return &self->terms[i];
    }
    return NULL;
}

const char *vocabulary_name_refusal(const vocabulary *self, uint16_t status) {
    for (size_t s = 0; s < self->schema_count; s++) {
        for (size_t t = 0; t < self->schemas[s].type_count; t++) {
            const schema_type *type = &self->schemas[s].types[t];
            for (size_t v = 0; type_is_services_refusals(type) && v < type->enumeration->n_values;
                 v++) {
                if (type->enumeration->values[v]->number == status)
                    return type->enumeration->values[v]->name;
            }
        }
    }
    return NULL;
}

char *body_as_json(const ProtobufCMessageDescriptor *descriptor, tyd_bytes body) {
    bool has_failed;
    json root = json_begin(&has_failed);
    bool is_shown = !message_to_json(root, "body", descriptor, body) && !has_failed;
    char *text = is_shown ? cJSON_PrintUnformatted(root.node->child) : NULL;
    cJSON_Delete(root.node);
    return text;
}

static bool is_tickyards(const term *self) {
    return file_is_tickyards(self->method->file->name);
}

/* By "game.Town.Build", or by "Town.Build" or "Build" if only one has that. A game's own comes
 * before those of Tickyard's services. Case makes no difference. */
static const term *find_request(const vocabulary *known, const char *name, place where,
                                problems *faults) {
    const term *found = NULL, *namesake = NULL;
    hint advice = hint_for(name, faults);
    for (size_t i = 0; i < known->term_count; i++) {
        const term *each = &known->terms[i];
        if (!each->method->service) continue;
        if (strcasecmp(each->full_title, name) == 0) return each;
        const char *known_as = strchr(name, '.') ? each->method->title : each->method->name;
        hint_offer(&advice, known_as);
        if (strcasecmp(known_as, name) != 0) continue;
        if (found && is_tickyards(found) && !is_tickyards(each)) found = namesake = NULL;
        if (!found || is_tickyards(found) == is_tickyards(each))
            *(found ? &namesake : &found) = each;
    }
    if (namesake) {
        bool needs_package = strcasecmp(found->method->title, namesake->method->title) == 0;
        problems_add(faults, where, "say which: %s or %s",
                     needs_package ? found->full_title : found->method->title,
                     needs_package ? namesake->full_title : namesake->method->title);
    } else if (!found && known->term_count == 0) {
        problems_add(
            faults, where,
            "\"%.80s\" is no opcode, and no schema is known; give --schema FILE.proto, or the "
            "server's console with --admin",
            name);
    } else if (!found) {
        problems_add(faults, where, "there is no request \"%.80s\"; %s", name, hint_text(&advice));
    }
    return namesake ? NULL : found;
}

typedef struct {
    problems *faults;
    place where;
} relay;

/* The JSON's own place is a file of one line, with no name. */
static void pass_on(void *context, bool is_warning, const char *text) {
    const relay *self = context;
    if (!is_warning)
        problems_add(self->faults, self->where, "%s", text + strspn(text, ":0123456789") + 1);
}

static void read_json(const term *asked, const char *text, relay to, typed_request *request) {
    problems own = {.sink = pass_on, .context = &to};
    char *checked = text_read((text_source){"", .bytes = tyd_text(text[0] ? text : "{}")}, &own);
    cJSON *value = json_parse(checked, "", &own);
    if (value)
        request->body = message_from_json((message_source){asked->request, value, .path = ""},
                                          &request->size, &own);
    cJSON_Delete(value);
    free(checked);
}

static void read_hex(const char *text, relay to, typed_request *request) {
    uint8_t *bytes = request->body = must_allocate(strlen(text), 1);
    for (; *(text += strspn(text, BLANKS)); text += 2) {
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1])) {
            problems_add(to.faults, to.where, "after 0x, give pairs of hex digits");
            return;
        }
        bytes[request->size++] = (uint8_t)strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
}

static const term *read_opcode(const vocabulary *known, const char *word, relay to,
                               uint16_t *opcode) {
    if (!isdigit((unsigned char)word[0])) return find_request(known, word, to.where, to.faults);
    char *end;
    unsigned long number = strtoul(word, &end, 10);
    if (*end || number > UINT16_MAX)
        problems_add(to.faults, to.where, "\"%.80s\" is no opcode, which is a number up to 65535",
                     word);
    *opcode = (uint16_t)number;
    return vocabulary_find(known, *opcode);
}

bool request_read(const vocabulary *known, const char *line, place where, typed_request *request,
                  problems *faults) {
    size_t earlier = faults->count;
    relay to = {faults, where};
    line += strspn(line, BLANKS);
    size_t length = strcspn(line, BLANKS "{");
    char *word = must_format("%.*s", (int)length, line);
    const char *rest = line + length + strspn(line + length, BLANKS);
    *request = (typed_request){0};
    const term *asked = read_opcode(known, word, to, &request->opcode);
    free(word);
    if (faults->count > earlier) return false;

    if (asked) request->opcode = asked->method->opcode;
    if (strncmp(rest, "0x", 2) == 0) {
        read_hex(rest + 2, to, request);
    } else if (asked) {
        read_json(asked, rest, to, request);
    } else {
        request->body = must_format("%s", rest);
        request->size = strlen(rest);
    }
    if (faults->count == earlier) return true;
    free(request->body);
    request->body = NULL;
    return false;
}
