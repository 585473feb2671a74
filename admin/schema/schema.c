/* Lists the types and methods of a FileDescriptorSet, and checks the opcodes. */
#include "schema/schema.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/check.h"
#include "schema/protoc.h"
#include "support/must.h"

enum { FIRST_OPCODE = 100 };

/* The numbers of descriptor.proto's fields, of which a location's path is made. */
enum { IN_MESSAGES = 4, IN_SERVICES = 6, IN_RPCS = 2, IN_RPC_OPTIONS = 4, IN_MESSAGE_OPTIONS = 7 };
enum { OPCODE_OPTION = 57100, PUSH_OPTION, UNIT_FIELDS_OPTION };

void *schema_take(schema *self, size_t count, size_t size) {
    return must_have(bump_take(&self->memory, count * size));
}

char *schema_format(schema *self, const char *format, ...) {
    va_list values, again;
    va_start(values, format);
    va_copy(again, values);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    char *text = schema_take(self, size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    va_end(values);
    return text;
}

tyd_bytes schema_pack(schema *self, const Pb__FileSet *set) {
    uint8_t *bytes = schema_take(self, pb__file_set__get_packed_size(set), 1);
    return tyd_bytes_of(bytes, pb__file_set__pack(set, bytes));
}

static void *take(void *self, size_t size) {
    return schema_take(self, size, 1);
}

static void keep(void *self, void *memory) {}

Pb__FileSet *schema_unpack(schema *self, tyd_bytes bytes) {
    return pb__file_set__unpack(&(ProtobufCAllocator){take, keep, self}, bytes.size, bytes.data);
}

Pb__File *schema_find_file(const schema *self, const char *name) {
    for (size_t i = 0; i < self->set->n_files; i++) {
        if (strcmp(self->set->files[i]->name, name) == 0) return self->set->files[i];
    }
    return NULL;
}

/* Adds a file after those that it imports, without its source. Options need no file to be read. */
static void gather(schema *all, const char *name, Pb__FileSet *set) {
    for (size_t i = 0; i < set->n_files; i++) {
        if (strcmp(set->files[i]->name, name) == 0) return;
    }
    if (strcmp(name, OPTIONS_FILE) == 0) return;
    Pb__File *copy = schema_take(all, 1, sizeof *copy);
    *copy = *schema_find_file(all, name);
    copy->source = NULL;
    for (size_t i = 0; i < copy->n_imports; i++) gather(all, copy->imports[i], set);
    set->files[set->n_files++] = copy;
}

tyd_bytes schema_pack_file(schema *self, const char *name) {
    Pb__FileSet set = PB__FILE_SET__INIT;
    set.files = schema_take(self, self->set->n_files, sizeof(void *));
    gather(self, name, &set);
    return schema_pack(self, &set);
}

const schema_type *schema_find_type(const schema *self, const char *full_name) {
    for (size_t i = 0; i < self->type_count; i++) {
        if (strcmp(self->types[i].full_name, full_name) == 0) return &self->types[i];
    }
    return NULL;
}

static const char *add_type(schema *self, schema_type type, const char *outer, const char *name) {
    const char *package = type.file->package;
    type.path = outer ? schema_format(self, "%s.%s", outer, name) : name;
    type.full_name = schema_format(self, "%s%s.%s", package[0] ? "." : "", package, type.path);
    must_have(ARRAY_EXTEND(self->types, self->type_count) ? self->types : NULL);
    self->types[self->type_count++] = type;
    return type.path;
}

static void add_enums(schema *self, const Pb__File *file, const char *outer, Pb__Enum **enums,
                      size_t count) {
    for (size_t i = 0; i < count; i++)
        add_type(self, (schema_type){file, .enumeration = enums[i]}, outer, enums[i]->name);
}

static bool is_owner_only(const Pb__Field *field) {
    return field->options && field->options->is_owner_only;
}

static void check_options(const Pb__File *file, const Pb__Message *message, const char *path,
                          bool is_nested, problems *faults) {
    bool is_push = message->options && message->options->has_push;
    bool is_shown = message->options && message->options->has_unit_fields;
    place where = {file->name, 0};
    if (is_nested && (is_push || is_shown))
        problems_add(faults, where, "the %s %s is inside another message; move it out",
                     is_push ? "push" : "unit's message", path);
    if (is_push && is_shown)
        problems_add(faults, where, "%s is both a push and a unit's fields; make it two messages",
                     path);
    for (size_t i = 0; i < message->n_fields && !is_shown; i++) {
        if (!is_owner_only(message->fields[i])) continue;
        problems_add(faults, where,
                     "%s.%s is owner_only, which holds only in a message that has the option "
                     "(tickyard.unit_fields); mark the field of that message instead",
                     path, message->fields[i]->name);
    }
}

static void add_messages(schema *self, const Pb__File *file, const char *outer,
                         Pb__Message **messages, size_t count, problems *faults) {
    for (size_t i = 0; i < count; i++) {
        Pb__Message *message = messages[i];
        const char *path =
            add_type(self, (schema_type){file, .message = message}, outer, message->name);
        check_options(file, message, path, outer, faults);
        add_messages(self, file, path, message->messages, message->n_messages, faults);
        add_enums(self, file, path, message->enums, message->n_enums);
    }
}

/* `path` leads to the method's option, by way of the method, which is two steps shorter. */
static void locate(schema_method *method, const int32_t *path, size_t size) {
    const Pb__Source *source = method->file->source;
    for (size_t i = 0; source && i < source->n_locations; i++) {
        const Pb__Location *each = source->locations[i];
        if ((each->n_path != size && each->n_path != size - 2) || each->n_span == 0 ||
            memcmp(each->path, path, each->n_path * sizeof *path) != 0)
            continue;
        method->line = each->span[0] + 1;
        if (each->n_path < size) method->comment = each->comment;
    }
}

static void add_method(schema *self, schema_method method, uint32_t opcode, problems *faults) {
    place where = {method.file->name, method.line};
    if (opcode < FIRST_OPCODE || opcode > UINT16_MAX) {
        problems_add(
            faults, where,
            "opcode %u of %s is outside any module's ranges: a game's are from 1000 to 65535",
            opcode, method.title);
        return;
    }
    for (size_t i = 0; i < self->method_count; i++) {
        const schema_method *first = &self->methods[i];
        if (first->opcode != opcode) continue;
        problems_add(faults, where, "opcode %u of %s is that of %s too, at %s:%d", opcode,
                     method.title, first->title, first->file->name, first->line);
        return;
    }
    method.opcode = (uint16_t)opcode;
    must_have(ARRAY_EXTEND(self->methods, self->method_count) ? self->methods : NULL);
    self->methods[self->method_count++] = method;
}

static const schema_type *find_body(const schema *self, const char *full_name) {
    return strcmp(full_name, ".google.protobuf.Empty") == 0 ? NULL
                                                            : schema_find_type(self, full_name);
}

static void add_rpcs(schema *self, const Pb__File *file, size_t index, problems *faults) {
    const Pb__Service *service = file->services[index];
    for (size_t i = 0; i < service->n_rpcs; i++) {
        const Pb__Rpc *rpc = service->rpcs[i];
        schema_method method = {file,
                                .service = service->name,
                                .name = rpc->name,
                                .title = schema_format(self, "%s.%s", service->name, rpc->name),
                                .request = find_body(self, rpc->request),
                                .reply = find_body(self, rpc->reply),
                                .timeout_ms = rpc->options ? rpc->options->timeout_ms : 0,
                                .never_from_client =
                                    rpc->options && rpc->options->never_from_client};
        int32_t path[] = {IN_SERVICES, (int32_t)index, IN_RPCS,
                          (int32_t)i,  IN_RPC_OPTIONS, OPCODE_OPTION};
        locate(&method, path, COUNT_OF(path));
        place where = {file->name, method.line};
        if (rpc->streams_requests || rpc->streams_replies) {
            problems_add(
                faults, where,
                "%s has a stream, which Tickyard lacks; for what the server sends unasked, "
                "give a message the option (tickyard.push)",
                method.title);
        } else if (!rpc->options || !rpc->options->has_opcode) {
            problems_add(faults, where,
                         "%s has no opcode; add { option (tickyard.opcode) = 1000; }",
                         method.title);
        } else {
            add_method(self, method, rpc->options->opcode, faults);
        }
    }
}

/* At any depth. `visited` has a flag for each type, since they may hold each other. */
static bool holds_owner_only(const schema *self, const Pb__Field *field, bool *visited) {
    const schema_type *type = schema_find_type(self, field->type_name);
    if (!type || !type->message || visited[type - self->types]) return false;
    visited[type - self->types] = true;
    for (size_t i = 0; i < type->message->n_fields; i++) {
        const Pb__Field *each = type->message->fields[i];
        if (is_owner_only(each) || holds_owner_only(self, each, visited)) return true;
    }
    return false;
}

static void check_secrets(schema *self, const schema_method *shown, problems *faults) {
    const Pb__Message *message = shown->request->message;
    for (size_t i = 0; i < message->n_fields; i++) {
        const Pb__Field *each = message->fields[i];
        bool *visited = schema_take(self, self->type_count, sizeof *visited);
        if (is_owner_only(each) || !holds_owner_only(self, each, visited)) continue;
        problems_add(faults, (place){shown->file->name, shown->line},
                     "%s.%s is sent whole to all, but holds a field that is owner_only; mark it "
                     "too, or give it a message without that field",
                     message->name, each->name);
    }
}

static void add_push(schema *self, const Pb__File *file, size_t index, problems *faults) {
    const Pb__Message *message = file->messages[index];
    const Pb__MessageOptions *options = message->options;
    if (!options || options->has_push == options->has_unit_fields) return;
    schema_method method = {file,
                            .name = message->name,
                            .title = message->name,
                            .request = self->types,
                            .is_unit_fields = options->has_unit_fields,
                            .owner_only =
                                schema_take(self, message->n_fields + 1, sizeof(uint32_t))};
    while (method.request->message != message) method.request++;
    for (size_t i = 0; i < message->n_fields; i++) {
        if (is_owner_only(message->fields[i]))
            method.owner_only[method.owner_only_count++] = message->fields[i]->number;
    }
    int32_t path[] = {IN_MESSAGES, (int32_t)index, IN_MESSAGE_OPTIONS,
                      options->has_push ? PUSH_OPTION : UNIT_FIELDS_OPTION};
    locate(&method, path, COUNT_OF(path));
    if (method.is_unit_fields) check_secrets(self, &method, faults);
    add_method(self, method, options->has_push ? options->push : options->unit_fields, faults);
}

bool schema_read(schema *self, tyd_bytes descriptors, problems *faults) {
    size_t earlier = faults->count;
    if (!(self->set = schema_unpack(self, descriptors))) {
        problems_add(faults, COMMAND_LINE, "a schema's descriptors do not decode");
        return false;
    }
    for (size_t i = 0; i < self->set->n_files; i++) {
        const Pb__File *file = self->set->files[i];
        add_messages(self, file, NULL, file->messages, file->n_messages, faults);
        add_enums(self, file, NULL, file->enums, file->n_enums);
    }
    for (size_t i = 0; i < self->set->n_files; i++) {
        const Pb__File *file = self->set->files[i];
        for (size_t s = 0; s < file->n_services; s++) add_rpcs(self, file, s, faults);
        for (size_t m = 0; m < file->n_messages; m++) add_push(self, file, m, faults);
    }
    return faults->count == earlier;
}

void schema_free(schema *self) {
    free(self->types);
    free(self->methods);
    bump_free(&self->memory);
}
