/* One name or number: a whole cell, or an item of a list. */
#pragma once

#include "table/row_check.h"

/* The field that is being filled. */
typedef struct {
    builder *into;
    size_t index;
    const tyd_column_def *def;
    char *field;
} reading;

void value_refuse(const reading *self, span text, const char *fault);

/* For a word that is neither one of the column's choices nor an export of its kind. */
void value_refuse_unknown(const reading *self, span word);

/* Each of these gives NULL or false after adding a problem. A text lasts as long as the table. */
const char *value_keep_text(const reading *self, span text);
const char *value_read_name(const reading *self, span text);
const char *value_refer(const reading *self, span name, const struct referent *to);
bool value_read_integer(const reading *self, span text, int64_t *value); /* in the field's unit */
bool value_read_double(const reading *self, span text, double *value);

/* Such as NULL or a dash. */
bool value_is_placeholder(span text);

/* Empty, or a placeholder where that means nothing else. */
bool value_is_blank(const reading *self, span text);
