/* What the standard generators are given. */
#pragma once

#include "schema/protoc.h"
#include "schema/schema.h"

/* A copy of the files without their services and Tickyard's options, so that a codec needs no code
 * for those. protobuf-c lacks proto3's `optional`, so for C each such field becomes the one member
 * of a oneof `has_NAME`, which is the same on the wire. */
Pb__FileSet *codecs_input(schema *all, bool is_for_c);

/* False for a file that only declares options, and for one that the language's library has. */
bool codecs_are_needed(const Pb__FileSet *input, const char *name, bool is_for_c);

/* Looks for protoc-gen-es as Node would from `folder`, or else from here, or else on PATH. */
void codecs_find_es_plugin(protoc_arguments *arguments, const char *folder, problems *faults);
