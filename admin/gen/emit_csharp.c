/* Writes a typed client for C#, on Tickyard.Client and Google.Protobuf. No span is passed between
 * those two, since on Mono the second brings a Span type of its own. */
#include <string.h>

#include "gen/comment.h"
#include "gen/emit.h"
#include "schema/names.h"

#define CLIENT "global::Tickyard.TickyardClient"
#define UNIT "global::Tickyard.Replication.Unit"
#define WORLD "global::Tickyard.Replication.World"

/* "" if it has none. */
static const char *namespace_of(schema *all, const Pb__File *file) {
    bool is_given = file->options && file->options->csharp_namespace;
    return is_given ? file->options->csharp_namespace : name_in_pascal_case(all, file->package);
}

static const char *type_name(const emitter *self, const schema_type *type) {
    const char *outer = namespace_of(self->all, type->file);
    return schema_format(self->all, "global::%s%s%s", outer, outer[0] ? "." : "",
                         name_joined(self->all, type->path, ".Types.", NULL));
}

static void emit_rpc(const emitter *self, const schema_method *method) {
    schema *all = self->all;
    const char *comment = comment_of(all, method, true),
               *name = name_in_pascal_case(all, method->name);
    const char *request =
        method->request ? schema_format(all, "%s request", type_name(self, method->request)) : "";
    const char *body = method->request
                           ? "global::Google.Protobuf.MessageExtensions.ToByteArray(request)"
                           : "default";
    const char *reply = method->reply ? type_name(self, method->reply) : NULL;
    EMIT(self,
         "\n    /// <summary>%s</summary>\n"
         "    public global::System.Threading.Tasks.Task%s %sAsync(%s%sglobal::System.TimeSpan? "
         "timeout = null, "
         "global::System.Threading.CancellationToken cancellation = default) =>\n"
         "        client.RequestAsync(%u, %s, %stimeout, cancellation);\n",
         comment, reply ? schema_format(all, "<%s>", reply) : "", name, request,
         request[0] ? ", " : "", method->opcode, body,
         reply ? schema_format(all, "body => %s.Parser.ParseFrom(body.ToArray()), ", reply) : "");
    if (reply) return;
    EMIT(self,
         "\n    /// <summary>%s It wants no reply.</summary>\n"
         "    public void Send%s(%s) => client.Send(%u, %s);\n",
         comment, name, request, method->opcode, body);
}

static void emit_services(const emitter *self) {
    FOR_EACH_METHOD(self) {
        const char *service =
            method->service ? name_in_pascal_case(self->all, method->service) : NULL;
        if (method_opens_service(self, method))
            EMIT(self,
                 "\n/// <summary>The requests of %s.</summary>\n"
                 "public readonly struct %sClient\n{\n"
                 "    private readonly " CLIENT " client;\n\n"
                 "    /// <summary>Sends them through a client.</summary>\n"
                 "    public %sClient(" CLIENT " client) => this.client = client;\n",
                 service, service, service);
        if (service) emit_rpc(self, method);
        if (method_closes_service(self, method)) EMIT(self, "}\n");
    }
}

static void emit_push(const emitter *self, const schema_method *method, const char *name) {
    const char *type = type_name(self, method->request);
    EMIT(self,
         "\n    /// <summary>%s</summary>\n"
         "    public static global::System.IDisposable On%s(this " CLIENT
         " client, global::System.Action<%s> handler) =>\n"
         "        client.OnPush(%u, body => handler(%s.Parser.ParseFrom(body.ToArray())));\n",
         comment_of(self->all, method, true), name, type, method->opcode, type);
}

static void emit_unit_fields(const emitter *self, const schema_method *method, const char *name) {
    const char *type = type_name(self, method->request);
    EMIT(self,
         "\n    /// <summary>%s It is the same object until a field changes.</summary>\n"
         "    public static %s %s(this " UNIT " unit) =>\n"
         "        unit.Fields(%u, body => %s.Parser.ParseFrom(body.ToArray()));\n"
         "\n    /// <summary>Hears of each unit whose %s changes, or that enters with "
         "one.</summary>\n"
         "    public static global::System.IDisposable On%sChanged(this " WORLD
         " world, global::System.Action<" UNIT ", %s> handler) =>\n"
         "        world.OnFieldsChanged(%u, unit => handler(unit, %s(unit)));\n",
         comment_of(self->all, method, true), type, name, method->opcode, type, name, name, type,
         method->opcode, name);
}

static void emit_extensions(const emitter *self) {
    schema *all = self->all;
    const char *stem = name_in_snake_case(all, basename(file_stem(all, self->file)));
    EMIT(self,
         "\n/// <summary>Gives a client the services, pushes and units' fields of this "
         "file.</summary>\n"
         "public static class Tickyard%sExtensions\n{",
         name_in_pascal_case(all, stem));
    FOR_EACH_METHOD(self) {
        const char *name =
            name_in_pascal_case(all, method->service ? method->service : method->name);
        if (method_opens_service(self, method))
            EMIT(self,
                 "\n    /// <summary>The requests of %s.</summary>\n"
                 "    public static %sClient %s(this " CLIENT " client) => new %sClient(client);\n",
                 name, name, name, name);
        if (method->service) continue;
        method->is_unit_fields ? emit_unit_fields(self, method, name)
                               : emit_push(self, method, name);
    }
    EMIT(self, "}\n");
}

void emit_csharp(const emitter *self) {
    const char *outer = namespace_of(self->all, self->file);
    EMIT(self, "// <auto-generated>" DO_NOT_EDIT "</auto-generated>\n#nullable enable\n",
         self->file->name);
    if (outer[0]) EMIT(self, "\nnamespace %s {\n", outer);
    emit_services(self);
    emit_extensions(self);
    if (outer[0]) EMIT(self, "\n}\n");
}
