/* Makes codecs, typed handlers and typed clients from .proto files. */
#pragma once

#include "schema/names.h"
#include "schema/protoc.h"

typedef struct {
    protoc_arguments input; /* the files, and where to look for imports. It is taken */
    const char *only;       /* the one file to make code for; default: all, with their imports */
    const char *folders[LANGUAGES]; /* NULL leaves that language out */
} gen_def;

/* False after adding problems. */
bool gen_run(gen_def def, problems *faults);
