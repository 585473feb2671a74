/* Builds the catalog from modules' descriptors, refusing any that is wrong. */
#pragma once

#include <tickyard/runtime.h>

#include "actor/catalog.h"

bool modules_init(struct catalog *catalog);

/* Also unloads the modules. */
void modules_free(struct catalog *catalog);

/* Adds a module, or leaves the catalog as it was. On success the catalog has `library`. */
tyd_status modules_add(struct catalog *catalog, const tyd_module_def *descriptor, void *library,
                       const tyd_load_def *load, const tyd_limits *limits, tyd_error *error);

/* For the parts that check a descriptor. */
bool name_is_valid(const char *name);
bool module_claims(const struct module *module, uint16_t opcode);

/* Makes room for one more item at the end of a malloc'ed array. */
bool array_grow(void *array_pointer, size_t count, size_t item_size);

#define NAME_RULE "1 to 55 bytes of UTF-8, with no control characters"
_Static_assert(TYD_NAME_MAX == 55, "NAME_RULE states it");
