/* Bytes from malloc. Zero is empty. */
#pragma once

#include <tickyard/base.h>

typedef struct {
    char *data;
    size_t size;
} owned_bytes;

static inline tyd_bytes bytes_in(owned_bytes owned) {
    return (tyd_bytes){owned.data, owned.size};
}
