/* The flags that say how to reach a server's console. */
#pragma once

#include "config.h"

enum { TOKEN_SIZE = 256 };

#define TOKEN_FLAG \
    { "--admin-token", "FILE", "Its token, if the server was given a file" }

typedef struct {
    endpoint address;
    char name[ENDPOINT_TEXT_SIZE];
    char token[TOKEN_SIZE]; /* or "" */
} console_access;

/* `flag_name` is that of its address. */
console_access console_flags_read(const arguments *given, const char *flag_name, problems *faults);
