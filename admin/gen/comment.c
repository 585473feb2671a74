/* Flattens and escapes a comment. */
#include "gen/comment.h"

#include <string.h>

const char *comment_of(schema *all, const schema_method *method, bool is_xml) {
    const char *text =
        schema_format(all, "Opcode %u. %s", method->opcode, method->comment ? method->comment : "");
    char *result = schema_take(all, strlen(text) + 1, strlen("&amp;")), *end = result;
    for (const char *next = text; *next; next++) {
        if ((unsigned char)*next <= ' ') {
            if (end[-1] != ' ') *end++ = ' ';
        } else if (is_xml && (*next == '<' || *next == '&')) {
            end = stpcpy(end, *next == '<' ? "&lt;" : "&amp;");
        } else {
            *end++ = *next;
            if (strncmp(next, "*/", 2) == 0 || strncmp(next, "/*", 2) == 0) *end++ = ' ';
        }
    }
    if (end[-1] == ' ') end[-1] = '\0';
    return result;
}
