/* Builds the catalog from modules' descriptors, refusing any that is wrong. */
#pragma once

#include <tickyard/runtime.h>

#include "catalog/catalog.h"

bool catalog_init(struct catalog *catalog, const struct runtime_code *runtime_code);

/* Frees its tables, but not its modules or builds. */
void catalog_free(struct catalog *catalog);

/* For a module that is to be the catalog's next. TYD_LIMIT, TYD_EXISTS. */
tyd_status modules_check_room(const struct catalog *catalog, const char *name, tyd_error *error);

/* NULL if memory runs out. The second takes NULL too. */
struct module *module_create(const char *name, size_t index);
void module_free(struct module *module);

/* Copies a descriptor, and checks what can be checked of it alone. */
tyd_status modules_read_descriptor(tyd_module_def *def, const tyd_module_def *descriptor,
                                   tyd_error *error);

/* Adds a module to the first catalog, which then holds its build, or leaves that as it was. */
tyd_status modules_add(struct catalog *catalog, struct build *build, const char *path,
                       const tyd_load_def *load, const tyd_limits *limits, tyd_error *error);

/* Adds what a build declares for a module that the catalog has already. */
tyd_status modules_add_code(struct catalog *catalog, struct build *build, const tyd_limits *limits,
                            tyd_error *error);

#define BUILT_FOR_ANOTHER "was built for another release than Tickyard " TYD_VERSION "; rebuild it"
