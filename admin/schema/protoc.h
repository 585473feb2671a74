/* Runs protoc, which says for itself what is wrong with a file. */
#pragma once

#include "common/input/problems.h"

#define OPTIONS_FILE "tickyard/options.proto"

/* Zero is empty. It owns its words. */
typedef struct {
    char **words;
    size_t count;
} protoc_arguments;

void protoc_add(protoc_arguments *self, const char *format, ...) TYD_PRINTF(2, 3);

/* Each of these takes the arguments, and adds a problem if it fails. After earlier problems it does
 * not run protoc. */

/* Parses the files and their imports into a FileDescriptorSet, which the caller frees. */
tyd_bytes protoc_parse(protoc_arguments arguments, problems *faults);

/* Runs a generator on files of a FileDescriptorSet. */
void protoc_generate(protoc_arguments arguments, tyd_bytes descriptors, problems *faults);
