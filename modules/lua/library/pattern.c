/* A matcher that backtracks, with a stack of choices in place of recursion. A pattern has no
 * alternatives, so going back to a choice need restore only which captures have begun and ended. */
#include "library/pattern.h"

#include <string.h>

#include "library/support.h"

enum { CHOICES_MAX = 200 };

/* Work is counted in bytes looked at, and paid for in batches. */
enum { WORK_IN_STEP = 4, WORK_IN_BATCH = 4096 };

/* A repetition that could yet match another number of times. */
struct choice {
    const char *class, *suffix; /* in the pattern */
    const char *least, *at;     /* in the subject: where it could end, and where it does */
    int capture_count;
    uint32_t unfinished;
};

struct attempt {
    struct match *match;
    const char *item; /* in the pattern */
    const char *at;   /* in the subject */
    size_t work;
    int choice_count;
    struct choice *choices;
};

static ALWAYS_INLINE void add_work(struct attempt *self, size_t work) {
    if (LIKELY((self->work += work) < WORK_IN_BATCH)) return;
    spend(self->match->L, self->work / WORK_IN_STEP);
    self->work = 0;
}

/* ---- Classes of bytes, which are those of ASCII whatever the locale ---- */

static ALWAYS_INLINE bool is_between(unsigned byte, unsigned first, unsigned last) {
    return byte - first <= last - first;
}

static ALWAYS_INLINE bool is_letter(unsigned byte) {
    return is_between(byte | 0x20, 'a', 'z');
}

static ALWAYS_INLINE bool is_digit(unsigned byte) {
    return is_between(byte, '0', '9');
}

/* `name` is what follows a '%'. */
static ALWAYS_INLINE bool is_in_named(unsigned byte, unsigned name) {
    bool is_in;
    switch (name | 0x20) {
    case 'a': is_in = is_letter(byte); break;
    case 'c': is_in = byte < ' ' || byte == 0x7f; break;
    case 'd': is_in = is_digit(byte); break;
    case 'g': is_in = is_between(byte, '!', '~'); break;
    case 'l': is_in = is_between(byte, 'a', 'z'); break;
    case 'p': is_in = is_between(byte, '!', '~') && !is_letter(byte) && !is_digit(byte); break;
    case 's': is_in = byte == ' ' || is_between(byte, '\t', '\r'); break;
    case 'u': is_in = is_between(byte, 'A', 'Z'); break;
    case 'w': is_in = is_letter(byte) || is_digit(byte); break;
    case 'x': is_in = is_digit(byte) || is_between(byte | 0x20, 'a', 'f'); break;
    case 'z': is_in = byte == 0; break; /* of Lua 5.1, which 5.4 still takes */
    default: return byte == name;
    }
    return is_in == (name >= 'a');
}

/* `set` is at its '[', and `end` after its ']'. */
static bool is_in_set(unsigned byte, const char *set, const char *end) {
    bool is_negated = set[1] == '^';
    const unsigned char *part = (const unsigned char *)set + 1 + is_negated;
    const unsigned char *last = (const unsigned char *)end - 1;
    while (part < last) {
        bool is_named = part[0] == '%', is_range = !is_named && part[1] == '-' && part + 2 < last;
        if (is_named   ? is_in_named(byte, part[1])
            : is_range ? byte >= part[0] && byte <= part[2]
                       : byte == part[0])
            return !is_negated;
        part += is_named ? 2 : is_range ? 3 : 1;
    }
    return is_negated;
}

static const char *skip_set(const struct match *match, const char *set) {
    const char *first = set + 1 + (set[1] == '^');
    for (const char *part = first; part < match->pattern_end; part += *part == '%' ? 2 : 1) {
        if (*part == ']' && part > first) return part + 1;
    }
    luaL_error(match->L, "malformed pattern (missing ']')");
    return first;
}

static ALWAYS_INLINE const char *skip_class(const struct match *match, const char *class) {
    if (*class == '[') return skip_set(match, class);
    if (*class != '%') return class + 1;
    if (class + 1 == match->pattern_end) luaL_error(match->L, "malformed pattern (ends with '%%')");
    return class + 2;
}

/* Whether the subject has a byte of the class at `at`. */
static ALWAYS_INLINE bool has_class(struct attempt *self, const char *at, const char *class,
                                    const char *end) {
    add_work(self, (size_t)(end - class));
    if (at == self->match->subject_end) return false;
    switch (*class) {
    case '.': return true;
    case '%': return is_in_named((unsigned char)*at, (unsigned char)class[1]);
    case '[': return is_in_set((unsigned char)*at, class, end);
    default: return *at == *class;
    }
}

/* ---- Items. Each moves past what it has matched, or returns false ---- */

static ALWAYS_INLINE bool match_repetition(struct attempt *self) {
    struct match *match = self->match;
    const char *class = self->item, *suffix = skip_class(match, class);
    bool may_be_empty = *suffix == '*' || *suffix == '-' || *suffix == '?';
    bool is_repeated = may_be_empty || *suffix == '+';
    self->item = suffix + is_repeated;
    if (!has_class(self, self->at, class, suffix)) return may_be_empty;

    const char *least = self->at + !may_be_empty;
    if (*suffix != '-') self->at++;
    if (!is_repeated) return true;
    if (*suffix == '*' || *suffix == '+') {
        while (has_class(self, self->at, class, suffix)) self->at++;
    }
    if (self->choice_count == CHOICES_MAX) luaL_error(match->L, "pattern too complex");
    self->choices[self->choice_count++] =
        (struct choice){class, suffix, least, self->at, match->capture_count, match->unfinished};
    return true;
}

static ALWAYS_INLINE bool begin_capture(struct attempt *self) {
    struct match *match = self->match;
    if (match->capture_count == PATTERN_CAPTURES_MAX)
        return luaL_error(match->L, "too many captures");
    bool is_position = self->item[1] == ')';
    if (!is_position) match->unfinished |= UINT32_C(1) << match->capture_count;
    match->captures[match->capture_count++] = (struct capture){self->at, NULL};
    self->item += 1 + is_position;
    return true;
}

static ALWAYS_INLINE bool end_capture(struct attempt *self) {
    struct match *match = self->match;
    if (!match->unfinished) return luaL_error(match->L, "invalid pattern capture");
    int innermost = 31 - __builtin_clz(match->unfinished);
    match->unfinished ^= UINT32_C(1) << innermost;
    match->captures[innermost].end = self->at;
    self->item++;
    return true;
}

/* %1 */
static ALWAYS_INLINE bool match_capture(struct attempt *self) {
    const struct match *match = self->match;
    int index = self->item[1] - '1';
    if (index < 0 || index >= match->capture_count || match->unfinished >> index & 1)
        return luaL_error(match->L, "invalid capture index %%%d", index + 1);
    struct capture capture = match->captures[index];
    if (!capture.end || capture.end - capture.start > match->subject_end - self->at) return false;
    size_t size = (size_t)(capture.end - capture.start);
    add_work(self, 1 + size * WORK_IN_STEP / BYTES_IN_STEP);
    if (memcmp(self->at, capture.start, size) != 0) return false;
    self->at += size;
    self->item += 2;
    return true;
}

/* %bxy */
static ALWAYS_INLINE bool match_balanced(struct attempt *self) {
    const struct match *match = self->match;
    if (match->pattern_end - self->item < 4)
        return luaL_error(match->L, "malformed pattern (missing arguments to '%%b')");
    char opener = self->item[2], closer = self->item[3];
    self->item += 4;
    if (self->at == match->subject_end || *self->at++ != opener) return false;
    for (size_t depth = 1; self->at < match->subject_end;) {
        add_work(self, 1);
        char byte = *self->at++;
        if (byte != closer) {
            depth += byte == opener;
        } else if (--depth == 0) {
            return true;
        }
    }
    return false;
}

/* %f[set] */
static ALWAYS_INLINE bool match_frontier(struct attempt *self) {
    const struct match *match = self->match;
    const char *set = self->item + 2;
    if (*set != '[') return luaL_error(match->L, "missing '[' after '%%f' in pattern");
    self->item = skip_set(match, set);
    add_work(self, (size_t)(self->item - set));
    unsigned char before = self->at > match->subject ? (unsigned char)self->at[-1] : 0;
    return !is_in_set(before, set, self->item) &&
           is_in_set((unsigned char)*self->at, set, self->item);
}

static ALWAYS_INLINE bool match_item(struct attempt *self) {
    const char *item = self->item;
    switch (*item) {
    case '(': return begin_capture(self);
    case ')': return end_capture(self);
    case '$':
        if (item + 1 < self->match->pattern_end) break;
        self->item++;
        return self->at == self->match->subject_end;
    case '%':
        if (item[1] == 'b') return match_balanced(self);
        if (item[1] == 'f') return match_frontier(self);
        if (is_digit((unsigned char)item[1])) return match_capture(self);
        break;
    default: break;
    }
    return match_repetition(self);
}

/* ---- The search ---- */

/* Has the latest repetition that can do so match once more if it is lazy, or else once less. */
static ALWAYS_INLINE bool go_back(struct attempt *self) {
    for (; self->choice_count > 0; self->choice_count--) {
        struct choice *choice = &self->choices[self->choice_count - 1];
        bool is_lazy = *choice->suffix == '-';
        if (is_lazy ? !has_class(self, choice->at, choice->class, choice->suffix)
                    : choice->at == choice->least)
            continue;
        self->at = choice->at += is_lazy ? 1 : -1;
        self->item = choice->suffix + 1;
        self->match->capture_count = choice->capture_count;
        self->match->unfinished = choice->unfinished;
        return true;
    }
    return false;
}

static ALWAYS_INLINE bool match_from(struct attempt *self, const char *start) {
    struct match *match = self->match;
    match->capture_count = self->choice_count = 0;
    match->unfinished = 0;
    self->item = match->pattern;
    self->at = start;
    while (self->item < match->pattern_end) {
        add_work(self, 1);
        if (!match_item(self) && !go_back(self)) return false;
    }
    return true;
}

/* Its frame is large, and must be gone before gsub calls a script. */
NOINLINE bool pattern_search(struct match *self, const char *from, bool is_anchored,
                             const char *last_end) {
    struct choice choices[CHOICES_MAX];
    struct attempt attempt = {.match = self, .choices = choices};
    const char *last = is_anchored ? from : self->subject_end;
    while (from <= last && !(match_from(&attempt, from) && attempt.at != last_end)) from++;
    spend(self->L, 1 + attempt.work / WORK_IN_STEP);
    self->start = from;
    self->end = attempt.at;
    return from <= last;
}

void pattern_push_capture(const struct match *self, int index) {
    if (self->unfinished >> index & 1) luaL_error(self->L, "unfinished capture");
    struct capture capture =
        self->capture_count > 0 ? self->captures[index] : (struct capture){self->start, self->end};
    if (capture.end) {
        lua_pushlstring(self->L, capture.start, (size_t)(capture.end - capture.start));
    } else {
        lua_pushinteger(self->L, capture.start - self->subject + 1);
    }
}

int pattern_push_captures(const struct match *self) {
    int count = MAX(self->capture_count, 1);
    luaL_checkstack(self->L, count, "too many captures");
    for (int i = 0; i < count; i++) pattern_push_capture(self, i);
    return count;
}
