/* `next` and `pairs` for a simulation, where Lua's own order would differ from run to run.
 *
 * The keys 1 to n come first, and then the rest by their ranks, which come from the seed. A table's
 * n is the furthest that any traversal has counted, so clearing fields moves no key. */
#include "library/order.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "library/identity.h"
#include "library/support.h"

/* Both have tables as weak keys. A chain maps each key of the rest to the one after it. */
#define LENGTHS lua_upvalueindex(1)
#define CHAINS lua_upvalueindex(2)

/* What is on the stack. */
enum { TABLE = 1, KEY, CHAIN, FOUND };

/* A table with no more keys is searched at each step, and gets no chain. */
enum { FEW_KEYS = 8 };

enum { STEPS_TO_CHAIN_KEY = 8 };

/* It follows the last key of a chain. */
static char chain_end;

struct rank {
    uint64_t hash;
    int kind;
    int place;        /* among the keys that are being chained */
    const char *text; /* of a string */
    size_t size;
};

static struct rank rank_of(lua_State *L, int index) {
    struct rank rank = {.kind = lua_isinteger(L, index) ? LUA_NUMTYPES : lua_type(L, index)};
    uint64_t salt = hash_mix(hash_mix(vm_of(L)->def.seed) + (uint64_t)rank.kind);
    rank.hash = hash_mix(library_identity(L, index) ^ salt);
    if (rank.kind == LUA_TSTRING) rank.text = lua_tolstring(L, index, &rank.size);
    return rank;
}

static int compare_ranks(const void *left, const void *right) {
    const struct rank *a = left, *b = right;
    if (a->hash != b->hash) return a->hash < b->hash ? -1 : 1;
    if (a->kind != b->kind) return a->kind - b->kind;
    if (a->size != b->size) return a->size < b->size ? -1 : 1;
    return a->size > 0 ? memcmp(a->text, b->text, a->size) : 0;
}

static bool is_counted(lua_State *L, int index, lua_Integer length) {
    if (!lua_isinteger(L, index)) return false;
    lua_Integer key = lua_tointeger(L, index);
    return key >= 1 && key <= length;
}

/* Pushes the field of one table whose key is elsewhere on the stack. */
static int push_field(lua_State *L, int table, int key) {
    lua_pushvalue(L, key);
    return lua_rawget(L, table);
}

/* Pops what one of the weak tables is to keep for this table. */
static void remember(lua_State *L, int memory) {
    lua_pushvalue(L, TABLE);
    lua_insert(L, -2);
    lua_rawset(L, memory);
}

static void forget_chain(lua_State *L) {
    lua_pushnil(L);
    lua_copy(L, -1, CHAIN);
    remember(L, CHAINS);
}

static bool is_chained(lua_State *L, int key) {
    if (lua_isnil(L, CHAIN)) return false;
    bool is_there = push_field(L, CHAIN, key) != LUA_TNIL;
    lua_pop(L, 1);
    return is_there;
}

/* Finds the key that ranks next above KEY, and returns how many the table has. Every traversal
 * enters the rest this way, so this is where a chain is dropped if it lacks a new key. */
static int search(lua_State *L, lua_Integer length) {
    bool is_first = lua_isnil(L, KEY), is_outdated = false;
    struct rank last = rank_of(L, KEY), best = {0};
    int count = 0;
    for (lua_pushnil(L); lua_next(L, TABLE); count++) {
        lua_pop(L, 1);
        spend(L, 1);
        if (is_counted(L, -1, length)) continue;
        is_outdated = is_outdated || !is_chained(L, -1);
        struct rank rank = rank_of(L, -1);
        if (!is_first && compare_ranks(&rank, &last) <= 0) continue;
        if (!lua_isnil(L, FOUND) && compare_ranks(&rank, &best) >= 0) continue;
        best = rank;
        lua_copy(L, -1, FOUND);
    }
    if (is_outdated && !lua_isnil(L, CHAIN)) forget_chain(L);
    return count;
}

/* The table has at most `most` keys. */
static void make_chain(lua_State *L, lua_Integer length, int most) {
    struct rank *ranks = lua_newuserdatauv(L, (size_t)most * sizeof *ranks, 0);
    lua_createtable(L, most, 0);
    int keys = lua_gettop(L), count = 0;
    for (lua_pushnil(L); lua_next(L, TABLE);) {
        lua_pop(L, 1);
        if (is_counted(L, -1, length)) continue;
        spend(L, STEPS_TO_CHAIN_KEY);
        ranks[count] = rank_of(L, -1);
        ranks[count].place = count + 1;
        lua_pushvalue(L, -1);
        lua_rawseti(L, keys, ++count);
    }
    qsort(ranks, (size_t)count, sizeof *ranks, compare_ranks);

    lua_createtable(L, 0, count);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, keys, ranks[i].place);
        if (i + 1 < count) {
            lua_rawgeti(L, keys, ranks[i + 1].place);
        } else {
            lua_pushlightuserdata(L, &chain_end);
        }
        lua_rawset(L, -3);
    }
    remember(L, CHAINS);
    lua_settop(L, FOUND);
}

/* Finds the next key in the chain that has not been cleared. */
static void follow_chain(lua_State *L, lua_Integer length) {
    lua_pushvalue(L, KEY);
    while (lua_rawget(L, CHAIN) != LUA_TNIL && lua_touserdata(L, -1) != &chain_end) {
        spend(L, 1);
        bool is_there = push_field(L, TABLE, -1) != LUA_TNIL;
        lua_pop(L, 1);
        if (is_there && !is_counted(L, -1, length)) {
            lua_replace(L, FOUND);
            return;
        }
    }
    /* A chain is kept for the next traversal, but not to keep a weak table's keys alive. */
    if (luaL_getmetafield(L, TABLE, "__mode") != LUA_TNIL) forget_chain(L);
    lua_settop(L, FOUND);
}

/* Pushes the next key and value among 1 to n, if there is one. */
static bool count_on(lua_State *L, lua_Integer last, lua_Integer length) {
    for (lua_Integer key = last + 1; key <= length + 1; key++) {
        lua_pushinteger(L, key);
        if (lua_rawgeti(L, TABLE, key) != LUA_TNIL) {
            if (key <= length) return true;
            lua_pushinteger(L, key);
            remember(L, LENGTHS);
            return true;
        }
        lua_pop(L, 2);
        spend(L, 1);
    }
    return false;
}

static int next(lua_State *L) {
    luaL_checktype(L, TABLE, LUA_TTABLE);
    lua_settop(L, KEY);
    push_field(L, CHAINS, TABLE);
    lua_pushnil(L);
    push_field(L, LENGTHS, TABLE);
    lua_Integer length = lua_tointeger(L, -1);
    lua_pop(L, 1);

    if (lua_isnil(L, KEY) || is_counted(L, KEY, length)) {
        if (count_on(L, lua_tointeger(L, KEY), length)) return 2;
        lua_copy(L, FOUND, KEY);
    }
    if (is_chained(L, KEY)) {
        follow_chain(L, length);
    } else {
        int count = search(L, length);
        bool goes_on = !lua_isnil(L, KEY) && !lua_isnil(L, FOUND);
        if (goes_on && count > FEW_KEYS && lua_isnil(L, CHAIN)) make_chain(L, length, count);
    }
    if (lua_isnil(L, FOUND)) return 1;
    push_field(L, TABLE, FOUND);
    return 2;
}

/* The upvalues are the stock `pairs`, and our `next`. */
static int pairs(lua_State *L) {
    luaL_checkany(L, 1);
    if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL) return call_stock(L);
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_pushvalue(L, 1);
    lua_pushnil(L);
    return 3;
}

void library_order_traversals(lua_State *L) {
    lua_getfield(L, -1, "pairs");
    library_push_weak_keyed(L);
    library_push_weak_keyed(L);
    lua_pushcclosure(L, next, 2);
    lua_pushvalue(L, -1);
    lua_setfield(L, -4, "next");
    lua_pushcclosure(L, pairs, 2);
    lua_setfield(L, -2, "pairs");
}
