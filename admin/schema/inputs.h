/* The .proto files that a person names. A name such as "tickyard/mail.proto" is a service's. */
#pragma once

#include "schema/protoc.h"

/* What protoc and other files call it: a part of `path`. */
const char *protoc_name_of(const char *path);

/* Adds a file, and its folder to look for imports in. */
void protoc_add_file(protoc_arguments *self, const char *path, problems *faults);
