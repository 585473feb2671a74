/* Writes a typed client for TypeScript, on clients/typescript and @bufbuild/protobuf. */
#include <ctype.h>
#include <string.h>

#include "gen/comment.h"
#include "gen/emit.h"
#include "schema/names.h"

/* The client is named by its shape, so this file need not know where the game has put that. */
static const char connection[] =
    "\ntype Options = { timeoutMs?: number; signal?: AbortSignal };\n\n"
    "/** What this needs of Tickyard's Client. */\n"
    "interface Connection {\n"
    "  request(opcode: number, body: Uint8Array, options?: Options): Promise<Uint8Array>;\n"
    "  send(opcode: number, body: Uint8Array): void;\n"
    "  onPush(opcode: number, listener: (body: Uint8Array) => void): () => void;\n"
    "}\n";

static const char mirror[] =
    "\n/** What this needs of Tickyard's Unit and World. */\n"
    "interface Mirrored {\n"
    "  fields<Message>(message: number, decode: (bytes: Uint8Array) => Message): Message;\n"
    "}\n"
    "interface Mirror<Unit> {\n"
    "  onFieldsChanged(message: number, listener: (unit: Unit) => void): () => void;\n"
    "}\n";

static const char *import_name(const emitter *self, const Pb__File *file) {
    return schema_format(self->all, "$%s",
                         name_in_snake_case(self->all, file_stem(self->all, file)));
}

static const char *schema_of(const emitter *self, const schema_type *type) {
    /* protoc-gen-es gives way to a message that has that name. */
    const schema_type *namesake =
        schema_find_type(self->all, schema_format(self->all, "%sSchema", type->full_name));
    return schema_format(self->all, "%s.%sSchema%s", import_name(self, type->file),
                         name_joined(self->all, type->path, "_", NULL),
                         namesake && namesake->file == type->file ? "$" : "");
}

static bool uses(const emitter *self, const Pb__File *file) {
    FOR_EACH_METHOD(self) {
        if ((method->request && method->request->file == file) ||
            (method->reply && method->reply->file == file))
            return true;
    }
    return false;
}

static void emit_imports(const emitter *self) {
    schema *all = self->all;
    const char *root = "./";
    for (const char *slash = self->file->name; (slash = strchr(slash + 1, '/'));)
        root = schema_format(all, "%s../", root);
    EMIT(self, "import * as protobuf from \"@bufbuild/protobuf\";\n");
    for (size_t i = 0; i < all->set->n_files; i++) {
        const Pb__File *file = all->set->files[i];
        if (!uses(self, file)) continue;
        EMIT(self, "import * as %s from \"%s\";\n", import_name(self, file),
             file_is_googles(file->name)
                 ? "@bufbuild/protobuf/wkt"
                 : schema_format(all, "%s%s_pb", root, file_stem(all, file)));
    }
}

static void emit_rpc(const emitter *self, const schema_method *method) {
    schema *all = self->all;
    const char *comment = comment_of(all, method, false),
               *name = name_in_pascal_case(all, method->name);
    const char *request = "", *body = "new Uint8Array()";
    if (method->request) {
        const char *type = schema_of(self, method->request);
        request = schema_format(all, "request: protobuf.MessageInitShape<typeof %s>", type);
        body =
            schema_format(all, "protobuf.toBinary(%s, protobuf.create(%s, request))", type, type);
    }
    const char *asked =
        schema_format(all, "await this.#client.request(%u, %s, options)", method->opcode, body);
    EMIT(self, "\n  /** %s */\n  async %c%s(%s%soptions?: Options): ", comment,
         tolower((unsigned char)name[0]), name + 1, request, request[0] ? ", " : "");
    if (method->reply) {
        const char *type = schema_of(self, method->reply);
        EMIT(self,
             "Promise<protobuf.MessageShape<typeof %s>> {\n    return protobuf.fromBinary(%s, "
             "%s);\n  }\n",
             type, type, asked);
        return;
    }
    EMIT(self,
         "Promise<void> {\n    %s;\n  }\n"
         "\n  /** %s It wants no reply. */\n  send%s(%s): void {\n    this.#client.send(%u, %s);\n "
         " }\n",
         asked, comment, name, request, method->opcode, body);
}

static void emit_push(const emitter *self, const schema_method *method) {
    const char *type = schema_of(self, method->request);
    EMIT(self,
         "\n/** %s Returns a function that stops the listening. */\n"
         "export function on%s(client: Connection, listener: (message: "
         "protobuf.MessageShape<typeof %s>) => void): () => void {\n"
         "  return client.onPush(%u, (body) => listener(protobuf.fromBinary(%s, body)));\n}\n",
         comment_of(self->all, method, false), name_in_pascal_case(self->all, method->name), type,
         method->opcode, type);
}

static void emit_unit_fields(const emitter *self, const schema_method *method) {
    schema *all = self->all;
    const char *type = schema_of(self, method->request),
               *name = name_in_pascal_case(all, method->name);
    const char *shape = schema_format(all, "protobuf.MessageShape<typeof %s>", type);
    const char *reader = schema_format(all, "%c%sOf", tolower((unsigned char)name[0]), name + 1);
    EMIT(self,
         "\nconst decode$%s = (bytes: Uint8Array) => protobuf.fromBinary(%s, bytes);\n"
         "\n/** %s It is the same object until a field changes. */\n"
         "export function %s(unit: Mirrored): %s {\n  return unit.fields(%u, decode$%s);\n}\n",
         name, type, comment_of(all, method, false), reader, shape, method->opcode, name);
    EMIT(self,
         "\n/** Hears of each unit whose %s changes, or that enters with one. Returns a function "
         "that stops the listening. */\n"
         "export function on%sChanged<Unit extends Mirrored>(world: Mirror<Unit>, listener: (unit: "
         "Unit, message: %s) => void): () => void {\n"
         "  return world.onFieldsChanged(%u, (unit) => listener(unit, %s(unit)));\n}\n",
         name, name, shape, method->opcode, reader);
}

static bool has_unit_fields(const emitter *self) {
    FOR_EACH_METHOD(self) {
        if (method->is_unit_fields) return true;
    }
    return false;
}

void emit_typescript(const emitter *self) {
    EMIT(self, "// " DO_NOT_EDIT "\n", self->file->name);
    emit_imports(self);
    fputs(connection, self->out);
    if (has_unit_fields(self)) fputs(mirror, self->out);
    FOR_EACH_METHOD(self) {
        if (method_opens_service(self, method))
            EMIT(self,
                 "\nexport class %sClient {\n  readonly #client: Connection;\n\n"
                 "  constructor(client: Connection) {\n    this.#client = client;\n  }\n",
                 name_in_pascal_case(self->all, method->service));
        method->service          ? emit_rpc(self, method)
        : method->is_unit_fields ? emit_unit_fields(self, method)
                                 : emit_push(self, method);
        if (method_closes_service(self, method)) EMIT(self, "}\n");
    }
}
