/* What the files of the library share. */
#pragma once

#include "library/host.h"
#include "vm/vm.h"

/* Sets functions in the table at the top. They may use `call_stock` and `host_of`. */
void library_replace(lua_State *L, const luaL_Reg *functions, const struct library_host *host);

/* Goes on in the function that the running one has replaced, in the same frame. */
static inline int call_stock(lua_State *L) {
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

static inline const struct library_host *host_of(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(2));
}

/* As vm_spend, but cheap enough for every turn of a loop. */
static inline void spend(lua_State *L, size_t steps) {
    if (UNLIKELY(vm_of(L)->def.counts || vm_is_doomed(L))) vm_spend(L, (int64_t)steps);
}

/* How many bytes a step pays for, where they are copied or compared in bulk. */
enum { BYTES_IN_STEP = 32 };

/* How much more of the C stack may be used before vm_check_stack fails. */
static inline intptr_t spare_stack(lua_State *L) {
    return (intptr_t)((uintptr_t)__builtin_frame_address(0) - vm_of(L)->budget.stack_floor);
}

void library_push_weak_keyed(lua_State *L);
