/* What a game's clients can say and hear, and a request as one line of text. */
#pragma once

#include "schema/schema.h"

typedef struct {
    const schema_method *method;
    const ProtobufCMessageDescriptor *request; /* a push's message */
    const ProtobufCMessageDescriptor *reply;
    const char *full_title;
} term;

/* Zero knows only numbers. */
typedef struct {
    schema *schemas;
    size_t schema_count;
    term *terms;
    size_t term_count;
} vocabulary;

/* Adds the methods of a FileDescriptorSet, or problems. */
void vocabulary_add(vocabulary *self, tyd_bytes descriptors, problems *faults);
void vocabulary_free(vocabulary *self);

/* Or NULL. */
const term *vocabulary_find(const vocabulary *self, uint16_t opcode);

/* The name of a service's refusal, or NULL. */
const char *vocabulary_name_refusal(const vocabulary *self, uint16_t status);

/* A body as one line of JSON, for the caller to free. NULL if it does not decode. */
char *body_as_json(const ProtobufCMessageDescriptor *descriptor, tyd_bytes body);

typedef struct {
    uint16_t opcode;
    void *body; /* the caller frees it */
    size_t size;
} typed_request;

/* Reads `Town.Build {"kind": "tower"}`, `100 some text` or `101 0x000003e8`. False after adding
 * problems. */
bool request_read(const vocabulary *known, const char *line, place where, typed_request *request,
                  problems *faults);
