/* The requests and pushes that some .proto files declare, read from their descriptors. */
#pragma once

#include "common/bump_allocator.h"
#include "common/input/problems.h"
#include "descriptor.pb-c.h"

enum { FIRST_SERVICE_OPCODE = 600, FIRST_GAME_OPCODE = 1000 };

/* A message, or an enum. */
typedef struct {
    const Pb__File *file;
    const char *path;      /* within its package, such as "Order.Line" */
    const char *full_name; /* as others refer to it, such as ".town.Order.Line" */
    Pb__Message *message;
    const Pb__Enum *enumeration;
} schema_type;

/* An rpc, or a push. */
typedef struct {
    const Pb__File *file;
    int line;            /* of its opcode, or 0 if the descriptors have no source */
    const char *comment; /* or NULL */
    const char *service; /* NULL for a push */
    const char *name;
    const char *title; /* "Town.Build", or a push's name */
    uint16_t opcode;
    const schema_type *request; /* a push's message. Each is NULL for google.protobuf.Empty */
    const schema_type *reply;
    bool is_unit_fields; /* in place of a push */
    uint32_t *owner_only;
    size_t owner_only_count;
    uint32_t timeout_ms; /* or 0 */
    bool never_from_client;
} schema_method;

typedef struct {
    Pb__FileSet *set; /* each file after those that it imports */
    schema_type *types;
    size_t type_count;
    schema_method *methods; /* by file, and there by service, with the pushes last */
    size_t method_count;
    bump_allocator memory;
} schema;

/* Fills one that is zero, but for any memory taken, from a FileDescriptorSet. False after adding
 * problems. Free it either way. */
bool schema_read(schema *self, tyd_bytes descriptors, problems *faults);
void schema_free(schema *self);

/* Each gives NULL if there is none. */
Pb__File *schema_find_file(const schema *self, const char *name);
const schema_type *schema_find_type(const schema *self, const char *full_name);

/* Memory that lasts as long as the schema. */
void *schema_take(schema *self, size_t count, size_t size);
char *schema_format(schema *self, const char *format, ...) TYD_PRINTF(2, 3);
tyd_bytes schema_pack(schema *self, const Pb__FileSet *set);
tyd_bytes schema_pack_file(schema *self, const char *name); /* for a tyd_schema */
Pb__FileSet *schema_unpack(schema *self, tyd_bytes bytes);  /* NULL if they do not decode */
