/* The modules' requests and pushes, and the descriptors of their messages. */
#include <protobuf-c/protobuf-c.h>

#include "api/api.h"
#include "api/rows.h"
#include "protobuf/base64.h"

typedef struct {
    json methods;
    json files;
} schema_lists;

static void put_method(json item, const char *module, const tyd_method *method) {
    json_integer(item, "opcode", method->opcode);
    json_string(item, "name", method->name);
    json_string(item, "kind",
                method->invoke           ? "rpc"
                : method->is_unit_fields ? "unit_fields"
                                         : "push");
    json_optional(item, "message", method->request ? method->request->name : NULL);
    json_optional(item, "reply", method->reply ? method->reply->name : NULL);
    json_string(item, "module", module);
    json_string(item, "origin", method->origin);
}

static void write_schemas(void *context, const void *written) {
    schema_lists *lists = context;
    const tyd_module_def *def = ((const module_row *)written)->def;
    for (size_t i = 0; i < def->schemas.count; i++) {
        const tyd_schema *schema = def->schemas.items[i];
        for (size_t m = 0; m < schema->methods.count; m++)
            put_method(next_item(&lists->methods), def->name, &schema->methods.items[m]);
        json file = next_item(&lists->files);
        char *descriptors = base64_write(schema->descriptors);
        json_string(file, "name", schema->file);
        json_optional(file, "descriptors", descriptors);
        *file.has_failed |= !descriptors;
        free(descriptors);
    }
}

void api_schema(exchange *self) {
    schema_lists lists = {json_array(self->body, "methods"), json_array(self->body, "files")};
    tyd_status status = TYD_OK;
    for (size_t i = 0; status == TYD_OK; i++)
        status = tyd_monitor_module(self->runtime, i, (row_sink){write_schemas, &lists});
    self->lacks_memory |= status != TYD_NOT_FOUND;
    put_run(self);
}
