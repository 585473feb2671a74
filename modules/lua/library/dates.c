/* The `os` library: the host's clock, and dates in UTC. The C library's own conversions would read
 * the time zone's file. */
#include "library/dates.h"

#include <limits.h>
#include <locale.h>
#include <string.h>

#include "base/civil.h"
#include "library/support.h"

enum { FIRST_TM_YEAR = 1900, MONTHS = 12, LONGEST_CONVERSION = 64, STEPS_IN_CONVERSION = 16 };

/* About a billion years, so that a year fits in an int. */
static const int64_t furthest = INT64_C(1) << 55;

static int64_t seconds_now(lua_State *L) {
    return floor_divide(host_of(L)->wall_now(L), TYD_SEC(1));
}

static struct tm split_time(lua_State *L, int64_t seconds) {
    if (seconds < -furthest || seconds > furthest) luaL_error(L, "the time is out of range");
    int64_t day = floor_divide(seconds, SECONDS_IN_DAY);
    int second = (int)(seconds - day * SECONDS_IN_DAY);
    civil_date date = civil_date_of(day);
    return (struct tm){.tm_year = (int)(date.year - FIRST_TM_YEAR),
                       .tm_mon = date.month - 1,
                       .tm_mday = date.day,
                       .tm_hour = second / SECONDS_IN_HOUR,
                       .tm_min = second / 60 % 60,
                       .tm_sec = second % 60,
                       .tm_wday = civil_weekday(day),
                       .tm_yday = (int)(day - civil_day_number((civil_date){date.year, 1, 1})),
                       .tm_zone = "UTC"};
}

/* Of the table at the top. */
static void set_fields(lua_State *L, const struct tm *time) {
    const struct {
        const char *name;
        int value;
    } fields[] = {
        {"year", time->tm_year + FIRST_TM_YEAR},
        {"month", time->tm_mon + 1},
        {"day", time->tm_mday},
        {"hour", time->tm_hour},
        {"min", time->tm_min},
        {"sec", time->tm_sec},
        {"yday", time->tm_yday + 1},
        {"wday", time->tm_wday + 1},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        lua_pushinteger(L, fields[i].value);
        lua_setfield(L, -2, fields[i].name);
    }
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "isdst");
}

enum { REQUIRED = -1 };

static int64_t get_field(lua_State *L, const char *name, int usual) {
    int type = lua_getfield(L, 1, name), is_integer;
    lua_Integer value = lua_tointegerx(L, -1, &is_integer);
    lua_pop(L, 1);
    if (type == LUA_TNIL && usual != REQUIRED) return usual;
    if (type == LUA_TNIL) luaL_error(L, "field '%s' missing in date table", name);
    if (!is_integer) luaL_error(L, "field '%s' is not an integer", name);
    if (value < INT_MIN || value > INT_MAX) luaL_error(L, "field '%s' is out-of-bound", name);
    return value;
}

static int os_time(lua_State *L) {
    if (lua_isnoneornil(L, 1)) {
        lua_pushinteger(L, seconds_now(L));
        return 1;
    }
    vm_check_stack(L);
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    int64_t months = get_field(L, "year", REQUIRED) * MONTHS;
    months += get_field(L, "month", REQUIRED) - 1;
    int64_t year = floor_divide(months, MONTHS);
    int64_t day = civil_day_number((civil_date){year, (int)(months - year * MONTHS) + 1, 1});
    int64_t seconds = (day + get_field(L, "day", REQUIRED) - 1) * SECONDS_IN_DAY;
    seconds += get_field(L, "hour", 12) * SECONDS_IN_HOUR;
    seconds += get_field(L, "min", 0) * 60;
    seconds += get_field(L, "sec", 0);

    struct tm time = split_time(L, seconds);
    set_fields(L, &time);
    lua_pushinteger(L, seconds);
    return 1;
}

/* The size of the conversion of C99 that follows a '%', or 0. */
static size_t conversion_size(const char *text) {
    bool is_modified = *text == 'E' || *text == 'O';
    const char *letters = *text == 'E'   ? "cCxXyY"
                          : *text == 'O' ? "deHImMSuUVwWy"
                                         : "aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%";
    char letter = text[is_modified];
    return letter && strchr(letters, letter) ? 1U + is_modified : 0;
}

static void add_conversion(luaL_Buffer *text, const char *conversion, const struct tm *time) {
    char *room = luaL_prepbuffsize(text, LONGEST_CONVERSION);
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    CHECK(plain); /* it is built in */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    luaL_addsize(text, strftime_l(room, LONGEST_CONVERSION, conversion, time, plain));
#pragma GCC diagnostic pop
    freelocale(plain);
}

static int os_date(lua_State *L) {
    size_t size;
    const char *format = luaL_optlstring(L, 1, "%c", &size), *end = format + size;
    struct tm time =
        split_time(L, lua_isnoneornil(L, 2) ? seconds_now(L) : luaL_checkinteger(L, 2));
    if (*format == '!') format++;
    if (strcmp(format, "*t") == 0) {
        lua_createtable(L, 0, 9);
        set_fields(L, &time);
        return 1;
    }

    luaL_Buffer text;
    luaL_buffinit(L, &text);
    while (format < end) {
        spend(L, *format == '%' ? STEPS_IN_CONVERSION : 1);
        if (*format != '%') {
            luaL_addchar(&text, *format++);
            continue;
        }
        size_t length = 1 + conversion_size(format + 1);
        if (length == 1)
            luaL_argerror(L, 1, lua_pushfstring(L, "invalid conversion specifier '%s'", format));
        char conversion[sizeof "%Ec"] = "";
        memcpy(conversion, format, length);
        add_conversion(&text, conversion, &time);
        format += length;
    }
    luaL_pushresult(&text);
    return 1;
}

static int os_difftime(lua_State *L) {
    lua_Number later = (lua_Number)luaL_checkinteger(L, 1);
    lua_pushnumber(L, later - (lua_Number)luaL_checkinteger(L, 2));
    return 1;
}

static int os_clock(lua_State *L) {
    tyd_wall_time now = host_of(L)->wall_now(L);
    int64_t seconds = now / TYD_SEC(1);
    lua_pushnumber(L, (lua_Number)seconds + (lua_Number)(now % TYD_SEC(1)) / 1e9);
    return 1;
}

void library_fill_os(lua_State *L, const struct library_host *host) {
    static const luaL_Reg functions[] = {
        {"clock", os_clock}, {"date", os_date}, {"difftime", os_difftime},
        {"time", os_time},   {NULL, NULL},
    };
    library_replace(L, functions, host);
}
