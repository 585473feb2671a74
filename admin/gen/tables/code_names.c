/* Spells identifiers and literals. */
#include "gen/tables/code_names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/check.h"
#include "common/utf8.h"

/* Latin, Greek, Cyrillic, kana, Han and Hangul: blocks that are letters all through. */
static bool is_letter_or_digit(uint32_t character) {
    static const uint32_t ranges[][2] = {
        {'0', '9'},       {'A', 'Z'},       {'a', 'z'},       {0xc0, 0xd6},     {0xd8, 0xf6},
        {0xf8, 0x24f},    {0x391, 0x3a1},   {0x3a3, 0x3ce},   {0x400, 0x481},   {0x1e00, 0x1eff},
        {0x3041, 0x3096}, {0x30a1, 0x30fa}, {0x30fc, 0x30fe}, {0x4e00, 0x9fa5}, {0xac00, 0xd7a3},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (character >= ranges[i][0] && character <= ranges[i][1]) return true;
    }
    return false;
}

const char *code_name_of(schema *memory, span name) {
    char *result = schema_take(memory, name.size + 2, 1), *end = result;
    bool begins_word = true;
    for (size_t at = 0; at < name.size;) {
        uint32_t character = 0;
        size_t size = utf8_decode(name.at + at, &character);
        bool is_kept = size > 0 && is_letter_or_digit(character);
        if (is_kept && end == result && character <= '9') *end++ = '_';
        if (is_kept) end = mempcpy(end, name.at + at, size);
        if (is_kept && begins_word && size == 1) end[-1] = (char)toupper(end[-1]);
        begins_word = !is_kept;
        at += MAX(size, 1);
    }
    return end > result ? result : "_";
}

const char *code_name_lowered(schema *memory, const char *code_name) {
    char *result = schema_format(memory, "%s", code_name);
    if (result[0] >= 'A' && result[0] <= 'Z') result[0] = (char)tolower(result[0]);
    return result;
}

const char *code_string_of(schema *memory, span text) {
    char *result = schema_take(memory, text.size + 1, sizeof "\\u0000"), *end = result;
    *end++ = '"';
    for (size_t at = 0; at < text.size;) {
        uint32_t character = 0;
        size_t size = utf8_decode(text.at + at, &character);
        bool is_plain = size > 1 ? character > 0x9f && character != 0x2028 && character != 0x2029
                                 : character >= ' ' && !strchr("\"\\<&*", (int)character);
        end = is_plain ? mempcpy(end, text.at + at, size)
                       : end + snprintf(end, sizeof "\\u0000", "\\u%04x", character & 0xffff);
        at += MAX(size, 1);
    }
    *end = '"';
    return result;
}
