/* Writes typed handlers, calls and pushes for C, on <tickyard/schema.h>. */
#include <ctype.h>
#include <string.h>

#include "gen/comment.h"
#include "gen/emit.h"
#include "schema/names.h"
#include "schema/protoc.h"

enum { BYTES_A_LINE = 24 };

/* Unlike C#'s, it begins a word only after a "_". */
static char *in_camel_case(schema *all, const char *name) {
    char *result = schema_take(all, strlen(name) + 1, 1), *end = result;
    for (const char *next = name; *next; next++) {
        bool begins_word = next == name || next[-1] == '_';
        if (*next != '_') *end++ = (char)(begins_word ? toupper((unsigned char)*next) : *next);
    }
    return result;
}

static const char *spell_type(schema *all, const schema_type *type,
                              char *(*spell)(schema *all, const char *part)) {
    const Pb__FileOptions *options = type->file->options;
    const char *package = options && options->c && options->c->c_package ? options->c->c_package
                                                                         : type->file->package;
    return name_joined(
        all, schema_format(all, "%s%s%s", package, package[0] ? "." : "", type->path), "__", spell);
}

/* A parameter with its comma, or nothing for google.protobuf.Empty. */
static const char *parameter(const emitter *self, const char *before, const schema_type *type,
                             const char *after) {
    if (!type) return "";
    return schema_format(self->all, ", %s%s %s", before, spell_type(self->all, type, in_camel_case),
                         after);
}

static const char *function_name(const emitter *self, const schema_method *method) {
    return name_joined(self->all, method->title, "_", name_in_snake_case);
}

static const char *schema_name(const emitter *self) {
    const char *stem = name_in_snake_case(self->all, file_stem(self->all, self->file));
    return schema_format(self->all, "%s%s_schema", isdigit((unsigned char)stem[0]) ? "the_" : "",
                         stem);
}

static const char *entry(const emitter *self, const schema_method *method) {
    return schema_format(self->all, "&%s_methods[%td]", schema_name(self), method - self->methods);
}

static void emit_rpc(const emitter *self, const schema_method *method, const char *macro) {
    static const struct {
        const char *suffix, *parameters, *target;
    } ways[] = {{"", "tyd_actor to", "{to, NULL, {NULL, 0}}"},
                {"_to", "const char *type, tyd_bytes key", "{{0}, type, key}"}};
    const char *name = function_name(self, method), *own = entry(self, method);
    const char *request = parameter(self, "const ", method->request, "*request");
    const char *given = method->request ? "request" : "NULL";
    EMIT(self, "typedef tyd_status %s_fn(tyd_ctx *ctx, void *state%s%s);\n", name, request,
         parameter(self, "", method->reply, "*reply"));
    EMIT(self, "#define %s(fn) .method = %s, .typed_fn = TYD_PRIVATE_TYPED(%s_fn, fn)\n", macro,
         own, name);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        EMIT(self,
             "static inline tyd_status %s_send%s(tyd_ctx *ctx, %s%s) {\n"
             "    const tyd_target target = %s;\n"
             "    return tyd_method_send(ctx, %s, &target, %s);\n"
             "}\n",
             name, ways[i].suffix, ways[i].parameters, request, ways[i].target, own, given);
        EMIT(self,
             "static inline tyd_status %s_call%s(tyd_ctx *ctx, %s%s%s) {\n"
             "    const tyd_target target = %s;\n"
             "    return tyd_method_call(ctx, %s, &target, %s, %s);\n"
             "}\n",
             name, ways[i].suffix, ways[i].parameters, request,
             parameter(self, "const ", method->reply, "**reply"), ways[i].target, own, given,
             method->reply ? "reply" : "NULL");
    }
}

static void emit_push(const emitter *self, const schema_method *method) {
    const char *name = function_name(self, method), *own = entry(self, method);
    const char *message = parameter(self, "const ", method->request, "*message");
    EMIT(self,
         "static inline tyd_status %s_push(tyd_ctx *ctx, tyd_client client%s) {\n"
         "    return tyd_method_push(ctx, %s, client, message);\n"
         "}\n"
         "static inline tyd_status %s_broadcast(tyd_ctx *ctx, tyd_group group%s) {\n"
         "    return tyd_method_broadcast(ctx, %s, &group, message);\n"
         "}\n",
         name, message, own, name, message, own);
}

static void emit_unit_fields(const emitter *self, const schema_method *method) {
    EMIT(self,
         "static inline tyd_status %s_show(tyd_ctx *ctx, tyd_actor unit%s) {\n"
         "    return tyd_unit_show(ctx, unit, %s, message);\n"
         "}\n",
         function_name(self, method), parameter(self, "const ", method->request, "*message"),
         entry(self, method));
}

static const char *base_header(const emitter *self) {
    FOR_EACH_METHOD(self) {
        if (method->is_unit_fields) return "view";
    }
    return "client";
}

void emit_c_header(const emitter *self) {
    EMIT(self,
         "/* " DO_NOT_EDIT
         " */\n#pragma once\n\n#include <tickyard/%s.h>\n\n#include \"%s.pb-c.h\"\n",
         self->file->name, base_header(self), file_stem(self->all, self->file));
    if (self->method_count == 0) return;
    EMIT(self,
         "\n/* For the module that handles these: .schemas = TYD_SCHEMAS(&%s) */\n"
         "TYD_LINKAGE const tyd_schema %s;\nTYD_LINKAGE const tyd_method %s_methods[];\n",
         schema_name(self), schema_name(self), schema_name(self));
    FOR_EACH_METHOD(self) {
        const char *macro = name_joined(self->all, method->title, "_", name_in_capitals);
        EMIT(self, "\n/* %s */\nenum { %s_OPCODE = %u };\n", comment_of(self->all, method, false),
             macro, method->opcode);
        method->service          ? emit_rpc(self, method, macro)
        : method->is_unit_fields ? emit_unit_fields(self, method)
                                 : emit_push(self, method);
    }
}

static void emit_descriptors(const emitter *self) {
    tyd_bytes packed = schema_pack_file(self->all, self->file->name);
    EMIT(self, "\nstatic const uint8_t descriptors[] = {");
    for (size_t i = 0; i < packed.size; i++)
        EMIT(self, "%s%u,", i % BYTES_A_LINE ? "" : "\n    ", ((const uint8_t *)packed.data)[i]);
    EMIT(self, "\n};\n");
}

static const char *descriptor(const emitter *self, const schema_type *type) {
    if (!type) return "NULL";
    return schema_format(self->all, "&%s__descriptor",
                         spell_type(self->all, type, name_in_snake_case));
}

static const char *owner_only(const emitter *self, const schema_method *method) {
    const char *numbers = "";
    for (size_t i = 0; i < method->owner_only_count; i++)
        numbers = schema_format(self->all, "%s%s%u", numbers, i ? ", " : "", method->owner_only[i]);
    return numbers[0] ? schema_format(self->all, "TYD_ITEMS(uint32_t, %s)", numbers) : "{NULL, 0}";
}

void emit_c_source(const emitter *self) {
    const char *file = self->file->name;
    EMIT(self, "/* " DO_NOT_EDIT " */\n#include \"%s.tyd.h\"\n", file,
         file_stem(self->all, self->file));
    if (self->method_count == 0) return;
    FOR_EACH_METHOD(self) {
        if (!method->service) continue;
        EMIT(self,
             "\nstatic tyd_status invoke_%u(tyd_typed_fn *fn, tyd_ctx *ctx, void *state, const "
             "void *request, void *reply) {\n"
             "%s%s    return ((%s_fn *)fn)(ctx, state%s%s);\n}\n",
             method->opcode, method->request ? "" : "    (void)request;\n",
             method->reply ? "" : "    (void)reply;\n", function_name(self, method),
             method->request ? ", request" : "", method->reply ? ", reply" : "");
    }
    EMIT(self, "\nconst tyd_method %s_methods[] = {\n", schema_name(self));
    FOR_EACH_METHOD(self) {
        EMIT(self, "    {\"%s\", \"%s:%d\", %u, %s, %s, %s, %s, %s, TYD_MS(%u), %s},\n",
             method->title, file, method->line, method->opcode, descriptor(self, method->request),
             descriptor(self, method->reply),
             method->service ? schema_format(self->all, "invoke_%u", method->opcode) : "NULL",
             method->is_unit_fields ? "true" : "false", owner_only(self, method),
             method->timeout_ms, method->never_from_client ? "true" : "false");
    }
    EMIT(self, "};\n");
    emit_descriptors(self);
    EMIT(self,
         "\nconst tyd_schema %s = {\"%s\", TYD_LIST(%s_methods), {descriptors, sizeof "
         "descriptors}};\n",
         schema_name(self), file, schema_name(self));
}
