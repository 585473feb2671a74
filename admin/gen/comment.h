/* Carries a method's comment into generated code. */
#pragma once

#include "schema/schema.h"

/* On one line, with nothing that could end a comment. In XML, if that is asked for. */
const char *comment_of(schema *all, const schema_method *method, bool is_xml);
