/* Changes one word of a text, or one field of binary data. */
#pragma once

#include "fuzz.h"

/* The input is not empty, and may grow to `room`. Returns its new size. */
size_t mutate_in_shape(uint8_t *data, size_t size, size_t room, uint64_t seed);
