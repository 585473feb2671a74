/* table.sort, as a stable merge sort. It works on a copy in Lua's stack, so it makes no garbage,
 * and a comparison that fails leaves the list as it was. */
#include "library/sort.h"

#include "library/support.h"

/* The stack has the list, the comparator, the elements, and room for half of them again. */
enum { LIST = 1, COMPARATOR, ELEMENTS };

/* Lua's stack has a million slots. */
enum { ELEMENTS_MAX = 600000 };

enum { STEPS_IN_COMPARISON = 2, SLOTS_TO_COMPARE = 4 };

struct sorting {
    lua_State *L;
    bool has_comparator;
    int spare; /* the first slot after the elements */
};

static bool is_before(const struct sorting *self, int a, int b) {
    lua_State *L = self->L;
    spend(L, STEPS_IN_COMPARISON);
    if (!self->has_comparator) return lua_compare(L, a, b, LUA_OPLT);
    lua_pushvalue(L, COMPARATOR);
    lua_pushvalue(L, a);
    lua_pushvalue(L, b);
    lua_call(L, 2, 1);
    bool answer = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return answer;
}

/* Each element is moved once, whatever the comparator answers. */
static void merge(const struct sorting *self, int first, int middle, int end) {
    lua_State *L = self->L;
    int left = self->spare, left_end = left + (middle - first), right = middle;
    for (int i = first; i < middle; i++) lua_copy(L, i, left + (i - first));
    for (int to = first; left < left_end; to++)
        lua_copy(L, right < end && is_before(self, right, left) ? right++ : left++, to);
}

/* Runs are counted from the end, so that the left one of two is never the longer. There is no
 * recursion, which would add to the C stack under the comparator. */
static void sort_slots(const struct sorting *self) {
    for (int run = 1; run < self->spare - ELEMENTS; run *= 2) {
        for (int end = self->spare; end - run > ELEMENTS; end -= 2 * run) {
            int middle = end - run;
            bool is_in_order = run > 2 && !is_before(self, middle, middle - 1);
            if (!is_in_order) merge(self, MAX(middle - run, ELEMENTS), middle, end);
        }
    }
}

/* To stop half way would lose elements, so only a list that runs code as it is written spends. */
static void write_back(lua_State *L, int count) {
    bool runs_code = luaL_getmetafield(L, LIST, "__newindex") != LUA_TNIL;
    for (int i = 0; i < count; i++) {
        if (runs_code && (!lua_istable(L, LIST) || lua_rawgeti(L, LIST, i + 1) == LUA_TNIL))
            spend(L, 1);
        lua_settop(L, ELEMENTS + count - 1);
        lua_pushvalue(L, ELEMENTS + i);
        lua_seti(L, LIST, i + 1);
    }
}

void library_sort(lua_State *L, lua_Integer length) {
    if (length < 2) return;
    if (!lua_isnoneornil(L, COMPARATOR)) luaL_checktype(L, COMPARATOR, LUA_TFUNCTION);
    if (length > ELEMENTS_MAX)
        luaL_error(L, "table.sort takes at most %d elements, not %I", ELEMENTS_MAX, length);

    int count = (int)length;
    lua_settop(L, COMPARATOR);
    luaL_checkstack(L, count + count / 2 + SLOTS_TO_COMPARE, "too many elements to sort");
    for (int i = 1; i <= count; i++) {
        spend(L, 1);
        lua_geti(L, LIST, i);
    }
    lua_settop(L, COMPARATOR + count + count / 2);
    sort_slots(&(struct sorting){L, !lua_isnil(L, COMPARATOR), ELEMENTS + count});
    write_back(L, count);
}
