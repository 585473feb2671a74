/* The bytes of a module's file, checked, and made fit to load from somewhere else. */
#pragma once

#include <elf.h>
#include <tickyard/status.h>

typedef struct {
    char *data;
    size_t size;
} module_image;

/* The caller frees the data, whatever the outcome. */
tyd_status module_image_read(module_image *self, const char *path, tyd_error *error);

/* Spells out each $ORIGIN as the folder of `path`, which is absolute. */
tyd_status module_image_fix_origin(module_image *self, const char *path, tyd_error *error);
