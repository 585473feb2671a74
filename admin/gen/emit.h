/* Writes the code for one .proto file's methods. */
#pragma once

#include <stdio.h>

#include "schema/schema.h"

typedef struct {
    FILE *out;
    schema *all;
    const Pb__File *file;
    const schema_method *methods;
    size_t method_count;
} emitter;

/* Declares `method`, for each of the file's. */
#define FOR_EACH_METHOD(self)                           \
    for (const schema_method *method = (self)->methods; \
         method && method < (self)->methods + (self)->method_count; method++)

static inline bool method_opens_service(const emitter *self, const schema_method *method) {
    return method->service && (method == self->methods || method[-1].service != method->service);
}

static inline bool method_closes_service(const emitter *self, const schema_method *method) {
    bool is_last = method + 1 == self->methods + self->method_count;
    return method->service && (is_last || method[1].service != method->service);
}

#define EMIT(self, ...) fprintf((self)->out, __VA_ARGS__)
#define DO_NOT_EDIT "Written by `tickyard gen` from %s. Do not edit."

void emit_c_header(const emitter *self);
void emit_c_source(const emitter *self);
void emit_csharp(const emitter *self);
void emit_typescript(const emitter *self);
void emit_lua(const emitter *self);
