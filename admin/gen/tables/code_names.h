/* Designers' names as C# and TypeScript can have them. Each result lasts as long as `memory`. */
#pragma once

#include "common/input/words.h"
#include "schema/schema.h"

/* "max_hp" gives "MaxHp", "2h sword" gives "_2hSword", and letters of other scripts are kept. */
const char *code_name_of(schema *memory, span name);

/* "MaxHp" gives "maxHp". */
const char *code_name_lowered(schema *memory, const char *code_name);

/* In double quotes, with escapes that both languages take. It is fit for a comment too. */
const char *code_string_of(schema *memory, span text);
