/* What is wrong with a body or a message. */
#pragma once

#include <protobuf-c/protobuf-c.h>

typedef struct {
    const char *cause;                         /* static: words that can follow the place */
    const ProtobufCMessageDescriptor *message; /* the innermost */
    const ProtobufCFieldDescriptor *field;     /* or NULL */
} message_fault;

#define FAULT_FORMAT "%s%s%s %s"
#define FAULT_WORDS(fault)                                                                     \
    (fault).message->name, (fault).field ? "." : "", (fault).field ? (fault).field->name : "", \
        (fault).cause
