/* The vocabularies of ET, Luban, Game Framework and their like. */
#include "table/heading_words.h"

#include <string.h>

#include "table/cell.h"

#define KEY_TYPES                                                                            \
    "string|str|text|int|uint|long|ulong|short|ushort|byte|sbyte|integer|number|int8|int16|" \
    "int32|int64|uint8|uint16|uint32|uint64|i32|i64|u32|u64|字符串|文本|整数|整型|数字"
#define OTHER_TYPES                                                                                  \
    "float|double|decimal|fixed|single|num|f32|f64|bool|boolean|char|enum|date|datetime|list|"       \
    "array|set|map|dict|dictionary|repeated|table|json|color|vector2|vector3|vector4|浮点|小数|" \
    "布尔|数组"

#define CLIENTS "c|client|clients|客户端|前端"
#define SERVERS "s|server|e|editor|服务器|服务端|后端"
#define BOTH "cs|sc|all|both"

/* The part before its first mark. */
static span base_of(span type) {
    size_t start = type.size > 0 && type.at[0] == '(', end = start;
    while (end < type.size && !strchr("?![<(,#&:|=", type.at[end])) end++;
    span base = span_trim((span){type.at + start, end - start});
    bool is_repeated = base.size > strlen("repeated ") && strncmp(base.at, "repeated ", 9) == 0;
    return is_repeated ? span_of("repeated") : base;
}

bool word_is_key_type(span text) {
    return list_position(KEY_TYPES, base_of(text)) >= 0;
}

bool word_is_type(span text) {
    bool is_array = text.size > 2 && memcmp(text.at + text.size - 2, "[]", 2) == 0;
    return is_array || word_is_key_type(text) || list_position(OTHER_TYPES, base_of(text)) >= 0;
}

static uint8_t marks_of(span text, bool *is_known) {
    bool has_clients = false, has_any = false;
    *is_known = true;
    for (size_t start = 0, end = 0; end < text.size; start = ++end) {
        while (end < text.size && !strchr(",;|/+ ", text.at[end])) end++;
        span word = {text.at + start, end - start};
        if (word.size == 0) continue;
        bool is_clients = list_position(CLIENTS "|" BOTH, word) >= 0;
        *is_known &= is_clients || list_position(SERVERS, word) >= 0;
        has_clients |= is_clients;
        has_any = true;
    }
    return has_clients ? MARKED_FOR_CLIENTS : has_any ? MARKED_TO_KEEP : 0;
}

uint8_t word_marks(span text) {
    enum { SIZE_MOST = 32 };
    bool is_known = false;
    uint8_t marks = text.size <= SIZE_MOST ? marks_of(text, &is_known) : 0;
    return is_known ? marks : 0;
}

uint8_t word_group_marks(span groups) {
    return marks_of(groups, &(bool){false});
}

uint8_t word_attribute_marks(span text) {
    const char *start = memmem(text.at, text.size, "group=", strlen("group="));
    if (!start || start == text.at || !strchr("#&", start[-1])) return 0;
    start += strlen("group=");
    return word_group_marks((span){start, strcspn(start, "#&)")});
}

bool word_starts_comment(span text, uint8_t traits) {
    if (strncmp(text.at, "//", 2) == 0 || strncmp(text.at, "```", 3) == 0) return true;
    return text.at[0] == '#' && !cell_formula_fault(text, traits);
}
