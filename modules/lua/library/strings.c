/* The functions of `string` whose stock forms could run for ever, and the methods of strings. */
#include "library/strings.h"

#include <limits.h>
#include <string.h>

#include "library/identity.h"
#include "library/pattern.h"
#include "library/support.h"

/* How many places a plain search tries between two payments. */
enum { PLAIN_STRETCH = 16 << 10 };

/* The captures are left as they are, since they are large. */
static void begin_match(struct match *match, lua_State *L, int subject, int pattern) {
    size_t size;
    match->L = L;
    match->subject = luaL_checklstring(L, subject, &size);
    match->subject_end = match->subject + size;
    match->pattern = luaL_checklstring(L, pattern, &size);
    match->pattern_end = match->pattern + size;
}

static bool take_anchor(struct match *match) {
    bool is_anchored = *match->pattern == '^';
    match->pattern += is_anchored;
    return is_anchored;
}

/* Where the third argument says to start. It is at most one beyond the subject's end. */
static const char *check_start(const struct match *match) {
    lua_Integer size = match->subject_end - match->subject, place = luaL_optinteger(match->L, 3, 1);
    if (place > 0) return match->subject + MIN(place - 1, size + 1);
    return place == 0 || place < -size ? match->subject : match->subject_end + place;
}

static bool is_plain(const struct match *match) {
    const char *at = match->pattern;
    while ((at += strcspn(at, "^$*+?.([%-")) < match->pattern_end && *at == '\0') at++;
    spend(match->L, (size_t)(at - match->pattern) / BYTES_IN_STEP);
    return at == match->pattern_end;
}

static bool search_plain(struct match *match, const char *from) {
    size_t size = (size_t)(match->pattern_end - match->pattern), stretch = MAX(PLAIN_STRETCH, size);
    for (size_t left = (size_t)(match->subject_end - from); left >= size; left -= stretch) {
        size_t window = MIN(left, stretch + size);
        const char *found = memmem(from, window, match->pattern, size);
        spend(match->L, (found ? (size_t)(found - from) + size : window) / BYTES_IN_STEP);
        if (found) {
            match->start = found;
            match->end = found + size;
            match->capture_count = 0;
            return true;
        }
        if (window == left) break;
        from += stretch;
    }
    return false;
}

static int fail(lua_State *L) {
    luaL_pushfail(L);
    return 1;
}

static int find(lua_State *L) {
    struct match match;
    begin_match(&match, L, 1, 2);
    const char *from = check_start(&match);
    if (from > match.subject_end) return fail(L);
    bool is_found = lua_toboolean(L, 4) || is_plain(&match)
                        ? search_plain(&match, from)
                        : pattern_search(&match, from, take_anchor(&match), NULL);
    if (!is_found) return fail(L);
    lua_pushinteger(L, match.start - match.subject + 1);
    lua_pushinteger(L, match.end - match.subject);
    return 2 + (match.capture_count > 0 ? pattern_push_captures(&match) : 0);
}

static int match_once(lua_State *L) {
    struct match match;
    begin_match(&match, L, 1, 2);
    const char *from = check_start(&match);
    if (from > match.subject_end || !pattern_search(&match, from, take_anchor(&match), NULL))
        return fail(L);
    return pattern_push_captures(&match);
}

/* The upvalues are the subject, the pattern, and this. */
struct cursor {
    const char *from;
    const char *last_end;
};

static int match_next(lua_State *L) {
    struct match match;
    begin_match(&match, L, lua_upvalueindex(1), lua_upvalueindex(2));
    struct cursor *cursor = lua_touserdata(L, lua_upvalueindex(3));
    if (!pattern_search(&match, cursor->from, false, cursor->last_end)) return 0;
    cursor->from = cursor->last_end = match.end;
    return pattern_push_captures(&match);
}

static int match_each(lua_State *L) {
    struct match match;
    begin_match(&match, L, 1, 2);
    struct cursor cursor = {.from = check_start(&match)};
    lua_settop(L, 2);
    *(struct cursor *)lua_newuserdatauv(L, sizeof cursor, 0) = cursor;
    lua_pushcclosure(L, match_next, 3);
    return 1;
}

enum { REPLACEMENT = 3 };

static void add_span(luaL_Buffer *result, const char *start, const char *end) {
    luaL_addlstring(result, start, (size_t)(end - start));
}

/* `name` is what follows a '%' in the replacement. */
static void add_escape(luaL_Buffer *result, const struct match *match, char name) {
    if (name == '%') {
        luaL_addchar(result, '%');
    } else if (name == '0') {
        add_span(result, match->start, match->end);
    } else if (name < '1' || name > '9') {
        luaL_error(match->L, "invalid use of '%%' in replacement string");
    } else if (name - '0' > MAX(match->capture_count, 1)) {
        luaL_error(match->L, "invalid capture index %%%c", name);
    } else {
        pattern_push_capture(match, name - '1');
        luaL_addvalue(result);
    }
}

static void add_template(luaL_Buffer *result, const struct match *match) {
    size_t size;
    const char *text = lua_tolstring(match->L, REPLACEMENT, &size), *end = text + size;
    for (const char *escape; (escape = memchr(text, '%', (size_t)(end - text)));) {
        spend(match->L, 1);
        add_span(result, text, escape);
        add_escape(result, match, escape[1]);
        text = escape + 2;
    }
    add_span(result, text, end);
}

/* Adds what a function or a table gives for the match. */
static void add_answer(luaL_Buffer *result, const struct match *match) {
    lua_State *L = match->L;
    if (lua_istable(L, REPLACEMENT)) {
        pattern_push_capture(match, 0);
        lua_gettable(L, REPLACEMENT);
    } else {
        lua_pushvalue(L, REPLACEMENT);
        lua_call(L, pattern_push_captures(match), 1);
    }
    if (lua_isstring(L, -1)) {
        luaL_addvalue(result);
    } else if (lua_toboolean(L, -1)) {
        luaL_error(L, "invalid replacement value (a %s)", luaL_typename(L, -1));
    } else {
        lua_pop(L, 1);
        add_span(result, match->start, match->end);
    }
}

static int substitute(lua_State *L) {
    vm_check_stack(L);
    struct match match;
    begin_match(&match, L, 1, 2);
    lua_Integer most = luaL_optinteger(L, 4, LUA_MAXINTEGER), count = 0;
    bool is_template = lua_isstring(L, REPLACEMENT), is_anchored = take_anchor(&match);
    luaL_argexpected(L,
                     is_template || lua_istable(L, REPLACEMENT) || lua_isfunction(L, REPLACEMENT),
                     REPLACEMENT, "string/function/table");
    if (is_anchored) most = MIN(most, 1);

    luaL_Buffer result;
    luaL_buffinit(L, &result);
    const char *from = match.subject;
    for (; count < most && pattern_search(&match, from, is_anchored, count ? from : NULL);
         count++) {
        add_span(&result, from, match.start);
        (is_template ? add_template : add_answer)(&result, &match);
        from = match.end;
    }
    if (count > 0) {
        add_span(&result, from, match.subject_end);
        luaL_pushresult(&result);
    } else {
        lua_pushvalue(L, 1);
    }
    lua_pushinteger(L, count);
    return 2;
}

/* It doubles what it has, so the time goes by the result's size, and not by the count. */
static int repeat(lua_State *L) {
    size_t size, separator_size, total;
    const char *text = luaL_checklstring(L, 1, &size);
    lua_Integer count = luaL_checkinteger(L, 2);
    const char *separator = luaL_optlstring(L, 3, "", &separator_size);
    if (count <= 0 || size + separator_size == 0) {
        lua_pushliteral(L, "");
        return 1;
    }
    if (__builtin_mul_overflow(size + separator_size, count, &total) || total > INT_MAX)
        return luaL_error(L, "resulting string too large");
    total -= separator_size;

    luaL_Buffer result;
    char *bytes = luaL_buffinitsize(L, &result, total);
    spend(L, total / BYTES_IN_STEP);
    memcpy(bytes, text, size);
    if (count > 1) memcpy(bytes + size, separator, separator_size);
    for (size_t done = size + separator_size; done < total; done *= 2)
        memcpy(bytes + done, bytes, MIN(done, total - done));
    luaL_pushresultsize(&result, total);
    return 1;
}

void library_amend_string(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"find", find},       {"format", library_format}, {"gmatch", match_each},
        {"gsub", substitute}, {"match", match_once},      {"rep", repeat},
        {NULL, NULL},
    };
    library_replace(L, functions, NULL);
}

/* Gives the table at the top a metatable, which looks in `fallback` for what it lacks. */
static void fall_back_on(lua_State *L, int fallback) {
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, fallback);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
}

/* Every module on a core shares the metatable of strings, so scripts can't get it. The methods are
 * a copy of `string`: what is added to that becomes a method, but none is replaced or removed. */
void library_seal_strings(lua_State *L) {
    lua_getfield(L, -1, "string");
    int functions = lua_gettop(L);
    lua_pushliteral(L, "");
    lua_getmetatable(L, -1);

    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, functions);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -4);
    }
    fall_back_on(L, functions);
    lua_setfield(L, -2, "__index");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_settop(L, functions - 1);
}
