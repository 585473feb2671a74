/* For the files that check what a module declares, and copy it. */
#pragma once

#include "catalog/catalog.h"

bool name_is_valid(const char *name);
bool module_claims(const tyd_module_def *def, uint16_t opcode);

/* A copy that lasts as long as the module. NULL if memory runs out. */
const char *module_keep_text(struct module *module, const char *text);

#define NAME_RULE "1 to 55 bytes of UTF-8, with no control characters"
_Static_assert(TYD_NAME_MAX == 55, "NAME_RULE states it");
