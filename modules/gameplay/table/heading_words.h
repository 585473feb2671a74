/* What other tools write above a column: its type, and whom it is for. */
#pragma once

#include "common/input/words.h"

/* Such as int, string?, float[] or (list#sep=|),int. */
bool word_is_type(span text);

/* One that a key could have. */
bool word_is_key_type(span text);

/* The MARKED_ bits of c, s, cs, "c,s", server and their like, or 0 for any other text. */
uint8_t word_marks(span text);

/* Those of a list of Luban's groups. A game may have its own, which are not the clients'. */
uint8_t word_group_marks(span groups);

/* Those of the "#group=s" or "&group=s" in a name or a type, or 0. */
uint8_t word_attribute_marks(span text);

/* Whether a row that starts with it is no data. A failed formula's is. */
bool word_starts_comment(span text, uint8_t traits);
