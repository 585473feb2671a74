/* Writes annotations for the Lua language server: a class for each message, and actors' methods. */
#include "gen/comment.h"
#include "gen/emit.h"
#include "schema/names.h"

/* By their numbers in descriptor.proto. */
enum { LABEL_REPEATED = 3 };
enum { TYPE_DOUBLE = 1, TYPE_FLOAT, TYPE_BOOL = 8, TYPE_STRING, TYPE_BYTES = 12 };

static bool is_map_entry(const schema_type *type) {
    return type && type->message && type->message->options && type->message->options->is_map_entry;
}

static const char *type_of_item(const Pb__Field *field) {
    switch (field->type) {
    case TYPE_DOUBLE:
    case TYPE_FLOAT: return "number";
    case TYPE_BOOL: return "boolean";
    case TYPE_STRING:
    case TYPE_BYTES: return "string";
    default: return field->type_name[0] ? field->type_name + 1 : "integer";
    }
}

static void emit_field(const emitter *self, const Pb__Field *field) {
    const schema_type *type = schema_find_type(self->all, field->type_name);
    EMIT(self, "---@field public %s%s ", field->name, field->has_oneof ? "?" : "");
    if (is_map_entry(type)) {
        Pb__Field **pair = type->message->fields;
        EMIT(self, "table<%s, %s>\n", type_of_item(pair[0]), type_of_item(pair[1]));
    } else {
        EMIT(self, "%s%s\n", type_of_item(field), field->label == LABEL_REPEATED ? "[]" : "");
    }
}

static void emit_type(const emitter *self, const schema_type *type) {
    if (type->message) {
        EMIT(self, "\n---@class %s\n", type->full_name + 1);
        for (size_t i = 0; i < type->message->n_fields; i++)
            emit_field(self, type->message->fields[i]);
        return;
    }
    EMIT(self, "\n---@alias %s integer\n", type->full_name + 1);
    for (size_t i = 0; i < type->enumeration->n_values; i++)
        EMIT(self, "---| \"%s\"\n", type->enumeration->values[i]->name);
}

static void emit_rpc(const emitter *self, const schema_method *method) {
    schema *all = self->all;
    EMIT(self,
         "---%s\n---@field public %s fun(self: tickyard.Actor, request?: %s, timeout?: "
         "number)%s%s\n",
         comment_of(all, method, false), name_in_snake_case(all, method->name),
         method->request ? method->request->full_name + 1 : "{}", method->reply ? ": " : "",
         method->reply ? method->reply->full_name + 1 : "");
}

void emit_lua(const emitter *self) {
    EMIT(self, "---@meta _\n-- " DO_NOT_EDIT "\n", self->file->name);
    for (size_t i = 0; i < self->all->type_count; i++) {
        const schema_type *type = &self->all->types[i];
        if (type->file == self->file && !is_map_entry(type)) emit_type(self, type);
    }
    FOR_EACH_METHOD(self) {
        if (method_opens_service(self, method)) EMIT(self, "\n---@class tickyard.Actor\n");
        if (method->service) emit_rpc(self, method);
    }
}
