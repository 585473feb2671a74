/* Checks JSON as people type it, and leaves text that cJSON reads without surprises.
 *
 * cJSON alone knows no lines, says where it stopped but not why, refuses comments, and lets through
 * line breaks in strings, malformed escapes and a \u0000 that cuts a string short. */
#include "common/input/json_syntax.h"

#include <ctype.h>
#include <stdio.h>

#include "common/array.h"
#include "common/utf8.h"

enum {
    DEPTH_MAX = 64,
    VALUES_MAX = 1 << 22, /* each costs about 100 bytes in the tree */
    NUMBER_SIZE_MAX = 63, /* cJSON reads no more */
    QUOTED_MAX = 40,
};

typedef struct {
    char *text;
    char *at;
    place where;
    int depth;
    json_mark *marks;
    size_t mark_count;
    problems *faults;
} scanner;

/* Adds a problem at the scanner's line, and yields false. */
#define REFUSE(self, ...) (problems_add((self)->faults, (self)->where, __VA_ARGS__), false)

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

size_t json_word_size(const char *text) {
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || (text[size] && strchr("+-._", text[size]))) size++;
    return size;
}

static const char *advice_for(uint32_t character) {
    bool is_curly_quote = character >= 0x2018 && character <= 0x201f;
    if (character == '\'' || is_curly_quote) return "; text goes in straight double quotes";
    if (character == '#') return "; a comment starts with //";
    return "";
}

static bool refuse_unexpected(scanner *self, const char *expected) {
    if (*self->at == '\0') return REFUSE(self, "expected %s, but the file ends", expected);
    if (*self->at == '"') {
        int size = (int)MIN(strcspn(self->at + 1, "\"\n"), QUOTED_MAX);
        return REFUSE(self, "expected %s before \"%.*s\"", expected, size, self->at + 1);
    }
    uint32_t character;
    size_t character_size = utf8_decode(self->at, &character);
    int size = (int)MIN(MAX(json_word_size(self->at), character_size), QUOTED_MAX);
    /* Beyond ASCII, a character may look like the right one, or like nothing. */
    char code[sizeof " (U+FFFFFFFF)"] = "";
    if (character_size > 1) snprintf(code, sizeof code, " (U+%04X)", character);
    return REFUSE(self, "expected %s, but found `%.*s`%s%s", expected, size, self->at, code,
                  advice_for(character));
}

/* The size of the space or comment at the start of `text`, or 0. */
static size_t gap_size(const char *text) {
    /* The last two come from web pages and from Chinese and Japanese keyboards. */
    static const char *const spaces[] = {" ", "\n", "\t", "\u00a0", "\u3000"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        if (starts_with(text, spaces[i])) return strlen(spaces[i]);
    }
    if (starts_with(text, "//")) return strcspn(text, "\n");
    const char *close = starts_with(text, "/*") ? strstr(text + 2, "*/") : NULL;
    return close ? (size_t)(close + 2 - text) : 0;
}

const char *json_skip_gaps(const char *text) {
    for (size_t size; (size = gap_size(text)) > 0;) text += size;
    return text;
}

static bool skip_gaps(scanner *self) {
    for (size_t size; (size = gap_size(self->at)) > 0;) {
        for (; size > 0; size--) {
            self->where.line += *self->at == '\n';
            *self->at++ = ' ';
        }
    }
    return !starts_with(self->at, "/*") || REFUSE(self, "this comment has no closing */");
}

static bool take(scanner *self, char wanted) {
    if (*self->at != wanted) return false;
    self->at++;
    return true;
}

/* The value of the \uXXXX at the start of `text`, or -1. */
static long escaped_unit(const char *text) {
    if (!starts_with(text, "\\u")) return -1;
    char digits[5] = "";
    for (int i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)text[2 + i])) return -1;
        digits[i] = text[2 + i];
    }
    return strtol(digits, NULL, 16);
}

static bool scan_escape(scanner *self) {
    enum { UNIT_SIZE = 6, HALF_MASK = 0xfc00, FIRST_HALF = 0xd800, SECOND_HALF = 0xdc00 };
    if (self->at[1] && strchr("\"\\/bfnrt", self->at[1])) {
        self->at += 2;
        return true;
    }
    long unit = escaped_unit(self->at);
    if (unit < 0)
        return REFUSE(self, "`%.2s` is not an escape; write a backslash as \\\\", self->at);
    if (unit == 0) return REFUSE(self, "text can't hold \\u0000; remove it");

    bool is_half = (unit & HALF_MASK) == FIRST_HALF || (unit & HALF_MASK) == SECOND_HALF;
    bool is_pair = (unit & HALF_MASK) == FIRST_HALF &&
                   (escaped_unit(self->at + UNIT_SIZE) & HALF_MASK) == SECOND_HALF;
    if (is_half && !is_pair) {
        return REFUSE(self, "%.6s is half of a surrogate pair; type the character itself",
                      self->at);
    }
    self->at += is_pair ? 2 * UNIT_SIZE : UNIT_SIZE;
    return true;
}

static bool scan_string(scanner *self) {
    self->at++;
    while (!take(self, '"')) {
        if (*self->at == '\0' || *self->at == '\n')
            return REFUSE(self, "a closing double quote is missing from this line");
        if (*self->at != '\\') {
            self->at++;
        } else if (!scan_escape(self)) {
            return false;
        }
    }
    return true;
}

static bool skip_digits(const char **at) {
    size_t count = strspn(*at, "0123456789");
    *at += count;
    return count > 0;
}

/* Where the JSON number at the start of `at` ends, or NULL if there is none. */
static const char *number_end(const char *at) {
    if (*at == '-') at++;
    if (*at == '0') {
        at++;
    } else if (!skip_digits(&at)) {
        return NULL;
    }
    if (*at == '.') {
        at++;
        if (!skip_digits(&at)) return NULL;
    }
    if (*at != 'e' && *at != 'E') return at;
    at += at[1] == '+' || at[1] == '-' ? 2 : 1;
    return skip_digits(&at) ? at : NULL;
}

static bool is_literal(const char *word, size_t size) {
    static const char *const literals[] = {"true", "false", "null"};
    for (size_t i = 0; i < COUNT_OF(literals); i++) {
        if (size == strlen(literals[i]) && starts_with(word, literals[i])) return true;
    }
    return false;
}

static bool scan_word(scanner *self) {
    size_t size = json_word_size(self->at);
    if (size == 0) return refuse_unexpected(self, "a value");
    if (!is_literal(self->at, size) && number_end(self->at) != self->at + size)
        return refuse_unexpected(self, "text in double quotes, a plain number, true or false");
    if (size > NUMBER_SIZE_MAX)
        return REFUSE(self, "a number may have %d characters at most", NUMBER_SIZE_MAX);
    self->at += size;
    return true;
}

static bool scan_key(scanner *self) {
    if (*self->at != '"') return refuse_unexpected(self, "a key in double quotes");
    if (!scan_string(self) || !skip_gaps(self)) return false;
    return take(self, ':') ? skip_gaps(self) : refuse_unexpected(self, "`:` after the key");
}

static bool scan_value(scanner *self, int line);

static bool scan_items(scanner *self, char close) {
    bool has_keys = close == '}';
    if (!skip_gaps(self)) return false;
    while (!take(self, close)) {
        int line = self->where.line;
        if (has_keys && !scan_key(self)) return false;
        if (!scan_value(self, line) || !skip_gaps(self)) return false;

        char *comma = self->at;
        if (take(self, close)) break;
        if (!take(self, ','))
            return refuse_unexpected(self, has_keys ? "`,` or `}`" : "`,` or `]`");
        if (!skip_gaps(self)) return false;
        if (*self->at == close) *comma = ' ';
    }
    return true;
}

static bool scan_nested(scanner *self, char close) {
    if (self->depth == DEPTH_MAX) return REFUSE(self, "nesting is over %d deep", DEPTH_MAX);
    self->depth++;
    bool is_sound = scan_items(self, close);
    self->depth--;
    return is_sound;
}

static bool add_mark(scanner *self, int line) {
    if (self->mark_count == VALUES_MAX)
        return REFUSE(self, "the file has over %d values", VALUES_MAX);
    if (!ARRAY_EXTEND(self->marks, self->mark_count))
        return problems_need(self->faults, self->where, NULL);
    self->marks[self->mark_count++] = (json_mark){line, (uint32_t)(self->at - self->text)};
    return true;
}

static bool scan_value(scanner *self, int line) {
    if (!add_mark(self, line)) return false;
    if (take(self, '{')) return scan_nested(self, '}');
    if (take(self, '[')) return scan_nested(self, ']');
    return *self->at == '"' ? scan_string(self) : scan_word(self);
}

static bool scan_document(scanner *self) {
    if (!skip_gaps(self)) return false;
    if (*self->at == '\0') {
        self->where.line = 0;
        return REFUSE(self, "the file is empty; it should hold JSON, such as {}");
    }
    if (!scan_value(self, self->where.line) || !skip_gaps(self)) return false;
    return *self->at == '\0' || refuse_unexpected(self, "the end of the file");
}

json_mark *json_syntax_check(char *text, const char *path, problems *faults) {
    scanner self = {.text = text, .at = text, .where = {path, 1}, .faults = faults};
    if (scan_document(&self)) return self.marks;
    free(self.marks);
    return NULL;
}
