/* Gives a schema's messages the descriptors that protobuf-c would have generated, so that a program
 * can read and write messages that it was not compiled with. */
#pragma once

#include "schema/schema.h"

/* For each of the schema's types, its message's or enum's descriptor. They last as long as it. */
const void **descriptors_make(schema *all);
