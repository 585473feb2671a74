/* For the files that check what a module declares, and copy it. */
#pragma once

#include "catalog/catalog.h"

bool name_is_valid(const char *name);
bool module_claims(const tyd_module_def *def, uint16_t opcode);

/* Each gives a copy that lasts as long as the module, or NULL if memory runs out. What has been
 * kept once takes no more memory, however many reloads keep it again. */
const void *module_keep(struct module *module, tyd_bytes bytes);
const char *module_keep_text(struct module *module, const char *text);
const struct actor_type *module_keep_original(struct module *module, const struct actor_type *type);

/* Whether one original could stand for both. */
bool types_are_namesakes(const struct actor_type *a, const struct actor_type *b);

#define NAME_RULE "1 to 55 bytes of UTF-8, with no control characters"
_Static_assert(TYD_NAME_MAX == 55, "NAME_RULE states it");
