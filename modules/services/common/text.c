/* Judges and tidies texts, by Unicode's own tables. */
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

_Static_assert(NAME_CHARACTERS_MAX * 4 <= TYD_LOGIN_NAME_MAX, "a login takes any name");

/* No script needs more, and a pile of them spills over other lines. */
enum { MARKS_IN_A_ROW_MAX = 4 };

enum { MARKS_TO_SORT_MAX = 30 };

enum { BRAILLE_BLANK = 0x2800 };

typedef enum { SHOWN, UNKNOWN, MARK, SPACE, LINE_END, HIDDEN, FORBIDDEN } character_kind;

static bool turns_text(utf8proc_propval_t direction) {
    switch (direction) {
    case UTF8PROC_BIDI_CLASS_LRE:
    case UTF8PROC_BIDI_CLASS_LRO:
    case UTF8PROC_BIDI_CLASS_RLE:
    case UTF8PROC_BIDI_CLASS_RLO:
    case UTF8PROC_BIDI_CLASS_PDF:
    case UTF8PROC_BIDI_CLASS_LRI:
    case UTF8PROC_BIDI_CLASS_RLI:
    case UTF8PROC_BIDI_CLASS_FSI:
    case UTF8PROC_BIDI_CLASS_PDI: return true;
    default: return false;
    }
}

static character_kind kind_of(int32_t character) {
    const utf8proc_property_t *is = utf8proc_get_property(character);
    if (character == '\n' || character == '\r') return LINE_END;
    if (character == '\t') return SPACE;
    if (turns_text(is->bidi_class)) return FORBIDDEN;
    if (is->ignorable || character == BRAILLE_BLANK) return HIDDEN;
    switch (is->category) {
    case UTF8PROC_CATEGORY_ZS: return SPACE;
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP: return LINE_END;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_ME: return MARK;
    case UTF8PROC_CATEGORY_CC: return FORBIDDEN;
    case UTF8PROC_CATEGORY_CF: return HIDDEN;
    case UTF8PROC_CATEGORY_CO:
    case UTF8PROC_CATEGORY_CN: return UNKNOWN; /* a font's own, or newer than the tables */
    default: return SHOWN;
    }
}

/* Reads valid UTF-8, and returns the size of its first character. */
static size_t read_kind(const char *text, character_kind *kind) {
    int32_t character;
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text, -1, &character);
    *kind = kind_of(character);
    return (size_t)size;
}

static size_t count_characters(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += (*text & 0xc0) != 0x80;
    return count;
}

/* utf8proc sorts each run of marks in a time by the square of its length: 70 ms for 4,000. */
static bool is_quick_to_compose(const char *text) {
    for (unsigned marks = 0; *text;) {
        int32_t character;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text, -1, &character);
        if (size < 0) return false;
        utf8proc_category_t is = utf8proc_category(character);
        marks = is == UTF8PROC_CATEGORY_MN || is == UTF8PROC_CATEGORY_MC ? marks + 1 : 0;
        if (marks > MARKS_TO_SORT_MAX) return false;
        text += size;
    }
    return true;
}

static tyd_status map(tyd_ctx *ctx, const char *text, int options, char **result) {
    if (!is_quick_to_compose(text)) return TYD_REFUSED;
    uint8_t *mapped;
    utf8proc_ssize_t size = utf8proc_map(
        (const uint8_t *)text, 0, &mapped,
        (utf8proc_option_t)(options | UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
    if (size < 0) return size == UTF8PROC_ERROR_NOMEM ? TYD_NO_MEMORY : TYD_REFUSED;
    tyd_status status = tyd_set_text(ctx, result, tyd_bytes_of(mapped, (size_t)size));
    free(mapped);
    return status;
}

tyd_status text_composed(tyd_ctx *ctx, const char *typed, char **composed, size_t *characters) {
    TYD_TRY(map(ctx, typed, 0, composed));
    *characters = count_characters(*composed);
    return TYD_OK;
}

tyd_status text_folded(tyd_ctx *ctx, const char *name, char **folded) {
    return map(ctx, name, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD, folded);
}

/* Drops the blanks at both ends. Returns the kinds of what is left, with a bit for each. */
static unsigned trim(char **text) {
    char *first = NULL, *end = *text;
    unsigned kinds = 0, blanks = 0, marks = 0;
    for (char *next = *text; *next;) {
        character_kind kind;
        size_t size = read_kind(next, &kind);
        marks = kind == SHOWN || kind == SPACE ? 0 : marks + (kind == MARK);
        if (kind == MARK && (!first || marks > MARKS_IN_A_ROW_MAX)) kind = FORBIDDEN;
        if (kind == SPACE || kind == LINE_END) {
            if (first) blanks |= 1U << kind;
        } else {
            kinds |= blanks | 1U << kind;
            if (!first) first = next;
            end = next + size;
        }
        next += size;
    }
    if (*end) *end = '\0';
    if (first) *text = first;
    return kinds;
}

static void close_up_spaces(char *text) {
    char *end = text;
    for (const char *next = text; *next;) {
        character_kind kind;
        size_t size = read_kind(next, &kind);
        if (kind != SPACE) {
            end = (char *)memmove(end, next, size) + size;
        } else if (end[-1] != ' ') {
            *end++ = ' ';
        }
        next += size;
    }
    *end = '\0';
}

static bool shows_without(unsigned kinds, unsigned unwanted) {
    return kinds & (1U << SHOWN | 1U << UNKNOWN) && !(kinds & (unwanted | 1U << FORBIDDEN));
}

tyd_status text_as_name(tyd_ctx *ctx, const char *typed, char **name) {
    TYD_TRY(map(ctx, typed, 0, name));
    if (!shows_without(trim(name), 1U << HIDDEN | 1U << UNKNOWN | 1U << LINE_END))
        return TYD_REFUSED;
    close_up_spaces(*name);
    return count_characters(*name) <= NAME_CHARACTERS_MAX ? TYD_OK : TYD_REFUSED;
}

tyd_status text_as_prose(tyd_ctx *ctx, const char *typed, text_shape shape, int64_t characters_max,
                         char **prose) {
    TYD_TRY(map(ctx, typed, 0, prose));
    if (!shows_without(trim(prose), shape == ONE_LINE ? 1U << LINE_END : 0)) return TYD_REFUSED;
    return (int64_t)count_characters(*prose) <= characters_max ? TYD_OK : TYD_REFUSED;
}
