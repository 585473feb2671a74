/* Reads and searches ranges of opcodes. */
#include "describe/opcodes.h"

#include "api/declarations.h"
#include "load/protos.h"

enum { BLOCK = 100, RANGES_MAX = UINT16_MAX / BLOCK + 1 };

static bool claims(const tyd_module_def *def, uint32_t opcode) {
    for (size_t i = 0; i < def->opcodes.count; i++) {
        if (opcode >= def->opcodes.items[i].first && opcode <= def->opcodes.items[i].last)
            return true;
    }
    return false;
}

static tyd_opcode_range range_on_top(options module) {
    lua_State *L = module.L;
    lua_Integer ends[2] = {-1, -1};
    for (int i = 0; i < 2 && lua_istable(L, -1) && lua_rawlen(L, -1) == 2; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, i + 1);
        if (lua_isinteger(L, -1)) ends[i] = lua_tointeger(L, -1);
    }
    if (ends[0] < 0 || ends[1] < ends[0] || ends[1] > UINT16_MAX)
        options_fail(module, "opcodes takes a range such as { 4000, 4099 }, or a list of those");
    return (tyd_opcode_range){(uint16_t)ends[0], (uint16_t)ends[1]};
}

static void take_hundreds(tyd_module_def *def, tyd_opcode_range *ranges) {
    for (size_t i = 0; i < def->schemas.count; i++) {
        const tyd_schema *file = def->schemas.items[i];
        for (size_t m = 0; m < file->methods.count; m++) {
            uint32_t first = file->methods.items[m].opcode / BLOCK * (uint32_t)BLOCK;
            if (!claims(def, first))
                ranges[def->opcodes.count++] = (tyd_opcode_range){
                    (uint16_t)first, (uint16_t)MIN(first + BLOCK - 1, UINT16_MAX)};
        }
    }
}

void opcodes_read(struct lua_build *build, options module) {
    lua_State *L = module.L;
    tyd_module_def *def = &build->def;
    tyd_opcode_range *ranges = lua_build_take(build, RANGES_MAX, sizeof *ranges);
    def->opcodes.items = ranges;
    if (!option_push_as(module, "opcodes", LUA_TTABLE)) {
        take_hundreds(def, ranges);
        return;
    }
    for (; lua_rawgeti(L, -1, (lua_Integer)def->opcodes.count + 1) == LUA_TTABLE; lua_pop(L, 1)) {
        if (def->opcodes.count == RANGES_MAX)
            options_fail(module, "there may be %d ranges", RANGES_MAX);
        ranges[def->opcodes.count++] = range_on_top(module);
    }
    lua_pop(L, 1);
    if (def->opcodes.count == 0) ranges[def->opcodes.count++] = range_on_top(module);
    lua_pop(L, 1);
}

bool opcodes_is_free(lua_State *L, const struct lua_build *build, int declared, uint16_t opcode) {
    bool is_free = claims(&build->def, opcode) && !protos_find_method(build, opcode);
    for (lua_Integer i = 1; is_free && declaration_push(L, declared, "types", i);
         i++, lua_pop(L, 3)) {
        lua_getfield(L, -1, "value");
        is_free = lua_rawgeti(L, -1, opcode) == LUA_TNIL;
    }
    return is_free;
}

uint16_t opcodes_free_below(lua_State *L, const struct lua_build *build, int declared,
                            uint32_t bound) {
    while (bound > 0 && !opcodes_is_free(L, build, declared, (uint16_t)--bound)) continue;
    return (uint16_t)bound;
}
